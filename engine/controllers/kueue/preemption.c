/* The search for victims without fair sharing, and the steps that both searches share. Each queue
 * keeps its workloads in victim order, so the candidates are merged instead of sorted. Upstream:
 * scheduler/preemption and its directory classical. */
#include "engine/controllers/kueue/internal.h"

static bool uses_needed_slot(const struct admitted_item *candidate, const struct usage *usage)
{
    EACH_IN (item, usage)
        if (item->needs_preemption && usage_find(&candidate->usage, item->slot))
            return true;
    return false;
}

const struct admitted_item *search_peek_candidate(const struct victim_search *search,
                                                  struct cluster_queue *queue)
{
    const struct cluster_queue_object *object = search->queue->object;
    enum victim_policy policy =
        queue == search->queue ? object->within_queue : object->reclaim_within_cohort;
    uint32_t *remaining_count = &queue->cursor.remaining_count;
    for (; *remaining_count; (*remaining_count)--) {
        const struct admitted_item *candidate = &queue->admitted.items[*remaining_count - 1];
        if (victim_policy_rejects_rest(policy, search->preemptor, &candidate->key))
            break;
        if (victim_policy_allows(policy, search->preemptor, candidate) &&
            uses_needed_slot(candidate, search->usage))
            return candidate;
    }
    *remaining_count = 0;
    return NULL;
}

void search_take_victim(const struct victim_search *search, struct cluster_queue *queue,
                        const struct admitted_item *candidate, const char *reason)
{
    quota_apply_usage(&queue->node, &candidate->usage, -1);
    VECTOR_PUSH(search->victims,
                (struct victim){candidate->workload, &queue->node, candidate->usage, reason});
}

static bool fits_nominal_quota(const struct quota_node *node, const struct usage *usage)
{
    EACH_IN (item, usage)
        if (node->cells[item->slot].usage + item->amount > node->cells[item->slot].subtree)
            return false;
    return true;
}

static bool preemptor_fits(const struct victim_search *search, bool may_borrow)
{
    return (may_borrow || fits_nominal_quota(&search->queue->node, search->usage)) &&
           quota_fits(&search->queue->node, search->usage);
}

/* Spares the victims that are not needed, from the last but one back, and restores all usage. */
static void minimize_victims(const struct victim_search *search, bool may_borrow)
{
    struct victims *victims = search->victims;
    for (uint32_t i = victims->count - 1; i-- > 0;) {
        const struct victim *victim = &victims->items[i];
        quota_apply_usage(victim->node, &victim->usage, +1);
        if (preemptor_fits(search, may_borrow))
            victims->items[i] = victims->items[--victims->count];
        else
            quota_apply_usage(victim->node, &victim->usage, -1);
    }
    victims_apply_usage(victims, +1);
}

static void discard_victims(const struct victim_search *search)
{
    victims_apply_usage(search->victims, +1);
    search->victims->count = 0;
}

/* The queues that have candidates */

/* Sources are exhausted in this order, among the evicted candidates and then among the others. */
enum source_rank {
    SOURCE_WITH_ADVANTAGE,
    SOURCE_OTHER_QUEUE,
    SOURCE_OWN_QUEUE,
};

struct classic_search {
    const struct victim_search *base;
    uint32_t advantage_depth;   /* of the deepest node whose quota holds the preemptor; or 0 */
    enum source_rank best_rank; /* of any source */
    bool may_borrow;
    int64_t max_priority;         /* a borrower has no victim above it */
    struct pointer_heap *sources; /* those that the merge has reached */
    uint32_t next_borrower_index; /* in `borrowing_queues` of the tree */
};

static uint32_t find_advantage_depth(const struct victim_search *search)
{
    struct usage *remaining = &search->queue->kueue->trial_usage;
    remaining->count = 0;
    EACH_IN (item, search->usage)
        VECTOR_PUSH(remaining, *item);
    const struct quota_node *node = &search->queue->node;
    for (; node->parent && !fits_nominal_quota(node, remaining); node = node->parent)
        EACH_IN (item, remaining) {
            int64_t local = cell_get_local_available(&node->cells[item->slot]);
            item->amount = MAX(item->amount - local, 0);
        }
    return node->depth;
}

static struct quota_node *find_common_ancestor(struct quota_node *a, struct quota_node *b)
{
    while (a->depth > b->depth)
        a = a->parent;
    while (b->depth > a->depth)
        b = b->parent;
    for (; a != b; b = b->parent)
        a = a->parent;
    return a;
}

static bool borrows_below(const struct victim_search *search, const struct quota_node *node,
                          const struct quota_node *ancestor)
{
    for (; node != ancestor; node = node->parent)
        if (!quota_borrows_needed_slot(node, search->usage))
            return false;
    return true;
}

/* Returns true if only a source with advantage can have a victim. */
static bool needs_advantage(const struct classic_search *search)
{
    return search->may_borrow && !search->base->queue->object->preempts_while_borrowing;
}

