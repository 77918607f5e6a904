/* The admitted workloads of a queue, in the order in which they are preempted. */
#include "engine/controllers/kueue/internal.h"

static struct victim_key make_victim_key(const struct workload *workload)
{
    return (struct victim_key){workload->admitted_at, workload->info.priority,
                               workload->admission_sequence,
                               workload->info.state == KUEUE_EVICTING};
}

/* Returns the index that `key` has or would have in `list`. */
static uint32_t find_index(const struct admitted_list *list, struct victim_key key)
{
    uint32_t low = 0;
    for (uint32_t high = list->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (victim_key_compare(&list->items[middle].key, &key) > 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A flavor for which no node of the tree has a quota is not counted. */
static void compute_usage(struct workload *workload)
{
    const struct quota_tree *tree = workload->queue->node.tree;
    workload->usage.count = 0;
    for (uint32_t i = 0; i < workload->set_count; i++) {
        const struct pod_set *set = &workload->sets[i];
        int32_t count = MIN(set->admitted_count, pod_set_get_count(set));
        for (uint32_t j = 0; j < set->request_count; j++) {
            const struct pod_request *request = &set->requests[j];
            int32_t slot = quota_find_slot(tree, request->flavor, request->resource);
            if (slot >= 0)
                usage_add(&workload->usage, (uint32_t)slot, amount_multiply(request->amount, count),
                          false);
        }
    }
}

/* Call this after any change to `workload` in the admitted workloads of its queue. */
static void handle_change(const struct workload *workload, bool has_new_usage)
{
    struct cluster_queue *queue = workload->queue;
    queue->node.tree->version++;
    borrowers_update(queue, has_new_usage);
    tree_mark_dirty(queue->kueue, queue->node.tree);
    EACH_IN (item, &workload->usage)
        log_usage(queue, item->slot);
}

static void apply_usage(const struct workload *workload, int sign)
{
    struct cluster_queue *queue = workload->queue;
    quota_apply_usage(&queue->node, &workload->usage, sign);
    borrowed_usage_update(workload, sign);
    handle_change(workload, true);
    queue->node.tree->usage_version = queue->node.tree->version;
    queue->own_usage.count = 0;
    candidates_invalidate(queue);
}

static void insert_item(struct workload *workload)
{
    struct admitted_list *list = &workload->queue->admitted;
    struct admitted_item item = {make_victim_key(workload), workload, workload->usage};
    uint32_t index = find_index(list, item.key);
    VECTOR_INSERT(list, index, item);
}

static void remove_item(const struct workload *workload)
{
    struct admitted_list *list = &workload->queue->admitted;
    uint32_t index = find_index(list, make_victim_key(workload));
    VECTOR_REMOVE_AT(list, index);
}

void admitted_add(struct workload *workload)
{
    if (!workload->queue)
        return;
    compute_usage(workload);
    insert_item(workload);
    apply_usage(workload, +1);
}

void admitted_remove(struct workload *workload)
{
    if (!workload->queue)
        return;
    remove_item(workload);
    apply_usage(workload, -1);
    VECTOR_FREE(&workload->usage);
}

void admitted_start_eviction(struct workload *workload)
{
    if (workload->queue)
        remove_item(workload);
    workload->info.state = KUEUE_EVICTING;
    if (workload->queue) {
        insert_item(workload);
        handle_change(workload, false);
    }
}
