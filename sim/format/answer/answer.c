#include "sim/format/answer/answer.h"

#include "sim/format/caveats.h"
#include "sim/format/document_writer.h"

#include <math.h>

/* Moves the contents of `text` into `answer`. */
static const char *take_text(struct answer *answer, struct string_buffer *text)
{
    const char *copy =
        arena_copy_string(&answer->strings, string_buffer_get(text), string_buffer_length(text));
    string_buffer_free(text);
    return copy;
}

static struct block *get_last_block(struct answer *answer)
{
    return &VECTOR_AT(&answer->blocks, answer->blocks.count - 1);
}

void answer_add_block(struct answer *answer, enum block_kind kind, enum style style,
                      const char *format, ...)
{
    struct string_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    string_buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    VECTOR_PUSH(&answer->blocks, (struct block){kind, style, .is_page_only = answer->is_page_only,
                                                .text = take_text(answer, &text)});
}

void answer_begin_section(struct answer *answer, const char *title)
{
    answer_add_block(answer, BLOCK_SECTION, STYLE_HEADING, "%s", title);
}

void answer_add_value(struct answer *answer, const char *text, double value)
{
    struct block *block = get_last_block(answer);
    VECTOR_PUSH(&block->cells, (struct block_cell){
                                   arena_copy_string(&answer->strings, text, strlen(text)), value});
}

void answer_begin_table(struct answer *answer, const char *columns, const char *const *headings)
{
    answer_add_block(answer, BLOCK_TABLE, STYLE_PLAIN, "%s", columns);
    while (*headings)
        answer_add_value(answer, *headings++, NAN);
}

void answer_add_cell(struct answer *answer, const char *format, ...)
{
    struct string_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    string_buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    answer_add_value(answer, string_buffer_get(&text), NAN);
    string_buffer_free(&text);
}

const char *answer_format_metric(struct answer *answer, enum metric_unit unit, double value)
{
    struct string_buffer text = {0};
    metric_format(&text, unit, value);
    return take_text(answer, &text);
}

void answer_add_metric(struct answer *answer, enum metric_unit unit, double value)
{
    answer_add_value(answer, answer_format_metric(answer, unit, value), NAN);
}

void answer_begin_chart(struct answer *answer, const char *title, enum metric_unit unit)
{
    answer_add_block(answer, BLOCK_CHART, STYLE_PLAIN, "%s", title);
    get_last_block(answer)->unit = unit;
}

void answer_add_omission(struct answer *answer, size_t count, size_t shown_count,
                         const char *table_name)
{
    if (count <= shown_count)
        return;
    answer_add_block(answer, BLOCK_OMISSION, STYLE_PLAIN, "%s", "");
    answer_add_value(answer, table_name, (double)(count - shown_count));
}

static void add_caveats(struct answer *answer, const struct caveat_list *caveats, bool with_outages)
{
    answer_add_block(answer, BLOCK_CAVEATS, STYLE_PLAIN, "%s", "");
    EACH_IN (caveat, &caveats->entries)
        if (with_outages || caveat->kind != PROBLEM_OUTAGE)
            answer_add_value(answer, caveat->text, caveat_is_problem(caveat));
}

void answer_add_caveats(struct answer *answer, const struct caveat_list *caveats)
{
    add_caveats(answer, caveats, true);
}

void answer_add_caveats_without_outages(struct answer *answer, const struct caveat_list *caveats)
{
    add_caveats(answer, caveats, false);
}

void block_list_caveats(const struct block *block, struct caveat_list *out)
{
    EACH_IN (cell, &block->cells)
        caveat_list_add(out, cell->value > 0 ? PROBLEM_STUCK : CAVEAT_UNKNOWN, NULL, "%s",
                        cell->text);
}

static void print_caveats(struct document_writer *writer, const struct block *block)
{
    struct caveat_list caveats = {0};
    block_list_caveats(block, &caveats);
    caveat_list_write_document(&caveats, writer);
    caveat_list_free(&caveats);
}

static void print_block(struct document_writer *writer, const struct block *block)
{
    switch (block->kind) {
    case BLOCK_DECISION:
    case BLOCK_PARAGRAPH:
        document_write_paragraph(writer, block->style, "%s", block->text);
        break;
    case BLOCK_LINE:
    case BLOCK_ITEM:
        document_write_line(writer, block->style, "%s%s", block->kind == BLOCK_ITEM ? "  " : "",
                            block->text);
        break;
    case BLOCK_TABLE:
        document_begin_table(writer, block->text);
        EACH_IN (cell, &block->cells)
            document_write_cell(writer, cell->text);
        break;
    case BLOCK_OMISSION:
        EACH_IN (cell, &block->cells)
            document_write_line(writer, STYLE_PLAIN, "and %.0f more, which --json lists",
                                cell->value);
        break;
    case BLOCK_CAVEATS:
        print_caveats(writer, block);
        break;
    default:
        break;
    }
}

void answer_print(const struct answer *answer, FILE *stream)
{
    struct document_writer writer = {.stream = stream, .format = MARKUP_PLAIN};
    EACH_IN (block, &answer->blocks)
        if (!block->is_page_only)
            print_block(&writer, block);
    document_finish(&writer);
}

void answer_free(struct answer *answer)
{
    EACH_IN (block, &answer->blocks)
        VECTOR_FREE(&block->cells);
    VECTOR_FREE(&answer->blocks);
    arena_free(&answer->strings);
}
