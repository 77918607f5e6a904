/* Pods with the same eligible candidates form a group. For each large group, every candidate alone
 * and every pair gets a cost estimate, in which a pod takes 1/n of a node's resource if n such
 * requests fit into it. The shortlist has the best pair of each group, a candidate for every pod
 * that those cannot run, and then the runners-up. A dominated candidate, for which another is as
 * large and as cheap, is taken only if the shortlist has space left. */
#include "sim/analysis/size/shortlist.h"

#include <math.h>

#define MIN_GROUP_SHARE 0.02 /* of the cost of the most expensive group */

enum {
    MAX_GROUPS = 8,
    PAIR_STEPS = 12,
};

struct group {
    const bool *is_eligible;
    uint32_t extra_slot; /* an extended resource that its pods request, or 0 */
    double pod_count;
    double best_cost;
    double *single_type_costs, *pair_costs; /* by candidate: alone, and in its best mix */
};

/* What one candidate needs for the pods of a group that fit on it. */
struct estimate {
    double *nodes; /* by slot; the last is for exclusive pods */
    double max_nodes, pod_count, cpu;
};

struct selection {
    const struct type_demand *demand;
    uint32_t count; /* of candidates */
    bool *is_usable, *is_selected, *is_dominated;
    uint32_t selected_count;
    VECTOR(struct group) groups;
    struct arena arena;
};

static void *allocate_array(struct selection *selection, size_t count, size_t size)
{
    return arena_alloc_zeroed(&selection->arena, count * size);
}

static double get_price(const struct selection *selection, uint32_t index)
{
    return selection->demand->candidates.items[index].min_hourly_cost;
}

static bool can_run(const struct selection *selection, const struct pod_shape *shape,
                    uint32_t index)
{
    return selection->is_usable[index] &&
           type_demand_get_pods_per_node(selection->demand, shape, index) >= 1;
}

static void select_candidate(struct selection *selection, uint32_t index)
{
    selection->selected_count += !selection->is_selected[index];
    selection->is_selected[index] = true;
}

/* Groups */

/* Ephemeral storage counts as an extended resource, which only splits a group. */
static uint32_t get_extra_slot(const struct type_demand *demand, const struct pod_shape *shape)
{
    for (uint32_t slot = demand->slot_count - 1; slot >= BASIC_RESOURCES; slot--)
        if (shape->requests[slot] > 0)
            return slot;
    return 0;
}

static bool is_member(const struct selection *selection, const struct group *group,
                      const struct pod_shape *shape)
{
    return shape->is_eligible == group->is_eligible &&
           get_extra_slot(selection->demand, shape) == group->extra_slot;
}

static void list_groups(struct selection *selection)
{
    EACH_IN (shape, &selection->demand->shapes) {
        uint32_t index = 0;
        while (index < selection->groups.count &&
               !is_member(selection, &selection->groups.items[index], shape))
            index++;
        if (index == selection->groups.count)
            VECTOR_PUSH(&selection->groups,
                        (struct group){shape->is_eligible, get_extra_slot(selection->demand, shape),
                                       .best_cost = INFINITY});
        VECTOR_AT(&selection->groups, index).pod_count += shape->new_count;
    }
    /* A stable selection sort of the largest. */
    struct group *groups = selection->groups.items;
    for (uint32_t i = 0; i < MIN(selection->groups.count, MAX_GROUPS); i++)
        for (uint32_t j = i + 1; j < selection->groups.count; j++)
            if (groups[j].pod_count > groups[i].pod_count) {
                struct group larger = groups[j];
                groups[j] = groups[i];
                groups[i] = larger;
            }
    selection->groups.count = MIN(selection->groups.count, MAX_GROUPS);
}

/* Estimates */

static struct estimate estimate_nodes(struct selection *selection, const struct group *group,
                                      uint32_t index)
{
    const struct type_demand *demand = selection->demand;
    const double *capacity = demand->candidates.items[index].capacity;
    struct estimate estimate = {
        .nodes = allocate_array(selection, demand->slot_count + 1, sizeof(double))};
    EACH_IN (shape, &demand->shapes) {
        if (!is_member(selection, group, shape) || !can_run(selection, shape, index))
            continue;
        estimate.pod_count += shape->new_count;
        estimate.cpu += shape->new_count * fmax(shape->requests[SLOT_CPU], 1);
        for (uint32_t slot = 0; slot < demand->slot_count; slot++)
            if (shape->requests[slot] > 0)
                estimate.nodes[slot] +=
                    shape->new_count / floor(capacity[slot] / shape->requests[slot]);
        if (shape->is_exclusive)
            estimate.nodes[demand->slot_count] =
                fmax(estimate.nodes[demand->slot_count], shape->new_count);
    }
    for (uint32_t slot = 0; slot <= demand->slot_count; slot++)
        estimate.max_nodes = fmax(estimate.max_nodes, estimate.nodes[slot]);
    return estimate;
}

