/* The functions on strings. Indexes count code points. */
#include "engine/cel/functions/signatures.h"
#include "engine/cel/regex.h"

#include <glib.h>
#include <inttypes.h>

/* Returns the int argument at `index`, or `fallback` if the call has fewer arguments. */
static int64_t get_optional_integer(const struct cel_call *call, size_t index, int64_t fallback)
{
    return index < call->argument_count ? call->arguments[index].integer : fallback;
}

static struct cel_value report_index(const struct cel_call *call, int64_t index)
{
    return cel_fail(call->context, "index out of range: %" PRId64, index);
}

/* Frees `buffer`. */
static struct cel_value finish_string(const struct cel_call *call, struct string_buffer *buffer)
{
    struct cel_value value =
        cel_create_string(call->context, string_buffer_get(buffer), string_buffer_length(buffer));
    string_buffer_free(buffer);
    return value;
}

static struct cel_value test_contains(const struct cel_call *call)
{
    return CEL_BOOL(strstr(call->arguments[0].text, call->arguments[1].text) != NULL);
}

static struct cel_value test_prefix(const struct cel_call *call)
{
    return CEL_BOOL(g_str_has_prefix(call->arguments[0].text, call->arguments[1].text));
}

static struct cel_value test_suffix(const struct cel_call *call)
{
    return CEL_BOOL(g_str_has_suffix(call->arguments[0].text, call->arguments[1].text));
}

static struct cel_value test_pattern(const struct cel_call *call)
{
    const char *text = call->arguments[0].text, *pattern = call->arguments[1].text;
    const struct cel_regex *regex = call->node->regex;
    if (!cel_add_text_cost(call->context, (strlen(text) + 1) * strlen(pattern)))
        return CEL_FAILURE(call->context->fatal_error);
    if (!regex) {
        struct error cause;
        cel_add_cost(call->context, CEL_MAX_COST / 1000); /* bounds the memory of the patterns */
        enum cel_status status = cel_regex_compile(call->context->arena, pattern, &regex, &cause);
        if (status == CEL_INVALID)
            return cel_fail(call->context, "error parsing regexp: %s", cause.text);
        if (status == CEL_UNSUPPORTED)
            return cel_fail_unsupported(call->context, cause.text);
    }
    enum cel_result result = cel_regex_match(regex, text);
    if (result == CEL_ERROR)
        return cel_fail_unsupported(call->context, "a regular expression past the match limit");
    return CEL_BOOL(result == CEL_TRUE);
}

static struct cel_value map_bytes(const struct cel_call *call, char (*convert)(char))
{
    const char *source = call->arguments[0].text;
    char *text = arena_copy_string(call->context->arena, source, strlen(source));
    for (char *c = text; *c; c++)
        *c = convert(*c);
    return CEL_STRING(text);
}

static struct cel_value convert_to_lower_case(const struct cel_call *call)
{
    return map_bytes(call, g_ascii_tolower);
}

static struct cel_value convert_to_upper_case(const struct cel_call *call)
{
    return map_bytes(call, g_ascii_toupper);
}

static bool is_space(const char *character)
{
    gunichar code = g_utf8_get_char(character);
    return g_unichar_isspace(code) || code == '\v' || code == 0x85;
}

static struct cel_value trim_space(const struct cel_call *call)
{
    const char *start = call->arguments[0].text, *end = start + strlen(start);
    while (start < end && is_space(start))
        start = g_utf8_next_char(start);
    while (start < end && is_space(g_utf8_prev_char(end)))
        end = g_utf8_prev_char(end);
    return cel_create_string(call->context, start, (size_t)(end - start));
}

static struct cel_value copy_range(const struct cel_call *call, int64_t start, int64_t end)
{
    const char *text = call->arguments[0].text;
    int64_t length = g_utf8_strlen(text, -1);
    if (start < 0 || start > length)
        return report_index(call, start);
    if (end > length)
        return report_index(call, end);
    const char *first = g_utf8_offset_to_pointer(text, start);
    return cel_create_string(call->context, first,
                             (size_t)(g_utf8_offset_to_pointer(first, end - start) - first));
}

