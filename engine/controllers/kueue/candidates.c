/* Finds the pending workloads that are within their bounds. Kueue evaluates every pending workload
 * of a tree after each release of quota; here only these few are, so the cost of an event does not
 * grow with the backlog. */
#include "engine/controllers/kueue/bounds.h"
#include "engine/controllers/kueue/internal.h"

enum search_target {
    TARGET_SUCCESS,    /* the workloads that may succeed */
    TARGET_RESUMPTION, /* those whose failure may take several cycles */
    TARGET_NOMINAL,    /* those that may succeed without borrowing */
};

struct candidate_search {
    struct cluster_queue *queue;
    enum search_target target;
    int64_t *deficits; /* NULL, or the least by which a rejected request exceeds each bound */
    const struct workload_class *class;
    const struct bounds *bounds; /* of the last key, or NULL */
};

typedef int64_t amount_batch
    __attribute__((vector_size(BOUND_BATCH_SIZE * sizeof(int64_t)), aligned(8), may_alias));

/* Returns true if `requests` are within the bounds of one of the `flavors`, a mask, of group `g`.
 * Lowers the non-NULL `deficits` to what each lane lacks of the first resource that exceeds it. */
static ALWAYS_INLINE bool fits_some_flavor(const struct bounds *bounds, int g, uint64_t flavors,
                                           const int64_t *requests, int64_t *deficits)
{
    const struct group_lanes group = bounds->groups[g];
    amount_batch fits = {0};
    requests += group.first_resource;
    for (uint32_t lane = 0; lane < group.width; lane += BOUND_BATCH_SIZE) {
        amount_batch is_within =
            (*(const amount_batch *)&group.flavor_bits[lane] & (int64_t)flavors) != 0;
        size_t index = group.first_index + lane;
        for (uint32_t r = 0; r < group.resource_count; r++, index += group.width) {
            if (requests[r] <= 0)
                continue;
            amount_batch excess = requests[r] - *(const amount_batch *)&bounds->amounts[index];
            amount_batch exceeds = is_within & (excess > 0);
            is_within ^= exceeds;
            if (deficits) {
                amount_batch *deficit = (amount_batch *)&deficits[index];
                *deficit ^= (*deficit ^ excess) & exceeds & (excess < *deficit);
            }
        }
        fits |= is_within;
    }
    return fits[0] | fits[1] | fits[2] | fits[3];
}

static ALWAYS_INLINE bool may_succeed(const struct candidate_search *search,
                                      const int64_t *requests)
{
    const struct workload_class *class = search->class;
    for (uint32_t groups = class->requested_groups; groups; groups &= groups - 1) {
        int g = __builtin_ctz(groups);
        if (fits_some_flavor(search->bounds, g, class->eligible_flavors[g], requests, NULL))
            continue;
        if (search->deficits)
            fits_some_flavor(search->bounds, g, class->eligible_flavors[g], requests,
                             search->deficits);
        return false;
    }
    return !class->is_infeasible;
}

/* A search stops before the last flavor of a group only at one that is within the bounds. */
static ALWAYS_INLINE bool may_resume(const struct candidate_search *search, const int64_t *requests)
{
    const struct workload_class *class = search->class;
    if (!class->may_resume || class->has_several_sets)
        return class->may_resume;
    for (uint32_t groups = class->requested_groups; groups; groups &= groups - 1) {
        int g = __builtin_ctz(groups);
        uint64_t last_flavor = UINT64_C(1) << (class->queue->groups[g].flavor_count - 1);
        if (fits_some_flavor(search->bounds, g, class->eligible_flavors[g] & ~last_flavor, requests,
                             NULL))
            return true;
    }
    return false;
}

VECTORISED static bool accept_requests(void *context, const struct order_key *key,
                                       const int64_t *requests)
{
    struct candidate_search *search = context;
    if (!search->bounds || !bounds_apply_to_key(search->bounds, key))
        search->bounds = bounds_get(search->queue, key, search->target == TARGET_NOMINAL);
    return search->target == TARGET_RESUMPTION ? may_resume(search, requests)
                                               : may_succeed(search, requests);
}

