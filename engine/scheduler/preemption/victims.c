#include "engine/scheduler/preemption/victims.h"

/* One node's trial. */
struct node_trial {
    struct victim_workspace *workspace;
    const struct framework_handle *handle;
    struct candidate *trial;
    const struct reprieve_order *order;
    uint32_t first_removed; /* the pods of `order` from this index are simulated as removed */
};

void victim_workspace_free(struct victim_workspace *workspace)
{
    reprieve_orders_free(&workspace->orders);
    VECTOR_FREE(&workspace->victims);
}

static struct pod *get_pod(const struct node_trial *state, uint32_t order_index)
{
    const struct node *node = state->trial->node;
    return node->pods
        .items[node->pods.count - state->order->count + state->order->sequence[order_index]];
}

static void simulate_pod(const struct node_trial *state, uint32_t order_index, int sign)
{
    filter_simulate_pod(state->handle->filtering, get_pod(state, order_index), state->trial->node,
                        sign);
}

/* Upstream removes every lower-priority pod and adds them back one by one. With monotonic filters,
 * all pods before a point at which the preemptor fits would be added back, so they are not
 * removed. */
static bool remove_pods_until_fit(struct node_trial *state, struct reason_histogram *reasons)
{
    struct filter_state *filtering = state->handle->filtering;
    uint64_t unschedulable_plugins = filtering->unschedulable_plugins;
    bool removes_all = filtering->cycle.is_non_monotonic || state->handle->disable_shortcuts;
    uint32_t depth = removes_all ? state->order->count : MAX(state->workspace->depth, 1);
    for (;; depth *= 2) {
        while (state->first_removed && state->order->count - state->first_removed < depth)
            simulate_pod(state, --state->first_removed, -1);
        filtering->unschedulable_plugins = unschedulable_plugins;
        if (!filter_check_node(filtering, state->trial->node, state->first_removed ? NULL : reasons)
                 .rejected)
            return true;
        if (!state->first_removed)
            return false;
    }
}

/* Upstream breaks ties at random. Preferring the nominated node is one of its outcomes, and it
 * prevents two preemptors from swapping nodes forever. */
static int64_t get_tie_rank(const struct framework_handle *handle, const struct node *node)
{
    if (node->name == handle->tie_rule.recorded_node)
        return INT64_MAX;
    if (node == handle->nominated)
        return INT64_MAX - 1;
    const struct tie_rule *tie_rule = &handle->tie_rule;
    const int32_t *column =
        get_tie_column(&handle->filtering->cycle.cluster->columns, tie_rule->tie_break);
    return get_tie_priority(tie_rule->tie_break, tie_rule->random_value,
                            (uint32_t)column[node->position]);
}

static void add_victim(const struct node_trial *state, uint32_t order_index)
{
    struct victim_workspace *workspace = state->workspace;
    uint32_t pod_index = state->order->sequence[order_index];
    uint32_t insert_index = workspace->victims.count;
    while (insert_index && workspace->victims.items[insert_index - 1] > pod_index)
        insert_index--;
    VECTOR_INSERT(&workspace->victims, insert_index, pod_index);
    VECTOR_INSERT(&state->trial->victims, insert_index, get_pod(state, order_index));
    eviction_cost_add_victim(&state->trial->cost, state->order, order_index);
}

bool candidate_is_preferred(const struct framework_handle *handle,
                            const struct candidate *candidate, const struct eviction_cost *cost,
                            const struct node *node)
{
    int comparison = eviction_cost_compare(&candidate->cost, cost);
    return comparison ? comparison < 0
                      : get_tie_rank(handle, candidate->node) >= get_tie_rank(handle, node);
}

static bool is_worse_trial(const struct node_trial *state, const struct candidate *best_candidate)
{
    return best_candidate && candidate_is_preferred(state->handle, best_candidate,
                                                    &state->trial->cost, state->trial->node);
}

/* Adds pods back while the preemptor still fits; the others are the victims. As a shortcut, stops
 * as soon as the trial is worse than `best_candidate`. */
static enum trial_result reprieve_pods(struct node_trial *state,
                                       const struct candidate *best_candidate)
{
    struct candidate *trial = state->trial;
    while (state->first_removed < state->order->count) {
        uint32_t order_index = state->first_removed++;
        simulate_pod(state, order_index, +1);
        if (!filter_check_node(state->handle->filtering, trial->node, NULL).rejected)
            continue;
        simulate_pod(state, order_index, -1);
        if (!trial->victims.count)
            state->workspace->depth = state->order->count - order_index;
        add_victim(state, order_index);
        if (!state->handle->disable_shortcuts && is_worse_trial(state, best_candidate))
            return TRIAL_WORSE;
    }
    if (!trial->victims.count)
        return TRIAL_INFEASIBLE;
    return is_worse_trial(state, best_candidate) ? TRIAL_WORSE : TRIAL_BEST;
}

static void restore_node(const struct node_trial *state)
{
    struct filter_state *filtering = state->handle->filtering;
    EACH_IN (resource, &filtering->cycle.cluster->columns.resources)
        (*resource)->simulated_delta = 0;
    if (!filtering->stateful_filters.list.count)
        return;
    for (uint32_t order_index = state->first_removed; order_index < state->order->count;
         order_index++)
        filter_add_remove_pod(filtering, get_pod(state, order_index), state->trial->node, +1);
    EACH_IN (victim, &state->trial->victims)
        filter_add_remove_pod(filtering, *victim, state->trial->node, +1);
}

enum trial_result victims_select(struct victim_workspace *workspace,
                                 const struct framework_handle *handle,
                                 const struct candidate *best_candidate, struct candidate *trial,
                                 struct reason_histogram *reasons)
{
    const struct reprieve_order *order = &workspace->orders.by_position[trial->node->position];
    struct node_trial state = {workspace, handle, trial, order, order->count};
    workspace->victims.count = trial->victims.count = 0;
    trial->cost = (struct eviction_cost){0};
    enum trial_result result = remove_pods_until_fit(&state, reasons)
                                   ? reprieve_pods(&state, best_candidate)
                                   : TRIAL_INFEASIBLE;
    restore_node(&state);
    return result;
}
