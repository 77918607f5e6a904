/* Skips the cycles that decide nothing. Usage is constant during them, so the head of each queue
 * advances by one workload a cycle until it is viable, and then stays. A cycle decides nothing if
 * no head is viable, if failing heads that precede the viable ones reserve their quota, or if it
 * repeats a cycle that decided nothing. A queue is visited only when its head may be viable, or to
 * find such a reservation. Usage only grows until the cycles end, so most heads that are known to
 * fail remain so after a decision. */
#include "engine/controllers/kueue/bounds.h"
#include "engine/controllers/kueue/internal.h"

#define NO_CYCLE UINT32_MAX

enum {
    EVALUATIONS_PER_SEARCH = 4, /* about as many as cost one search of a queue */
};

/* Advances `item` to `cycle` through failures that may take several cycles. Where such failures are
 * rare it searches for the next one; elsewhere it evaluates each head. */
static void replay_failures(struct forecast_item *item, uint32_t cycle)
{
    struct cluster_queue *queue = item->queue;
    uint32_t single_count = EVALUATIONS_PER_SEARCH; /* of failures since the last longer one */
    while (item->cycle < cycle && pending_has_head(queue)) {
        if (single_count >= EVALUATIONS_PER_SEARCH &&
            cycle - item->cycle >= EVALUATIONS_PER_SEARCH) {
            uint32_t count = candidates_count_single_failures(queue);
            count = MIN(count, cycle - item->cycle);
            if (count)
                pending_set_heads_aside(queue, count);
            item->cycle += count;
            single_count = 0;
            continue;
        }
        entry_requeue(queue_evaluate_head(queue));
        single_count = queue->resumes ? 0 : single_count + 1;
        item->cycle++;
    }
}

static void advance_to_cycle(struct forecast_item *item, uint32_t cycle)
{
    if (!item->is_advancing || item->cycle >= cycle)
        return;
    if (item->may_resume) {
        replay_failures(item, cycle);
        item->end_cycle = cycle + pending_count_heads(item->queue);
    } else {
        pending_set_heads_aside(item->queue, cycle - item->cycle);
    }
    item->cycle = cycle;
}

void forecast_advance_queue(const struct forecast *forecast, struct forecast_item *item)
{
    advance_to_cycle(item, forecast->cycle);
}

/* Returns the cycle in which a queue has the head that is `head_count` after that of `cycle`. */
static uint32_t add_heads(uint32_t cycle, uint32_t head_count)
{
    return head_count == NO_RANK ? NO_CYCLE : cycle + head_count;
}

static inline void reset_position(struct forecast_item *item)
{
    const struct cluster_queue *queue = item->queue;
    bool is_ordered = !pending_has_individual_head(queue);
    bool has_borrowing_head =
        is_ordered && queue->has_nominal_rank && queue->nominal_rank > queue->set_aside_count;
    item->nominal_cycle =
        add_heads(item->cycle,
                  has_borrowing_head ? pending_count_heads_before(queue, queue->nominal_rank) : 0);
    item->min_key = is_ordered ? queue->first_key : (struct order_key){INT64_MIN, INT32_MAX, 0};
}

/* Fills `item` for its queue, which has the head of the current cycle. */
static inline void reset_item(struct forecast *forecast, struct forecast_item *item)
{
    const struct cluster_queue *queue = item->queue;
    uint32_t head_count = pending_count_heads(queue);
    item->cycle = forecast->cycle;
    item->end_cycle = queue->is_strict_fifo && head_count ? NO_CYCLE : item->cycle + head_count;
    item->is_advancing = !queue->is_strict_fifo;
    item->may_resume = item->is_advancing && (queue->has_resuming_class || queue->resumes);
    item->is_entry = false;
    item->is_volatile = queue->depends_on_borrowers;
    item->may_reserve = queue->may_reserve;
    forecast->has_resuming_item |= item->may_resume;
    if (item->may_reserve)
        reset_position(item);
}

bool forecast_has_advancing_head(const struct forecast *forecast)
{
    EACH_IN (item, &forecast->items)
        if (!item->is_entry && item->is_advancing && forecast_has_head(forecast, item))
            return true;
    return false;
}

/* Returns true if `entry` changes nothing itself, whether it is skipped or not. */
static bool awaits_victims(const struct entry *entry)
{
    return entry->victims.count && !entry_has_new_victims(entry) &&
           (entry->queue->is_strict_fifo || entry->queue->sticky == entry->head.workload);
}

