/* Until a queue changes, its row 0 grows no more than row 0 of its parent's headroom, its row 1
 * only with the highest share of a sibling, and row i + 1 no more than the parent's row i. A capped
 * row 0 also grows with the later rows, and that of a queue with borrowWithinCohort with the
 * borrowed usage. Rows become usable only when the lowest priority of a borrower falls. */
#include "engine/controllers/kueue/bounds.h"
#include "engine/controllers/kueue/internal.h"

#include <math.h>

void thresholds_init(struct thresholds *thresholds, const struct cluster_queue *queue,
                     struct arena *arena)
{
    struct quota_node *parent = thresholds->parent = queue->node.parent;
    if (parent && queue->slot_count) {
        uint32_t first_slot = UINT32_MAX;
        uint32_t last_slot = 0;
        for (uint32_t i = 0; i < queue->slot_count; i++) {
            first_slot = MIN(first_slot, queue->slots[i]);
            last_slot = MAX(last_slot, queue->slots[i]);
        }
        thresholds->first_index = cohort_get_headroom_index(parent, 0, first_slot);
        uint32_t count =
            cohort_get_headroom_index(parent, 0, last_slot + 1) - thresholds->first_index;
        thresholds->width = (count + LEVEL_BATCH_SIZE - 1) / LEVEL_BATCH_SIZE * LEVEL_BATCH_SIZE;
    }
    thresholds->min_priority = INT64_MIN;
    thresholds->max_borrowed_usage = arena_alloc(arena, sizeof(int64_t) * queue->slot_count);
    thresholds->levels = arena_alloc(arena, sizeof(float) * MAX_STEP_COUNT * thresholds->width);
}

/* The borrowers */

static bool are_steps_valid(const struct thresholds *thresholds, const struct cluster_queue *queue)
{
    if (thresholds->min_priority == INT64_MIN)
        return true;
    if (borrowers_get_min_priority(thresholds->parent->tree) < thresholds->min_priority)
        return false;
    for (uint32_t i = 0; queue->bounds->preempts_while_borrowing && i < queue->slot_count; i++)
        if (borrowed_usage_get(queue, queue->slots[i], (int64_t)thresholds->max_priority - 1) >
            thresholds->max_borrowed_usage[i])
            return false;
    return true;
}

/* Discards the steps unless they hold for the current borrowers, and restricts them to those. The
 * bounds of a workload that outranks a borrower include at least the usage of the lowest priority.
 */
static void record_borrowers(struct thresholds *thresholds, const struct cluster_queue *queue,
                             int32_t max_priority)
{
    if (thresholds->step_count && !are_steps_valid(thresholds, queue))
        thresholds->step_count = 0;
    thresholds->min_priority = borrowers_get_min_priority(thresholds->parent->tree);
    thresholds->max_priority = max_priority;
    int64_t lowest = MIN(thresholds->min_priority, (int64_t)max_priority - 1);
    for (uint32_t i = 0; queue->bounds->preempts_while_borrowing && i < queue->slot_count; i++)
        thresholds->max_borrowed_usage[i] = borrowed_usage_get(queue, queue->slots[i], lowest);
}

/* Returns the lowest `max_preemptor_share` at which row 1 makes up for one of `deficits`. */
static double compute_share_limit(const struct cluster_queue *queue, const int64_t *deficits)
{
    const struct bounds *bounds = queue->bounds;
    double limit = INFINITY;
    for (uint32_t i = 0; i < queue->slot_count; i++) {
        int64_t deficit = deficits[bounds->first_indexes[i] + !bounds->has_merged_rows];
        if (deficit == INT64_MAX)
            continue;
        double share = headroom_compute_needed_share(&queue->node, queue->slots[i], deficit);
        limit = MIN(limit, share);
    }
    return limit;
}

/* Adding a step */

static float *get_levels(const struct thresholds *thresholds, uint32_t step)
{
    return thresholds->levels + (size_t)step * thresholds->width;
}

/* Returns the index of the step for `rank`. It replaces one with that rank or, if all steps are in
 * use, the one with the lowest. */
