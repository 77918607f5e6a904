/* Kueue's scheduler. A cycle takes the head of each queue, evaluates all of them on the same usage,
 * and then admits them or preempts for them in order. Cycles take no simulated time. Upstream:
 * scheduler/scheduler.go. */
#include "engine/controllers/kueue/internal.h"

/* A head that needs victims and has none withholds quota from the later entries of the cycle,
 * unless it can always reclaim it. */
static void compute_reservation(struct entry *entry)
{
    struct cluster_queue *queue = entry->queue;
    entry->reserved.count = 0;
    if (entry->assignment.mode != MODE_PREEMPT || entry->victims.count || !queue->may_reserve)
        return;
    EACH_IN (item, &entry->assignment.usage) {
        const struct quota_cell *cell = &queue->node.cells[item->slot];
        int64_t limit = cell->nominal - cell->usage;
        if (entry->assignment.borrowing_level)
            limit = cell->borrowing_limit == QUOTA_UNLIMITED ? item->amount
                                                             : limit + cell->borrowing_limit;
        if (MIN(item->amount, limit) > 0)
            usage_add(&entry->reserved, item->slot, MIN(item->amount, limit), false);
    }
}

struct entry *queue_evaluate_head(struct cluster_queue *queue)
{
    struct entry *entry = &queue->entry;
    if (!queue_has_current_entry(queue)) {
        queue->entry_version = queue->kueue->uses_shortcuts ? queue->node.tree->version : 0;
        entry->head = pending_describe_head(queue);
        entry->has_rank = false;
        entry_nominate(entry);
        compute_reservation(entry);
    }
    entry->outcome = entry_is_viable(entry) ? OUTCOME_SKIPPED : OUTCOME_FAILED;
    return entry;
}

/* Returns true if the order of the entries of `tree` changes with each one that is processed. */
static bool needs_tournament(const struct kueue *kueue, const struct quota_tree *tree)
{
    return kueue->configuration->has_fair_sharing && tree->root->height > 1;
}

static void add_contender(struct kueue *kueue, struct entry *entry)
{
    entry->is_waiting = true;
    VECTOR_PUSH(&kueue->contenders, entry);
}

/* A head that is known to fail is evaluated later, and only if it can affect another. */
static void nominate_heads(struct kueue *kueue)
{
    struct forecast *forecast = &kueue->forecast;
    kueue->entries.count = kueue->contenders.count = kueue->failing_items.count = 0;
    forecast->is_repeating = true;
    EACH_IN (item, &forecast->affecting) {
        if (!(*item)->is_entry && !forecast_has_head(forecast, *item))
            continue;
        forecast->is_repeating &= !(*item)->is_advancing;
        if (!(*item)->is_entry)
            VECTOR_PUSH(&kueue->failing_items, *item);
    }
    EACH_IN (item, &forecast->watched) {
        if (!(*item)->is_entry)
            continue;
        struct entry *entry = queue_evaluate_head((*item)->queue);
        VECTOR_PUSH(&kueue->entries, entry);
        add_contender(kueue, entry);
    }
}

/* Processing the entries in order */

bool entry_fits(const struct entry *entry)
{
    victims_apply_usage(&entry->victims, -1);
    bool fits = quota_fits(&entry->queue->node, &entry->assignment.usage);
    victims_apply_usage(&entry->victims, +1);
    return fits;
}

/* The usage of the victims of earlier entries is subtracted already. */
static bool fits_after_preemptions(const struct entry *entry)
{
    EACH_IN (victim, &entry->victims)
        if (victim->workload->is_victim)
            return false;
    return entry_fits(entry);
}

static void decide_admission(struct kueue *kueue, const struct entry *entry)
{
    struct workload *workload = entry->head.workload;
    for (uint32_t s = 0; s < workload->set_count; s++) {
        workload->sets[s].admitted_count = assignment_get_count(&entry->assignment, workload, s);
        pod_set_assign_flavors(&workload->sets[s], entry->queue,
                               entry->assignment.flavors.items[s]);
    }
    VECTOR_PUSH(&kueue->decisions, (struct decision){.workload = workload});
}

