#include "engine/controllers/kueue/bounds.h"

#include "engine/controllers/kueue/internal.h"

#define UNREACHABLE (-UNBOUNDED / 2) /* the bound of a row that a workload cannot use */

/* The candidates in the queue itself */

static bool have_same_candidates(const struct cluster_queue *queue, const struct order_key *a,
                                 const struct order_key *b)
{
    return a->priority == b->priority &&
           (a->timestamp == b->timestamp ||
            queue->object->within_queue != VICTIMS_LOWER_OR_NEWER_EQUAL_PRIORITY);
}

static void sum_own_candidates(const struct cluster_queue *queue, const struct order_key *key,
                               int64_t *sums)
{
    enum victim_policy policy = queue->object->within_queue;
    memset(sums, 0, queue->slot_count * sizeof *sums);
    for (uint32_t i = queue->admitted.count; i-- > 0;) {
        const struct admitted_item *candidate = &queue->admitted.items[i];
        if (victim_policy_rejects_rest(policy, key, &candidate->key))
            break;
        if (!victim_policy_allows(policy, key, candidate))
            continue;
        EACH_IN (item, &candidate->usage)
            if (queue->slot_indexes[item->slot] != NO_SLOT_INDEX)
                sums[queue->slot_indexes[item->slot]] += item->amount;
    }
}

/* Returns the usage of the workloads of `queue` that `key` may preempt, like a row of bounds. */
static const int64_t *get_own_usage(struct cluster_queue *queue, const struct order_key *key)
{
    struct own_usage_cache *cache = &queue->own_usage;
    if (queue->object->within_queue == VICTIMS_NEVER)
        return cache->rows;
    uint32_t index = 0;
    while (index < cache->count && !have_same_candidates(queue, &cache->keys[index], key))
        index++;
    if (index == cache->count) {
        index = MIN(index, OWN_USAGE_CACHE_SIZE - 1);
        cache->count = index + 1;
        cache->keys[index] = *key;
        sum_own_candidates(queue, key, cache->rows + (size_t)index * queue->slot_count);
    }
    return cache->rows + (size_t)index * queue->slot_count;
}

/* Bounds */

static uint32_t count_lanes(const struct queue_group *group, uint32_t row_count)
{
    uint32_t count = group->flavor_count * row_count;
    return (count + BOUND_BATCH_SIZE - 1) / BOUND_BATCH_SIZE * BOUND_BATCH_SIZE;
}

static void lay_out_lanes(const struct cluster_queue *queue, struct arena *arena)
{
    struct bounds *bounds = queue->bounds;
    bounds->groups = arena_alloc(arena, queue->group_count * sizeof *bounds->groups);
    bounds->first_indexes = arena_alloc(arena, queue->slot_count * sizeof *bounds->first_indexes);
    for (uint32_t g = 0, first_index = 0; g < queue->group_count; g++) {
        const struct queue_group *group = &queue->groups[g];
        uint32_t width = count_lanes(group, bounds->row_count);
        uint64_t *flavor_bits = arena_alloc_zeroed(arena, width * sizeof *flavor_bits);
        for (uint32_t lane = 0; lane < group->flavor_count * bounds->row_count; lane++)
            flavor_bits[lane] = UINT64_C(1) << (lane / bounds->row_count);
        for (uint32_t i = 0; i < group->flavor_count * group->resource_count; i++)
            bounds->first_indexes[group->first_slot + i] =
                first_index + i % group->resource_count * width +
                i / group->resource_count * bounds->row_count;
        bounds->groups[g] = (struct group_lanes){first_index, width, group->resource_count,
                                                 group->first_resource, flavor_bits};
        first_index += width * group->resource_count;
    }
}

void bounds_init(struct cluster_queue *queue, struct arena *arena)
{
    const struct cluster_queue_object *object = queue->object;
    struct bounds bounds = {
        .depends_on_timestamp = object->within_queue == VICTIMS_LOWER_OR_NEWER_EQUAL_PRIORITY,
        .depends_on_borrower_priority =
            queue_can_reclaim(queue) &&
            (object->reclaim_within_cohort != VICTIMS_ANY || object->preempts_while_borrowing),
        .has_fair_sharing = queue->kueue->configuration->has_fair_sharing,
        /* The search for a flavor tries the resources one by one. If it stops at a flavor in which
         * they succeed only separately, the failure takes several cycles, so the rows must not
         * rule it out. */
        .has_merged_rows =
            !object->tries_next_on_preempt && queue->slot_count > queue->resources.count,
    };
    bounds.preempts_while_borrowing =
        queue_can_reclaim(queue) && object->preempts_while_borrowing && !bounds.has_fair_sharing;
    bounds.depends_on_priority =
        object->within_queue != VICTIMS_NEVER || bounds.depends_on_borrower_priority;
    bounds.caps_own_usage = object->within_queue != VICTIMS_NEVER && queue->node.parent &&
                            !object->preempts_while_borrowing && !bounds.has_fair_sharing;
    bounds.row_count =
        queue_can_reclaim(queue) && !bounds.has_merged_rows ? queue->node.depth + 1 : 1;
    for (uint32_t g = 0; g < queue->group_count; g++)
        bounds.amount_count +=
            count_lanes(&queue->groups[g], bounds.row_count) * queue->groups[g].resource_count;
    queue->bounds =
        arena_alloc_zeroed(arena, sizeof bounds + bounds.amount_count * sizeof *bounds.amounts);
    *queue->bounds = bounds;
    lay_out_lanes(queue, arena);
    queue->depends_on_borrowers = bounds.depends_on_borrower_priority ||
                                  (queue_can_reclaim(queue) && bounds.has_fair_sharing);
}

