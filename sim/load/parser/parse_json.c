/* Parses JSON with yajl, which is several times faster than libyaml and accepts input that libyaml
 * rejects: surrogate pairs, long keys, and concatenated values. */
#include "sim/load/parser/parse.h"
#include "sim/load/parser/scalar.h"

#include <yajl/yajl_parse.h>

struct json_parser {
    struct document_builder *builder;
    yajl_handle yajl;
    const char *text; /* the buffer last passed to yajl */
    size_t length;
    size_t next_newline; /* offset of the first uncounted newline, or `length` */
};

static size_t find_newline(const struct json_parser *parser, size_t from)
{
    const char *newline = memchr(parser->text + from, '\n', parser->length - from);
    return newline ? (size_t)(newline - parser->text) : parser->length;
}

/* Advances the builder's line number to yajl's position, and returns the builder. */
static inline struct document_builder *update_line(void *context)
{
    struct json_parser *parser = context;
    if (parser->next_newline + 1 >= parser->length)
        return parser->builder; /* the last line, which is often the only one */
    size_t offset = MIN(yajl_get_bytes_consumed(parser->yajl), parser->length);
    while (parser->next_newline < offset) {
        parser->builder->line++;
        parser->next_newline = find_newline(parser, parser->next_newline + 1);
    }
    return parser->builder;
}

static int on_null(void *context)
{
    return document_builder_add_value(update_line(context), VALUE_NULL, "", 0);
}

static int on_boolean(void *context, int boolean)
{
    const char *text = boolean ? "true" : "false";
    return document_builder_add_value(update_line(context), VALUE_BOOLEAN, text, strlen(text));
}

static int on_number(void *context, const char *text, size_t length)
{
    char number[NUMBER_SIZE];
    struct value value = scalar_resolve(text, length, number);
    return document_builder_add_value(update_line(context), value.type, value.text, value.length);
}

/* Replaces NULs in `text` if yajl unescaped it into its own buffer rather than pointing into the
 * input. */
static const char *sanitize_string(const struct json_parser *parser, const unsigned char *text,
                                   size_t length)
{
    if ((uintptr_t)text - (uintptr_t)parser->text >= parser->length)
        replace_nuls((char *)text, length);
    return (const char *)text;
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    return document_builder_add_key(update_line(context), sanitize_string(context, text, length),
                                    length);
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    return document_builder_add_value(update_line(context), VALUE_STRING,
                                      sanitize_string(context, text, length), length);
}

static int on_map(void *context)
{
    return document_builder_open(update_line(context), VALUE_MAP, NULL);
}

static int on_list(void *context)
{
    return document_builder_open(update_line(context), VALUE_LIST, NULL);
}

static int on_end(void *context)
{
    return document_builder_close(((struct json_parser *)context)->builder);
}

static const yajl_callbacks callbacks = {
    .yajl_null = on_null,
    .yajl_boolean = on_boolean,
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_start_map = on_map,
    .yajl_map_key = on_key,
    .yajl_end_map = on_end,
    .yajl_start_array = on_list,
    .yajl_end_array = on_end,
};

static void report_syntax_error(struct json_parser *parser)
{
    unsigned char *message = yajl_get_error(parser->yajl, false, NULL, 0);
    const char *cause = strstr((const char *)message, ": ");
    cause = cause ? cause + 2 : (const char *)message;
    struct document_builder *builder = update_line(parser);
    batch_fail(builder->sink->batch, builder->line, JSON_SYNTAX_ERROR "%.*s",
               (int)strcspn(cause, "\n"), cause);
    yajl_free_error(parser->yajl, message);
}

static bool parse_window(struct json_parser *parser, const struct chunk *window, const char *first)
{
    if (!document_builder_begin_window(parser->builder, window))
        return false;
    parser->builder->line = window->line;
    parser->text = first;
    parser->length = (size_t)(window->text + window->length - first);
    parser->next_newline = find_newline(parser, 0);
    yajl_status status = yajl_parse(parser->yajl, (const unsigned char *)first, parser->length);
    if (status == yajl_status_error)
        report_syntax_error(parser);
    return status == yajl_status_ok;
}

static bool parse_windows(struct json_parser *parser, struct chunk *chunk, const char *first)
{
    struct document_builder *builder = parser->builder;
    do {
        if (!parse_window(parser, chunk, first))
            return false;
        builder->is_speculative &= !chunk->continues;
    } while (chunk_advance_window(chunk) && (first = chunk->text));

    yajl_status status = yajl_complete_parse(parser->yajl);
    if (status != yajl_status_error)
        return status == yajl_status_ok;
    builder->is_speculative = false; /* it would fail as YAML too */
    struct batch *batch = builder->sink->batch;
    batch_fail(batch, builder->line, "the JSON is truncated, or a bracket is left open");
    batch->parse_error.is_truncated = chunk->ends_file;
    return false;
}

/* The size of a block precedes it. yajl only doubles its buffers, so the waste is bounded. */
static void *allocate_block(void *arena, size_t size)
{
    size_t *header = arena_alloc(arena, sizeof *header + size);
    *header = size;
    return header + 1;
}

static void *resize_block(void *arena, void *block, size_t size)
{
    void *resized = allocate_block(arena, size);
    return block ? memcpy(resized, block, MIN(size, ((const size_t *)block)[-1])) : resized;
}

static void keep_block(void *arena, void *block)
{
    (void)arena, (void)block;
}

bool parse_json(struct document_builder *builder, struct chunk *chunk, const char *first)
{
    struct json_parser parser = {.builder = builder};
    yajl_alloc_funcs allocator = {allocate_block, resize_block, keep_block,
                                  &builder->parser_memory};
    arena_reset(&builder->parser_memory);
    parser.yajl = yajl_alloc(&callbacks, &allocator, &parser);
    yajl_config(parser.yajl, yajl_allow_multiple_values, 1);
    return parse_windows(&parser, chunk, first);
}
