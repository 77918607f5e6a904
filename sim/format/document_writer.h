/* Writes paragraphs and tables as plain text, Markdown or HTML, escaping all text. Initialise as
 * {.stream, .format}, and end with document_finish. */
#pragma once

#include "sim/format/table.h"

struct document_writer {
    FILE *stream;
    enum markup format;

    bool has_content;
    struct table table; /* `columns` is NULL unless a table is open */
};

static inline enum markup document_get_format(bool markdown)
{
    return markdown ? MARKUP_MARKDOWN : MARKUP_PLAIN;
}

/* In Markdown, any `style` but STYLE_PLAIN is bold. In HTML, the first paragraph is the <h1>. */
void document_write_paragraph(struct document_writer *writer, enum style style, const char *format,
                              ...) PRINTF_LIKE(3, 4);

/* Like document_write_paragraph, but in plain text no blank line precedes it. */
void document_write_line(struct document_writer *writer, enum style style, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Opens a table with the columns, indent and header of `layout`. In plain text no blank line
 * precedes it. */
void document_attach_table(struct document_writer *writer, struct table layout);

/* Opens a table whose first row is the header. `columns` is as in table.h. */
void document_begin_table(struct document_writer *writer, const char *columns);
void document_write_cell(struct document_writer *writer, const char *text);
void document_write_cells(struct document_writer *writer,
                          const char *const *texts); /* NULL-terminated */
void document_write_metric(struct document_writer *writer, enum metric_unit unit, double value);

/* Writes `text` as a cell, and frees it. */
void document_flush_cell(struct document_writer *writer, struct string_buffer *text);

void document_finish(struct document_writer *writer);
