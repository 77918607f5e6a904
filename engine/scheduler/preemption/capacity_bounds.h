/* A shortcut: what the requests of a node's potential victims imply about its trial. It only
 * excludes nodes; the victims on the chosen node always come from a trial with the real filters. */
#pragma once

#include "engine/scheduler/preemption/eviction_cost.h"

/* A request of the preemptor that the capacity filter compares with the `free` column. */
struct bounded_request {
    int resource_index; /* in reprieve_orders.resources */
    double amount;
};

struct capacity_bounds {
    struct reprieve_orders *orders;
    struct filter_state *filtering;
    struct bounded_request requests[MAX_TRACKED_RESOURCES];
    int request_count;
    bool is_capacity_only; /* evictions affect no filter but the comparison of `requests` */
};

/* Call after reprieve_orders_begin. With shortcuts disabled, the bounds exclude no node. */
void capacity_bounds_begin(struct capacity_bounds *bounds, struct reprieve_orders *orders,
                           const struct framework_handle *handle);

/* Subsets of a span. */
struct node_bounds {
    uint64_t infeasible; /* even with every potential victim evicted */
    uint64_t violating;  /* infeasible unless a budget is violated */
};

/* The reprieve orders of the 64-node `span` must be up to date. */
struct node_bounds capacity_bounds_classify_nodes(const struct capacity_bounds *bounds,
                                                  struct span span);

/* Returns the nodes of `span` on which only capacity decides the trial. */
uint64_t capacity_bounds_get_predictable_nodes(const struct capacity_bounds *bounds,
                                               struct span span);

/* Returns the nodes of `span` that are infeasible unless a pod above `priority` is evicted, or 0 if
 * that is not known. */
uint64_t capacity_bounds_get_nodes_above_priority(const struct capacity_bounds *bounds,
                                                  struct span span, int32_t priority);

/* Prefetches what capacity_bounds_predict_cost reads for the nodes of `span`. */
void capacity_bounds_prefetch_nodes(const struct capacity_bounds *bounds, struct span span);

/* Returns the cost that a trial would find at `position`, which is predictable and not
 * infeasible. */
struct eviction_cost capacity_bounds_predict_cost(const struct capacity_bounds *bounds,
                                                  int position);
