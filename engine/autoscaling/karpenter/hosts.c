#include "engine/autoscaling/karpenter/internal.h"

#include <math.h>

enum {
    /* A trace has a shape for each pod, so the caches are dropped beyond this many entries. */
    MIN_CACHE_LIMIT = 20000,
    CACHE_ENTRIES_PER_HOST = 200,
    MAX_POD_EVICTION_COST = 10,
};

/* Pods */

bool object_forbids_disruption(const struct object *object)
{
    symbol_t value = object_get_annotation(object, ANNOTATION_DO_NOT_DISRUPT);
    return value && strcmp(value, "true") == 0;
}

/* A StatefulSet creates the replacement only after the terminating pod is gone. */
static bool pod_is_reschedulable(const struct pod *pod)
{
    const struct owner *owner = pod->object->meta.owner;
    return pod_uses_node(pod) && (!pod->terminating || (owner && owner->kind == KIND_STATEFUL_SET));
}

static double get_eviction_cost(const struct pod *pod)
{
    symbol_t deletion_cost =
        object_get_annotation(&pod->object->meta, "controller.kubernetes.io/pod-deletion-cost");
    double cost =
        1 + (deletion_cost ? strtod(deletion_cost, NULL) / 0x1p27 : 0) + pod_priority(pod) / 0x1p25;
    return fmax(fmin(cost, MAX_POD_EVICTION_COST), -MAX_POD_EVICTION_COST);
}

/* The totals of pools */

static const struct amounts *get_capacity(const struct host *host)
{
    return host->type < 0 ? host->node->state.allocatable : host->pool->types[host->type].capacity;
}

static void add_limit_usage(const struct pool *pool, const struct amounts *capacity, int sign,
                            double *amounts)
{
    const struct amounts *limits = pool->object->limits;
    for (size_t i = 0; i < LIST_COUNT(limits); i++)
        amounts[i] += sign * pool_get_limit_usage(&limits->items[i], capacity);
}

void host_add_capacity(const struct host *host, double *amounts)
{
    add_limit_usage(host->pool, get_capacity(host), +1, amounts);
}

static void count_contribution(const struct pool_contribution *contribution, int sign)
{
    struct pool *pool = contribution->pool;
    if (!pool)
        return;
    pool->initialized_count += sign * contribution->is_initialized;
    pool->disrupted_count += sign * contribution->is_disrupted;
    if (!contribution->is_deleting)
        add_limit_usage(pool, contribution->capacity, sign, pool->usage);
}

static void update_contribution(struct host *host)
{
    count_contribution(&host->contribution, -1);
    host->contribution = (struct pool_contribution){
        .pool = host->pool,
        .capacity = host->pool ? get_capacity(host) : NULL,
        .is_initialized = host->is_initialized,
        .is_disrupted = host->is_initialized && (host->is_deleting || !host->is_ready),
        .is_deleting = host->is_deleting,
    };
    count_contribution(&host->contribution, +1);
}

/* The table */

struct host *hosts_find(const struct host_table *hosts, const struct node *node)
{
    return node && (uint32_t)node->id < hosts->by_node.count ? hosts->by_node.items[node->id]
                                                             : NULL;
}

static void mark_dirty(struct host_table *hosts, struct host *host)
{
    if (!host->is_dirty)
        VECTOR_PUSH(&hosts->dirty.list, host);
    host->is_dirty = true;
}

void hosts_mark_cluster_changed(struct karpenter *karpenter)
{
    karpenter->hosts.version++;
    karpenter->hosts.last_change_time = karpenter_get_time(karpenter);
}

void hosts_mark_pods_changed(struct karpenter *karpenter, struct host *host)
{
    mark_dirty(&karpenter->hosts, host);
    hosts_mark_cluster_changed(karpenter);
}

void hosts_mark_node_changed(struct karpenter *karpenter, struct host *host)
{
    hosts_mark_pods_changed(karpenter, host);
    karpenter->hosts.nodes_version++;
}

void host_update_protection(struct karpenter *karpenter, struct host *host)
{
    const struct object *node =
        apiserver_find_object(karpenter->api, KIND_NODE, NULL, host->node->name);
    host->is_protected = host->settings.annotations || (node && object_forbids_disruption(node));
    hosts_mark_node_changed(karpenter, host);
}

struct host *hosts_add(struct karpenter *karpenter, struct node *node)
{
    struct host_table *hosts = &karpenter->hosts;
    struct host *host = ARENA_NEW(interner_get_arena(karpenter->api->interner), struct host);
    *host = (struct host){.node = node,
                          .name_hash = hash_string(node->name),
                          .type = -1,
                          .is_initialized = true,
                          .drifted_since = NEVER};
    while (hosts->by_node.count <= (uint32_t)node->id)
        VECTOR_PUSH(&hosts->by_node, NULL);
    VECTOR_AT(&hosts->by_node, node->id) = host;
    VECTOR_PUSH(&hosts->all.list, host);
    VECTOR_PUSH(&hosts->by_cost.list, host);
    hosts->peak_count = MAX(hosts->peak_count, hosts->all.list.count);
    hosts_mark_node_changed(karpenter, host);
    return host;
}

