/* Derives the trees of queues from the objects. A change to those is rare, so it rebuilds all. */
#include "engine/controllers/kueue/bounds.h"
#include "engine/controllers/kueue/internal.h"

#define RETRY_BATCH_PERIOD SECOND

/* Lookups */

struct cluster_queue *topology_find_queue(const struct kueue *kueue, symbol_t name)
{
    return map_get(&kueue->topology.queues_by_name, name, NULL);
}

const struct local_queue_object *topology_find_local_queue(const struct workload *workload)
{
    return (const struct local_queue_object *)apiserver_find_object(
        workload->kueue->api, KIND_LOCAL_QUEUE, workload->info.namespace,
        workload->info.local_queue);
}

const struct resource_flavor_object *topology_find_flavor(const struct kueue *kueue, symbol_t name)
{
    return (const struct resource_flavor_object *)apiserver_find_object(
        kueue->api, KIND_RESOURCE_FLAVOR, NULL, name);
}

const char *queue_find_inactive_cause(const struct cluster_queue *queue)
{
    if (queue->is_deleted || queue->object->meta.deleting)
        return "it is being deleted";
    if (queue->object->stop_policy != STOP_NONE)
        return "it is stopped";
    if (queue->has_cohort_cycle)
        return "its Cohorts form a cycle";
    EACH (group, queue->object->quota.groups)
        EACH (flavor, group->flavors)
            if (!topology_find_flavor(queue->kueue, flavor->name))
                return "one of its ResourceFlavors does not exist";
    return NULL;
}

enum kueue_hold topology_route_workload(const struct workload *workload,
                                        struct cluster_queue **queue)
{
    const struct kueue *kueue = workload->kueue;
    const struct local_queue_object *local = topology_find_local_queue(workload);
    *queue = local ? topology_find_queue(kueue, local->cluster_queue) : NULL;
    if (workload->priority_class)
        return KUEUE_HOLD_MISSING_PRIORITY_CLASS;
    if (!local)
        return KUEUE_HOLD_MISSING_LOCAL_QUEUE;
    if (local->stop_policy != STOP_NONE)
        return KUEUE_HOLD_INACTIVE_QUEUE;
    if (!*queue)
        return KUEUE_HOLD_MISSING_CLUSTER_QUEUE;
    return selector_matches((*queue)->object->namespace_selector,
                            kueue_get_namespace_labels(kueue, workload->info.namespace))
               ? KUEUE_HOLD_NONE
               : KUEUE_HOLD_NAMESPACE;
}

/* Retries */

void tree_mark_dirty(struct kueue *kueue, struct quota_tree *tree)
{
    if (!tree->is_dirty)
        VECTOR_PUSH(&kueue->topology.dirty_trees, tree);
    tree->is_dirty = true;
    tree->is_settled = false;
}

static void on_retry_timer(struct apiserver *api, struct timer *timer)
{
    (void)api;
    pending_retry_all(CONTAINER_OF(timer, struct retry_timer, timer)->tree);
}

void tree_schedule_retry(struct kueue *kueue, struct quota_tree *tree)
{
    timer_set_if_idle(kueue->api, &tree->retry_timer->timer,
                      kueue_get_time(kueue) + RETRY_BATCH_PERIOD);
}

/* Building */

static const struct quota_spec *find_cohort_spec(const struct kueue *kueue, symbol_t name)
{
    const struct object *object = apiserver_find_object(kueue->api, KIND_COHORT, NULL, name);
    return object ? &((const struct cohort_object *)object)->quota : NULL;
}

static bool leads_to_cycle(const struct kueue *kueue, symbol_t cohort)
{
    uint32_t cohort_count = apiserver_list_objects(kueue->api, KIND_COHORT)->entries.count;
    for (uint32_t depth = 0; cohort && depth <= cohort_count; depth++) {
        const struct quota_spec *spec = find_cohort_spec(kueue, cohort);
        cohort = spec ? spec->cohort : NULL;
    }
    return cohort;
}

