/* The usage that borrowWithinCohort can preempt. Each cohort sums, by slot and priority, that of
 * the workloads whose nodes below the cohort all borrow. */
#include "engine/controllers/kueue/internal.h"

void borrowed_usage_relate_slots(const struct cluster_queue *queue)
{
    struct quota_tree *tree = queue->node.tree;
    tree->sums_borrowed_usage = true;
    for (uint32_t g = 0; g < queue->group_count; g++) {
        const struct queue_group *group = &queue->groups[g];
        uint32_t group_end = group->first_slot + group->flavor_count * group->resource_count;
        for (uint32_t i = group->first_slot; i < group_end; i++) {
            struct quota_slot *slot = &tree->slots.items[queue->slots[i]];
            for (uint32_t j = 0; j < queue->slot_count; j++)
                if (j < group->first_slot || j >= group_end ||
                    tree->slots.items[queue->slots[j]].flavor == slot->flavor)
                    slot->related_slots |= quota_get_slot_bit(queue->slots[j]);
        }
    }
}

/* Returns true if the usage of `slot` in `node` counts in its parent. */
static bool is_counted(const struct quota_node *node, uint32_t slot)
{
    return node->borrowed_slots & node->tree->slots.items[slot].related_slots;
}

/* Adds `change` to the parent of `node`, and to each further ancestor in which that counts. */
static void add_to_ancestors(const struct quota_node *node, uint32_t slot,
                             struct priority_sum change)
{
    do {
        node = node->parent;
        struct priority_sums *sums = &node->borrowed_usage[slot];
        uint32_t index = 0;
        while (index < sums->count && sums->items[index].priority < change.priority)
            index++;
        if (index == sums->count || sums->items[index].priority != change.priority)
            VECTOR_INSERT(sums, index, (struct priority_sum){0, change.priority});
        sums->items[index].amount += change.amount;
        if (!sums->items[index].amount)
            VECTOR_REMOVE_AT(sums, index);
    } while (is_counted(node, slot));
}

/* Adds (`sign` +1) or subtracts (-1) all that `node` has of `slot`. */
static void apply_node_usage(const struct quota_node *node, uint32_t slot, int sign)
{
    if (!node->is_queue) {
        EACH_IN (sum, &node->borrowed_usage[slot])
            add_to_ancestors(node, slot, (struct priority_sum){sign * sum->amount, sum->priority});
        return;
    }
    EACH_IN (admitted, &as_queue(node)->admitted) {
        const struct slot_usage *item = usage_find(&admitted->usage, slot);
        if (item)
            add_to_ancestors(node, slot,
                             (struct priority_sum){sign * item->amount, admitted->key.priority});
    }
}

void borrowed_usage_update(const struct workload *workload, int sign)
{
    struct quota_node *node = &workload->queue->node;
    if (!node->tree->sums_borrowed_usage)
        return;
    EACH_IN (item, &workload->usage)
        if (is_counted(node, item->slot))
            add_to_ancestors(node, item->slot,
                             (struct priority_sum){sign * item->amount, workload->info.priority});
    for (; node->parent; node = node->parent) {
        uint64_t mask = quota_find_borrowed_slots(node);
        for (uint32_t slot = 0; slot < node->tree->slots.count; slot++) {
            bool will_count = mask & node->tree->slots.items[slot].related_slots;
            if (will_count != is_counted(node, slot))
                apply_node_usage(node, slot, will_count ? +1 : -1);
        }
        node->borrowed_slots = mask;
    }
}

int64_t borrowed_usage_get(const struct cluster_queue *queue, uint32_t slot, int64_t max_priority)
{
    int64_t total = 0;
    max_priority = MIN(max_priority, queue->object->max_priority_threshold);
    for (const struct quota_node *cohort = queue->node.parent; cohort; cohort = cohort->parent) {
        if (is_counted(cohort, slot))
            continue;
        EACH_IN (sum, &cohort->borrowed_usage[slot]) {
            if (sum->priority > max_priority)
                break;
            total += sum->amount;
        }
    }
    return total;
}