static void process_entry(struct kueue *kueue, struct entry *entry)
{
    entry->is_waiting = false;
    if (!entry_is_viable(entry)) {
        quota_apply_usage(&entry->queue->node, &entry->reserved, +1);
        VECTOR_PUSH(&kueue->charged_entries, entry);
        return;
    }
    if (!fits_after_preemptions(entry))
        return;
    workload_prefetch(entry->head.workload);
    EACH_IN (victim, &entry->victims)
        workload_prefetch(victim->workload);
    quota_apply_usage(&entry->queue->node, &entry->assignment.usage, +1);
    VECTOR_PUSH(&kueue->charged_entries, entry);
    entry->outcome = entry->victims.count ? OUTCOME_PREEMPTING : OUTCOME_ADMITTED;
    if (!entry->victims.count)
        decide_admission(kueue, entry);
    victims_apply_usage(&entry->victims, -1);
    EACH_IN (victim, &entry->victims) {
        kueue->next_contender = 0;
        victim->workload->is_victim = true;
        VECTOR_PUSH(&kueue->cycle_victims, *victim);
        if (victim->workload->info.state != KUEUE_EVICTING)
            VECTOR_PUSH(&kueue->decisions,
                        (struct decision){victim->workload, entry->head.workload, victim->reason});
    }
}

/* Returns false if every entry that is still waiting would fail. Until the next preemption usage
 * only grows, so an entry that does not fit is not tested again. */
static bool may_admit_more(struct kueue *kueue)
{
    for (; kueue->uses_shortcuts && kueue->next_contender < kueue->contenders.count;
         kueue->next_contender++) {
        const struct entry *entry = kueue->contenders.items[kueue->next_contender];
        if (entry->is_waiting && entry_is_viable(entry) && fits_after_preemptions(entry))
            return true;
    }
    return !kueue->uses_shortcuts;
}

/* Applies what the processed entries have changed of the usage. */
static void apply_charged_usage(const struct kueue *kueue, int sign)
{
    victims_apply_usage(&kueue->cycle_victims, -sign);
    EACH_IN (entry, &kueue->charged_entries)
        quota_apply_usage(
            &(*entry)->queue->node,
            entry_is_viable(*entry) ? &(*entry)->assignment.usage : &(*entry)->reserved, sign);
}

bool queues_have_fixed_order(const struct cluster_queue *a, const struct cluster_queue *b)
{
    return !a->kueue->configuration->has_fair_sharing ||
           (a->node.parent && a->node.parent == b->node.parent);
}

bool entry_precedes(struct entry *a, struct entry *b)
{
    if (a->queue->kueue->configuration->has_fair_sharing)
        return tournament_entry_precedes(a, b);
    if (a->assignment.borrowing_level != b->assignment.borrowing_level)
        return a->assignment.borrowing_level < b->assignment.borrowing_level;
    return order_key_compare(&a->head.key, &b->head.key) < 0;
}

static bool precedes_in_heap(void *a, void *b)
{
    return entry_precedes(a, b);
}

/* Nominates the failing heads of the tree of `entry` that may precede it, on the usage with which
 * the cycle began. Returns true if that adds to the heap. */
static bool add_preceding_heads(struct kueue *kueue, struct entry *entry)
{
    uint32_t heap_count = kueue->entry_heap.count;
    uint32_t kept_count = 0;
    apply_charged_usage(kueue, -1);
    EACH_IN (item, &kueue->failing_items) {
        struct cluster_queue *queue = (*item)->queue;
        if ((kueue->topology.dirty_trees.count > 1 &&
             queue->node.tree != entry->queue->node.tree) ||
            !forecast_head_may_precede(&kueue->forecast, *item, entry))
            kueue->failing_items.items[kept_count++] = *item;
        else if (queue_evaluate_head(queue)->reserved.count)
            pointer_heap_push(&kueue->entry_heap, &queue->entry, precedes_in_heap);
    }
    kueue->failing_items.count = kept_count;
    apply_charged_usage(kueue, +1);
    return kueue->entry_heap.count != heap_count;
}

