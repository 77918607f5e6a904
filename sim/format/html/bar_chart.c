#include "sim/format/html/bar_chart.h"

#include "sim/format/html/chart.h"

#include <math.h>

void bar_charts_begin(struct page *page)
{
    page_write_markup(page, "<div class=multiples>");
}

void bar_charts_end(struct page *page)
{
    page_write_markup(page, "</div>\n");
}

static void draw_bar(struct page *page, const struct labelled_bar *bar, enum metric_unit unit,
                     size_t colour, double max)
{
    double scale = max > 0 ? 100 / max : 0;
    double value = fmax(bar->value, 0);
    page_write_markup(page, "\n<div>");
    page_write_text(page, bar->label);
    page_write_markup(page, "</div><b>");
    metric_format(&page->buffer, unit, bar->value);
    page_flush_buffer(page);
    page_write_markup(page, "</b><p><i style='width:%.1f%%;--s:var(--s%zu)'></i>", value * scale,
                      colour);
    if (bar->margin > 0)
        page_write_markup(page, "<u style='left:%.1f%%;right:%.1f%%'></u>",
                          fmax(value - bar->margin, 0) * scale,
                          100 - (value + bar->margin) * scale);
    page_write_markup(page, "</p>");
}

void bar_chart_draw(struct page *page, const char *title, enum metric_unit unit,
                    const struct labelled_bar *bars, size_t count)
{
    double max = 0;
    for (size_t i = 0; i < count; i++)
        max = fmax(max, bars[i].value + fmax(bars[i].margin, 0));
    page_write_markup(page, "<figure class=bars><figcaption>");
    page_write_text(page, title);
    page_write_markup(page, "</figcaption>");
    for (size_t i = 0; i < count; i++)
        draw_bar(page, &bars[i], unit, count <= MAX_SERIES ? i : 0, max);
    page_write_markup(page, "</figure>\n");
}
