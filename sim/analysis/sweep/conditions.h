/* The conditions of --fail-if:
 *
 *     changed          any difference is significant
 *     wait_p99         that metric's difference is significant
 *     wait_p99>+10%    it is significant and above that change; also >+30s, <-2
 *     pending>0        a variant's mean is above that value; also <
 *     expect           an expectation fails in some run
 *
 * With any of them, a variant also fails if it has more ignored, unsupported or rejected pods, or
 * more blocked drains or workloads that are not admitted, than its reference.
 */
#pragma once

#include "sim/analysis/sweep/effects.h"

struct condition {
    const char *text;
    enum {
        CONDITION_CHANGE,
        CONDITION_LEVEL,
        CONDITION_EXPECT,
    } kind;
    enum metric metric; /* METRIC_COUNT for any */
    int direction;      /* +1 for above, -1 for below, 0 for either */
    double bound;
    bool is_relative;      /* `bound` is a fraction of the reference's mean */
    symbol_t queue_metric; /* if not NULL, the name that stands in place of `metric` */
};

struct conditions {
    VECTOR(struct condition) list;
};

/* A variant that meets a condition. */
struct violation {
    const struct condition *condition;
    size_t variant;
    size_t metric;    /* the index of the first that meets it; unused for CONDITION_EXPECT */
    int failed_seeds; /* for CONDITION_EXPECT */
};

struct violations {
    VECTOR(struct violation) list;
};

/* Parses the `count` `texts` into `conditions`. Rejects a condition that `sweep` could never meet.
 */
bool conditions_parse(struct conditions *conditions, const char *const *texts, size_t count,
                      const struct sweep *sweep, struct error *error);

/* Appends each variant that meets a condition to `violations`. Fails if a condition names a metric
 * that no run has. */
bool conditions_check(const struct conditions *conditions, const struct sweep_effects *effects,
                      struct violations *violations, struct error *error);