/* Processes the entries of `tree`, or of all trees if it is NULL. Most cycles end after a few
 * entries, so they are taken from a heap instead of sorted. A reservation matters only to an entry
 * that would succeed, so the failing heads join the heap just before such an entry. */
static void process_in_fixed_order(struct kueue *kueue, const struct quota_tree *tree)
{
    struct pointer_heap *heap = &kueue->entry_heap;
    heap->count = 0;
    EACH_IN (entry, &kueue->entries)
        if (!tree || (*entry)->queue->node.tree == tree)
            VECTOR_PUSH(heap, *entry);
    pointer_heap_build(heap, precedes_in_heap);
    const struct entry *checked_entry = NULL;
    while (heap->count && may_admit_more(kueue)) {
        struct entry *entry = heap->items[0];
        bool is_checked = checked_entry && entry == checked_entry;
        if (kueue->failing_items.count && !is_checked && entry_is_viable(entry) &&
            fits_after_preemptions(entry) && add_preceding_heads(kueue, entry)) {
            checked_entry = entry;
            continue;
        }
        pointer_heap_pop(heap, precedes_in_heap);
        process_entry(kueue, entry);
    }
}

/* Nominates the failing heads of `tree` whose queues have the given `may_reserve`. */
static void add_failing_contenders(struct kueue *kueue, const struct quota_tree *tree,
                                   bool may_reserve)
{
    EACH_IN (item, &kueue->failing_items)
        if ((*item)->may_reserve == may_reserve && (*item)->queue->node.tree == tree) {
            forecast_advance_queue(&kueue->forecast, *item);
            add_contender(kueue, queue_evaluate_head((*item)->queue));
        }
}

static void process_by_tournament(struct kueue *kueue, const struct quota_tree *tree)
{
    add_failing_contenders(kueue, tree, true);
    uint32_t claim_count = 0;
    EACH_IN (entry, &kueue->contenders)
        claim_count += entry_is_viable(*entry) || (*entry)->reserved.count;
    if (claim_count > 1)
        add_failing_contenders(kueue, tree, false);
    tournament_start(tree->root);
    while (may_admit_more(kueue)) {
        /* Shares include the victims. */
        victims_apply_usage(&kueue->cycle_victims, +1);
        struct entry *entry = tournament_pop_entry(tree->root);
        victims_apply_usage(&kueue->cycle_victims, -1);
        if (!entry)
            break;
        process_entry(kueue, entry);
    }
}

static void process_by_share(struct kueue *kueue)
{
    EACH_IN (tree, &kueue->topology.dirty_trees) {
        if (!may_admit_more(kueue))
            return;
        if (needs_tournament(kueue, *tree))
            process_by_tournament(kueue, *tree);
        else
            process_in_fixed_order(kueue, *tree);
    }
}

static void process_entries(struct kueue *kueue)
{
    kueue->next_contender = kueue->charged_entries.count = kueue->cycle_victims.count = 0;
    if (kueue->configuration->has_fair_sharing)
        process_by_share(kueue);
    else
        process_in_fixed_order(kueue, NULL);
    EACH_IN (entry, &kueue->contenders)
        (*entry)->is_waiting = false;
    apply_charged_usage(kueue, -1);
    EACH_IN (victim, &kueue->cycle_victims)
        victim->workload->is_victim = false;
}

bool cycle_would_skip_entry(const struct kueue *kueue, struct entry *entry)
{
    EACH_IN (charged, &kueue->charged_entries)
        if (!queues_have_fixed_order((*charged)->queue, entry->queue) ||
            !entry_precedes(*charged, entry))
            return false;
    apply_charged_usage(kueue, +1);
    bool fits = entry_fits(entry);
    apply_charged_usage(kueue, -1);
    return !fits;
}

/* After the decisions */

/* Upstream repeats a failing cycle forever; after this many, each head has tried each flavor. */
static uint32_t get_rotation_limit(const struct kueue *kueue)
{
    return 2 * kueue->topology.max_flavor_count;
}

bool entry_has_new_victims(const struct entry *entry)
{
    EACH_IN (victim, &entry->victims)
        if (victim->workload->info.state != KUEUE_EVICTING)
            return true;
    return false;
}