static uint32_t insert_step(struct thresholds *thresholds, uint32_t rank)
{
    uint32_t step = 0;
    while (step < MIN(thresholds->step_count, MAX_STEP_COUNT - 1) && thresholds->ranks[step] > rank)
        step++;
    if (step < thresholds->step_count && thresholds->ranks[step] == rank)
        return step;
    if (thresholds->step_count < MAX_STEP_COUNT)
        thresholds->step_count++;
    for (uint32_t moved = thresholds->step_count - 1; moved > step; moved--) {
        thresholds->ranks[moved] = thresholds->ranks[moved - 1];
        thresholds->share_limits[moved] = thresholds->share_limits[moved - 1];
        thresholds->candidates[moved] = thresholds->candidates[moved - 1];
        memcpy(get_levels(thresholds, moved), get_levels(thresholds, moved - 1),
               thresholds->width * sizeof *thresholds->levels);
    }
    thresholds->ranks[step] = rank;
    return step;
}

/* Returns by how much `headroom`, in `row` of the parent, must grow before a request that exceeds
 * slot `index` of `queue` is within its bounds; or INT64_MAX. */
static int64_t compute_min_growth(const struct cluster_queue *queue, const int64_t *deficits,
                                  uint32_t row, uint32_t index, int64_t headroom)
{
    const struct bounds *bounds = queue->bounds;
    const int64_t *rows = deficits + bounds->first_indexes[index];
    int64_t growth = row ? INT64_MAX : rows[0];
    if (row && queue_can_reclaim(queue))
        growth = rows[bounds->has_merged_rows ? 0 : row + 1];
    if (row && rows[0] != INT64_MAX && bounds->caps_own_usage) {
        const struct quota_cell *cell = &queue->node.cells[queue->slots[index]];
        int64_t below_nominal = cell->nominal - cell_get_local_available(cell) - headroom;
        growth = MIN(growth, rows[0] + MAX(below_nominal, 0));
    }
    return growth;
}

void thresholds_add_step(struct thresholds *thresholds, const struct cluster_queue *queue,
                         const struct pending_item *candidate, const int64_t *deficits,
                         int32_t max_priority)
{
    struct quota_node *parent = thresholds->parent;
    if (queue->bounds->depends_on_borrower_priority)
        record_borrowers(thresholds, queue, max_priority);
    uint32_t step = insert_step(thresholds, candidate->rank);
    thresholds->candidates[step] = *candidate;
    if (!parent)
        return;
    float *levels = get_levels(thresholds, step);
    for (uint32_t i = 0; i < thresholds->width; i++)
        levels[i] = INFINITY;
    const int64_t *headroom = cohort_get_headroom(parent);
    for (uint32_t i = 0; i < queue->slot_count; i++) {
        uint32_t index = cohort_get_headroom_index(parent, 0, queue->slots[i]);
        for (uint32_t row = 0; row <= parent->depth; row++, index++) {
            int64_t growth = compute_min_growth(queue, deficits, row, i, headroom[index]);
            if (growth != INT64_MAX)
                levels[index - thresholds->first_index] = (float)(headroom[index] + growth);
        }
    }
    thresholds->share_limits[step] = queue->bounds->has_fair_sharing && queue_can_reclaim(queue)
                                         ? compute_share_limit(queue, deficits)
                                         : INFINITY;
}

/* Finding a step */

static bool are_levels_below(const float *levels, const float *limits, uint32_t count)
{
    typedef float level_batch __attribute__((vector_size(LEVEL_BATCH_SIZE * sizeof(float))));
    typedef uint64_t batch_mask __attribute__((vector_size(sizeof(level_batch))));
    batch_mask reached = {0};
    for (uint32_t i = 0; i < count; i += LEVEL_BATCH_SIZE) {
        level_batch level;
        level_batch limit;
        memcpy(&level, levels + i, sizeof level);
        memcpy(&limit, limits + i, sizeof limit);
        reached |= (batch_mask)(level >= limit);
    }
    return !(reached[0] | reached[1]);
}

uint32_t thresholds_find_step(const struct thresholds *thresholds,
                              const struct cluster_queue *queue)
{
    if (!thresholds->step_count || !thresholds->parent)
        return 0;
    bool is_volatile = queue->depends_on_borrowers;
    if (is_volatile && !are_steps_valid(thresholds, queue))
        return thresholds->step_count;
    const float *levels = cohort_get_headroom_levels(thresholds->parent) + thresholds->first_index;
    uint32_t step = 0;
    while (step < thresholds->step_count &&
           (!are_levels_below(levels, get_levels(thresholds, step), thresholds->width) ||
            (is_volatile &&
             thresholds->parent->max_preemptor_share >= thresholds->share_limits[step])))
        step++;
    return step;
}