static double round_up(double nodes)
{
    return fmax(ceil(nodes - 1e-9), 1);
}

/* Returns the nodes of `first` that are needed beside `second_count` nodes of `second`, which may
 * be unable to run the larger pods. */
static double get_remaining_nodes(const struct estimate *first, const struct estimate *second,
                                  double second_count, uint32_t slot_count)
{
    double share = fmin(second->cpu / first->cpu, 1);
    double nodes = 0;
    for (uint32_t slot = 0; slot <= slot_count; slot++) {
        double covered = second->nodes[slot] > 0 ? fmin(second_count / second->nodes[slot], 1) : 1;
        nodes = fmax(nodes, first->nodes[slot] * (1 - share * covered));
    }
    return round_up(nodes);
}

static void estimate_pair(const struct selection *selection, struct group *group,
                          const struct estimate *estimates, uint32_t first, uint32_t second)
{
    double max_count = round_up(estimates[second].max_nodes);
    for (int step = 1; step <= PAIR_STEPS && step <= max_count; step++) {
        double second_count = fmax(round(max_count * step / PAIR_STEPS), step);
        double cost = second_count * get_price(selection, second) +
                      get_price(selection, first) *
                          get_remaining_nodes(&estimates[first], &estimates[second], second_count,
                                              selection->demand->slot_count);
        group->pair_costs[first] = fmin(group->pair_costs[first], cost);
        if (cost < group->single_type_costs[first])
            group->pair_costs[second] = fmin(group->pair_costs[second], cost);
    }
}

static void estimate_group(struct selection *selection, struct group *group)
{
    uint32_t count = selection->count;
    struct estimate *estimates = allocate_array(selection, count, sizeof *estimates);
    group->single_type_costs = allocate_array(selection, count, sizeof(double));
    group->pair_costs = allocate_array(selection, count, sizeof(double));
    double max_pod_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        estimates[i] = estimate_nodes(selection, group, i);
        max_pod_count = fmax(max_pod_count, estimates[i].pod_count);
    }
    for (uint32_t i = 0; i < count; i++)
        group->pair_costs[i] = group->single_type_costs[i] =
            max_pod_count > 0 && estimates[i].pod_count == max_pod_count
                ? round_up(estimates[i].max_nodes) * get_price(selection, i)
                : INFINITY;
    for (uint32_t first = 0; first < count; first++) {
        for (uint32_t second = 0; isfinite(group->single_type_costs[first]) && second < count;
             second++)
            if (second != first && estimates[second].pod_count > 0)
                estimate_pair(selection, group, estimates, first, second);
        group->best_cost = fmin(group->best_cost, group->pair_costs[first]);
    }
}

/* Dominance */

/* Returns true if candidate `first` can take the place of `second`. Capacity beyond
 * `total_requests` is of no use. */
static bool type_dominates(const struct type_demand *demand, const double *total_requests,
                           uint32_t first, uint32_t second)
{
    const struct candidate_type *a = &demand->candidates.items[first];
    const struct candidate_type *b = &demand->candidates.items[second];
    if (a->max_hourly_cost > b->min_hourly_cost || a->pool.zones != b->pool.zones)
        return false;
    for (uint32_t slot = 0; slot < demand->slot_count; slot++)
        if (a->capacity[slot] < fmin(b->capacity[slot], total_requests[slot]))
            return false;
    EACH_IN (shape, &demand->shapes)
        if (shape->is_eligible[second] && !shape->is_eligible[first])
            return false;
    return true;
}

static void mark_dominated(struct selection *selection)
{
    const struct type_demand *demand = selection->demand;
    double *total_requests = allocate_array(selection, demand->slot_count, sizeof(double));
    EACH_IN (shape, &demand->shapes)
        for (uint32_t slot = 0; slot < demand->slot_count; slot++)
            total_requests[slot] += fmax(shape->peak_count, 1) * shape->requests[slot];
    bool *is_dominated = selection->is_dominated =
        allocate_array(selection, selection->count, sizeof(bool));
    for (uint32_t i = selection->count; i-- > 0;)
        for (uint32_t other = 0; !is_dominated[i] && other < selection->count; other++)
            is_dominated[i] = other != i && selection->is_usable[other] && !is_dominated[other] &&
                              type_dominates(demand, total_requests, other, i);
}

/* Selection */

