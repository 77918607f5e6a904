/* Recomputes the incremental state, for tests. */
#include "engine/controllers/kueue/internal.h"

static int64_t recompute_usage(const struct quota_node *node, uint32_t slot)
{
    int64_t usage = 0;
    EACH_IN (child, &node->children)
        usage += MAX(recompute_usage(*child, slot) - (*child)->cells[slot].local, 0);
    if (node->is_queue)
        EACH_IN (admitted, &as_queue(node)->admitted) {
            const struct slot_usage *item = usage_find(&admitted->workload->usage, slot);
            usage += item ? item->amount : 0;
        }
    return usage;
}

static bool check_usage(const struct quota_node *node, struct error *error)
{
    for (uint32_t slot = 0; slot < node->tree->slots.count; slot++)
        if (node->cells[slot].usage != recompute_usage(node, slot))
            return error_set(error, "%s has the wrong usage of %s", node->name,
                             node->tree->slots.items[slot].resource);
    return true;
}

/* Returns the number of slots in which `node` borrows. */
static uint32_t count_borrowed_slots(const struct quota_node *node)
{
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < node->tree->slots.count; slot++)
        count += recompute_usage(node, slot) > node->cells[slot].subtree;
    return count;
}

static bool check_borrowers(const struct quota_tree *tree, struct error *error)
{
    uint32_t borrower_count = 0;
    EACH_IN (queue, &tree->queues)
        borrower_count += tree->lists_borrowing_queues && (*queue)->node.is_active &&
                          count_borrowed_slots(&(*queue)->node);
    bool is_valid = borrower_count == tree->borrowing_queues.count;
    EACH_IN (borrower, &tree->borrowing_queues) {
        const struct admitted_list *admitted = &as_queue(borrower->node)->admitted;
        is_valid =
            is_valid && count_borrowed_slots(borrower->node) &&
            !victim_key_compare(&borrower->first_victim, &admitted->items[admitted->count - 1].key);
    }
    return is_valid || error_set(error, "the borrowing queues of %s are stale", tree->root->name);
}

static bool check_queue(const struct cluster_queue *queue, struct error *error)
{
    const struct admitted_list *admitted = &queue->admitted;
    for (uint32_t i = 1; i < admitted->count; i++)
        if (victim_key_compare(&admitted->items[i - 1].key, &admitted->items[i].key) <= 0)
            return error_set(error, "the admitted workloads of %s are out of order",
                             queue->node.name);
    uint32_t member_count = 0;
    EACH_IN (class, &queue->classes)
        member_count += class_get_members(*class)->count;
    if (member_count != queue->pending.count || queue->set_aside_count > member_count)
        return error_set(error, "the pending workloads of %s differ from their indexes",
                         queue->node.name);
    return check_usage(&queue->node, error);
}

bool kueue_check(struct kueue *kueue, struct error *error)
{
    int64_t attached_count = 0;
    int32_t unready_count = 0;
    EACH_IN (info, &kueue->log.workloads) {
        const struct workload *workload = CONTAINER_OF(*info, struct workload, info);
        attached_count += workload->queue != NULL;
        unready_count += workload_holds_quota(workload) && !workload->is_ready;
    }
    EACH_IN (queue, &kueue->topology.queues) {
        attached_count -=
            (*queue)->admitted.count + (*queue)->pending.count + ((*queue)->sticky != NULL);
        if (!check_queue(*queue, error))
            return false;
    }
    EACH_IN (tree, &kueue->topology.trees)
        if (!check_borrowers(*tree, error))
            return false;
    EACH_IN (cohort, &kueue->topology.cohorts)
        if (!check_usage(*cohort, error))
            return false;
    return (!attached_count && unready_count == kueue->unready_count) ||
           error_set(error, "the counts of queued or unready workloads are wrong");
}
