/* The pods of each node that a preemptor may evict, in the order in which a trial reprieves them,
 * and their requests. The lists are kept between preemptions, and one is rebuilt only after its
 * node has changed, and sorted again only after a disruption budget of its pods has.
 *
 * Upstream: filterPodsWithPDBViolation in framework/plugins/defaultpreemption. */
#pragma once

#include "engine/scheduler/framework/post_filter.h"

enum {
    MAX_TRACKED_RESOURCES = 16,
    MAX_TRACKED_PRIORITIES = 4,
};

/* Copies what ranks a victim, which avoids cache misses on the pod. */
struct potential_victim {
    int64_t start_time;
    int32_t priority;
    uint32_t budget_count; /* its entries in reprieve_order.allowances */
};

/* The arrays share the allocation of `pods`. */
struct reprieve_order {
    struct potential_victim *pods; /* the last `count` of node->pods */
    double *requests;              /* parallel to `pods`, for each tracked resource in turn */
    struct allowance **allowances; /* of the budgets of each of `pods` in turn */
    /* Indexes in `pods`: first those that would violate a budget; each group by importance. */
    uint32_t *sequence;
    uint32_t count, violating_count;
    int64_t min_priority, max_priority; /* of the preemptors for which the list is valid */
};

/* Sums of the requests of potential victims for one resource, by position. */
struct tracked_resource {
    const struct resource *resource;
    double *total, *non_violating;
    double *up_to_priority[MAX_TRACKED_PRIORITIES]; /* parallel to reprieve_orders.priorities */
};

/* Zero-initialize before use. */
struct reprieve_orders {
    struct reprieve_order *by_position;
    struct tracked_resource resources[MAX_TRACKED_RESOURCES];
    int resource_count;
    int32_t priorities[MAX_TRACKED_PRIORITIES];
    int priority_count;

    /* Private. */
    const struct cluster *cluster;
    const struct scheduler_client *client;
    int32_t priority;
    int capacity;
    uint64_t *listed_nodes; /* the positions whose order is valid, except for its sequence */
    uint64_t *sorted_nodes; /* those whose sequence and sums are valid too */
    struct row_cursor row_cursor;
    uint64_t budget_change_count, scale_version, sort_count;
    struct map allowances; /* by budget */
    struct arena arena;    /* of the allowances */
    VECTOR(uint32_t) non_violating;
    VECTOR(struct allowance *) listed_allowances;
    VECTOR(struct potential_victim) listed_pods;
};

/* Invalidates the lists that are stale for the pod of `handle`. Call once for each preemption. */
void reprieve_orders_begin(struct reprieve_orders *orders, const struct framework_handle *handle);

/* Returns the index of `resource` in `orders->resources`, adding it if necessary, or -1 if
 * MAX_TRACKED_RESOURCES others are tracked. Call before reprieve_orders_update. */
int reprieve_orders_track_resource(struct reprieve_orders *orders, const struct resource *resource);

/* Returns the index of `priority` in `orders->priorities`, adding it if necessary, or -1 if
 * MAX_TRACKED_PRIORITIES others are tracked. */
int reprieve_orders_track_priority(struct reprieve_orders *orders, int32_t priority);

/* Makes the lists and sums valid for the nodes of the 64-node `span`. */
void reprieve_orders_update(struct reprieve_orders *orders, struct span span);

void reprieve_orders_free(struct reprieve_orders *orders);