static void add_tree(struct kueue *kueue, struct quota_node *root)
{
    struct quota_tree *tree = ARENA_NEW(&kueue->topology.arena, struct quota_tree);
    tree->root = root;
    tree->version = tree->usage_version = 1;
    tree->retry_timer = ARENA_NEW(interner_get_arena(kueue->api->interner), struct retry_timer);
    *tree->retry_timer = (struct retry_timer){{.fire = on_retry_timer}, tree};
    VECTOR_PUSH(&kueue->topology.trees, tree);
}

static void attach_node(struct kueue *kueue, struct quota_node *node, symbol_t parent_name);

static struct quota_node *get_cohort(struct kueue *kueue, symbol_t name)
{
    struct queue_topology *topology = &kueue->topology;
    struct quota_node *cohort = map_get(&topology->cohorts_by_name, name, NULL);
    if (cohort)
        return cohort;
    cohort = ARENA_NEW(&topology->arena, struct quota_node);
    *cohort =
        (struct quota_node){.name = name, .spec = find_cohort_spec(kueue, name), .is_active = true};
    map_put(&topology->cohorts_by_name, name, NULL, cohort);
    VECTOR_PUSH(&topology->cohorts, cohort);
    attach_node(kueue, cohort, cohort->spec ? cohort->spec->cohort : NULL);
    return cohort;
}

static void attach_node(struct kueue *kueue, struct quota_node *node, symbol_t parent_name)
{
    if (!parent_name) {
        add_tree(kueue, node);
        return;
    }
    node->parent = get_cohort(kueue, parent_name);
    node->index = node->parent->children.count;
    VECTOR_PUSH(&node->parent->children, node);
}

static void add_queue(struct kueue *kueue, const struct store_entry *entry)
{
    const struct cluster_queue_object *object = (const struct cluster_queue_object *)entry->object;
    struct cluster_queue *queue = ARENA_NEW(&kueue->topology.arena, struct cluster_queue);
    queue->object = object;
    queue->kueue = kueue;
    queue->is_strict_fifo = object->is_strict_fifo;
    queue->entry.queue = queue;
    queue->is_deleted = !entry->exists;
    queue->has_cohort_cycle = leads_to_cycle(kueue, object->quota.cohort);
    queue->node = (struct quota_node){.name = object->meta.name,
                                      .spec = &object->quota,
                                      .is_queue = true,
                                      .is_active = !queue_find_inactive_cause(queue)};
    attach_node(kueue, &queue->node, queue->has_cohort_cycle ? NULL : object->quota.cohort);
    queue->is_listed = !queue->node.is_active;
    queue->may_reserve = queue->node.parent && object->reclaim_within_cohort != VICTIMS_ANY;
    map_put(&kueue->topology.queues_by_name, object->meta.name, NULL, queue);
    VECTOR_PUSH(&kueue->topology.queues, queue);
}

static void index_resource_groups(struct cluster_queue *queue)
{
    struct queue_topology *topology = &queue->kueue->topology;
    const struct resource_groups *specs = queue->object->quota.groups;
    queue->groups = arena_alloc(&topology->arena, LIST_COUNT(specs) * sizeof *queue->groups);
    EACH (spec, specs) {
        struct queue_group group = {.spec = spec,
                                    .first_resource = queue->resources.count,
                                    .resource_count = (uint32_t)spec->covered_resources->count,
                                    .flavor_count = (uint32_t)spec->flavors->count,
                                    .first_slot = queue->slot_count};
        EACH (resource, spec->covered_resources)
            VECTOR_PUSH(&queue->resources, *resource);
        queue->slot_count += group.flavor_count * group.resource_count;
        topology->max_flavor_count = MAX(topology->max_flavor_count, group.flavor_count);
        queue->groups[queue->group_count++] = group;
    }
    queue->pending.dimension_count = queue->resources.count + 1;
    queue->sticky_requests =
        arena_alloc(&topology->arena, queue->resources.count * sizeof(int64_t));
}