static void add_viable_entry(struct forecast *forecast, struct entry *entry)
{
    if (awaits_victims(entry)) {
        entry->outcome = OUTCOME_PREEMPTING;
        VECTOR_PUSH(&forecast->preemptors, entry);
        return;
    }
    VECTOR_PUSH(&forecast->viable, entry);
    struct entry *first = forecast->first_viable;
    if (first && !queues_have_fixed_order(entry->queue, first->queue))
        forecast->needs_cycle = true;
    else if (!first || entry_precedes(entry, first))
        forecast->first_viable = entry;
}

/* Evaluates the head of `item`, and sets the cycle of the next visit. */
static void visit_head(struct forecast *forecast, struct forecast_item *item)
{
    struct cluster_queue *queue = item->queue;
    bool is_new = !queue_has_current_entry(queue);
    struct entry *entry = queue_evaluate_head(queue);
    if (queue->resumes || (!entry_is_viable(entry) && entry->assignment.has_untried_flavors)) {
        forecast->has_resuming_head = item->is_entry = true;
    } else if (entry_is_viable(entry)) {
        if (forecast->is_repeating && is_new)
            forecast->is_repeating = cycle_would_skip_entry(queue->kueue, entry);
        item->is_entry = true;
        item->is_advancing = false;
        item->due_cycle = NO_CYCLE;
        add_viable_entry(forecast, entry);
    } else {
        item->due_cycle = item->is_advancing ? forecast->cycle + 1 : NO_CYCLE;
        item->is_volatile |= !item->is_advancing;
    }
}

/* Returns the first cycle in which the head of `item` is not known to fail, without a search. */
static inline uint32_t find_due_cycle(const struct forecast *forecast,
                                      const struct forecast_item *item)
{
    if (forecast->cycle >= item->end_cycle && !item->may_resume)
        return NO_CYCLE;
    uint32_t cycle = add_heads(item->cycle, candidates_count_known_failures(item->queue));
    return MAX(cycle, forecast->cycle);
}

/* The rest of the simulation displaces the queues of a large tree from the CPU's cache. */
static void prefetch_queue(const struct cluster_queue *queue)
{
    __builtin_prefetch(&queue->object->within_queue);
    __builtin_prefetch(queue->groups);
    __builtin_prefetch(queue->slots);
    __builtin_prefetch(queue->node.cells);
    __builtin_prefetch(queue->node.cells + 1);
    __builtin_prefetch(queue->own_usage.rows);
    __builtin_prefetch(queue->bounds);
    __builtin_prefetch(&queue->entry);
    __builtin_prefetch(queue->entry.assignment.usage.items);
}

/* Moves the visit of `item` to the first head that a search does not prove to fail. */
static void search_queue(const struct forecast *forecast, struct forecast_item *item)
{
    struct cluster_queue *queue = item->queue;
    forecast_advance_queue(forecast, item);
    uint32_t failure_count = pending_has_head(queue) ? candidates_count_failures(queue) : NO_RANK;
    item->due_cycle = add_heads(forecast->cycle, failure_count);
    __builtin_prefetch(queue->candidate.class);
    __builtin_prefetch(queue->candidate.requests);
}

/* Returns the next cycle in which a visit is due. */
static uint32_t visit_due_queues(struct forecast *forecast)
{
    struct forecast_item_list *watched = &forecast->watched;
    uint32_t due_cycle = NO_CYCLE;
    uint32_t kept_count = 0;
    forecast->due_items.count = 0;
    EACH_IN (pointer, watched) {
        struct forecast_item *item = *pointer;
        if (item->due_cycle == forecast->cycle) {
            prefetch_queue(item->queue);
            VECTOR_PUSH(&forecast->due_items, item);
        } else {
            due_cycle = MIN(due_cycle, item->due_cycle);
        }
        watched->items[kept_count] = item;
        kept_count += (item->due_cycle != NO_CYCLE) | item->is_entry | item->is_volatile;
    }
    watched->count = kept_count;
    EACH_IN (item, &forecast->due_items)
        search_queue(forecast, *item);
    EACH_IN (item, &forecast->due_items) {
        if ((*item)->due_cycle == forecast->cycle)
            visit_head(forecast, *item);
        due_cycle = MIN(due_cycle, (*item)->due_cycle);
    }
    return due_cycle;
}

/* Reservations */

