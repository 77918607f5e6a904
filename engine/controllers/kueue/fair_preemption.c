/* The search for victims under fair sharing: they come from the subtree with the highest share.
 * Upstream: scheduler/preemption and its directory fairsharing. */
#include "engine/controllers/kueue/internal.h"

struct fair_search {
    const struct victim_search *base;
    uint64_t id, pass_id;
    bool is_within_nominal; /* in the slots that need preemption */
    bool is_second_pass;    /* only the first candidate of each queue that was spared counts */
};

/* Choosing the queue. A pass reaches a node only when its listed position can be next, so it resets
 * the node's state then. */

static const struct admitted_item *peek_candidate(const struct fair_search *search,
                                                  struct cluster_queue *queue)
{
    const struct victim_search *base = search->base;
    if (queue->cursor.search_id != search->id) {
        bool is_source =
            queue == base->queue || quota_borrows_needed_slot(&queue->node, base->usage);
        queue->cursor = (struct victim_cursor){
            .remaining_count = is_source ? queue->admitted.count : 0, .search_id = search->id};
    }
    if (search->is_second_pass && queue->cursor.first_rejected)
        return queue->cursor.first_rejected;
    return queue->cursor.remaining_count ? search_peek_candidate(base, queue) : NULL;
}

/* Returns true if `a` is chosen before its sibling `b`. The preemptor's queue loses a tie. */
static bool precedes_borrower(const struct borrower *a, bool is_a_own, const struct borrower *b,
                              bool is_b_own)
{
    int order = share_compare(a->share, b->share);
    if (order)
        return order > 0;
    if (a->first_victim.is_evicting == b->first_victim.is_evicting && (is_a_own || is_b_own))
        return is_b_own;
    return victim_key_compare(&a->first_victim, &b->first_victim) < 0;
}

static bool is_preemptor_queue(const struct quota_node *node)
{
    return node->is_queue && node->pass.contains_preemptor;
}

static bool precedes_sibling(void *a, void *b)
{
    const struct quota_node *left = a;
    const struct quota_node *right = b;
    return precedes_borrower(&left->pass.position, is_preemptor_queue(left), &right->pass.position,
                             is_preemptor_queue(right));
}

/* Returns false if no victim can come from `node`. */
static bool update_position(const struct fair_search *search, struct quota_node *node)
{
    struct borrower *position = &node->pass.position;
    position->share = quota_get_share(node);
    if (node->pass.is_pruned || (!node->pass.contains_preemptor && position->share.value == 0))
        return false;
    if (!node->is_queue) {
        position->first_victim = cohort_get_victim_key(node);
        return true;
    }
    const struct admitted_item *candidate = peek_candidate(search, as_queue(node));
    if (candidate)
        position->first_victim = candidate->key;
    return candidate;
}

static void reach_node(const struct fair_search *search, struct quota_node *node,
                       bool contains_preemptor)
{
    struct fair_pass_state *pass = &node->pass;
    pass->pass_id = search->pass_id;
    pass->is_pruned = false;
    pass->contains_preemptor = contains_preemptor;
    pass->heap.count = 0;
    pass->next_child_index = queue_can_reclaim(search->base->queue) ? 0 : UINT32_MAX;
    if (node->parent && update_position(search, node))
        pointer_heap_push(&node->parent->pass.heap, node, precedes_sibling);
}

static void reach_preemptor(const struct fair_search *search, struct quota_node *node)
{
    if (node->parent)
        reach_preemptor(search, node->parent);
    reach_node(search, node, true);
}

static void start_pass(struct fair_search *search)
{
    search->pass_id = ++search->base->queue->kueue->fair_pass_count;
    if (!search->is_second_pass)
        search->id = search->pass_id;
    reach_preemptor(search, &search->base->queue->node);
}

/* Returns true if `borrower` of `cohort` has the share of the preemptor's queue, comes before that
 * queue, and would have all its candidates rejected. With few request sizes, many borrowers do. */