/* Returns the first member of `class` from `from_rank` on that `search` accepts, with its rank
 * among the members; or an item with NO_RANK. */
static struct pending_item find_member(struct candidate_search *search,
                                       const struct workload_class *class, uint32_t from_rank)
{
    struct order_item item;
    search->class = class;
    uint32_t rank =
        order_tree_find(class_get_members(class), from_rank, accept_requests, search, &item);
    return rank == NO_RANK ? (struct pending_item){.rank = NO_RANK}
                           : (struct pending_item){*item.key, rank, item.data, class, item.values};
}

/* Like find_member for the workloads of all classes, with ranks in `pending`. */
static struct pending_item find_workload(struct candidate_search *search, uint32_t from_rank)
{
    const struct cluster_queue *queue = search->queue;
    if (queue->classes.count == 1)
        return find_member(search, queue->classes.items[0], from_rank);
    const struct order_key *from =
        from_rank ? order_tree_select(&queue->pending, from_rank).key : NULL;
    struct pending_item first = {.rank = NO_RANK};
    EACH_IN (class, &queue->classes) {
        const struct order_tree *members = &(*class)->members;
        if (!members->count || (search->target == TARGET_RESUMPTION && !(*class)->may_resume))
            continue;
        struct pending_item item =
            find_member(search, *class, from ? order_tree_get_rank(members, from) : 0);
        if (item.rank != NO_RANK &&
            (first.rank == NO_RANK || order_key_compare(&item.key, &first.key) < 0))
            first = item;
    }
    if (first.rank != NO_RANK)
        first.rank = order_tree_get_rank(&queue->pending, &first.key);
    return first;
}

static bool accept_item(struct candidate_search *search, const struct pending_item *item)
{
    search->class = item->class;
    return accept_requests(search, &item->key, item->requests);
}

/* Returns the first rank in `pending` from `from_rank` on that the search for `target` accepts, and
 * makes its workload the `candidate`; or returns NO_RANK. In a StrictFIFO queue only the head
 * counts. `deficits` may be NULL. */
static uint32_t find_rank(struct cluster_queue *queue, enum search_target target,
                          uint32_t from_rank, int64_t *deficits)
{
    struct candidate_search search = {.queue = queue, .target = target};
    search.deficits = deficits;
    if (from_rank >= queue->pending.count)
        return NO_RANK;
    if (queue->is_strict_fifo) {
        queue->candidate = pending_describe_head(queue);
        return accept_item(&search, &queue->candidate) ? 0 : NO_RANK;
    }
    struct pending_item item = find_workload(&search, from_rank);
    if (item.rank != NO_RANK)
        queue->candidate = item;
    return item.rank;
}

static const struct pending_item no_candidate = {.rank = NO_RANK};

static int64_t *reset_deficits(const struct cluster_queue *queue)
{
    uint32_t count = queue->bounds->amount_count;
    VECTOR_RESERVE(&queue->kueue->deficits, count);
    int64_t *deficits = queue->kueue->deficits.items;
    for (uint32_t i = 0; i < count; i++)
        deficits[i] = INT64_MAX;
    return deficits;
}

/* Returns the rank of the first candidate, set aside or not, and adds it to the thresholds. */
static uint32_t find_first_candidate_rank(struct cluster_queue *queue)
{
    int64_t *deficits = reset_deficits(queue);
    uint32_t rank = find_rank(queue, TARGET_SUCCESS, 0, deficits);
    thresholds_add_step(&queue->thresholds, queue,
                        rank == NO_RANK ? &no_candidate : &queue->candidate, deficits,
                        queue->first_key.priority);
    return rank;
}

/* The candidate of a step is usually within its bounds again, so its nomination replaces the
 * search. If it is not, the search for the next head adds a step. */
