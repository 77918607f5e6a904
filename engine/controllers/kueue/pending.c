/* The pending workloads of a queue. Upstream: cache/queue/cluster_queue.go. */
#include "engine/controllers/kueue/bounds.h"
#include "engine/controllers/kueue/internal.h"

static uint32_t get_rank(const struct workload *workload)
{
    return order_tree_get_rank(&workload->queue->pending, &workload->key);
}

void pending_invalidate_entry(struct cluster_queue *queue)
{
    queue->entry_version = 0;
    queue->resumes = false;
}

/* Call this after any change to `queue->pending`. */
static void handle_order_change(struct cluster_queue *queue)
{
    if (queue->pending.count)
        queue->first_key = *order_tree_select(&queue->pending, 0).key;
    queue->candidate.rank = NO_RANK;
    candidates_invalidate(queue);
}

/* Makes the next cycles of `tree` evaluate the head of `queue`, which may have changed. */
static inline void list_queue(struct quota_tree *tree, struct cluster_queue *queue)
{
    pending_invalidate_entry(queue);
    if (!queue->is_listed)
        VECTOR_PUSH(&tree->listed_queues, queue);
    queue->is_listed = true;
}

static void request_cycle(struct cluster_queue *queue)
{
    list_queue(queue->node.tree, queue);
    tree_mark_dirty(queue->kueue, queue->node.tree);
}

/* Classes */

static uint32_t find_requested_groups(const struct cluster_queue *queue, const struct pod_set *set)
{
    uint32_t mask = 0;
    for (uint32_t g = 0; g < queue->group_count; g++)
        mask |= (uint32_t)amounts_request_group(set->amounts, &queue->groups[g]) << g;
    return mask;
}

static bool have_same_resources(const struct cluster_queue *queue, const int64_t *a,
                                const int64_t *b)
{
    for (uint32_t r = 0; r < queue->resources.count; r++)
        if ((a[r] == NOT_REQUESTED) != (b[r] == NOT_REQUESTED))
            return false;
    return true;
}

/* The first pod set stands for the workload. */
static struct workload_class describe_class(const struct workload *workload)
{
    struct cluster_queue *queue = workload->queue;
    struct workload_class class = {
        .members.dimension_count = queue->resources.count,
        .queue = queue,
        .eligible_flavors = workload->sets[0].eligible_flavors,
        .requested_groups = find_requested_groups(queue, &workload->sets[0]),
        .is_infeasible = pod_set_is_infeasible(&workload->sets[0]),
        .is_rigid = workload->set_count == 1 && !workload->sets[0].min_count,
        .has_several_sets = workload->set_count > 1,
    };
    bool has_several_groups = class.requested_groups & (class.requested_groups - 1);
    for (uint32_t g = 0; g < queue->group_count; g++)
        if (queue->groups[g].flavor_count > 1)
            class.may_resume |=
                class.has_several_sets || (has_several_groups && class.requested_groups >> g & 1);
    return class;
}

/* Returns the index of the class of `workload` in its queue, and adds the class if it is new. */
static uint32_t get_class_index(const struct workload *workload, const int64_t *requests)
{
    struct cluster_queue *queue = workload->queue;
    struct workload_class class = describe_class(workload);
    EACH_IN (item, &queue->classes) {
        const struct workload_class *other = *item;
        const struct order_tree *members = class_get_members(other);
        if (other->eligible_flavors == class.eligible_flavors &&
            other->requested_groups == class.requested_groups &&
            other->is_infeasible == class.is_infeasible && other->is_rigid == class.is_rigid &&
            other->has_several_sets == class.has_several_sets &&
            (!members->count ||
             have_same_resources(queue, order_tree_select(members, 0).values, requests)))
            return (uint32_t)(item - queue->classes.items);
    }
    for (uint32_t rank = 0; queue->classes.count == 1 && rank < queue->pending.count; rank++)
        order_tree_insert(&queue->classes.items[0]->members,
                          order_tree_select(&queue->pending, rank));
    queue->has_resuming_class |= class.may_resume;
    queue->may_mix_flavors |= class.may_resume && class.has_several_sets;
    bounds_invalidate(queue->bounds);
    struct workload_class *added = arena_copy(&queue->kueue->topology.arena, &class, sizeof class);
    VECTOR_PUSH(&queue->classes, added);
    return queue->classes.count - 1;
}

/* Sets the least that `workload` requests of one flavor: that of its first pod set, or that of all
 * of them in a group with one flavor. */
static void compute_min_requests(const struct workload *workload, int64_t *values)
{
    const struct cluster_queue *queue = workload->queue;
    for (uint32_t g = 0; g < queue->group_count; g++) {
        const struct queue_group *group = &queue->groups[g];
        uint32_t set_count = group->flavor_count == 1 ? workload->set_count : 1;
        for (uint32_t r = group->first_resource; r < group->first_resource + group->resource_count;
             r++) {
            values[r] = NOT_REQUESTED;
            for (const struct pod_set *set = workload->sets; set < workload->sets + set_count;
                 set++)
                if (set->amounts[r] != NOT_REQUESTED)
                    values[r] = MAX(values[r], 0) +
                                amount_multiply(set->amounts[r], pod_set_get_min_count(set));
        }
    }
}

/* Membership */