static bool is_spared_by_tie(const struct fair_search *search, const struct quota_node *cohort,
                             const struct borrower *borrower)
{
    struct quota_node *own = &search->base->queue->node;
    return own->parent == cohort && !search->is_second_pass && !search->is_within_nominal &&
           !borrower_may_keep_share(borrower) &&
           !share_compare(quota_get_share(own), borrower->share) &&
           !(as_queue(own)->cursor.remaining_count && own->pass.position.first_victim.is_evicting);
}

/* Returns the child of `cohort` with the highest share that may have candidates, or NULL. Only the
 * position of the previous choice can have changed. */
static struct quota_node *choose_child(const struct fair_search *search, struct quota_node *cohort)
{
    struct pointer_heap *heap = &cohort->pass.heap;
    if (heap->count && update_position(search, heap->items[0]))
        pointer_heap_sift_down(heap, 0, precedes_sibling);
    else if (heap->count)
        pointer_heap_pop(heap, precedes_sibling);
    bool is_lazy = search->base->queue->kueue->uses_shortcuts;
    for (uint32_t *index = &cohort->pass.next_child_index;
         *index < cohort->borrowing_children.count; (*index)++) {
        const struct borrower *borrower = &cohort->borrowing_children.items[*index];
        const struct quota_node *best = heap->count ? heap->items[0] : NULL;
        if (is_lazy && best &&
            precedes_borrower(&best->pass.position, is_preemptor_queue(best), borrower, false))
            break;
        if (!(is_lazy && is_spared_by_tie(search, cohort, borrower)) &&
            borrower->node->pass.pass_id != search->pass_id)
            reach_node(search, borrower->node, false);
    }
    return heap->count ? heap->items[0] : NULL;
}

/* Returns the queue that the next victim comes from, or NULL. */
static struct cluster_queue *choose_queue(const struct fair_search *search)
{
    struct quota_node *node = search->base->queue->node.tree->root;
    if (node->is_queue)
        return peek_candidate(search, as_queue(node)) ? as_queue(node) : NULL;
    if (node->pass.is_pruned)
        return NULL;
    while (node && !node->is_queue) {
        struct quota_node *child = choose_child(search, node);
        node->pass.is_pruned = !child;
        node = child ? child : node->parent;
    }
    return node ? as_queue(node) : NULL;
}

/* Choosing the victims */

/* Returns the child of `cohort` that contains `node`, or NULL. */
static struct quota_node *find_child_above(const struct quota_node *cohort, struct quota_node *node)
{
    while (node && node->parent != cohort)
        node = node->parent;
    return node;
}

/* The two children of the lowest common ancestor of the preemptor's queue and a victim's. */
struct compared_nodes {
    struct quota_node *preemptor, *target;
};

static struct compared_nodes find_compared_nodes(const struct victim_search *search,
                                                 struct cluster_queue *queue)
{
    struct compared_nodes nodes = {.target = &queue->node};
    while (!(nodes.preemptor = find_child_above(nodes.target->parent, &search->queue->node)))
        nodes.target = nodes.target->parent;
    return nodes;
}

static bool strategy_allows(enum share_strategy strategy, struct compared_nodes nodes,
                            const struct cluster_queue *queue,
                            const struct admitted_item *candidate)
{
    struct share preemptor = quota_get_share(nodes.preemptor);
    if (strategy == SHARE_BELOW_INITIAL)
        return share_compare(preemptor, quota_get_share(nodes.target)) < 0;
    return share_compare(preemptor, quota_predict_share(nodes.target, &queue->node,
                                                        &candidate->usage, -1)) <= 0;
}

/* The preemptor's usage is counted during the search, since shares include it. That lowers what is
 * available by exactly its amounts. */
static bool take_and_test(const struct victim_search *search, struct cluster_queue *queue,
                          const struct admitted_item *victim, const char *reason)
{
    search_take_victim(search, queue, victim, reason);
    EACH_IN (item, search->usage)
        if (item->amount && quota_get_available(&search->queue->node, item->slot) < 0)
            return false;
    return true;
}