static void free_host(struct host *host)
{
    VECTOR_FREE(&host->free);
    VECTOR_FREE(&host->shapes);
    VECTOR_FREE(&host->group_lists);
    VECTOR_FREE(&host->reschedulable.pods);
}

void hosts_remove(struct karpenter *karpenter, struct host *host)
{
    struct host_table *hosts = &karpenter->hosts;
    host->is_removed = true;
    host->pool = NULL;
    update_contribution(host);
    timer_cancel(&host->boot_timer);
    timer_cancel(&host->expiry_timer);
    timer_cancel(&host->deletion_timer);
    hosts->by_node.items[host->node->id] = NULL;
    VECTOR_REMOVE(&hosts->all.list, host);
    VECTOR_REMOVE(&hosts->by_cost.list, host);
    VECTOR_REMOVE(&hosts->deleting.list, host);
    free_host(host);
    hosts_mark_node_changed(karpenter, host);
}

static void close_pools(struct karpenter *karpenter)
{
    EACH_IN (pool, &karpenter->pools)
        pool_close(*pool);
    VECTOR_FREE(&karpenter->pools);
}

void hosts_close(struct karpenter *karpenter)
{
    struct host_table *hosts = &karpenter->hosts;
    EACH_IN (host, &hosts->all.list)
        free_host(*host);
    VECTOR_FREE(&hosts->by_node);
    VECTOR_FREE(&hosts->all.list);
    VECTOR_FREE(&hosts->by_cost.list);
    VECTOR_FREE(&hosts->dirty.list);
    VECTOR_FREE(&hosts->deleting.list);
    VECTOR_FREE(&hosts->change_log.list);
    VECTOR_FREE(&hosts->daemons);
    close_pools(karpenter);
}

/* Pools */

static int compare_pools(const void *left, const void *right)
{
    const struct karpenter_pool_object *a = (*(struct pool *const *)left)->object;
    const struct karpenter_pool_object *b = (*(struct pool *const *)right)->object;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight)
                                  : strcmp(b->meta.name, a->meta.name);
}

static void rebuild_pools(struct karpenter *karpenter)
{
    close_pools(karpenter);
    karpenter->shapes.has_soft_taints = false;
    EACH_IN (entry, &apiserver_list_objects(karpenter->api, KIND_KARPENTER_POOL)->entries) {
        const struct karpenter_pool_object *object = (const void *)(*entry)->object;
        if (!(*entry)->exists || object->is_static || object->meta.deleting)
            continue;
        VECTOR_PUSH(&karpenter->pools, pool_open(karpenter->api, object));
        EACH (taint, object->template.taints)
            karpenter->shapes.has_soft_taints |= taint->effect == EFFECT_PREFER_NO_SCHEDULE;
    }
    VECTOR_SORT(&karpenter->pools, compare_pools);
    karpenter->are_pools_stale = false;
}

/* One host */

static void resolve_pool(struct karpenter *karpenter, struct host *host)
{
    const struct labels *labels = host->node->state.labels;
    symbol_t pool_name = labels_get(labels, karpenter->pool_key);
    host->pool = NULL;
    EACH_IN (pool, &karpenter->pools)
        if (pool_get_name(*pool) == pool_name)
            host->pool = *pool;
    if (!host->pool)
        return;
    const struct instance_catalog *catalog = &karpenter->api->input->instance_types;
    host->type = (int)catalog->types.count - 1;
    for (symbol_t name = labels_get_instance_type(labels);
         host->type >= 0 && catalog->types.items[host->type]->name != name;)
        host->type--;
    host->is_spot = labels_get_capacity_type(labels) == CAPACITY_SPOT;
    host->price = instance_catalog_get_node_cost(catalog, labels);
}

/* Planning ignores the taints that a node loses when it is initialized. */
static const struct taints *get_planning_taints(struct interner *interner, const struct host *host)
{
    const struct taints *taints = host->node->state.taints;
    return host->is_initialized
               ? taints
               : taints_edit(interner, taints, NULL, host_get_boot_taints(interner, host));
}

const struct taints *host_get_boot_taints(struct interner *interner, const struct host *host)
{
    const struct taints *taints = host->settings.startup_taints;
    symbol_t keys[] = {taint_key_not_ready,
                       intern_string(interner, "node.cloudprovider.kubernetes.io/uninitialized"),
                       intern_string(interner, "karpenter.sh/unregistered")};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        taints = intern_list_append(interner, taints, &(struct taint){.key = keys[i]},
                                    sizeof(struct taint));
    return taints;
}

