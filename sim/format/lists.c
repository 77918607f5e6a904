#include "sim/format/lists.h"

void symbols_format(const struct symbols *list, const char *separator, struct string_buffer *out)
{
    EACH (item, list)
        string_buffer_printf(out, "%s%s", item == list->items ? "" : separator, *item);
}

void document_write_omitted_count(struct document_writer *writer, const char *indent, size_t count,
                                  size_t shown_count)
{
    if (count > shown_count)
        document_write_line(writer, STYLE_PLAIN, "%sand %zu more, which --json lists", indent,
                            count - shown_count);
}