static struct cel_value get_substring(const struct cel_call *call)
{
    int64_t start = call->arguments[1].integer;
    int64_t end = get_optional_integer(call, 2, g_utf8_strlen(call->arguments[0].text, -1));
    if (call->argument_count == 3 && start > end)
        return cel_fail(call->context, "invalid substring range. start: %" PRId64 ", end: %" PRId64,
                        start, end);
    return copy_range(call, start, end);
}

static struct cel_value get_character(const struct cel_call *call)
{
    int64_t index = call->arguments[1].integer;
    return copy_range(call, index, index + (index < g_utf8_strlen(call->arguments[0].text, -1)));
}

/* indexOf() and lastIndexOf() */
static struct cel_value find_substring(const struct cel_call *call)
{
    const char *text = call->arguments[0].text, *part = call->arguments[1].text;
    bool is_last = *call->node->name == 'l';
    int64_t length = g_utf8_strlen(text, -1);
    int64_t offset = get_optional_integer(call, 2, is_last ? length : 0);
    if (!*part)
        return CEL_INT(offset);
    if (offset < 0)
        return report_index(call, offset);
    if (offset >= length && call->argument_count == 3)
        return CEL_INT(-1);
    if (!cel_add_text_cost(call->context, (size_t)length * strlen(part)))
        return CEL_FAILURE(call->context->fatal_error);
    const char *start = g_utf8_offset_to_pointer(text, offset);
    const char *match = is_last ? g_strrstr_len(text, start - text + (gssize)strlen(part), part)
                                : strstr(start, part);
    return CEL_INT(match ? g_utf8_pointer_to_offset(text, match) : -1);
}

/* indexOf() and lastIndexOf() */
static struct cel_value find_item(const struct cel_call *call)
{
    const struct cel_value *list = call->arguments;
    for (int64_t i = 0; i < list->count; i++) {
        int64_t index = *call->node->name == 'l' ? list->count - 1 - i : i;
        if (cel_is_equal(call->context, &list->items[index], &call->arguments[1]))
            return CEL_INT(index);
    }
    return CEL_INT(-1);
}

/* An empty pattern matches before each code point and at the end. */
static struct cel_value replace_substrings(const struct cel_call *call)
{
    const char *text = call->arguments[0].text, *pattern = call->arguments[1].text;
    const char *replacement = call->arguments[2].text;
    int64_t limit = get_optional_integer(call, 3, -1);
    struct string_buffer out = {0};
    for (int64_t count = 0; count != limit; count++) {
        const char *match = strstr(text, pattern);
        if (!match || (count && !*text) || !cel_add_text_cost(call->context, strlen(replacement)))
            break;
        if (count && !*pattern)
            match = g_utf8_next_char(match);
        string_buffer_append_sized(&out, text, (size_t)(match - text));
        string_buffer_append(&out, replacement);
        text = match + strlen(pattern);
    }
    string_buffer_append(&out, text);
    return finish_string(call, &out);
}

/* An empty separator splits into code points. */
static struct cel_value split_string(const struct cel_call *call)
{
    const char *text = call->arguments[0].text, *separator = call->arguments[1].text;
    int64_t limit = get_optional_integer(call, 2, -1);
    if (!cel_add_cost(call->context, strlen(text)))
        return CEL_FAILURE(call->context->fatal_error);
    struct cel_value *parts = cel_allocate_values(call->context, strlen(text) + 1);
    uint32_t count = 0;
    while (text && count != limit && (*separator || *text)) {
        const char *end = *separator ? strstr(text, separator) : g_utf8_next_char(text);
        if (count + 1 == limit)
            end = NULL;
        parts[count++] =
            end ? cel_create_string(call->context, text, (size_t)(end - text)) : CEL_STRING(text);
        text = end ? end + strlen(separator) : NULL;
    }
    return CEL_COLLECTION(LIST, parts, count);
}