/* Selects the unselected candidate with the lowest of `costs`, if that is at most `max_cost`. */
static void select_cheapest(struct selection *selection, const double *costs, double max_cost)
{
    uint32_t best = UINT32_MAX;
    for (uint32_t i = 0; i < selection->count; i++)
        if (!selection->is_selected[i] && !selection->is_dominated[i] && isfinite(costs[i]) &&
            costs[i] <= max_cost && (best == UINT32_MAX || costs[i] < costs[best]))
            best = i;
    if (best != UINT32_MAX)
        select_candidate(selection, best);
}

static void cover_shape(struct selection *selection, const struct pod_shape *shape, double *costs)
{
    for (uint32_t i = 0; i < selection->count; i++)
        if (selection->is_selected[i] && can_run(selection, shape, i))
            return;
    for (uint32_t i = 0; i < selection->count; i++)
        costs[i] = can_run(selection, shape, i)
                       ? get_price(selection, i) *
                             round_up(shape->new_count /
                                      type_demand_get_pods_per_node(selection->demand, shape, i))
                       : INFINITY;
    select_cheapest(selection, costs, INFINITY);
}

/* Existing nodes may take most pods, or pods may run in turn, so one small node can be enough. */
static void select_smallest(struct selection *selection, const struct group *group, double *costs)
{
    for (uint32_t i = 0; i < selection->count; i++)
        costs[i] = isfinite(group->single_type_costs[i]) ? get_price(selection, i) : INFINITY;
    select_cheapest(selection, costs, INFINITY);
}

static void drop_small_groups(struct selection *selection)
{
    double max_cost = 0;
    EACH_IN (group, &selection->groups)
        max_cost = isfinite(group->best_cost) ? fmax(max_cost, group->best_cost) : max_cost;
    for (uint32_t i = selection->groups.count; i-- > 0;) {
        double cost = selection->groups.items[i].best_cost;
        if (!isfinite(cost) || cost < MIN_GROUP_SHARE * max_cost)
            VECTOR_REMOVE_AT(&selection->groups, i);
    }
}

/* The last ones go by price: a type that runs only some pods may still complete a mix. */
static void select_runners_up(struct selection *selection, uint32_t max_count, double *costs)
{
    for (uint32_t turn = 0; turn < 2 * max_count; turn++)
        EACH_IN (group, &selection->groups) {
            if (selection->selected_count >= max_count)
                return;
            if (turn == 2)
                select_smallest(selection, group, costs);
            else
                select_cheapest(selection, turn % 2 ? group->pair_costs : group->single_type_costs,
                                INFINITY);
        }
    for (uint32_t i = 0; i < selection->count; i++)
        costs[i] = selection->is_usable[i] ? get_price(selection, i) : INFINITY;
    for (uint32_t turn = selection->selected_count; turn < max_count; turn++)
        select_cheapest(selection, costs, INFINITY);
}

static void select_promising(struct selection *selection, uint32_t max_count)
{
    double *costs = allocate_array(selection, selection->count, sizeof *costs);
    mark_dominated(selection);
    list_groups(selection);
    EACH_IN (group, &selection->groups)
        estimate_group(selection, group);
    drop_small_groups(selection);
    for (int member = 0; member < 2; member++)
        EACH_IN (group, &selection->groups)
            if (!member || selection->selected_count < max_count)
                select_cheapest(selection, group->pair_costs, group->best_cost);
    EACH_IN (shape, &selection->demand->shapes)
        cover_shape(selection, shape, costs);
    select_runners_up(selection, max_count, costs);
    memset(selection->is_dominated, 0, selection->count * sizeof(bool));
    select_runners_up(selection, max_count, costs);
}

struct shortlist shortlist_select(const struct type_demand *demand, const bool *excluded,
                                  uint32_t max_count)
{
    struct shortlist shortlist = {0};
    struct selection selection = {demand, .count = demand->candidates.count};
    selection.is_usable = allocate_array(&selection, selection.count, sizeof(bool));
    selection.is_selected = allocate_array(&selection, selection.count, sizeof(bool));
    for (uint32_t i = 0; i < selection.count; i++) {
        for (uint32_t j = 0; !excluded[i] && !selection.is_usable[i] && j < demand->shapes.count;
             j++)
            selection.is_usable[i] =
                type_demand_get_pods_per_node(demand, &demand->shapes.items[j], i) >= 1;
        shortlist.usable_count += selection.is_usable[i];
    }
    if (shortlist.usable_count > max_count)
        select_promising(&selection, max_count);
    for (uint32_t i = 0; i < selection.count; i++)
        if (shortlist.usable_count > max_count ? selection.is_selected[i] : selection.is_usable[i])
            VECTOR_PUSH(&shortlist.indexes, i);
    VECTOR_FREE(&selection.groups);
    arena_free(&selection.arena);
    return shortlist;
}
