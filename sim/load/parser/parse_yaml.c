/* Parses YAML with libyaml's event API. */
#include "sim/load/parser/fragment.h"
#include "sim/load/parser/parse.h"
#include "sim/load/parser/scalar.h"

#include <yaml.h>

struct yaml_input {
    struct document_builder *builder;
    struct chunk *chunk;
    uint32_t first_line;
    uint32_t header_line; /* the same, except in the remainder of a split List */
    size_t consumed;      /* bytes of the current window */
    size_t window_offset; /* of the current window in libyaml's input */
    bool stopped;         /* by the builder or the source, not by libyaml */
};

/* Converts libyaml's `mark` to a line of the file. */
static uint32_t get_file_line(const struct yaml_input *input, yaml_mark_t mark)
{
    return (mark.line < LIST_HEADER_LINES ? input->header_line : input->first_line) +
           (uint32_t)mark.line;
}

/* Troubleshoot redacts the text of a support bundle without quoting its marker, which YAML would
 * read as an alias. Replaces that first character in `copy`, the next `count` bytes of `input`. */
static void mask_redaction_markers(const struct yaml_input *input, unsigned char *copy,
                                   size_t count)
{
    static const char marker[] = REDACTION_MARKER;
    const char *start = input->chunk->text + input->consumed;
    const char *end = input->chunk->text +
                      MIN(input->chunk->length, input->consumed + count + strlen(marker) - 2);
    for (const char *match = start - (input->consumed > 0);
         count && (match = memmem(match, (size_t)(end - match), marker, strlen(marker))); match++)
        copy[match + 1 - start] = '_';
}

static int read_input(void *context, unsigned char *destination, size_t capacity, size_t *count)
{
    struct yaml_input *input = context;
    struct chunk *chunk = input->chunk;
    while (input->consumed == chunk->length && chunk_advance_window(chunk)) {
        input->window_offset += input->consumed;
        input->consumed = 0;
        input->stopped |= !document_builder_begin_window(input->builder, chunk);
    }
    *count = MIN(capacity, chunk->length - input->consumed);
    memcpy(destination, chunk->text + input->consumed, *count);
    mask_redaction_markers(input, destination, *count);
    input->consumed += *count;
    /* Text before a read failure must not be accepted as a complete document. */
    input->stopped |= !*count && chunk->source && chunk->source->failure && chunk->ends_file;
    return !input->stopped;
}

static bool is_non_string_tag(const char *tag)
{
    static const char *const tags[] = {YAML_INT_TAG, YAML_FLOAT_TAG, YAML_BOOL_TAG, YAML_NULL_TAG};
    for (size_t i = 0; i < COUNT_OF(tags); i++)
        if (strcmp(tag, tags[i]) == 0)
            return true;
    return false;
}

static bool on_scalar(struct document_builder *builder, const yaml_event_t *event)
{
    const char *text = (const char *)event->data.scalar.value;
    const char *tag = (const char *)event->data.scalar.tag;
    const char *anchor = (const char *)event->data.scalar.anchor;
    size_t length = event->data.scalar.length;
    bool plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    if (event->data.scalar.style == YAML_DOUBLE_QUOTED_SCALAR_STYLE)
        replace_nuls((char *)event->data.scalar.value, length);
    if (builder->skipped_depth || (tag ? !is_non_string_tag(tag) : !plain))
        return document_builder_add_scalar(builder, VALUE_STRING, text, length, anchor);
    if (text[0] == '<' && strcmp(text, "<<") == 0 && document_builder_expects_key(builder)) {
        document_builder_add_merge_key(builder);
        return true;
    }
    char number[NUMBER_SIZE];
    struct value value = scalar_resolve(text, length, number);
    return document_builder_add_scalar(builder, value.type, value.text, value.length, anchor);
}

static bool on_event(struct document_builder *builder, const yaml_event_t *event)
{
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return on_scalar(builder, event);
    case YAML_MAPPING_START_EVENT:
        return document_builder_open(builder, VALUE_MAP,
                                     (const char *)event->data.mapping_start.anchor);
    case YAML_SEQUENCE_START_EVENT:
        return document_builder_open(builder, VALUE_LIST,
                                     (const char *)event->data.sequence_start.anchor);
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
        return document_builder_close(builder);
    case YAML_ALIAS_EVENT:
        return document_builder_add_alias(builder, (const char *)event->data.alias.anchor);
    default:
        return true;
    }
}

/* libyaml reports an offset but no line for invalid bytes. They are in the current window. */
static uint32_t report_encoding_error(const struct yaml_input *input, const yaml_parser_t *parser)
{
    size_t offset = parser->problem_offset - MIN(parser->problem_offset, input->window_offset);
    uint32_t line = chunk_get_line(input->chunk, input->chunk->text + MIN(offset, input->consumed));
    batch_fail(input->builder->sink->batch, line, "%s; expected text in UTF-8", parser->problem);
    return line;
}

static uint32_t report_syntax_error(const struct yaml_input *input, const yaml_parser_t *parser)
{
    struct batch *batch = input->builder->sink->batch;
    uint32_t line = get_file_line(input, parser->problem_mark);
    uint32_t start = get_file_line(input, parser->context_mark);
    const char *context = parser->context;
    const struct chunk *chunk = input->chunk;
    size_t offset =
        parser->problem_mark.index - MIN(parser->problem_mark.index, input->window_offset);
    bool is_tab = offset < chunk->length && chunk->text[offset] == '\t';
    if (is_tab)
        batch_fail(batch, line, "bad YAML: a tab where only spaces may indent");
    else if (!context)
        batch_fail(batch, line, "bad YAML: %s", parser->problem);
    else if (start == line || strstr(context, "simple key") || strstr(context, "quoted"))
        batch_fail(batch, start, "bad YAML: %s %s", parser->problem, context);
    else
        batch_fail(batch, chunk->continues ? line : MIN(line, chunk->end_line),
                   "bad YAML: %s %s that starts on line %u", parser->problem, context, start);
    return line;
}

static void report_error(const struct yaml_input *input, const yaml_parser_t *parser)
{
    if (parser->error == YAML_MEMORY_ERROR)
        memory_fail();
    uint32_t line = parser->error == YAML_READER_ERROR ? report_encoding_error(input, parser)
                                                       : report_syntax_error(input, parser);
    input->builder->sink->batch->parse_error.is_truncated =
        input->chunk->ends_file && line >= input->chunk->end_line;
}

static bool parse_events(struct yaml_input *input, yaml_parser_t *parser)
{
    for (;;) {
        yaml_event_t event;
        if (!yaml_parser_parse(parser, &event)) {
            if (!input->stopped)
                report_error(input, parser);
            return false;
        }
        input->builder->line = get_file_line(input, event.start_mark);
        if (event.type == YAML_STREAM_END_EVENT)
            return true;
        bool should_continue = on_event(input->builder, &event);
        yaml_event_delete(&event);
        if (!should_continue)
            return false;
    }
}

bool parse_yaml(struct document_builder *builder, struct chunk *chunk)
{
    if (!document_builder_begin_window(builder, chunk))
        return false;
    bool has_list_header = chunk->split.type == SPLIT_LIST_ITEMS && !chunk->is_fragment;
    struct yaml_input input = {builder, chunk, .first_line = chunk->line,
                               .header_line =
                                   has_list_header ? chunk->split.start_line : chunk->line};
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        memory_fail();
    yaml_parser_set_encoding(&parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input(&parser, read_input, &input);
    bool parsed = parse_events(&input, &parser);
    yaml_parser_delete(&parser);
    return parsed;
}