enum cycle_effect entry_requeue(struct entry *entry)
{
    struct cluster_queue *queue = entry->queue;
    bool has_resumed = queue->resumes;
    queue->resumes = entry->outcome == OUTCOME_FAILED && entry->assignment.has_untried_flavors;
    entry->resume_count = has_resumed ? entry->resume_count + 1 : 0;
    /* The searches of several pod sets can stay out of step forever. */
    if (queue->resumes && !queue->is_strict_fifo &&
        entry->resume_count >= get_rotation_limit(queue->kueue)) {
        WORKLOAD_CAVEAT(entry->head.workload, CAVEAT_ASSUMED,
                        "does not fit, and Kueue's search for its flavors does not end, which can "
                        "block the workloads behind it; the run sets it aside as inadmissible.");
        queue->resumes = false;
    }
    if (queue->resumes || has_resumed)
        queue->entry_version = 0;
    if (queue->resumes) {
        entry->first_flavors = entry->assignment.next_flavors;
        return EFFECT_NEXT_FLAVOR;
    }
    if (entry->outcome == OUTCOME_FAILED && !queue->is_strict_fifo) {
        pending_set_heads_aside(queue, 1);
        return EFFECT_PROGRESS;
    }
    if (entry->outcome == OUTCOME_PREEMPTING && !queue->is_strict_fifo)
        pending_make_sticky(entry->head.workload);
    return has_resumed ? EFFECT_NEXT_FLAVOR : EFFECT_NONE;
}

bool cycle_apply_decisions(struct kueue *kueue)
{
    for (; kueue->next_decision < kueue->decisions.count; kueue->next_decision++) {
        struct decision decision = kueue->decisions.items[kueue->next_decision];
        if (decision.preemptor) {
            workload_evict(decision.workload, decision.reason, decision.preemptor);
        } else if (decision.workload->info.state == KUEUE_PENDING && decision.workload->queue) {
            if (kueue->configuration->pods_ready.blocks_admission && kueue->unready_count)
                return false;
            workload_admit(decision.workload);
        }
    }
    kueue->decisions.count = kueue->next_decision = 0;
    return true;
}

static enum cycle_effect run_cycle(struct kueue *kueue)
{
    nominate_heads(kueue);
    process_entries(kueue);
    kueue->forecast.is_repeating &= !kueue->decisions.count;
    enum cycle_effect effect =
        kueue->decisions.count || forecast_has_advancing_head(&kueue->forecast) ? EFFECT_PROGRESS
                                                                                : EFFECT_NONE;
    EACH_IN (entry, &kueue->entries) {
        enum cycle_effect entry_effect = entry_requeue(*entry);
        effect = MAX(effect, entry_effect);
        kueue->forecast.is_repeating &= entry_effect != EFFECT_NEXT_FLAVOR;
    }
    return effect;
}

void cycles_run(struct kueue *kueue)
{
    struct queue_topology *topology = &kueue->topology;
    if (!cycle_apply_decisions(kueue) || !topology->dirty_trees.count)
        return;
    bool is_blocked = false;
    bool has_resumed = false;
    forecast_start(kueue);
    for (uint32_t idle_count = 0; idle_count <= get_rotation_limit(kueue) && !is_blocked;) {
        bool has_cycle = forecast_skip_cycles(kueue);
        has_resumed |= kueue->forecast.has_resuming_head;
        if (!has_cycle)
            break;
        enum cycle_effect effect = run_cycle(kueue);
        bool has_decisions = kueue->decisions.count;
        if (has_decisions)
            forecast_prepare_decisions(&kueue->forecast);
        is_blocked = !cycle_apply_decisions(kueue);
        forecast_end_cycle(&kueue->forecast, has_decisions);
        if (effect == EFFECT_NONE)
            break;
        idle_count = effect == EFFECT_PROGRESS ? 0 : idle_count + 1;
    }
    forecast_finish(&kueue->forecast);
    if (is_blocked)
        return;
    EACH_IN (tree, &topology->dirty_trees) {
        (*tree)->is_dirty = false;
        (*tree)->is_settled = kueue->uses_shortcuts && !has_resumed;
    }
    topology->dirty_trees.count = 0;
}