uint32_t candidates_find_rank(struct cluster_queue *queue)
{
    const struct thresholds *thresholds = &queue->thresholds;
    uint32_t step = thresholds_find_step(thresholds, queue);
    uint32_t head_rank = queue->set_aside_count;
    bool has_step = step < thresholds->step_count;
    bool has_next_head = !queue->is_strict_fifo && pending_count_remaining(queue) > 1;
    if (has_step && thresholds->ranks[step] > head_rank)
        return thresholds->ranks[step];
    if (has_step && thresholds->ranks[step] == head_rank && has_next_head &&
        !queue->has_resuming_class) {
        queue->candidate = thresholds->candidates[step];
        return head_rank;
    }
    if (!head_rank || (has_next_head && (!has_step || thresholds->ranks[step] + 1 >= head_rank))) {
        uint32_t rank = find_first_candidate_rank(queue);
        if (rank >= head_rank)
            return rank;
    }
    return find_rank(queue, TARGET_SUCCESS, head_rank, NULL);
}

/* Counting the failing heads */

static bool is_sticky_known_to_fail(const struct cluster_queue *queue)
{
    return thresholds_find_step(&queue->sticky_thresholds, queue) <
           queue->sticky_thresholds.step_count;
}

/* A workload stays sticky after another has taken the quota of its victims, so many queues have one
 * that fails in each retry. */
static bool is_sticky_within_bounds(struct cluster_queue *queue)
{
    struct candidate_search search = {.queue = queue, .deficits = reset_deficits(queue)};
    struct pending_item head = pending_describe_head(queue);
    if (accept_item(&search, &head))
        return true;
    thresholds_add_step(&queue->sticky_thresholds, queue, &no_candidate, search.deficits,
                        head.key.priority);
    return false;
}

/* Returns true if the head of `queue` must be evaluated whatever its bounds are. */
static bool needs_evaluation(const struct cluster_queue *queue)
{
    if (pending_has_sticky_head(queue) && (queue->resumes || queue->has_resuming_class))
        return true;
    return queue->early.count || (queue->resumes && queue->is_strict_fifo);
}

/* Like pending_count_heads_before, including a sticky head. */
static uint32_t count_all_heads_before(const struct cluster_queue *queue, uint32_t rank)
{
    uint32_t count = pending_count_heads_before(queue, MAX(rank, queue->set_aside_count));
    return count == NO_RANK ? NO_RANK : count + pending_has_sticky_head(queue);
}

uint32_t candidates_count_single_failures(struct cluster_queue *queue)
{
    if (queue->resumes || pending_has_individual_head(queue))
        return 0;
    if (!queue->has_resuming_class)
        return NO_RANK;
    return pending_count_heads_before(
        queue, find_rank(queue, TARGET_RESUMPTION, queue->set_aside_count, NULL));
}

uint32_t candidates_count_failures(struct cluster_queue *queue)
{
    if (needs_evaluation(queue) ||
        (queue->is_strict_fifo && !candidates_count_single_failures(queue)) ||
        (pending_has_sticky_head(queue) && is_sticky_within_bounds(queue)))
        return 0;
    return count_all_heads_before(queue, candidates_find_rank(queue));
}

uint32_t candidates_count_known_failures(const struct cluster_queue *queue)
{
    const struct thresholds *thresholds = &queue->thresholds;
    if (needs_evaluation(queue) || (queue->is_strict_fifo && queue->has_resuming_class) ||
        (pending_has_sticky_head(queue) && !is_sticky_known_to_fail(queue)))
        return 0;
    uint32_t step = thresholds_find_step(thresholds, queue);
    return count_all_heads_before(queue,
                                  step < thresholds->step_count ? thresholds->ranks[step] : 0);
}

uint32_t candidates_count_borrowing_heads(struct cluster_queue *queue)
{
    if (pending_has_individual_head(queue))
        return 0;
    if (!queue->has_nominal_rank)
        queue->nominal_rank = find_rank(queue, TARGET_NOMINAL, 0, NULL);
    queue->has_nominal_rank = true;
    return count_all_heads_before(queue, queue->nominal_rank);
}