bool forecast_locate_head(const struct forecast *forecast, struct forecast_item *item,
                          struct entry *entry)
{
    struct cluster_queue *queue = item->queue;
    uint32_t cycle = forecast->cycle;
    if (forecast->has_fair_sharing && !queues_have_fixed_order(queue, entry->queue))
        return false;
    forecast_advance_queue(forecast, item);
    if (cycle >= item->nominal_cycle)
        item->nominal_cycle = add_heads(cycle, candidates_count_borrowing_heads(queue));
    if (forecast->has_fair_sharing)
        return cycle >= item->nominal_cycle || tournament_borrower_may_precede(queue, entry);
    if (!forecast_key_may_precede(item, cycle, &item->min_key, entry))
        return false;
    struct order_key key = pending_describe_head(queue).key;
    if (!pending_has_individual_head(queue))
        item->min_key = key;
    return forecast_key_may_precede(item, cycle, &key, entry);
}

/* Returns the head of `item` if it fails and reserves quota before every viable entry; or NULL. */
static struct entry *find_blocker(const struct forecast *forecast, struct forecast_item *item)
{
    struct entry *first = forecast->first_viable;
    if (item->is_entry || !item->may_reserve || !forecast_has_head(forecast, item) ||
        !forecast_head_may_precede(forecast, item, first))
        return NULL;
    struct entry *entry = queue_evaluate_head(item->queue);
    return entry->reserved.count && entry_precedes(entry, first) ? entry : NULL;
}

/* Applies the least usage that a viable entry can meet in its turn. */
static void apply_min_usage(const struct forecast *forecast, int sign)
{
    EACH_IN (entry, &forecast->blockers)
        quota_apply_usage(&(*entry)->queue->node, &(*entry)->reserved, sign);
    EACH_IN (entry, &forecast->preemptors)
        victims_apply_usage(&(*entry)->victims, -sign);
}

/* Returns the index of the first viable entry from `index` on that fits despite the blockers. */
static uint32_t find_unblocked_index(const struct forecast *forecast, uint32_t index)
{
    apply_min_usage(forecast, +1);
    while (index < forecast->viable.count && !entry_fits(forecast->viable.items[index]))
        index++;
    apply_min_usage(forecast, -1);
    return index;
}

/* Returns true if reservations block every viable entry in the current cycle. The queues of the
 * blockers move to the front of `affecting`, since their next heads are likely to block too. */
static bool find_blockers(struct forecast *forecast)
{
    struct entry_list *blockers = &forecast->blockers;
    uint32_t index = 0;
    blockers->count = 0;
    EACH_IN (item, &forecast->affecting) {
        struct entry *blocker = find_blocker(forecast, *item);
        if (!blocker)
            continue;
        struct forecast_item *moved = *item;
        *item = forecast->affecting.items[blockers->count];
        forecast->affecting.items[blockers->count] = moved;
        VECTOR_PUSH(blockers, blocker);
        /* Testing at powers of two keeps the cost linear in the number of blockers. */
        if (blockers->count & (blockers->count - 1))
            continue;
        index = find_unblocked_index(forecast, index);
        if (index == forecast->viable.count)
            return true;
    }
    return blockers->count && find_unblocked_index(forecast, index) == forecast->viable.count;
}

static bool has_advancing_blocker(const struct forecast *forecast)
{
    EACH_IN (entry, &forecast->blockers)
        if (!(*entry)->queue->is_strict_fifo)
            return true;
    return false;
}

/* Skipping */

/* Returns false if no workload can succeed, however many cycles each failure takes. */
static bool needs_resumed_cycles(const struct forecast *forecast)
{
    EACH_IN (item, &forecast->watched) {
        struct cluster_queue *queue = (*item)->queue;
        if ((*item)->due_cycle == NO_CYCLE)
            continue;
        if (queue->resumes || pending_has_individual_head(queue) ||
            (pending_has_head(queue) && candidates_find_rank(queue) != NO_RANK))
            return true;
    }
    return forecast->viable.count;
}

/* Advances `forecast->cycle` to the first cycle that may decide something, or to NO_CYCLE. */
static void find_deciding_cycle(struct forecast *forecast)
{
    for (uint32_t due_cycle = forecast->cycle; forecast->cycle != NO_CYCLE;) {
        if (forecast->cycle == due_cycle)
            due_cycle = visit_due_queues(forecast);
        if (forecast->has_resuming_head) {
            if (!needs_resumed_cycles(forecast))
                forecast->cycle = NO_CYCLE;
            return;
        }
        if (!forecast->is_repeating &&
            (forecast->needs_cycle || (forecast->viable.count && !find_blockers(forecast))))
            return;
        forecast->cycle = has_advancing_blocker(forecast) ? forecast->cycle + 1 : due_cycle;
    }
}

