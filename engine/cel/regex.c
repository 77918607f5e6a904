#include "engine/cel/regex.h"

#include "engine/base/string_buffer.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <glib.h>
#include <pcre2.h>

enum {
    MAX_REPEAT_COUNT = 1000, /* as in RE2 */
    MATCH_LIMIT = 100000,
    WORKSPACE_SIZE = 4096, /* bounds the number of simultaneous states */
};

struct cel_regex {
    const pcre2_code *code;
};

struct translator {
    const char *next;
    struct string_buffer out;
    int open_group_count;
    bool can_repeat; /* the previous item takes a repetition operator */
    enum cel_status status;
    struct error *error;
};

/* Fails with `cause` and the `length` bytes at the current position. */
static void report_failure(struct translator *translator, enum cel_status status, const char *cause,
                           int length)
{
    translator->status = status;
    error_set(translator->error,
              status == CEL_INVALID ? "%s: `%.*s`" : "%s `%.*s` in a regular expression", cause,
              length, translator->next);
}

static void copy_bytes(struct translator *translator, size_t length)
{
    string_buffer_append_sized(&translator->out, translator->next, length);
    translator->next += length;
}

static void replace_bytes(struct translator *translator, size_t length, const char *replacement)
{
    string_buffer_append(&translator->out, replacement);
    translator->next += length;
}

static void translate_escape(struct translator *translator, bool in_class)
{
    char c = translator->next[1];
    /* PCRE2's \s includes the vertical tab. */
    if (c == 's')
        replace_bytes(translator, 2, in_class ? " \\t-\\n\\f-\\r" : "[ \\t\\n\\f\\r]");
    else if (c == 'S' && !in_class)
        replace_bytes(translator, 2, "[^ \\t\\n\\f\\r]");
    else if (c && (strchr(in_class ? "dDwWafnrt" : "dDwWafnrtbBAz", c) || g_ascii_ispunct(c) ||
                   c == ' '))
        copy_bytes(translator, 2);
    else if (c && strchr("SpPQvx01234567", c))
        report_failure(translator, CEL_UNSUPPORTED, "the escape sequence", 2);
    else
        report_failure(translator, CEL_INVALID, "invalid escape sequence", c & 0x80 ? 1 : 2);
}

static void translate_class(struct translator *translator)
{
    const char *start = translator->next;
    copy_bytes(translator, start[1] == '^' ? 2 : 1);
    if (*translator->next == ']')
        replace_bytes(translator, 1, "\\]");
    while (translator->status == CEL_OK && *translator->next != ']') {
        const char *next = translator->next;
        const char *name_end = strncmp(next, "[:", 2) == 0 ? strstr(next + 2, ":]") : NULL;
        if (!*next) {
            translator->next = start;
            report_failure(translator, CEL_INVALID, "missing closing ]", (int)strlen(start));
        } else if (*next == '\\') {
            translate_escape(translator, true);
        } else if (name_end && next[2] == '^') {
            report_failure(translator, CEL_UNSUPPORTED, "the negated class", 3);
        } else if (name_end && next + 2 + strspn(next + 2, G_CSET_a_2_z) != name_end) {
            report_failure(translator, CEL_INVALID, "invalid character class range", 2);
        } else if (name_end) {
            copy_bytes(translator, (size_t)(name_end + 2 - next));
        } else {
            string_buffer_append(&translator->out, strchr("[:.=", *next) ? "\\" : "");
            copy_bytes(translator, 1);
        }
    }
    if (translator->status == CEL_OK)
        copy_bytes(translator, 1);
}

static void translate_group(struct translator *translator)
{
    const char *next = translator->next;
    size_t length = next[1] == '?' ? 3 + strspn(next + 2, "imsU-") : 1;
    char last = next[length - 1];
    translator->can_repeat = false;
    if (strncmp(next, "(?P<", 4) == 0 || (strncmp(next, "(?<", 3) == 0 && !strchr("=!", next[3])))
        report_failure(translator, CEL_UNSUPPORTED, "the named group", 3);
    else if (length > 1 && ((last != ':' && last != ')') || next[length - 2] == '-'))
        report_failure(translator, CEL_INVALID, "invalid or unsupported Perl syntax", 3);
    else if (last == ')' && next[length] && strchr("*+?{", next[length]))
        report_failure(translator, CEL_UNSUPPORTED, "the repeated flags", (int)length + 1);
    else
        copy_bytes(translator, length);
    translator->open_group_count += last != ')';
}

