#include "sim/format/html/chart.h"

#include <math.h>

/* In SVG user units. */
enum {
    WIDTH = 960,
    HEIGHT = 170,
    LEFT = 58,
    RIGHT = WIDTH - 24,
    TOP = 20,
    BOTTOM = HEIGHT - 22,
    LABEL_OFFSET = 16,
    LABEL_WIDTH = 18, /* of a mark's number */

    TIME_TICKS = 10,
    VALUE_TICKS = 4,
};

struct series *chart_add_series(struct chart *chart, const char *name)
{
    if (chart->series_count == MAX_SERIES)
        return NULL;
    struct series *series = &chart->series[chart->series_count++];
    string_buffer_append(&series->name, name);
    return series;
}

/* Returns the smallest number >= `min` of the form 1, 2 or 5 times a power of ten. */
static double round_step(double min)
{
    double power = pow(10, floor(log10(min)));
    double digit = min / power;
    if (digit <= 2)
        return digit <= 1 ? power : 2 * power;
    return digit <= 5 ? 5 * power : 10 * power;
}

static double choose_time_step(double min)
{
    static const double clock_steps[] = {15,   30,   60,   120,   300,   600,  900,
                                         1800, 3600, 7200, 10800, 21600, 43200};
    for (size_t i = 0; i < COUNT_OF(clock_steps) && min > 10; i++)
        if (clock_steps[i] >= min)
            return clock_steps[i];
    return min > 10 ? duration_to_seconds(DAY) * fmax(1, round_step(min / duration_to_seconds(DAY)))
                    : round_step(min);
}

static double value_to_y(double value, double top)
{
    return BOTTOM - (BOTTOM - TOP) * value / top;
}

/* Draws the grid for values up to `max`, and returns the value of the top grid line. */
static double draw_grid(struct page *page, enum metric_unit unit, double max)
{
    /* Shares span 0 to 100%; counts have integer ticks. */
    double step = unit == UNIT_SHARE && max <= 1
                      ? 1.0 / VALUE_TICKS
                      : round_step(fmax(max / VALUE_TICKS, unit == UNIT_SHARE ? 0 : 1));
    int ticks = (int)fmin(fmax(ceil(fmax(max, 1) / step), 1), VALUE_TICKS);
    page_write_markup(page, "<svg viewBox='0 0 %d %d' role=img>", WIDTH, HEIGHT);
    for (int tick = 0; tick <= ticks; tick++) {
        double y = value_to_y(tick, ticks);
        page_write_markup(
            page, "<path class=grid d='M%d %.1fH%d'/><text class=y x=%d y=%.1f>%.0f%s</text>", LEFT,
            y, RIGHT, LEFT - 6, y + 4, tick * step * (unit == UNIT_SHARE ? 100 : 1),
            unit == UNIT_SHARE ? "%" : "");
    }
    return ticks * step;
}

static double time_to_x(double time, double end)
{
    return LEFT + (RIGHT - LEFT) * time / end;
}

static void draw_time_axis(struct page *page, double end, const struct marks *marks)
{
    double step = choose_time_step(end / TIME_TICKS);
    for (int tick = 0; tick <= TIME_TICKS && tick * step <= end; tick++) {
        page_write_markup(page, "<text x=%.1f y=%d>", time_to_x(tick * step, end),
                          BOTTOM + LABEL_OFFSET);
        metric_format(&page->buffer, UNIT_SECONDS, tick * step);
        page_flush_buffer(page);
        page_write_markup(page, "</text>");
    }
    double last_label_x = -INFINITY;
    for (uint32_t i = 0; marks && i < marks->times.count; i++) {
        double x = time_to_x(marks->times.items[i], end);
        page_write_markup(page, "<g class=mark><line x1=%.1f x2=%.1f y1=%d y2=%d />", x, x, TOP - 3,
                          BOTTOM);
        if (x - last_label_x >= LABEL_WIDTH) {
            page_write_markup(page, "<text x=%.1f y=%d>%u</text>", x, TOP - 7, i + 1);
            last_label_x = x;
        }
        page_write_markup(page, "</g>");
    }
}

static void draw_series(struct page *page, const struct series *series, size_t colour, double end,
                        double top)
{
    if (!series->points.count)
        return;
    page_write_markup(page, "\n<path class=series style='--s:var(--s%zu)' d='", colour);
    EACH_IN (point, &series->points)
        page_write_markup(page, point == series->points.items ? "M%.1f %.1f" : "H%.1fV%.1f",
                          time_to_x(point->time, end), value_to_y(point->value, top));
    page_write_markup(page, "H%d'/>", RIGHT);
}

static void begin_figure(struct page *page, const char *title)
{
    page_write_markup(page, "<figure><figcaption><b>");
    page_write_text(page, title);
    page_write_markup(page, "</b>");
}

void chart_finish(struct chart *chart, struct page *page)
{
    double max = 0;
    double end = chart->end > 0 ? chart->end : 1;
    begin_figure(page, chart->title);
    for (size_t i = 0; i < chart->series_count; i++) {
        page_write_markup(page, "<span style='--s:var(--s%zu)'>", i);
        page_write_text(page, string_buffer_get(&chart->series[i].name));
        page_write_markup(page, "</span>");
        EACH_IN (point, &chart->series[i].points)
            max = fmax(max, point->value);
    }
    page_write_markup(page, "</figcaption>");
    double top = draw_grid(page, chart->unit, max);
    draw_time_axis(page, end, chart->marks);
    /* Reverse order draws the first series on top. */
    for (size_t i = chart->series_count; i--;) {
        draw_series(page, &chart->series[i], i, end, top);
        string_buffer_free(&chart->series[i].name);
        VECTOR_FREE(&chart->series[i].points);
    }
    page_write_markup(page, "</svg></figure>\n");
}

void chart_draw_bars(struct page *page, const char *title, const struct bar *bars, size_t count)
{
    double max = 0;
    for (size_t i = 0; i < count; i++)
        max = fmax(max, bars[i].count);
    begin_figure(page, title);
    page_write_markup(page, "</figcaption>");
    double top = draw_grid(page, UNIT_COUNT, max);
    double width = (double)(RIGHT - LEFT) / (double)count;
    for (size_t i = 0; i < count; i++) {
        double middle = LEFT + ((double)i + 0.5) * width;
        double y = fmin(value_to_y(bars[i].count, top), BOTTOM - (bars[i].count > 0));
        page_write_markup(page,
                          "\n<rect class=bar x=%.1f y=%.1f width=%.1f height=%.1f />"
                          "<text class=count x=%.1f y=%.1f>%.0f</text><text x=%.1f y=%d>",
                          middle - 0.4 * width, y, 0.8 * width, BOTTOM - y, middle, y - 4,
                          bars[i].count, middle, BOTTOM + LABEL_OFFSET);
        page_write_text(page, bars[i].label);
        page_write_markup(page, "</text>");
    }
    page_write_markup(page, "</svg></figure>\n");
}