/* Reserves resources for the DaemonSet pods that `host` does not have yet. */
static void compute_free_resources(struct karpenter *karpenter, struct host *host)
{
    const struct node *node = host->node;
    uint32_t count = karpenter->hosts.resource_count;
    VECTOR_RESERVE(&host->free, count);
    double *missing = memset(host->free.items, 0, count * sizeof(double));
    EACH_IN (daemon, &karpenter->hosts.daemons)
        if (!taints_find_any_untolerated(host->taints, (*daemon)->rules->tolerations) &&
            pod_rules_accept_node((*daemon)->rules, node->name, node->state.labels))
            shape_add_requests(*daemon, missing);
    EACH_IN (pod, &node->pods) {
        const struct owner *owner = (*pod)->object->meta.owner;
        if (owner && owner->kind == KIND_DAEMON_SET)
            EACH (request, (*pod)->requests)
                missing[request->resource->slot] -= request->requested;
    }
    for (uint32_t slot = 0; slot < count; slot++) {
        const struct resource *resource = karpenter->api->cluster->columns.resources.items[slot];
        host->free.items[slot] = resource->allocatable[node->position] -
                                 resource->requested[node->position] - fmax(missing[slot], 0);
    }
}

static void list_host_pods(struct karpenter *karpenter, struct host *host)
{
    host->reschedulable.pods.count = host->shapes.count = host->group_lists.count = 0;
    host->eviction_cost = 0;
    host->protected_pod = NULL;
    if (!host->pool && !host->is_deleting)
        return;
    EACH_IN (pod, &host->node->pods) {
        host->eviction_cost += get_eviction_cost(*pod);
        if (!(*pod)->terminating && object_forbids_disruption(&(*pod)->object->meta))
            host->protected_pod = *pod;
        if (pod_is_reschedulable(*pod))
            VECTOR_PUSH(&host->reschedulable.pods,
                        batch_pod_make(karpenter, *pod, ORIGIN_CANDIDATE));
    }
    batch_sort(&host->reschedulable);
    EACH_IN (pod, &host->reschedulable.pods) {
        if (!host->shapes.count || pod->shape != pod[-1].shape)
            VECTOR_PUSH(&host->shapes, (struct shape_run){.shape = pod->shape});
        struct shape_run *run = &host->shapes.items[host->shapes.count - 1];
        run->pod_count++;
        run->has_volumes |= pod->has_volumes;
        if (pod->groups->own.count)
            VECTOR_PUSH(&host->group_lists, pod->groups);
    }
}

static void refresh_host(struct karpenter *karpenter, struct host *host)
{
    struct host_table *hosts = &karpenter->hosts;
    host->is_dirty = false;
    VECTOR_PUSH(&hosts->change_log.list, host);
    host->log_position = hosts_get_log_end(hosts);
    if (host->is_removed)
        return;
    if (host->resolved_labels != host->node->state.labels)
        resolve_pool(karpenter, host);
    host->resolved_labels = host->node->state.labels;
    host->is_ready = node_is_ready(host->node);
    update_contribution(host);
    host->bound = (struct replacement_bound){0};
    host->taints = get_planning_taints(karpenter->api->interner, host);
    compute_free_resources(karpenter, host);
    list_host_pods(karpenter, host);
}

static bool are_caches_full(const struct karpenter *karpenter)
{
    size_t limit =
        MIN_CACHE_LIMIT + (size_t)CACHE_ENTRIES_PER_HOST * karpenter->hosts.all.list.count;
    return karpenter->shapes.shapes.count > limit || karpenter->topology.lists.count > limit;
}

void hosts_refresh(struct karpenter *karpenter)
{
    struct host_table *hosts = &karpenter->hosts;
    if (karpenter->are_pools_stale || are_caches_full(karpenter)) {
        shape_cache_clear(&karpenter->shapes);
        topology_cache_clear(&karpenter->topology);
        hosts->are_daemons_stale = true;
    }
    if (karpenter->are_pools_stale) {
        rebuild_pools(karpenter);
        EACH_IN (host, &hosts->all.list) {
            (*host)->pool = (*host)->contribution.pool = NULL;
            (*host)->resolved_labels = NULL;
        }
    }
    if (hosts->are_daemons_stale ||
        hosts->resource_count != karpenter->api->cluster->columns.resources.count) {
        daemons_refresh(karpenter);
        EACH_IN (host, &hosts->all.list)
            mark_dirty(hosts, *host);
    }
    if (!hosts->log_start || hosts->change_log.list.count > 2 * hosts->all.list.count) {
        hosts->log_start += hosts->change_log.list.count + 1;
        hosts->change_log.list.count = 0;
    }
    EACH_IN (host, &hosts->dirty.list)
        refresh_host(karpenter, *host);
    hosts->dirty.list.count = 0;
}
