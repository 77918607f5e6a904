#include "engine/cel/lexer.h"

#include <errno.h>
#include <glib.h>
#include <math.h>

static const char decimal_digits[] = "0123456789";

bool cel_token_equals(const struct cel_token *token, const char *text)
{
    size_t length = (size_t)(token->end - token->start);
    return strlen(text) == length && memcmp(token->start, text, length) == 0;
}

static const char *skip_space_and_comments(const char *position)
{
    for (;;) {
        position += strspn(position, " \t\r\n\f");
        if (strncmp(position, "//", 2) != 0)
            return position;
        position += strcspn(position, "\n");
    }
}

/* Returns the end of the fraction and the exponent that follow the digits before `position`. */
static const char *skip_fraction(const char *position)
{
    if (*position == '.' && g_ascii_isdigit(position[1]))
        position += 1 + strspn(position + 1, decimal_digits);
    if (*position != 'e' && *position != 'E')
        return position;
    const char *exponent = position + 1 + (position[1] == '+' || position[1] == '-');
    return g_ascii_isdigit(*exponent) ? exponent + strspn(exponent, decimal_digits) : position;
}

static void scan_number(struct cel_compiler *compiler, struct cel_token *token)
{
    const char *start = token->start;
    bool is_hexadecimal = strncmp(start, "0x", 2) == 0 && g_ascii_isxdigit(start[2]);
    const char *integer_end = start + strspn(start, decimal_digits);
    token->end = skip_fraction(integer_end);
    if (token->end != integer_end) {
        token->value = CEL_DOUBLE(g_ascii_strtod(start, NULL));
        if (isinf(token->value.real))
            cel_report_invalid(compiler, start, "invalid double literal");
        return;
    }
    char *end;
    errno = 0;
    token->value = CEL_UINT(strtoull(start, &end, is_hexadecimal ? 16 : 10));
    if (errno)
        cel_report_invalid(compiler, start, "invalid int literal");
    bool is_unsigned = *end == 'u' || *end == 'U';
    token->value.kind = is_unsigned ? CEL_KIND_UINT : CEL_KIND_INT;
    token->end = end + is_unsigned;
}

/* Reads `digit_count` digits in `base` as a code point. Returns their end, or NULL. */
static const char *scan_code_point(const char *digits, int digit_count, int base, gunichar *code)
{
    *code = 0;
    for (int i = 0; i < digit_count; i++) {
        int digit = g_ascii_xdigit_value(digits[i]);
        if (digit < 0 || digit >= base)
            return NULL;
        *code = *code * (gunichar)base + (gunichar)digit;
    }
    return g_unichar_validate(*code) ? digits + digit_count : NULL;
}

/* Reads the escape sequence after the backslash before `position`. Returns its end, or NULL. */
static const char *scan_escape(const char *position, gunichar *code)
{
    static const char names[] = "abfnrtv\\'\"`?", characters[] = "\a\b\f\n\r\t\v\\'\"`?";
    const char *name = *position ? strchr(names, *position) : NULL;
    if (name) {
        *code = (gunichar)characters[name - names];
        return position + 1;
    }
    if (*position == 'x' || *position == 'X')
        return scan_code_point(position + 1, 2, 16, code);
    if (*position == 'u' || *position == 'U')
        return scan_code_point(position + 1, *position == 'u' ? 4 : 8, 16, code);
    return *position <= '3' ? scan_code_point(position, 3, 8, code) : NULL;
}

/* Appends the character or escape sequence at `position` to `text`, and returns its end. */
static const char *scan_character(struct cel_compiler *compiler, const char *position, bool is_raw,
                                  struct string_buffer *text)
{
    if (*position == '\r') {
        string_buffer_append(text, "\n");
        return position + 1 + (position[1] == '\n');
    }
    if (*position != '\\' || is_raw) {
        string_buffer_append_sized(text, position, 1);
        return position + 1;
    }
    gunichar code;
    const char *end = scan_escape(position + 1, &code);
    if (!end)
        return cel_report_invalid(compiler, position, "invalid escape sequence in a string");
    if (!code)
        return cel_report_unsupported(compiler, "a NUL character in a string");
    char bytes[6];
    string_buffer_append_sized(text, bytes, (size_t)g_unichar_to_utf8(code, bytes));
    return end;
}

static void scan_string(struct cel_compiler *compiler, struct cel_token *token, bool is_raw)
{
    const char *quote = token->start + is_raw;
    size_t quote_length = quote[1] == *quote && quote[2] == *quote ? 3 : 1;
    struct string_buffer text = {0};
    const char *position = quote + quote_length;
    while (position && strncmp(position, quote, quote_length) != 0) {
        if (!*position || (quote_length == 1 && (*position == '\n' || *position == '\r')))
            position = cel_report_invalid(compiler, token->start, "unterminated string");
        else
            position = scan_character(compiler, position, is_raw, &text);
    }
    if (position) {
        token->end = position + quote_length;
        token->value = CEL_STRING(arena_copy_string(compiler->arena, string_buffer_get(&text),
                                                    string_buffer_length(&text)));
    }
    string_buffer_free(&text);
}

static bool is_quote(char c)
{
    return c == '"' || c == '\'';
}

static void scan_word(struct cel_compiler *compiler, struct cel_token *token)
{
    while (g_ascii_isalnum(*token->end) || *token->end == '_')
        token->end++;
    if (cel_token_equals(token, "true") || cel_token_equals(token, "false"))
        token->value = CEL_BOOL(*token->start == 't');
    else if (cel_token_equals(token, "null"))
        cel_report_unsupported(compiler, "the literal null");
    else if (is_quote(*token->end) && g_ascii_tolower(*token->start) == 'b' &&
             token->end - token->start <= 2)
        cel_report_unsupported(compiler, "a bytes literal");
    else
        token->kind = cel_token_equals(token, "in") ? CEL_TOKEN_PUNCTUATION : CEL_TOKEN_IDENTIFIER;
}

static void scan_punctuation(struct cel_compiler *compiler, struct cel_token *token)
{
    static const char *const pairs[] = {"==", "!=", "<=", ">=", "&&", "||"};
    token->kind = CEL_TOKEN_PUNCTUATION;
    token->end = token->start + 2;
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (strncmp(token->start, pairs[i], 2) == 0)
            return;
    token->end = g_utf8_next_char(token->start);
    if (*token->start == '`')
        cel_report_unsupported(compiler, "a field name in backquotes");
    else if (!strchr("()[]{}.,?:+-*/%!<>", *token->start))
        cel_report_invalid(compiler, token->start, "unexpected character '%.*s'",
                           (int)(token->end - token->start), token->start);
}

struct cel_token cel_scan_token(struct cel_compiler *compiler, const char *position)
{
    const char *start = skip_space_and_comments(position);
    struct cel_token token = {.kind = CEL_TOKEN_LITERAL, .start = start, .end = start};
    if (!*start)
        token.kind = CEL_TOKEN_END;
    else if (g_ascii_isdigit(start[*start == '.']))
        scan_number(compiler, &token);
    else if (is_quote(start[g_ascii_tolower(*start) == 'r']))
        scan_string(compiler, &token, !is_quote(*start));
    else if (g_ascii_isalpha(*start) || *start == '_')
        scan_word(compiler, &token);
    else
        scan_punctuation(compiler, &token);
    if (compiler->status != CEL_OK)
        return (struct cel_token){.kind = CEL_TOKEN_END, .start = start, .end = start};
    return token;
}
