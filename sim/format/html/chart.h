/* SVG charts, coloured by the page's style sheet. */
#pragma once

#include "sim/format/html/page.h"

enum {
    MAX_SERIES = 6, /* page.css has a colour for each */
};

struct chart_point {
    double time, value;
};

/* A step function: each value holds until the next point. */
struct series {
    struct string_buffer name;
    VECTOR(struct chart_point) points;
};

/* Event times, drawn as vertical lines numbered from 1. */
struct marks {
    VECTOR(double) times;
};

/* Initialise as {.title, .unit, .end}; `marks` is optional. */
struct chart {
    const char *title;
    enum metric_unit unit;
    double end; /* seconds */
    const struct marks *marks;

    struct series series[MAX_SERIES];
    size_t series_count;
};

/* Returns NULL if `chart` already has MAX_SERIES series. */
struct series *chart_add_series(struct chart *chart, const char *name);

/* Draws `chart` on `page` and frees it. */
void chart_finish(struct chart *chart, struct page *page);

struct bar {
    const char *label;
    double count;
};

void chart_draw_bars(struct page *page, const char *title, const struct bar *bars, size_t count);