bool forecast_skip_cycles(struct kueue *kueue)
{
    struct forecast *forecast = &kueue->forecast;
    if (!kueue->uses_shortcuts) {
        EACH_IN (item, &forecast->items)
            item->is_entry = pending_has_head(item->queue);
        return true;
    }
    forecast->viable.count = forecast->preemptors.count = forecast->blockers.count = 0;
    forecast->first_viable = NULL;
    forecast->needs_cycle = forecast->has_resuming_head = false;
    find_deciding_cycle(forecast);
    return forecast->cycle != NO_CYCLE;
}

static void add_item(struct forecast *forecast, struct cluster_queue *queue)
{
    struct forecast_item *item = &forecast->items.items[forecast->items.count++];
    item->queue = queue;
    reset_item(forecast, item);
    forecast->watched.items[forecast->watched.count++] = item;
    if (item->may_reserve)
        item->borrowing_level = queue->thresholds.parent->height;
    /* In a tournament, a failing entry delays the others of its cohort in the cohort's parent. */
    if (item->may_reserve || (forecast->has_fair_sharing && queue->node.depth > 1))
        forecast->affecting.items[forecast->affecting.count++] = item;
}

void forecast_start(struct kueue *kueue)
{
    struct forecast *forecast = &kueue->forecast;
    uint32_t queue_count = kueue->topology.queues.count + 1;
    VECTOR_RESERVE(&forecast->items, queue_count);
    VECTOR_RESERVE(&forecast->watched, queue_count);
    VECTOR_RESERVE(&forecast->affecting, queue_count);
    forecast->items.count = forecast->watched.count = forecast->affecting.count = 0;
    forecast->cycle = 0;
    forecast->is_repeating = forecast->has_resuming_item = false;
    forecast->has_fair_sharing = kueue->configuration->has_fair_sharing;
    EACH_IN (tree, &kueue->topology.dirty_trees) {
        if ((*tree)->is_settled)
            continue;
        EACH_IN (item, &(*tree)->listed_queues) {
            struct cluster_queue *queue = *item;
            queue->is_listed = pending_has_head(queue);
            if (!queue->is_listed)
                continue;
            add_item(forecast, queue);
            __builtin_prefetch(queue->thresholds.levels);
        }
        (*tree)->listed_queues.count = 0;
    }
    EACH_IN (item, &forecast->items)
        item->due_cycle = find_due_cycle(forecast, item);
}

void forecast_prepare_decisions(struct forecast *forecast)
{
    if (!forecast->has_resuming_item)
        return;
    EACH_IN (item, &forecast->items)
        if (item->may_resume && !item->is_entry)
            advance_to_cycle(item, forecast->cycle + 1);
}

void forecast_end_cycle(struct forecast *forecast, bool has_decided)
{
    forecast->cycle++;
    EACH_IN (pointer, &forecast->watched) {
        struct forecast_item *item = *pointer;
        bool is_stale = item->is_entry || (has_decided && item->is_volatile);
        if (item->is_entry)
            reset_item(forecast, item);
        if (is_stale || (has_decided && item->due_cycle != NO_CYCLE)) {
            uint32_t due_cycle = find_due_cycle(forecast, item);
            item->due_cycle = is_stale ? due_cycle : MAX(due_cycle, item->due_cycle);
        }
    }
}

void forecast_finish(struct forecast *forecast)
{
    EACH_IN (item, &forecast->items) {
        /* In the end all heads fail. They are evaluated only to find an endless search for flavors,
         * which takes several pod sets. */
        if (forecast->cycle == NO_CYCLE)
            item->may_resume &=
                item->queue->multi_set_count || pending_count_heads(item->queue) == 1;
        forecast_advance_queue(forecast, item);
        struct cluster_queue *queue = item->queue;
        if (queue->resumes)
            pending_invalidate_entry(queue);
        queue->is_listed = pending_has_head(queue);
        if (queue->is_listed)
            VECTOR_PUSH(&queue->node.tree->listed_queues, queue);
    }
}

void forecast_free(struct forecast *forecast)
{
    VECTOR_FREE(&forecast->items);
    VECTOR_FREE(&forecast->due_items);
    VECTOR_FREE(&forecast->watched);
    VECTOR_FREE(&forecast->affecting);
    VECTOR_FREE(&forecast->viable);
    VECTOR_FREE(&forecast->preemptors);
    VECTOR_FREE(&forecast->blockers);
}
