#include "engine/base/duration.h"

#include <ctype.h>

struct unit {
    char name[4];
    int64_t length;
};

/* Longest first. The last two are Go's other spellings of "us": the micro sign and Greek mu. */
static const struct unit units[] = {
    {"d", DAY},   {"h", HOUR}, {"m", MINUTE},       {"s", SECOND},       {"ms", MILLISECOND},
    {"us", 1000}, {"ns", 1},   {"\xc2\xb5s", 1000}, {"\xce\xbcs", 1000},
};

static const char malformed_error[] = "expected a duration such as 90s, 1h30m or 2d";
static const char too_long_error[] = "a duration must be at most 36500d";

/* Returns the nanoseconds of the unit named by the `count` bytes at `name`, or 0 if it is
 * unknown. */
static int64_t find_unit_length(const char *name, size_t count)
{
    char padded[sizeof units->name] = {0};
    if (count >= sizeof padded)
        return 0;
    for (size_t i = 0; i < count; i++)
        padded[i] = name[i];
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (memcmp(units[i].name, padded, sizeof padded) == 0)
            return units[i].length;
    return 0;
}

static const char *skip_digits(const char *text)
{
    while (isdigit((unsigned char)*text))
        text++;
    return text;
}

/* Adds one number and its unit to `*total` and advances `*text`. Returns NULL or an error
 * message. */
static const char *parse_term(const char **text, int64_t *total)
{
    const char *point = skip_digits(*text);
    const char *fraction = point + (*point == '.');
    const char *name = skip_digits(fraction);
    const char *end = name;
    while (*end && *end != '.' && !isdigit((unsigned char)*end))
        end++;
    if (point == *text && name == fraction)
        return malformed_error;
    int64_t unit = find_unit_length(name, (size_t)(end - name));
    if (!unit)
        return *name ? malformed_error : "a duration needs a unit, as in 90s, 5m or 2h";

    int64_t whole = 0;
    int64_t max_whole = MAX_DURATION / unit;
    for (const char *digit = *text; digit < point; digit++) {
        whole = whole * 10 + (*digit - '0');
        if (whole > max_whole || (digit + 1 < point && whole > INT64_MAX / 20))
            return too_long_error;
    }
    /* From the last digit up, so that the result is the exact product, rounded down. */
    int64_t fraction_nanoseconds = 0;
    for (const char *digit = name; digit > fraction; digit--)
        fraction_nanoseconds = (fraction_nanoseconds + (digit[-1] - '0') * unit) / 10;
    *total += whole * unit + fraction_nanoseconds;
    *text = end;
    return *total > MAX_DURATION ? too_long_error : NULL;
}

const char *duration_parse(const char *text, int64_t *duration)
{
    if (*text == '-')
        return "a duration cannot be negative";
    text += *text == '+';
    int64_t total = 0;
    if (strcmp(text, "0") != 0) {
        do {
            const char *error = parse_term(&text, &total);
            if (error)
                return error;
        } while (*text);
    }
    *duration = total;
    return NULL;
}

void duration_format(struct string_buffer *out, int64_t duration)
{
    if (!duration)
        string_buffer_append(out, "0s");
    for (const struct unit *unit = units; duration > 0; unit++) {
        if (duration < unit->length)
            continue;
        string_buffer_append_integer(out, duration / unit->length);
        string_buffer_append(out, unit->name);
        duration %= unit->length;
    }
}