static struct cel_value join_strings(const struct cel_call *call)
{
    const struct cel_value *list = call->arguments;
    const char *separator = call->argument_count == 2 ? call->arguments[1].text : "";
    struct string_buffer out = {0};
    for (size_t i = 0; i < list->count && !call->context->fatal_error; i++) {
        const struct cel_value *item = &list->items[i];
        if (item->kind != CEL_KIND_STRING)
            cel_fail_unsupported(call->context, "join() of values that are not strings");
        else if (cel_add_text_cost(call->context, 10 + strlen(separator) + strlen(item->text)))
            string_buffer_printf(&out, "%s%s", i ? separator : "", item->text);
    }
    return finish_string(call, &out);
}

#define STRING_LIST CEL_LIST_OF(STRING_TYPE)
#define PREDICATE(name, flags, function)                                                           \
    {                                                                                              \
        name, flags, BOOL_TYPE, {STRING_TYPE, STRING_TYPE}, function                               \
    }
#define SEARCHES(name)                                                                             \
    {name, CEL_METHOD, INT_TYPE, {STRING_TYPE, STRING_TYPE}, find_substring},                      \
        {name, CEL_METHOD, INT_TYPE, {STRING_TYPE, STRING_TYPE, INT_TYPE}, find_substring},        \
    {                                                                                              \
        name, CEL_METHOD, INT_TYPE, {LIST_A, TYPE_A}, find_item                                    \
    }

const struct cel_overload cel_string_functions[] = {
    PREDICATE("contains", CEL_METHOD | CEL_PLAIN_ERROR, test_contains),
    PREDICATE("startsWith", CEL_METHOD | CEL_PLAIN_ERROR, test_prefix),
    PREDICATE("endsWith", CEL_METHOD | CEL_PLAIN_ERROR, test_suffix),
    PREDICATE("matches", CEL_METHOD | CEL_OPERATOR_ERROR, test_pattern),
    PREDICATE("matches", CEL_OPERATOR_ERROR, test_pattern),
    SEARCHES("indexOf"),
    SEARCHES("lastIndexOf"),
    {"lowerAscii", CEL_METHOD, STRING_TYPE, {STRING_TYPE}, convert_to_lower_case},
    {"upperAscii", CEL_METHOD, STRING_TYPE, {STRING_TYPE}, convert_to_upper_case},
    {"trim", CEL_METHOD, STRING_TYPE, {STRING_TYPE}, trim_space},
    {"charAt", CEL_METHOD, STRING_TYPE, {STRING_TYPE, INT_TYPE}, get_character},
    {"substring", CEL_METHOD, STRING_TYPE, {STRING_TYPE, INT_TYPE}, get_substring},
    {"substring", CEL_METHOD, STRING_TYPE, {STRING_TYPE, INT_TYPE, INT_TYPE}, get_substring},
    {"replace",
     CEL_METHOD,
     STRING_TYPE,
     {STRING_TYPE, STRING_TYPE, STRING_TYPE},
     replace_substrings},
    {"replace",
     CEL_METHOD,
     STRING_TYPE,
     {STRING_TYPE, STRING_TYPE, STRING_TYPE, INT_TYPE},
     replace_substrings},
    {"split", CEL_METHOD, STRING_LIST, {STRING_TYPE, STRING_TYPE}, split_string},
    {"split", CEL_METHOD, STRING_LIST, {STRING_TYPE, STRING_TYPE, INT_TYPE}, split_string},
    {"join", CEL_METHOD, STRING_TYPE, {STRING_LIST}, join_strings},
    {"join", CEL_METHOD, STRING_TYPE, {STRING_LIST, STRING_TYPE}, join_strings},
    {0},
};
