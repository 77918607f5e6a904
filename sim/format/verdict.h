/* Judges the changes between two variants, and words them as one sentence. */
#pragma once

#include "sim/format/metric_labels.h"
#include "sim/metrics/metrics.h"
#include "sim/util/terminal.h"

enum assessment {
    ASSESSMENT_NEUTRAL,
    ASSESSMENT_BETTER,
    ASSESSMENT_WORSE,
    ASSESSMENT_INCOMPARABLE, /* a wait is shorter in the variant that places fewer pods */
};

extern const char *const assessment_names[];

struct metric_change {
    const char *name;
    enum metric_unit unit;
    double before, after;
    enum assessment assessment; /* set by metric_changes_assess */
};

struct metric_changes {
    VECTOR(struct metric_change) list;
};

/* Orders metrics by descending importance; those of the whole run precede those of queues. */
int compare_metric_names(const char *a, const char *b);

/* Sorts `changes` by descending importance, and sets their assessments. */
void metric_changes_assess(struct metric_changes *changes);

/* Appends "+19 (+56%)", or without the percentage if that has no meaning. */
void metric_change_format_amount(const struct metric_change *change, struct string_buffer *out);

/* Appends a sentence about the assessed and non-empty `changes` from the variant `before` to the
 * variant `after`. Returns the style for it. */
enum style verdict_format(const struct metric_changes *changes, const char *before,
                          const char *after, struct string_buffer *out);
