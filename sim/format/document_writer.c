#include "sim/format/document_writer.h"

void document_finish(struct document_writer *writer)
{
    if (writer->table.columns)
        table_finish(&writer->table, writer->stream);
    writer->table = (struct table){0};
}

static void begin_block(struct document_writer *writer, bool is_attached)
{
    document_finish(writer);
    if (writer->has_content &&
        (writer->format == MARKUP_MARKDOWN || (writer->format == MARKUP_PLAIN && !is_attached)))
        fputc('\n', writer->stream);
}

static void print_html_paragraph(const struct document_writer *writer, enum style style,
                                 const char *text)
{
    const char *element = "h1";
    if (writer->has_content) {
        element = style == STYLE_HEADING ? "h2" : style == STYLE_WARNING ? "aside" : "p";
        fprintf(writer->stream, "<%s>", element);
    } else {
        fprintf(writer->stream, "<h1 class='%s'>",
                html_get_style_class(style == STYLE_WARNING ? style : STYLE_GOOD));
    }
    html_print_text(writer->stream, text);
    fprintf(writer->stream, "</%s>", element);
}

static void print_paragraph(const struct document_writer *writer, enum style style,
                            const char *text)
{
    const char *emphasis = style == STYLE_PLAIN ? "" : "**";
    switch (writer->format) {
    case MARKUP_PLAIN:
        terminal_print(writer->stream, style, "%s", text);
        break;
    case MARKUP_MARKDOWN:
        fputs(emphasis, writer->stream);
        markdown_print_text(writer->stream, text);
        fputs(emphasis, writer->stream);
        break;
    case MARKUP_HTML:
        print_html_paragraph(writer, style, text);
        break;
    }
    fputc('\n', writer->stream);
}

PRINTF_LIKE(4, 0)
static void write_text_block(struct document_writer *writer, bool is_attached, enum style style,
                             const char *format, va_list arguments)
{
    struct string_buffer text = {0};
    string_buffer_vprintf(&text, format, arguments);
    begin_block(writer, is_attached);
    print_paragraph(writer, style, string_buffer_get(&text));
    writer->has_content = true;
    string_buffer_free(&text);
}

void document_write_paragraph(struct document_writer *writer, enum style style, const char *format,
                              ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_text_block(writer, false, style, format, arguments);
    va_end(arguments);
}

void document_write_line(struct document_writer *writer, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_text_block(writer, true, style, format, arguments);
    va_end(arguments);
}

static void open_table(struct document_writer *writer, bool is_attached, struct table layout)
{
    begin_block(writer, is_attached);
    writer->has_content = true;
    writer->table = layout;
    writer->table.format = writer->format;
    writer->table.stream = writer->stream;
}

void document_attach_table(struct document_writer *writer, struct table layout)
{
    open_table(writer, true, layout);
}

void document_begin_table(struct document_writer *writer, const char *columns)
{
    open_table(writer, false, (struct table){.columns = columns, .has_header = true});
}

void document_write_cell(struct document_writer *writer, const char *text)
{
    table_add_text(&writer->table, text);
}

void document_flush_cell(struct document_writer *writer, struct string_buffer *text)
{
    document_write_cell(writer, string_buffer_get(text));
    string_buffer_free(text);
}

void document_write_cells(struct document_writer *writer, const char *const *texts)
{
    while (*texts)
        document_write_cell(writer, *texts++);
}

void document_write_metric(struct document_writer *writer, enum metric_unit unit, double value)
{
    table_add_metric(&writer->table, unit, value);
}
