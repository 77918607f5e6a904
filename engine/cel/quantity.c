#include "engine/cel/quantity.h"

#include "engine/model/quantity.h"

enum {
    MILLI_SCALE = -3,
    BIG_DECIMAL_SCALE = -9, /* of the quantities that upstream does not store as an int64 */
    MAX_DECIMAL_DIGITS = 18,
    MAX_BINARY_DIGITS = 14,
    MAX_EXPONENT = 1000,
};

static const char decimal_digits[] = "0123456789";

struct notation {
    int integer_digit_count, fraction_digit_count;
    const char *suffix;
};

static struct notation scan_notation(const char *text)
{
    text += *text == '+' || *text == '-';
    text += strspn(text, "0");
    size_t integer_digit_count = strspn(text, decimal_digits);
    text += integer_digit_count;
    size_t fraction_digit_count = *text == '.' ? strspn(++text, decimal_digits) : 0;
    return (struct notation){(int)MAX(integer_digit_count, 1), (int)fraction_digit_count,
                             text + fraction_digit_count};
}

static bool is_binary(const char *suffix)
{
    return *suffix && suffix[1] == 'i';
}

/* Returns the power of ten that the valid `suffix` stands for, or approximates if it is binary. */
static int get_exponent(const char *suffix)
{
    static const char prefixes[] = "num kMGTPE";
    if (!*suffix)
        return 0;
    if (suffix[1] && !is_binary(suffix)) {
        long exponent = strtol(suffix + 1, NULL, 10);
        return (int)MAX(MIN(exponent, MAX_EXPONENT), -MAX_EXPONENT);
    }
    return 3 * (int)(strchr(prefixes, *suffix == 'K' ? 'k' : *suffix) - prefixes) - 9;
}

static int get_scale(const struct notation *notation)
{
    int exponent = get_exponent(notation->suffix);
    int digit_count = notation->integer_digit_count + notation->fraction_digit_count;
    if (is_binary(notation->suffix))
        return notation->fraction_digit_count || digit_count + exponent > MAX_BINARY_DIGITS
                   ? BIG_DECIMAL_SCALE
                   : 0;
    return digit_count > MAX_DECIMAL_DIGITS ? BIG_DECIMAL_SCALE
                                            : exponent - notation->fraction_digit_count;
}

struct cel_value cel_create_quantity(int64_t milli)
{
    struct string_buffer text = {0};
    quantity_format(&text, milli);
    struct notation notation = scan_notation(string_buffer_get(&text));
    struct cel_value value = {CEL_KIND_QUANTITY, .quantity = {milli, get_scale(&notation), false}};
    string_buffer_free(&text);
    return value;
}

/* Returns the amount of `text` in `milli`, or upstream's error. Upstream takes "Gi" for 0. */
static const char *parse_amount(const char *text, int64_t *milli)
{
    const char *suffix = scan_notation(text).suffix;
    const char *end = suffix + strspn(suffix, "eEinumkKMGTP");
    end += *end == '+' || *end == '-';
    if (!*text || end[strspn(end, decimal_digits)])
        return "quantities must match the regular expression "
               "'^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'";
    struct string_buffer number = {0};
    bool has_digits = strcspn(text, decimal_digits) < (size_t)(suffix - text);
    if (!has_digits)
        string_buffer_printf(&number, "0%s", suffix);
    else
        string_buffer_append(&number, text);
    bool is_valid = !quantity_parse(string_buffer_get(&number), milli);
    string_buffer_free(&number);
    if (!is_valid)
        return "unable to parse quantity's suffix";
    struct notation notation = scan_notation(text);
    return has_digits || get_scale(&notation) >= 0 || !is_binary(suffix)
               ? NULL
               : "unable to parse numeric part of quantity";
}

const char *cel_validate_quantity(const char *text)
{
    return parse_amount(text, &(int64_t){0});
}

struct cel_value cel_parse_quantity(struct cel_context *context, const char *text)
{
    int64_t milli = 0;
    const char *error = parse_amount(text, &milli);
    if (error)
        return CEL_FAILURE(error);
    struct notation notation = scan_notation(text);
    int exponent = is_binary(notation.suffix) ? 0 : get_exponent(notation.suffix);
    if (exponent - notation.fraction_digit_count < MILLI_SCALE || llabs(milli) == INT64_MAX)
        return cel_fail_unsupported(context, "a quantity finer than 1m or larger than 8Pi");
    return (struct cel_value){CEL_KIND_QUANTITY, .quantity = {milli, get_scale(&notation), false}};
}
