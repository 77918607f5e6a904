#include "sim/load/parser/scalar.h"

#include "engine/base/compiler.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_KEYWORD_LENGTH = 5,
    MAX_NUMBER_LENGTH = 128,
};

static struct value make_scalar(enum value_type type, const char *text, size_t length)
{
    return (struct value){.text = text, .length = (uint32_t)length, .type = (uint8_t)type};
}

static struct value resolve_keyword(const char *text, size_t length)
{
    static const struct {
        char spellings[3][MAX_KEYWORD_LENGTH + 1];
        enum value_type type;
        const char *text;
    } keywords[] = {
        {{"true", "True", "TRUE"}, VALUE_BOOLEAN, "true"},
        {{"false", "False", "FALSE"}, VALUE_BOOLEAN, "false"},
        {{"null", "Null", "NULL"}, VALUE_NULL, ""},
        {{"yes", "Yes", "YES"}, VALUE_BOOLEAN, "true"},
        {{"no", "No", "NO"}, VALUE_BOOLEAN, "false"},
        {{"on", "On", "ON"}, VALUE_BOOLEAN, "true"},
        {{"off", "Off", "OFF"}, VALUE_BOOLEAN, "false"},
        {{"y", "Y", "Y"}, VALUE_BOOLEAN, "true"},
        {{"n", "N", "N"}, VALUE_BOOLEAN, "false"},
        {{"~", "", ""}, VALUE_NULL, ""},
    };
    char padded[MAX_KEYWORD_LENGTH + 1] = {0};
    memcpy(padded, text, length);
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        for (size_t j = 0; j < COUNT_OF(keywords[i].spellings); j++)
            if (memcmp(padded, keywords[i].spellings[j], sizeof padded) == 0)
                return make_scalar(keywords[i].type, keywords[i].text, strlen(keywords[i].text));
    return make_scalar(VALUE_STRING, text, length);
}

/* Returns the base of the integer at `*digits`, and advances past its prefix. */
static int parse_base_prefix(const char **digits)
{
    const char *text = *digits;
    if (text[0] != '0' || !text[1])
        return 10;
    int letter = text[1] | ' ';
    *digits += letter == 'x' || letter == 'o' || letter == 'b' ? 2 : 1;
    if (letter == 'x')
        return 16;
    return letter == 'b' ? 2 : 8;
}

static bool normalize_integer(const char *text, char number[NUMBER_SIZE])
{
    const char *digits = text + (text[0] == '-' || text[0] == '+');
    int base = parse_base_prefix(&digits);
    if (!digits[0] || digits[strspn(digits, "0123456789abcdefABCDEF")])
        return false;
    char *end;
    errno = 0;
    unsigned long long magnitude = strtoull(digits, &end, base);
    if (*end || errno)
        return false;
    (void)snprintf(number, NUMBER_SIZE, "%s%llu", text[0] == '-' && magnitude ? "-" : "",
                   magnitude);
    return true;
}

static bool normalize_real(const char *text, char number[NUMBER_SIZE])
{
    if (text[strspn(text, "0123456789+-.eE")])
        return false;
    char *end;
    double real = strtod(text, &end);
    if (*end || !isfinite(real))
        return false;
    if (real == floor(real) && fabs(real) < 1e21) {
        (void)snprintf(number, NUMBER_SIZE, "%.0f", real + 0.0);
        return true;
    }
    /* Use the fewest digits that round-trip. */
    for (int digits = 15; digits <= 17; digits++) {
        (void)snprintf(number, NUMBER_SIZE, "%.*g", digits, real);
        if (strtod(number, NULL) == real)
            break;
    }
    return true;
}

static struct value resolve_number(const char *text, size_t length, char number[NUMBER_SIZE])
{
    size_t digits = 0;
    while (digits < length && text[digits] >= '0' && text[digits] <= '9')
        digits++;
    bool canonical = digits == length && (text[0] != '0' || length == 1);
    if (canonical && length < NUMBER_SIZE) {
        memcpy(number, text, length);
        number[length] = '\0';
        return make_scalar(VALUE_NUMBER, number, length);
    }
    /* Most quantities and durations end in a letter that no number ends in. */
    unsigned char last = (unsigned char)text[length - 1];
    if (isalpha(last) && !isxdigit(last))
        return make_scalar(VALUE_STRING, text, length);
    char stripped[MAX_NUMBER_LENGTH + 1];
    size_t stripped_length = 0;
    for (size_t i = 0; i < length; i++)
        if (text[i] != '_')
            stripped[stripped_length++] = text[i];
    stripped[stripped_length] = '\0';
    if (normalize_integer(stripped, number) || normalize_real(stripped, number))
        return make_scalar(VALUE_NUMBER, number, strlen(number));
    return make_scalar(VALUE_STRING, text, length);
}

struct value scalar_resolve(const char *text, size_t length, char number[NUMBER_SIZE])
{
    char first = length ? text[0] : '~';
    bool numeric = (first >= '0' && first <= '9') || first == '-' || first == '+' || first == '.';
    if (numeric && length <= MAX_NUMBER_LENGTH)
        return resolve_number(text, length, number);
    if (length <= MAX_KEYWORD_LENGTH && strchr("tfnyo~", first | ' '))
        return resolve_keyword(text, length);
    return make_scalar(VALUE_STRING, text, length);
}
