/* Reader state and diagnostic formatting. */
#include "sim/load/reader.h"

enum {
    MAX_QUOTE_LENGTH = 80,
};

void diagnostics_add(struct diagnostics *diagnostics, const char *line)
{
    if (diagnostics->count++ >= MAX_DIAGNOSTICS)
        return;
    /* `line` quotes the input, so escape newlines and terminal control characters. */
    struct string_buffer escaped = {0};
    for (const char *c = line; *c; c++) {
        if ((unsigned char)*c < ' ' || *c == '\x7f')
            string_buffer_printf(&escaped, "\\x%02x", *c);
        else
            string_buffer_append_sized(&escaped, c, 1);
    }
    string_buffer_append(&escaped, "");
    VECTOR_PUSH(&diagnostics->lines, escaped.bytes.items);
}

void diagnostics_free(struct diagnostics *diagnostics)
{
    EACH_IN (line, &diagnostics->lines)
        free(*line);
    VECTOR_FREE(&diagnostics->lines);
    diagnostics->count = 0;
}

void reader_begin(struct reader *in, const struct value *root, const char *file, const char *kind)
{
    in->root = root;
    in->file = file;
    in->kind = kind;
    in->trusted = false;
    in->reject_duplicate_keys = false;
    in->limit_entries = false;
    arena_reset(&in->scratch);
}

void reader_free(struct reader *in)
{
    arena_free(&in->scratch);
    map_free(&in->generated);
    map_free(&in->compiled_selectors);
    VECTOR_FREE(&in->noted);
}

void *reader_alloc_scratch(struct reader *in, size_t count, size_t size)
{
    return arena_alloc_zeroed(&in->scratch, count * size);
}

const struct value *value_find_non_null(const struct value *map, const char *key)
{
    const struct value *value = value_find(map, key);
    return value && value->type != VALUE_NULL ? value : NULL;
}

const char *value_get_string(const struct value *map, const char *key)
{
    const struct value *value = value_find(map, key);
    return value && value->type == VALUE_STRING ? value->text : NULL;
}

static void append_path_segment(struct string_buffer *path, const struct value *parent,
                                const struct value *child)
{
    if (parent->type == VALUE_LIST)
        string_buffer_printf(path, "[%td]", child - parent->children);
    else if (strpbrk(child->key, "./ ") || !*child->key)
        string_buffer_printf(path, "[%.*s]", MAX_QUOTE_LENGTH, child->key);
    else
        string_buffer_printf(path, "%s%.*s", string_buffer_length(path) ? "." : "",
                             MAX_QUOTE_LENGTH, child->key);
}

/* Appends the path from `from` to `target`. Returns false if `target` is not a descendant. */
static bool find_path(const struct value *from, const struct value *target,
                      struct string_buffer *path)
{
    size_t length = string_buffer_length(path);
    EACH_CHILD (child, from) {
        if (child != target && !value_first_child(child))
            continue;
        append_path_segment(path, from, child);
        if (child == target || find_path(child, target, path))
            return true;
        string_buffer_truncate(path, length);
    }
    return false;
}

static void append_subject(const struct reader *in, struct string_buffer *line)
{
    const struct value *metadata = value_find(in->root, "metadata");
    const char *namespace = value_get_string(metadata, "namespace");
    const char *name = value_get_string(metadata, "name");
    name = name ? name : value_get_string(metadata, "generateName");
    string_buffer_printf(line, "%.*s", MAX_QUOTE_LENGTH, in->kind);
    if (name && namespace && *namespace)
        string_buffer_printf(line, " %.*s/%.*s", MAX_QUOTE_LENGTH, namespace, MAX_QUOTE_LENGTH,
                             name);
    else if (name && *name)
        string_buffer_printf(line, " %.*s", MAX_QUOTE_LENGTH, name);
}

PRINTF_LIKE(5, 0)
static void record_diagnostic(const struct reader *in, struct diagnostics *diagnostics,
                              const struct value *at, const char *key, const char *format,
                              va_list arguments)
{
    if (diagnostics->count >= MAX_DIAGNOSTICS) {
        diagnostics->count++;
        return;
    }
    at = at ? at : in->root;
    struct string_buffer path = {0};
    if (at != in->root)
        find_path(in->root, at, &path);
    if (key)
        string_buffer_printf(&path, "%s%s", string_buffer_length(&path) ? "." : "", key);
    if (key && value_find(at, key))
        at = value_find(at, key);

    struct string_buffer line = {0};
    string_buffer_append(&line, in->file);
    if (at && at->line)
        string_buffer_printf(&line, ":%u", at->line);
    string_buffer_append(&line, ": ");
    if (in->kind) {
        append_subject(in, &line);
        string_buffer_append(&line, ": ");
    }
    if (string_buffer_length(&path))
        string_buffer_printf(&line, "%s: ", string_buffer_get(&path));
    string_buffer_vprintf(&line, format, arguments);
    diagnostics_add(diagnostics, string_buffer_get(&line));
    string_buffer_free(&line);
    string_buffer_free(&path);
}