/* Returns true if neither the workload of `key` nor a later one of its queue can be a victim. */
static bool exceeds_max_priority(const struct classic_search *search, const struct victim_key *key)
{
    return !key->is_evicting && key->priority > search->max_priority;
}

/* Sets the cursor of the borrowing `queue` to its first candidate. Returns false if it has none. */
static bool open_source(const struct classic_search *search, struct cluster_queue *queue,
                        bool requires_advantage)
{
    const struct victim_search *base = search->base;
    struct quota_node *ancestor = find_common_ancestor(&queue->node, &base->queue->node);
    bool has_advantage = ancestor->depth < search->advantage_depth;
    if (queue == base->queue || (requires_advantage && !has_advantage) ||
        !borrows_below(base, &queue->node, ancestor))
        return false;
    queue->cursor = (struct victim_cursor){queue->admitted.count, ancestor, has_advantage, 0, NULL};
    const struct admitted_item *candidate = search_peek_candidate(base, queue);
    return candidate && !exceeds_max_priority(search, &candidate->key);
}

/* Returns the borrower at `index` of the tree's list, or NULL if none from there has candidates. */
static const struct borrower *get_borrower(const struct classic_search *search, uint32_t index)
{
    const struct victim_search *base = search->base;
    const struct borrower_list *borrowers = &base->queue->node.tree->borrowing_queues;
    if (index >= borrowers->count)
        return NULL;
    const struct victim_key *key = &borrowers->items[index].first_victim;
    bool is_rejected = exceeds_max_priority(search, key) ||
                       victim_policy_rejects_rest(base->queue->object->reclaim_within_cohort,
                                                  base->preemptor, key);
    return is_rejected ? NULL : &borrowers->items[index];
}

static bool has_source(const struct classic_search *search, bool requires_advantage)
{
    const struct borrower *borrower;
    for (uint32_t index = 0; (borrower = get_borrower(search, index)); index++)
        if (open_source(search, as_queue(borrower->node), requires_advantage))
            return true;
    return false;
}

static enum source_rank find_best_rank(const struct classic_search *search, bool always_borrows)
{
    if (search->advantage_depth && has_source(search, true))
        return SOURCE_WITH_ADVANTAGE;
    return !always_borrows && has_source(search, false) ? SOURCE_OTHER_QUEUE : SOURCE_OWN_QUEUE;
}

/* Merging their candidates */

static enum source_rank get_source_rank(const struct cluster_queue *queue)
{
    if (!queue->cursor.common_ancestor)
        return SOURCE_OWN_QUEUE;
    return queue->cursor.has_advantage ? SOURCE_WITH_ADVANTAGE : SOURCE_OTHER_QUEUE;
}

static const struct admitted_item *get_cursor_item(const struct cluster_queue *queue)
{
    return &VECTOR_AT(&queue->admitted, queue->cursor.remaining_count - 1);
}

/* Returns true if the candidate at the cursor of `queue` precedes `key` in a source of `rank`. */
static bool precedes_candidate(const struct cluster_queue *queue, const struct victim_key *key,
                               enum source_rank rank)
{
    const struct victim_key *own_key = &get_cursor_item(queue)->key;
    if (own_key->is_evicting == key->is_evicting && get_source_rank(queue) != rank)
        return get_source_rank(queue) < rank;
    return victim_key_compare(own_key, key) < 0;
}

static bool precedes_source(void *a, void *b)
{
    return precedes_candidate(a, &get_cursor_item(b)->key, get_source_rank(b));
}

/* Returns the queue whose cursor is at the next candidate, or NULL. A borrower joins the merge only
 * when its first workload can be next. */
static struct cluster_queue *find_next_source(struct classic_search *search)
{
    struct pointer_heap *sources = search->sources;
    bool is_lazy = search->base->queue->kueue->uses_shortcuts;
    for (const struct borrower *borrower;
         (borrower = get_borrower(search, search->next_borrower_index));
         search->next_borrower_index++) {
        if (is_lazy && sources->count &&
            precedes_candidate(sources->items[0], &borrower->first_victim, search->best_rank))
            break;
        if (open_source(search, as_queue(borrower->node), needs_advantage(search)))
            pointer_heap_push(sources, as_queue(borrower->node), precedes_source);
    }
    return sources->count ? sources->items[0] : NULL;
}

/* Continues the merge with the preemptor's queue, and with other queues if `has_other_sources`. */
static void restart_merge(struct classic_search *search, bool has_other_sources)
{
    search->sources->count = 0;
    search->next_borrower_index = has_other_sources ? 0 : UINT32_MAX;
    if (search_peek_candidate(search->base, search->base->queue))
        VECTOR_PUSH(search->sources, search->base->queue);
}

/* Taking victims */