/* Prunes the common ancestor and returns true if the preemptor's side has the higher share. That
 * side has no candidates left, or it would have been chosen, and the target has the next share. In
 * the second pass the preemptor's queue has none either, and an equal share suffices. */
static bool prune_if_below_preemptor(const struct fair_search *search, struct compared_nodes nodes)
{
    int order = share_compare(quota_get_share(nodes.preemptor), quota_get_share(nodes.target));
    nodes.target->parent->pass.is_pruned =
        search->base->queue->kueue->uses_shortcuts &&
        (order > 0 || (order == 0 && search->is_second_pass && nodes.preemptor->is_queue));
    return nodes.target->parent->pass.is_pruned;
}

/* Returns true if the first strategy allows no victim in the target of `nodes`. */
static bool is_target_spared(const struct kueue *kueue, struct compared_nodes nodes)
{
    return kueue->uses_shortcuts && kueue->configuration->first_strategy == SHARE_AT_MOST_FINAL &&
           share_compare(quota_get_share(nodes.preemptor),
                         nodes.target->listed_in_parent.max_final_share) > 0;
}

/* Consumes the candidates of `queue` up to the first that the first strategy allows, and returns
 * that one or NULL. */
static const struct admitted_item *pop_allowed_candidate(const struct fair_search *search,
                                                         struct cluster_queue *queue)
{
    struct compared_nodes nodes = find_compared_nodes(search->base, queue);
    if (prune_if_below_preemptor(search, nodes))
        return NULL;
    bool is_spared = is_target_spared(queue->kueue, nodes);
    for (const struct admitted_item *candidate;
         (candidate = search_peek_candidate(search->base, queue));) {
        queue->cursor.remaining_count = is_spared ? 0 : queue->cursor.remaining_count - 1;
        if (!is_spared &&
            strategy_allows(queue->kueue->configuration->first_strategy, nodes, queue, candidate))
            return candidate;
        if (!queue->cursor.first_rejected)
            queue->cursor.first_rejected = candidate;
    }
    return NULL;
}

static bool run_first_pass(struct fair_search *search)
{
    const struct victim_search *base = search->base;
    search->is_within_nominal = !quota_borrows_needed_slot(&base->queue->node, base->usage);
    start_pass(search);
    for (struct cluster_queue *queue; (queue = choose_queue(search));) {
        const struct admitted_item *victim = NULL;
        const char *reason = "InCohortFairSharing";
        if (queue == base->queue || search->is_within_nominal) {
            victim = &queue->admitted.items[--queue->cursor.remaining_count];
            reason = queue == base->queue ? "InClusterQueue" : "InCohortReclamation";
        } else {
            victim = pop_allowed_candidate(search, queue);
        }
        if (victim && take_and_test(base, queue, victim, reason))
            return true;
    }
    return false;
}

static bool run_second_pass(struct fair_search *search)
{
    const struct victim_search *base = search->base;
    search->is_second_pass = true;
    start_pass(search);
    for (struct cluster_queue *queue; (queue = choose_queue(search));) {
        const struct admitted_item *candidate = peek_candidate(search, queue);
        queue->cursor = (struct victim_cursor){.search_id = search->id};
        struct compared_nodes nodes = find_compared_nodes(base, queue);
        if (!prune_if_below_preemptor(search, nodes) &&
            strategy_allows(SHARE_BELOW_INITIAL, nodes, queue, candidate) &&
            take_and_test(base, queue, candidate, "InCohortFairSharing"))
            return true;
    }
    return false;
}

bool search_take_fair_victims(const struct victim_search *search)
{
    struct quota_node *node = &search->queue->node;
    struct fair_search fair = {.base = search};
    quota_apply_usage(node, search->usage, +1);
    bool fits =
        run_first_pass(&fair) ||
        (search->queue->kueue->configuration->has_second_strategy && run_second_pass(&fair));
    quota_apply_usage(node, search->usage, -1);
    return fits;
}
