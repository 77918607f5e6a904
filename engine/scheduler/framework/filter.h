/* The first half of a cycle: runs PreFilter and finds the feasible nodes.
 *
 * Upstream: findNodesThatFitPod in schedule_one.go. */
#pragma once

#include "engine/scheduler/framework/profile.h"

enum filter_status {
    FILTER_SUCCESS,
    FILTER_NO_FIT,
    FILTER_REJECTED, /* at PreFilter; cycle.message is the reason */
    FILTER_NO_NODES,
    FILTER_ERROR, /* cycle.message is the complete error */
};

struct filter_state {
    struct cycle cycle;
    const struct profile *profile;
    struct plugin_instances filters;           /* the filters not skipped for this pod */
    struct plugin_instances stateful_filters;  /* those with `add_remove_pod` */
    const struct plugin_instance *rejected_by; /* set with FILTER_REJECTED */

    /* Node sets by position. If none is feasible, preemption may try the nodes in `resolvable`. */
    VECTOR(uint64_t) feasible, resolvable, nominated;
    VECTOR(uint64_t) accepted; /* by the filters that ran on whole runs of words */
    int first_feasible_word, last_feasible_word; /* no feasible node is outside them */
    int feasible_count, evaluated_count;
    int scan_start;           /* the position at which the scan began */
    bool used_nominated_node; /* the nominated node passed, so no other was evaluated */
    uint64_t unschedulable_plugins;
    struct reason_histogram reasons; /* complete only if no node was found */
    VECTOR(int32_t) named_positions;
};

void filter_state_free(struct filter_state *filtering);

/* Begins a cycle for `pod` and runs PreFilter. FILTER_SUCCESS means that filters may now run. */
enum filter_status filter_run_pre_filters(struct filter_state *filtering, struct cluster *cluster,
                                          const struct profile *profile, struct pod *pod);

/* Begins a cycle for `pod`, and runs only the `uncacheable_pre_filter` of `profile`. */
enum pre_filter_status filter_run_uncacheable_pre_filter(struct filter_state *filtering,
                                                         struct cluster *cluster,
                                                         const struct profile *profile,
                                                         struct pod *pod);

/* Scans from position `start` until it has as many feasible nodes as `percentage` requires. Tries
 * `nominated` first unless it is NULL. */
enum filter_status filter_find_feasible_nodes(struct filter_state *filtering,
                                              const struct node *nominated, int start,
                                              int percentage);

/* Runs the filters on `node`, with and without the pods nominated to it. Adds to
 * `filtering->unschedulable_plugins`, and to `reasons` unless that is NULL. */
struct filter_result filter_check_node(struct filter_state *filtering, const struct node *node,
                                       struct reason_histogram *reasons);

/* Calls `add_remove_pod` of each stateful filter. */
void filter_add_remove_pod(struct filter_state *filtering, const struct pod *pod,
                           const struct node *node, int sign);

/* Simulates adding (`sign` +1) or removing (-1) `pod` on `node`, until the opposite call. */
static inline void filter_simulate_pod(struct filter_state *filtering, const struct pod *pod,
                                       const struct node *node, int sign)
{
    const struct resource_request *requests = pod->requests->items;
    for (int slot = 0; slot <= SLOT_MEMORY; slot++)
        requests[slot].resource->simulated_delta += sign * requests[slot].requested;
    for (size_t i = SLOT_MEMORY + 1; i < pod->requests->count; i++)
        requests[i].resource->simulated_delta += sign * requests[i].requested;
    if (filtering->stateful_filters.list.count)
        filter_add_remove_pod(filtering, pod, node, sign);
}

/* Calls filter_add_remove_pod for the pods nominated to `node` with at least the priority of the
 * cycle's pod. Returns false if there is no such pod or no stateful filter. */
bool filter_simulate_nominated_pods(struct filter_state *filtering, const struct node *node,
                                    int sign);

/* Returns how many feasible nodes to find among `nodes`; `percentage` 0 is adaptive. */
int filter_get_node_limit(int nodes, int percentage);