/* Returns the reason for the preemption of `candidate` of `queue`, or NULL if it must be spared. */
static const char *classify_candidate(const struct classic_search *search,
                                      struct cluster_queue *queue,
                                      const struct victim_key *candidate)
{
    const struct victim_search *base = search->base;
    const struct cluster_queue_object *object = base->queue->object;
    if (queue == base->queue)
        return "InClusterQueue";
    if (borrows_below(base, &queue->node, queue->cursor.common_ancestor)) {
        if (!queue->cursor.has_advantage && object->preempts_while_borrowing &&
            candidate->priority < base->preemptor->priority &&
            candidate->priority <= object->max_priority_threshold)
            return "InCohortReclaimWhileBorrowing";
        if (queue->cursor.has_advantage || !search->may_borrow)
            return "InCohortReclamation";
        if (candidate->is_evicting)
            return NULL;
    }
    /* The same holds for the rest of the queue. */
    queue->cursor.remaining_count = 0;
    return NULL;
}

/* Takes victims until the preemptor fits, and returns false if it never does. Once only the nominal
 * quota is exceeded, any further victim in another queue would be spared in the end; `may_skip`
 * leaves those out. */
static bool take_victims(struct classic_search *search, bool may_skip)
{
    const struct victim_search *base = search->base;
    base->queue->cursor = (struct victim_cursor){.remaining_count = base->queue->admitted.count};
    restart_merge(search,
                  search->best_rank != SOURCE_OWN_QUEUE &&
                      (search->best_rank == SOURCE_WITH_ADVANTAGE || !needs_advantage(search)));
    for (struct cluster_queue *queue; (queue = find_next_source(search));) {
        const struct admitted_item *candidate = get_cursor_item(queue);
        queue->cursor.remaining_count--;
        const char *reason = classify_candidate(search, queue, &candidate->key);
        if (search_peek_candidate(base, queue))
            pointer_heap_sift_down(search->sources, 0, precedes_source);
        else
            pointer_heap_pop(search->sources, precedes_source);
        if (!reason)
            continue;
        search_take_victim(base, queue, candidate, reason);
        if (preemptor_fits(base, search->may_borrow))
            return true;
        if (may_skip && preemptor_fits(base, true))
            restart_merge(search, false);
    }
    return false;
}

static uint32_t count_own_victims(const struct victim_search *search)
{
    uint32_t count = 0;
    EACH_IN (victim, search->victims)
        count += victim->node == &search->queue->node;
    return count;
}

static bool try_preemption(struct classic_search *search, bool may_borrow, bool may_skip)
{
    const struct victim_search *base = search->base;
    search->may_borrow = may_borrow;
    search->max_priority = INT64_MAX;
    if (may_borrow && search->best_rank != SOURCE_WITH_ADVANTAGE &&
        base->queue->kueue->uses_shortcuts)
        search->max_priority = MIN((int64_t)base->preemptor->priority - 1,
                                   base->queue->object->max_priority_threshold);
    may_skip &= !may_borrow;
    base->victims->count = 0;
    if (!take_victims(search, may_skip)) {
        discard_victims(base);
        return false;
    }
    minimize_victims(base, may_borrow);
    /* The number of spared victims affects the order of those in the preemptor's queue. */
    if (may_skip && base->needs_order && count_own_victims(base) > 1)
        return try_preemption(search, may_borrow, false);
    return true;
}

static bool is_below_nominal(const struct victim_search *search)
{
    EACH_IN (item, search->usage) {
        const struct quota_cell *cell = &search->queue->node.cells[item->slot];
        if (item->needs_preemption && cell->usage >= cell->nominal)
            return false;
    }
    return true;
}

static bool find_classic_victims(const struct victim_search *search)
{
    bool preempts_while_borrowing = search->queue->object->preempts_while_borrowing;
    bool always_borrows = !preempts_while_borrowing && !is_below_nominal(search);
    struct kueue *kueue = search->queue->kueue;
    struct classic_search classic = {search, find_advantage_depth(search),
                                     .max_priority = INT64_MAX, .sources = &kueue->victim_queues};
    classic.best_rank = find_best_rank(&classic, always_borrows);
    if (classic.best_rank == SOURCE_OWN_QUEUE || always_borrows)
        return try_preemption(&classic, true, false);
    bool borrows_first = preempts_while_borrowing || classic.best_rank == SOURCE_WITH_ADVANTAGE;
    return try_preemption(&classic, borrows_first, kueue->uses_shortcuts) ||
           try_preemption(&classic, !borrows_first, kueue->uses_shortcuts);
}

bool search_find_victims(const struct victim_search *search)
{
    search->victims->count = 0;
    if (!search->queue->kueue->configuration->has_fair_sharing)
        return find_classic_victims(search);
    if (search_take_fair_victims(search))
        minimize_victims(search, true);
    else
        discard_victims(search);
    return search->victims->count;
}