static void index_slots(struct cluster_queue *queue)
{
    struct arena *arena = &queue->kueue->topology.arena;
    const struct quota_tree *tree = queue->node.tree;
    queue->slots = arena_alloc(arena, queue->slot_count * sizeof *queue->slots);
    queue->slot_indexes = arena_alloc(arena, tree->slots.count * sizeof *queue->slot_indexes);
    queue->own_usage.rows =
        arena_alloc_zeroed(arena, sizeof(int64_t) * OWN_USAGE_CACHE_SIZE * queue->slot_count);
    for (uint32_t slot = 0; slot < tree->slots.count; slot++)
        queue->slot_indexes[slot] = NO_SLOT_INDEX;
    uint32_t index = 0;
    for (uint32_t g = 0; g < queue->group_count; g++) {
        struct queue_group *group = &queue->groups[g];
        group->slots = queue->slots + index;
        EACH (flavor, group->spec->flavors)
            EACH (resource, group->spec->covered_resources) {
                uint32_t slot = (uint32_t)quota_find_slot(tree, flavor->name, *resource);
                queue->slot_indexes[slot] = index;
                queue->slots[index++] = slot;
                log_usage(queue, slot);
            }
    }
}

static void allocate_cohort_indexes(struct quota_node *cohort, struct arena *arena)
{
    uint32_t slot_count = cohort->tree->slots.count;
    size_t count = cohort_get_headroom_index(cohort, 0, slot_count);
    cohort->headroom = arena_alloc(arena, count * sizeof *cohort->headroom);
    cohort->headroom_levels = arena_alloc_zeroed(arena, sizeof(float) * (count + LEVEL_BATCH_SIZE));
    cohort->allowances = arena_alloc(arena, slot_count * sizeof *cohort->allowances);
    cohort->borrowed_usage = arena_alloc_zeroed(arena, slot_count * sizeof *cohort->borrowed_usage);
}

static void prepare_bounds(struct quota_tree *tree, struct arena *arena)
{
    EACH_IN (queue, &tree->queues)
        thresholds_init(&(*queue)->thresholds, *queue, arena);
    EACH_IN (item, &tree->queues) {
        struct cluster_queue *queue = *item;
        thresholds_init(&queue->sticky_thresholds, queue, arena);
        bounds_init(queue, arena);
        if (queue->bounds->preempts_while_borrowing)
            borrowed_usage_relate_slots(queue);
        bool is_fair = queue->bounds->has_fair_sharing;
        tree->lists_borrowing_children |= is_fair && queue_can_reclaim(queue);
        tree->lists_borrowing_queues |=
            is_fair ? queue->bounds->depends_on_borrower_priority : queue_can_reclaim(queue);
    }
}

/* A finalizer keeps a deleted ClusterQueue while it has admitted workloads in `previous`. */
static void build_trees(struct kueue *kueue, const struct queue_topology *previous)
{
    EACH_IN (entry, &apiserver_list_objects(kueue->api, KIND_COHORT)->entries)
        if ((*entry)->exists && !leads_to_cycle(kueue, (*entry)->object->name))
            get_cohort(kueue, (*entry)->object->name);
    EACH_IN (entry, &apiserver_list_objects(kueue->api, KIND_CLUSTER_QUEUE)->entries) {
        const struct cluster_queue *old =
            map_get(&previous->queues_by_name, (*entry)->object->name, NULL);
        if ((*entry)->exists || (old && old->admitted.count))
            add_queue(kueue, *entry);
    }
    EACH_IN (tree, &kueue->topology.trees)
        quota_build_tree(*tree, &kueue->topology.arena);
    EACH_IN (queue, &kueue->topology.queues) {
        index_resource_groups(*queue);
        index_slots(*queue);
        VECTOR_PUSH(&(*queue)->node.tree->queues, *queue);
    }
    EACH_IN (tree, &kueue->topology.trees)
        prepare_bounds(*tree, &kueue->topology.arena);
    EACH_IN (cohort, &kueue->topology.cohorts)
        allocate_cohort_indexes(*cohort, &kueue->topology.arena);
}