/* Returns the most that the `nominal` quota, or that of a cohort below the root, holds. */
static ALWAYS_INLINE int64_t compute_preemption_cap(const struct slot_state *state, int64_t nominal,
                                                    uint32_t depth)
{
    int64_t cap = nominal;
    for (uint32_t row = 2; row <= depth; row++)
        cap = MAX(cap, compute_headroom(state, row));
    return cap;
}

static void compute_bounds(struct cluster_queue *queue)
{
    const struct bounds bounds = *queue->bounds;
    const struct cluster_queue_object *object = queue->object;
    const struct quota_node *node = &queue->node;
    int64_t min_priority =
        bounds.depends_on_borrower_priority ? borrowers_get_min_priority(node->tree) : INT64_MAX;
    bool outranks_borrower = min_priority < bounds.key.priority;
    bool reclaims = queue_can_reclaim(queue) &&
                    (object->reclaim_within_cohort == VICTIMS_ANY || outranks_borrower);
    bool preempts_borrowers = bounds.preempts_while_borrowing && outranks_borrower &&
                              min_priority <= object->max_priority_threshold;
    uint32_t used_row_count = reclaims ? node->depth + 1 : 1;
    const int64_t *own_usages = get_own_usage(queue, &bounds.key);
    if (node->parent)
        cohort_get_headroom(node->parent);
    for (uint32_t i = 0; i < queue->slot_count; i++) {
        const struct quota_cell *cell = &node->cells[queue->slots[i]];
        struct slot_state state = get_slot_state(node, queue->slots[i]);
        int64_t *rows = queue->bounds->amounts + bounds.first_indexes[i];
        int64_t own_usage = own_usages[i];
        int64_t limit = MIN(cell->potential, state.borrowable + own_usage);
        int64_t available = compute_headroom(&state, 0);
        int64_t first = available + own_usage;
        if (preempts_borrowers && queue->may_mix_flavors)
            first = limit;
        else if (preempts_borrowers)
            first += borrowed_usage_get(queue, queue->slots[i], (int64_t)bounds.key.priority - 1);
        if (bounds.caps_own_usage) {
            int64_t cap = compute_preemption_cap(&state, cell->nominal, node->depth);
            first = MIN(first, MAX(cap, available));
        }
        /* Fair sharing reclaims if only the resources that are short fit the nominal quota. */
        if (bounds.has_fair_sharing && reclaims)
            first = MAX(first, state.unused);
        for (uint32_t row = 1; row < used_row_count; row++) {
            /* Without fair sharing, a cohort's quota must hold the request before any removal. */
            int64_t bound = compute_headroom(&state, row) +
                            (row == 1 || bounds.has_fair_sharing ? own_usage : 0);
            if (bounds.has_merged_rows)
                first = MAX(first, bound);
            else
                rows[row] = MIN(bound, limit);
        }
        rows[0] = MIN(first, limit);
        for (uint32_t row = used_row_count; row < bounds.row_count; row++)
            rows[row] = UNREACHABLE;
    }
}

static void compute_nominal_bounds(struct cluster_queue *queue)
{
    struct bounds *bounds = queue->bounds;
    const int64_t *own_usages = get_own_usage(queue, &bounds->key);
    for (uint32_t i = 0; i < queue->slot_count; i++) {
        const struct quota_cell *cell = &queue->node.cells[queue->slots[i]];
        for (uint32_t row = 0; row < bounds->row_count; row++)
            bounds->amounts[bounds->first_indexes[i] + row] =
                cell->subtree - cell->usage + own_usages[i];
    }
}

const struct bounds *bounds_get(struct cluster_queue *queue, const struct order_key *key,
                                bool is_nominal)
{
    struct bounds *bounds = queue->bounds;
    uint64_t usage_version = queue->node.tree->usage_version;
    if (bounds->usage_version == usage_version && bounds->is_nominal == is_nominal &&
        bounds_apply_to_key(bounds, key))
        return bounds;
    bounds->usage_version = usage_version;
    bounds->key = *key;
    bounds->is_nominal = is_nominal;
    if (is_nominal)
        compute_nominal_bounds(queue);
    else
        compute_bounds(queue);
    return bounds;
}

bool bounds_allow_usage(struct cluster_queue *queue, const struct order_key *key,
                        const struct usage *usage)
{
    const struct bounds *bounds = bounds_get(queue, key, false);
    bool is_allowed = false;
    for (uint32_t row = 0; row < bounds->row_count; row++) {
        bool is_within = true;
        EACH_IN (item, usage)
            is_within &= amount_is_within_bound(
                item->amount,
                bounds->amounts[bounds->first_indexes[queue->slot_indexes[item->slot]] + row]);
        is_allowed |= is_within;
    }
    return is_allowed;
}
