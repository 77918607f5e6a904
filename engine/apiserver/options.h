/* The options of one simulation, and the observer that receives its results. */
#pragma once

#include "engine/model/input.h"
#include "engine/model/notice.h"
#include "engine/scheduler/scheduler.h"

/* Every callback is optional. Pods are not reported, since the simulation keeps them all. */
struct observer {
    void *context;
    void (*on_cycle_start)(void *context, struct pod *pod); /* see scheduler_client */
    void (*on_attempt)(void *context, const struct attempt *attempt);
    /* `node` was added, updated or deleted; `pool` is NULL unless it belongs to one. */
    void (*on_node)(void *context, int64_t time, const struct node *node,
                    const struct node_pool *pool);
    void (*on_notice)(void *context, int64_t time, const struct notice_kind *kind,
                      const char *text);
    void (*on_resume)(void *context); /* the run continues after it had reached its end time */
    /* `values` has one entry for each column of `table`, and is valid during the call. */
    void (*on_row)(void *context, int64_t time, const struct result_table *table,
                   const union result_value *values);
};

struct simulation_options {
    struct scheduler_options scheduler;
    const struct scheduler_config *config; /* NULL for the input's */
    const int32_t *pool_counts;            /* by node pool; NULL for the input's */
    bool reschedule;                       /* unbind the movable pods of the snapshot */
    bool without_autoscaler;
    /* No later object or event uses a name or label that the input does not have. */
    bool has_complete_input;
    struct observer observer;

    /* For tests. */
    bool check_indexes;                      /* rebuild and compare every index after each step */
    bool without_controller_shortcuts;       /* run the scans and retries that would be skipped */
    const struct component *extra_component; /* runs after those of the registry */
};
