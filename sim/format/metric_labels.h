/* How comparisons present each metric: its title, its importance and which direction is better. */
#pragma once

#include "engine/base/string_buffer.h"

#include <stdbool.h>

enum metric_goal {
    GOAL_NONE,
    GOAL_LOWER,
    GOAL_HIGHER,
};

enum metric_flag {
    METRIC_IS_KEY = 1 << 0,        /* a verdict names it before any other, and it has a chart */
    METRIC_IS_WAIT = 1 << 1,       /* it measures only the pods that were placed */
    METRIC_IS_STARVATION = 1 << 2, /* it counts pods that get no node */
};

struct metric_label {
    const char *name;
    const char *title; /* in lower case, with its unit unless the values show that */
    enum metric_goal goal;
    unsigned flags;
};

/* `name` is that of a metric of a run, a queue or a workload. Labels are elements of one array, the
 * most important first. Returns NULL for an unknown name. */
const struct metric_label *metric_label_find(const char *name);

/* Appends the title of the metric `name`, and its queue if it has one. */
void metric_format_title(struct string_buffer *out, const char *name, bool is_capitalized);
