/* Sorted lists of the nodes that borrow. A search for victims reads them only as far as it takes
 * victims, so its cost does not grow with the size of a cohort. */
#include "engine/controllers/kueue/internal.h"

#include <float.h>
#include <math.h>

/* Returns the share of `queue` without a workload that has the least usage of each slot. */
static struct share compute_max_final_share(const struct cluster_queue *queue)
{
    struct usage *minima = &queue->kueue->trial_usage;
    minima->count = 0;
    EACH_IN (first, &queue->admitted.items[0].usage) {
        int64_t minimum = first->amount;
        EACH_IN (admitted, &queue->admitted) {
            const struct slot_usage *item = usage_find(&admitted->usage, first->slot);
            minimum = item ? MIN(minimum, item->amount) : 0;
        }
        VECTOR_PUSH(minima, (struct slot_usage){minimum, first->slot, false});
    }
    return quota_predict_share(&queue->node, &queue->node, minima, -1);
}

static int compare_borrowers(const struct borrower *a, const struct borrower *b)
{
    int order = share_compare(b->share, a->share);
    return order ? order : victim_key_compare(&a->first_victim, &b->first_victim);
}

/* Returns the index that `borrower` has or would have in `list`. */
static uint32_t find_index(const struct borrower_list *list, const struct borrower *borrower)
{
    uint32_t low = 0;
    for (uint32_t high = list->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (compare_borrowers(&list->items[middle], borrower) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Replaces `*listed` with `borrower`, there and in `list`. One without a node is not in `list`. */
static void replace_borrower(struct borrower_list *list, struct borrower *listed,
                             struct borrower borrower)
{
    if (listed->node) {
        uint32_t index = find_index(list, listed);
        VECTOR_REMOVE_AT(list, index);
    }
    *listed = borrower;
    if (borrower.node) {
        uint32_t index = find_index(list, &borrower);
        VECTOR_INSERT(list, index, borrower);
    }
}

static void update_in_parent(struct quota_node *node, struct victim_key first_victim,
                             bool has_new_usage)
{
    struct borrower borrower = {node, quota_get_share(node), first_victim, quota_get_share(node)};
    if (borrower.share.value == 0)
        borrower.node = NULL;
    else if (node->is_queue)
        borrower.max_final_share = has_new_usage ? compute_max_final_share(as_queue(node))
                                                 : node->listed_in_parent.max_final_share;
    replace_borrower(&node->parent->borrowing_children, &node->listed_in_parent, borrower);
}

void borrowers_update(struct cluster_queue *queue, bool has_new_usage)
{
    struct quota_tree *tree = queue->node.tree;
    if (!tree->lists_borrowing_queues && !tree->lists_borrowing_children)
        return;
    struct borrower borrower = {0};
    if (quota_find_borrowed_slots(&queue->node))
        borrower = (struct borrower){
            &queue->node, .first_victim = queue->admitted.items[queue->admitted.count - 1].key};
    if (tree->lists_borrowing_queues)
        replace_borrower(&tree->borrowing_queues, &queue->listed_in_tree, borrower);
    if (!tree->lists_borrowing_children)
        return;
    if (queue->node.is_active)
        update_in_parent(&queue->node, borrower.first_victim, has_new_usage);
    for (struct quota_node *node = queue->node.parent; node->parent; node = node->parent)
        update_in_parent(node, cohort_get_victim_key(node), has_new_usage);
}

double borrowers_find_max_preemptor_share(const struct quota_node *cohort)
{
    if (!cohort->borrowing_children.count)
        return 0;
    struct share highest = cohort->borrowing_children.items[0].share;
    if (highest.is_infinite)
        return DBL_MAX;
    EACH_IN (child, &cohort->borrowing_children) {
        if (child->share.value < highest.value)
            break;
        if (borrower_may_keep_share(child))
            return highest.value;
    }
    return nextafter(highest.value, 0);
}

int64_t borrowers_get_min_priority(const struct quota_tree *tree)
{
    int64_t priority = INT64_MAX;
    EACH_IN (borrower, &tree->borrowing_queues) {
        if (!borrower->first_victim.is_evicting)
            return MIN(priority, borrower->first_victim.priority);
        const struct admitted_list *admitted = &as_queue(borrower->node)->admitted;
        for (uint32_t i = admitted->count; i-- > 0;) {
            priority = MIN(priority, admitted->items[i].key.priority);
            if (!admitted->items[i].key.is_evicting)
                break;
        }
    }
    return priority;
}
