/* A chart with one horizontal bar for each alternative, such as the variants of a sweep. */
#pragma once

#include "sim/format/html/page.h"

struct labelled_bar {
    const char *label;
    double value;
    double margin; /* half of its confidence interval; 0 or NaN for none */
};

/* Charts between these two calls are laid out side by side. */
void bar_charts_begin(struct page *page);
void bar_charts_end(struct page *page);

void bar_chart_draw(struct page *page, const char *title, enum metric_unit unit,
                    const struct labelled_bar *bars, size_t count);