static void insert_in_order(struct workload *workload)
{
    struct cluster_queue *queue = workload->queue;
    VECTOR_RESERVE(&queue->kueue->min_requests, queue->resources.count + 1);
    int64_t *requests = queue->kueue->min_requests.items;
    compute_min_requests(workload, requests);
    uint32_t class_index = get_class_index(workload, requests);
    workload->class = queue->classes.items[class_index];
    requests[queue->resources.count] = class_index;
    struct order_item item = {&workload->key, requests, workload};
    queue->multi_set_count += workload->set_count > 1;
    order_tree_insert(&queue->pending, item);
    if (queue->classes.count > 1)
        order_tree_insert(&workload->class->members, item);
    handle_order_change(queue);
}

static void add_early(struct workload *workload)
{
    struct workload_list *early = &workload->queue->early;
    uint32_t index = 0;
    while (index < early->count && order_key_compare(&early->items[index]->key, &workload->key) > 0)
        index++;
    VECTOR_INSERT(early, index, workload);
    workload->is_early = true;
}

void pending_add(struct cluster_queue *queue, struct workload *workload)
{
    workload->queue = queue;
    workload->is_early = false;
    insert_in_order(workload);
    if (workload->has_assumed_set_order && workload->class->may_resume)
        WORKLOAD_CAVEAT(workload, CAVEAT_ASSUMED,
                        "has several roles, which choose flavors in the order of a hash of their "
                        "specs; ports, affinity or a webhook can give Kueue another order.");
    if (queue->set_aside_count && get_rank(workload) < queue->set_aside_count) {
        queue->set_aside_count++;
        add_early(workload);
    }
    struct quota_tree *tree = queue->node.tree;
    bool stays_settled = tree->is_settled && queue->is_strict_fifo && get_rank(workload);
    request_cycle(queue);
    tree->is_settled = stays_settled;
}

static void remove_from_order(struct workload *workload)
{
    struct cluster_queue *queue = workload->queue;
    if (queue->set_aside_count && get_rank(workload) < queue->set_aside_count)
        queue->set_aside_count--;
    if (workload->is_early && queue->early.items[queue->early.count - 1] == workload)
        queue->early.count--;
    else if (workload->is_early)
        VECTOR_REMOVE(&queue->early, workload);
    workload->is_early = false;
    queue->multi_set_count -= workload->set_count > 1;
    order_tree_remove(&queue->pending, &workload->key);
    if (queue->classes.count > 1)
        order_tree_remove(&workload->class->members, &workload->key);
    handle_order_change(queue);
}

void pending_remove(struct workload *workload)
{
    struct cluster_queue *queue = workload->queue;
    if (queue->sticky == workload)
        queue->sticky = NULL;
    else
        remove_from_order(workload);
    workload->queue = NULL;
    request_cycle(queue);
}

/* The head */

struct pending_item pending_describe_head(const struct cluster_queue *queue)
{
    uint32_t rank = queue->set_aside_count;
    if (pending_has_sticky_head(queue))
        return (struct pending_item){queue->sticky->key, NO_RANK, queue->sticky,
                                     queue->sticky->class, queue->sticky_requests};
    if (queue->early.count) {
        struct workload *head = queue->early.items[queue->early.count - 1];
        return (struct pending_item){head->key, NO_RANK, head, NULL, NULL};
    }
    if (queue->candidate.rank == rank)
        return queue->candidate;
    struct order_item item = order_tree_select(&queue->pending, rank);
    return (struct pending_item){*item.key, rank, item.data,
                                 queue->classes.items[item.values[queue->resources.count]],
                                 item.values};
}

struct workload *pending_get_head(const struct cluster_queue *queue)
{
    return pending_has_head(queue) ? pending_describe_head(queue).workload : NULL;
}

bool pending_is_set_aside(const struct workload *workload)
{
    const struct cluster_queue *queue = workload->queue;
    if (queue->sticky == workload)
        return queue->is_sticky_set_aside;
    return !workload->is_early && get_rank(workload) < queue->set_aside_count;
}

void pending_set_heads_aside(struct cluster_queue *queue, uint32_t count)
{
    if (pending_has_sticky_head(queue)) {
        queue->is_sticky_set_aside = true;
        count--;
    }
    for (; count && queue->early.count; count--)
        queue->early.items[--queue->early.count]->is_early = false;
    queue->set_aside_count += MIN(count, pending_count_remaining(queue));
    queue->entry_version = 0;
}

void pending_make_sticky(struct workload *workload)
{
    struct cluster_queue *queue = workload->queue;
    struct workload *previous = queue->sticky;
    if (previous == workload)
        return;
    remove_from_order(workload);
    if (previous) {
        insert_in_order(previous);
        queue->set_aside_count += get_rank(previous) <= queue->set_aside_count;
    }
    queue->sticky = workload;
    compute_min_requests(workload, queue->sticky_requests);
    queue->is_sticky_set_aside = false;
    pending_invalidate_entry(queue);
}

void pending_retry_all(struct quota_tree *tree)
{
    bool has_retried = false;
    EACH_IN (item, &tree->queues) {
        struct cluster_queue *queue = *item;
        if (!queue->set_aside_count && !(queue->sticky && queue->is_sticky_set_aside))
            continue;
        EACH_IN (workload, &queue->early)
            (*workload)->is_early = false;
        queue->early.count = queue->set_aside_count = 0;
        queue->is_sticky_set_aside = false;
        list_queue(tree, queue);
        has_retried = true;
    }
    if (has_retried)
        tree_mark_dirty(tree->queues.items[0]->kueue, tree);
}