/* Reads a repeat count, which has no leading zero, into `count`. Returns its end, or NULL. */
static const char *scan_count(const char *text, long *count)
{
    if (!g_ascii_isdigit(*text) || (*text == '0' && g_ascii_isdigit(text[1])))
        return NULL;
    char *end;
    *count = strtol(text, &end, 10);
    return end;
}

/* Returns the length of the repetition operator at `text`, or 0 if there is none. */
static size_t scan_repetition(const char *text, bool *is_valid)
{
    *is_valid = true;
    if (*text != '{')
        return *text == '*' || *text == '+' || *text == '?';
    long minimum = 0;
    const char *end = scan_count(text + 1, &minimum);
    long maximum = minimum;
    if (end && *end == ',')
        end = end[1] == '}' ? end + 1 : scan_count(end + 1, &maximum);
    *is_valid = minimum <= maximum && maximum <= MAX_REPEAT_COUNT;
    return end && *end == '}' ? (size_t)(end + 1 - text) : 0;
}

static void translate_item(struct translator *translator)
{
    bool is_valid, could_repeat = translator->can_repeat;
    size_t length = scan_repetition(translator->next, &is_valid);
    char c = *translator->next;
    translator->can_repeat = !length && c != '|';
    if (length && (!could_repeat || !is_valid))
        report_failure(translator, CEL_INVALID, "invalid repetition operator", (int)length);
    else if (length)
        copy_bytes(translator, length + (translator->next[length] == '?'));
    else if (c == '\\')
        translate_escape(translator, false);
    else if (c == '[')
        translate_class(translator);
    else if (c == '(')
        translate_group(translator);
    else if (c == '{')
        replace_bytes(translator, 1, "\\{");
    else if (c == ')' && !translator->open_group_count--)
        report_failure(translator, CEL_INVALID, "unexpected )", 1);
    else
        copy_bytes(translator, 1);
}

static void *allocate_in_arena(size_t size, void *arena)
{
    return arena_alloc(arena, size);
}

static void skip_free(void *block, void *arena)
{
    (void)block, (void)arena;
}

static enum cel_status compile_translation(struct arena *arena, const char *pattern,
                                           const struct cel_regex **regex, struct error *error)
{
    pcre2_compile_context *context = pcre2_compile_context_create(
        pcre2_general_context_create(allocate_in_arena, skip_free, arena));
    pcre2_set_newline(context, PCRE2_NEWLINE_LF);
    int code;
    size_t offset;
    struct cel_regex compiled = {pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                                               PCRE2_UTF | PCRE2_DOLLAR_ENDONLY |
                                                   PCRE2_ALT_CIRCUMFLEX | PCRE2_NO_AUTO_POSSESS |
                                                   PCRE2_NO_AUTO_CAPTURE | PCRE2_NO_START_OPTIMIZE,
                                               &code, &offset, context)};
    if (compiled.code) {
        *regex = arena_copy(arena, &compiled, sizeof compiled);
        return CEL_OK;
    }
    PCRE2_UCHAR message[128];
    pcre2_get_error_message(code, message, sizeof message);
    bool is_invalid = code == PCRE2_ERROR_MISSING_CLOSING_PARENTHESIS ||
                      code == PCRE2_ERROR_CLASS_RANGE_ORDER ||
                      code == PCRE2_ERROR_UNKNOWN_POSIX_CLASS;
    error_set(error, is_invalid ? "%s" : "a regular expression that PCRE2 rejects (%s)",
              (const char *)message);
    return is_invalid ? CEL_INVALID : CEL_UNSUPPORTED;
}

enum cel_status cel_regex_compile(struct arena *arena, const char *pattern,
                                  const struct cel_regex **regex, struct error *error)
{
    struct translator translator = {.next = pattern, .error = error};
    while (translator.status == CEL_OK && *translator.next)
        translate_item(&translator);
    if (translator.status == CEL_OK)
        translator.status =
            compile_translation(arena, string_buffer_get(&translator.out), regex, error);
    string_buffer_free(&translator.out);
    return translator.status;
}

enum cel_result cel_regex_match(const struct cel_regex *regex, const char *text)
{
    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    pcre2_match_context *context = pcre2_match_context_create(NULL);
    if (!match || !context)
        memory_fail();
    pcre2_set_match_limit(context, MATCH_LIMIT);
    int workspace[WORKSPACE_SIZE];
    int status = pcre2_dfa_match(regex->code, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0,
                                 PCRE2_DFA_SHORTEST, match, context, workspace, WORKSPACE_SIZE);
    pcre2_match_context_free(context);
    pcre2_match_data_free(match);
    if (status >= 0)
        return CEL_TRUE;
    return status == PCRE2_ERROR_NOMATCH ? CEL_FALSE : CEL_ERROR;
}
