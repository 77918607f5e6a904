/* Scalar field readers. */
#include "engine/base/duration.h"
#include "engine/model/quantity.h"
#include "engine/model/validation.h"
#include "sim/load/reader.h"
#include "sim/load/timestamp.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

bool read_value(struct reader *in, const struct value *value, void *out)
{
    (void)in;
    *(const struct value **)out = value;
    return true;
}

bool read_list_value(struct reader *in, const struct value *value, void *out)
{
    return reader_expect(in, value, VALUE_LIST) && read_value(in, value, out);
}

bool read_present(struct reader *in, const struct value *value, void *out)
{
    (void)in;
    (void)value;
    *(bool *)out = true;
    return true;
}

bool read_nonempty(struct reader *in, const struct value *value, void *out)
{
    if (!reader_expect(in, value, VALUE_LIST))
        return false;
    *(bool *)out |= value->length > 0;
    return true;
}

bool read_bool(struct reader *in, const struct value *value, void *out)
{
    if (!reader_expect(in, value, VALUE_BOOLEAN))
        return false;
    *(bool *)out = value->text[0] == 't';
    return true;
}

bool read_integer_between(struct reader *in, const struct value *value, int64_t min, int64_t max,
                          void *out)
{
    if (value->type != VALUE_NUMBER)
        return reader_reject(in, value, "expected an integer");
    char *end;
    errno = 0;
    int64_t number = strtoll(value->text, &end, 10);
    bool in_range = !errno;
    if (*end) {
        /* kubectl converts 3.0 and 1e3 to integers before sending them. */
        double real = strtod(value->text, NULL);
        if (real != floor(real))
            return reader_reject(in, value, "expected an integer");
        in_range = fabs(real) < 0x1p63;
        number = in_range ? (int64_t)real : 0;
    }
    if (!in_range || number < min || number > max) {
        if (number < min && max >= INT32_MAX)
            return reader_fail(in, value, "must be at least %" PRId64 ", got %.40s", min,
                               value->text);
        return reader_fail(in, value, "must be from %" PRId64 " to %" PRId64 ", got %.40s", min,
                           max, value->text);
    }
    *(int64_t *)out = number;
    return true;
}

bool read_int32_between(struct reader *in, const struct value *value, int32_t min, int32_t max,
                        void *out)
{
    int64_t number = 0;
    if (!read_integer_between(in, value, min, max, &number))
        return false;
    *(int32_t *)out = (int32_t)number;
    return true;
}

bool read_int32(struct reader *in, const struct value *value, void *out)
{
    return read_int32_between(in, value, INT32_MIN, INT32_MAX, out);
}

bool read_count(struct reader *in, const struct value *value, void *out)
{
    return read_int32_between(in, value, 0, INT32_MAX, out);
}

bool read_int64(struct reader *in, const struct value *value, void *out)
{
    return read_integer_between(in, value, INT64_MIN, INT64_MAX, out);
}

bool read_real(struct reader *in, const struct value *value, void *out)
{
    if (!reader_expect(in, value, VALUE_NUMBER))
        return false;
    double real = strtod(value->text, NULL);
    if (!isfinite(real))
        return reader_reject(in, value, "expected a finite number");
    *(double *)out = real;
    return true;
}

bool read_symbol(struct reader *in, const struct value *value, void *out)
{
    if (!reader_expect(in, value, VALUE_STRING))
        return false;
    *(symbol_t *)out =
        value->length ? intern_string_sized(in->interner, value->text, value->length) : NULL;
    return true;
}

static bool read_list_symbol(struct reader *in, const struct value *value, void *out)
{
    symbol_t *symbol = out;
    bool ok = value->type == VALUE_NULL || read_symbol(in, value, out);
    if (!*symbol)
        *symbol = intern_string(in->interner, "");
    return ok;
}

bool read_symbols(struct reader *in, const struct value *value, void *out)
{
    return read_list(in, value, read_list_symbol, sizeof(symbol_t), out);
}

static bool read_name(struct reader *in, const struct value *value,
                      const char *(*validate)(const char *), void *out)
{
    if (!read_symbol(in, value, out))
        return false;
    const char *error = in->trusted ? NULL : validate(value->text);
    return !error || reader_reject(in, value, error);
}

bool read_dns_label(struct reader *in, const struct value *value, void *out)
{
    return read_name(in, value, validate_dns_label, out);
}

bool read_dns_subdomain(struct reader *in, const struct value *value, void *out)
{
    return read_name(in, value, validate_dns_subdomain, out);
}

bool read_optional_subdomain(struct reader *in, const struct value *value, void *out)
{
    return value_is_empty_string(value) || read_dns_subdomain(in, value, out);
}

bool read_qualified_name(struct reader *in, const struct value *value, void *out)
{
    return read_name(in, value, validate_qualified_name, out);
}

bool read_label_value(struct reader *in, const struct value *value, void *out)
{
    return read_name(in, value, validate_label_value, out);
}

/* Returns the text of a string or a number, or else "", which no parser accepts. */
static const char *get_scalar_text(const struct value *value)
{
    return value->type == VALUE_STRING || value->type == VALUE_NUMBER ? value->text : "";
}

bool read_quantity(struct reader *in, const struct value *value, void *out)
{
    int64_t milli = 0;
    const char *error = quantity_parse(get_scalar_text(value), &milli);
    if (error || milli < 0)
        return reader_reject(in, value, error ? error : "must not be negative");
    *(int64_t *)out = milli;
    return true;
}

bool read_duration(struct reader *in, const struct value *value, void *out)
{
    const char *error = duration_parse(get_scalar_text(value), out);
    return !error || reader_reject(in, value, error);
}

bool read_seconds(struct reader *in, const struct value *value, void *out)
{
    int64_t seconds = 0;
    if (!read_integer_between(in, value, 0, INT64_MAX, &seconds))
        return false;
    /* Users write 9999999999 for "never", so clamp instead of failing. */
    *(int64_t *)out = MIN(seconds, MAX_DURATION / SECOND) * SECOND;
    return true;
}

bool read_signed_seconds(struct reader *in, const struct value *value, int64_t if_negative,
                         void *out)
{
    int64_t seconds = 0;
    if (!read_int64(in, value, &seconds))
        return false;
    *(int64_t *)out = if_negative;
    return seconds < 0 || read_seconds(in, value, out);
}

bool read_time(struct reader *in, const struct value *value, void *out)
{
    struct timespec time = {0};
    /* Some support bundles quote the null of an unset time. */
    const char *text = get_scalar_text(value);
    if (strcmp(text, "null") != 0 && !timestamp_parse(text, &time))
        return reader_reject(in, value, "expected a time such as 2025-01-31T08:00:00Z");
    *(int64_t *)out = time.tv_sec;
    return true;
}

bool track_past_time(struct reader *in, const struct value *value, void *out)
{
    (void)out;
    int64_t time = 0;
    return read_past_time(in, value, &time);
}

bool read_past_time(struct reader *in, const struct value *value, void *out)
{
    if (!read_time(in, value, out))
        return false;
    in->latest_time = MAX(in->latest_time, *(int64_t *)out);
    return true;
}