bool reader_fail(struct reader *in, const struct value *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record_diagnostic(in, in->errors, at, NULL, format, arguments);
    va_end(arguments);
    return false;
}

bool reader_fail_field(struct reader *in, const struct value *map, const char *key,
                       const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record_diagnostic(in, in->errors, map, key, format, arguments);
    va_end(arguments);
    return false;
}

bool reader_fail_untrusted(struct reader *in, const struct value *at, const char *format, ...)
{
    if (in->trusted)
        return true;
    va_list arguments;
    va_start(arguments, format);
    record_diagnostic(in, in->errors, at, NULL, format, arguments);
    va_end(arguments);
    return false;
}

void reader_add_caveat(struct reader *in, enum caveat_kind kind, const struct value *at,
                       const char *format, ...)
{
    if (!in->caveats || caveat_log_omit_if_full(in->caveats, format))
        return;
    struct diagnostics message = {0};
    va_list arguments;
    va_start(arguments, format);
    record_diagnostic(in, &message, at, NULL, format, arguments);
    va_end(arguments);
    struct string_buffer object = {0};
    struct string_buffer text = {0};
    if (in->kind)
        append_subject(in, &object);
    string_buffer_printf(&text, "%s.", VECTOR_AT(&message.lines, 0));
    caveat_log_add(in->caveats, format,
                   (struct caveat){kind, in->kind ? string_buffer_get(&object) : NULL,
                                   string_buffer_get(&text)});
    string_buffer_free(&text);
    string_buffer_free(&object);
    diagnostics_free(&message);
}

void reader_note(struct reader *in, const struct value *at, const char *format, ...)
{
    if (!in->notes)
        return;
    va_list arguments;
    va_start(arguments, format);
    record_diagnostic(in, in->notes, at, NULL, format, arguments);
    va_end(arguments);
}

void reader_note_once(struct reader *in, const struct value *at, const char *text)
{
    EACH_IN (noted, &in->noted)
        if (*noted == text)
            return;
    VECTOR_PUSH(&in->noted, text);
    reader_note(in, at, "%s", text);
}

bool reader_fail_unknown(struct reader *in, const struct value *at, const char *message,
                         const struct suggestion *suggestion)
{
    struct string_buffer hint = {0};
    suggestion_format(suggestion, &hint);
    reader_fail(in, at, "%s%s", message, string_buffer_get(&hint));
    string_buffer_free(&hint);
    return false;
}

static const char *const type_names[] = {
    [VALUE_NULL] = "nothing",    [VALUE_BOOLEAN] = "true or false", [VALUE_NUMBER] = "a number",
    [VALUE_STRING] = "a string", [VALUE_LIST] = "a list",           [VALUE_MAP] = "a map",
};

bool reader_reject(struct reader *in, const struct value *value, const char *message)
{
    if (value->type == VALUE_NULL || value_has_children(value))
        return reader_fail(in, value, "%s, got %s", message, type_names[value->type]);
    const char *quote = value->type == VALUE_STRING ? "'" : "";
    return reader_fail(in, value, "%s, got %s%.*s%s%s", message, quote, MAX_QUOTE_LENGTH,
                       value->text, value->length > MAX_QUOTE_LENGTH ? "..." : "", quote);
}

bool reader_expect(struct reader *in, const struct value *value, enum value_type type)
{
    if (value->type == type)
        return true;
    if (type == VALUE_STRING && (value->type == VALUE_BOOLEAN || value->type == VALUE_NUMBER))
        return reader_fail(in, value, "expected a string, but this reads as the %s %.*s; quote it",
                           value->type == VALUE_NUMBER ? "number" : "boolean", MAX_QUOTE_LENGTH,
                           value->text);
    struct string_buffer message = {0};
    string_buffer_printf(&message, "expected %s", type_names[type]);
    reader_reject(in, value, string_buffer_get(&message));
    string_buffer_free(&message);
    return false;
}