void topology_free(struct queue_topology *topology)
{
    EACH_IN (item, &topology->queues) {
        struct cluster_queue *queue = *item;
        VECTOR_FREE(&queue->resources);
        VECTOR_FREE(&queue->admitted);
        VECTOR_FREE(&queue->early);
        order_tree_free(&queue->pending);
        EACH_IN (class, &queue->classes)
            order_tree_free(&(*class)->members);
        VECTOR_FREE(&queue->classes);
        VECTOR_FREE(&queue->entry.victims);
        VECTOR_FREE(&queue->entry.reserved);
        VECTOR_FREE(&queue->entry.assignment.usage);
    }
    EACH_IN (cohort, &topology->cohorts) {
        VECTOR_FREE(&(*cohort)->children);
        VECTOR_FREE(&(*cohort)->borrowing_children);
        VECTOR_FREE(&(*cohort)->pass.heap);
        for (uint32_t slot = 0; slot < (*cohort)->tree->slots.count; slot++)
            VECTOR_FREE(&(*cohort)->borrowed_usage[slot]);
    }
    EACH_IN (tree, &topology->trees) {
        timer_cancel(&(*tree)->retry_timer->timer);
        VECTOR_FREE(&(*tree)->slots);
        VECTOR_FREE(&(*tree)->parked);
        VECTOR_FREE(&(*tree)->listed_queues);
        VECTOR_FREE(&(*tree)->borrowing_queues);
        VECTOR_FREE(&(*tree)->queues);
    }
    map_free(&topology->queues_by_name);
    map_free(&topology->cohorts_by_name);
    map_free(&topology->eligible_flavors);
    VECTOR_FREE(&topology->queues);
    VECTOR_FREE(&topology->cohorts);
    VECTOR_FREE(&topology->trees);
    VECTOR_FREE(&topology->dirty_trees);
    arena_free(&topology->arena);
}

/* Moving the workloads */

/* Detaches every live workload, and sorts it into one of the two lists. */
static void detach_workloads(struct kueue *kueue, struct workload_list *set_aside,
                             struct workload_list *others)
{
    EACH_IN (info, &kueue->log.workloads) {
        struct workload *workload = CONTAINER_OF(*info, struct workload, info);
        bool is_pending = workload->info.state == KUEUE_PENDING;
        if (is_pending && workload->queue && pending_is_set_aside(workload))
            VECTOR_PUSH(set_aside, workload);
        else if (is_pending || workload_holds_quota(workload))
            VECTOR_PUSH(others, workload);
        workload->queue = workload->routed_queue = NULL;
        workload->is_parked = false;
    }
}

void topology_rebuild(struct kueue *kueue)
{
    struct workload_list set_aside = {0};
    struct workload_list others = {0};
    detach_workloads(kueue, &set_aside, &others);
    struct queue_topology previous = kueue->topology;
    EACH_IN (queue, &previous.queues)
        log_removed_quotas(*queue);
    kueue->topology = (struct queue_topology){0};
    kueue->is_topology_stale = false;
    build_trees(kueue, &previous);

    /* As upstream, the inadmissible workloads are retried after the batch period. */
    EACH_IN (workload, &set_aside)
        workload_attach(*workload);
    EACH_IN (item, &kueue->topology.queues) {
        struct cluster_queue *queue = *item;
        if (queue->is_strict_fifo || !queue->pending.count)
            continue;
        queue->set_aside_count = queue->pending.count;
        tree_schedule_retry(kueue, queue->node.tree);
    }
    EACH_IN (workload, &others)
        workload_attach(*workload);
    topology_free(&previous);
    VECTOR_FREE(&set_aside);
    VECTOR_FREE(&others);
}
