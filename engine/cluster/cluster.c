/* The cluster's lifetime and node operations. Pod operations are in placement.c. */
#include "engine/cluster/cluster.h"
#include "engine/cluster/storage/storage.h"

#include "engine/cluster/dra/generated_slices.h"
#include "engine/cluster/transaction.h"

enum {
    MAX_NODE_CACHE_BYTES = 16 << 20,
};

struct cluster *cluster_open(struct interner *interner, const struct features *features)
{
    struct cluster *cluster = memory_alloc_zeroed(1, sizeof *cluster);
    cluster->interner = cluster->index.interner = interner;
    cluster->version = cluster->nodes_version = cluster->selectors_version = 1;
    cluster->features = cluster->index.features = cluster->request_cache.features = features;
    cluster->latest_start = INT64_MIN;
    columns_open(&cluster->columns);
    resource_trackers_open(cluster);
    return cluster;
}

void cluster_close(struct cluster *cluster)
{
    if (!cluster)
        return;
    domain_counts_cache_free(&cluster->domain_counts);
    resource_trackers_close(cluster);
    EACH_IN (node, &cluster->nodes) {
        VECTOR_FREE(&(*node)->pods);
        VECTOR_FREE(&(*node)->ports);
        VECTOR_FREE(&(*node)->nominated_pods);
    }
    VECTOR_FREE(&cluster->nodes);
    VECTOR_FREE(&cluster->nominations.nodes);
    pod_request_cache_free(&cluster->request_cache);
    pod_index_close(&cluster->index);
    columns_close(&cluster->columns);
    node_order_free(&cluster->order);
    node_cache_free(&cluster->node_cache);
    images_free(&cluster->images);
    VECTOR_FREE(&cluster->permits.requests);
    map_free(&cluster->nodes_by_name);
    map_free(&cluster->namespace_labels);
    map_free(&cluster->services);
    for (int kind = 0; kind < KIND_COUNT; kind++)
        map_free(&cluster->owner_selectors[kind]);
    free(cluster);
}

void cluster_set_seed(struct cluster *cluster, uint64_t seed)
{
    cluster->seed = seed;
}

void cluster_set_listener(struct cluster *cluster, cluster_listener *listener, void *context)
{
    cluster->listener = listener;
    cluster->listener_context = context;
}

static void clear_node_caches(struct cluster *cluster)
{
    domain_counts_cache_invalidate(&cluster->domain_counts);
    node_cache_clear(&cluster->node_cache);
}

static void invalidate_positions(struct cluster *cluster)
{
    cluster->nodes_version++;
    clear_node_caches(cluster);
}

static void invalidate_nodes(struct cluster *cluster)
{
    cluster->version++;
    invalidate_positions(cluster);
}

void cluster_begin_cycle(struct cluster *cluster)
{
    if (cluster->transaction)
        node_order_save(&cluster->order, &cluster->transaction->scan_order);
    else
        images_begin_cycle(&cluster->images);
    /* Each addition or deletion counts once, even if a rollback made it pending again. */
    cluster->version += cluster->order.changed.count > cluster->order.restored_count;
    if (node_order_apply(&cluster->order, &cluster->columns))
        invalidate_positions(cluster);
    else if (cluster->node_cache.bytes > MAX_NODE_CACHE_BYTES)
        clear_node_caches(cluster);
    domain_counts_cache_begin_cycle(&cluster->domain_counts);
}

void cluster_publish_event(struct cluster *cluster, const struct cluster_event *event)
{
    cluster->version++;
    if (cluster->listener && !cluster->transaction)
        cluster->listener(cluster->listener_context, event);
}

void cluster_record_freed_node(struct cluster *cluster, const struct node *node)
{
    cluster->version++;
    if (node_exists(node))
        cluster->freed_nodes[cluster->freed_node_count++ % FREED_NODE_LOG_SIZE] = node->position;
}

struct node *cluster_get_or_create_node(struct cluster *cluster, symbol_t name)
{
    struct node *node = map_get(&cluster->nodes_by_name, name, NULL);
    if (node)
        return node;
    node = ARENA_NEW(interner_get_arena(cluster->interner), struct node);
    node->name = name;
    node->id = (int32_t)cluster->nodes.count;
    node->position = NO_POSITION;
    VECTOR_PUSH(&cluster->nodes, node);
    VECTOR_PUSH(&cluster->columns.position_by_id, NO_POSITION);
    map_put(&cluster->nodes_by_name, name, NULL, node);
    return node;
}

struct node *cluster_find_node(const struct cluster *cluster, symbol_t name)
{
    struct node *node = map_get(&cluster->nodes_by_name, name, NULL);
    return node && node_exists(node) ? node : NULL;
}

struct node *cluster_add_node(struct cluster *cluster, const struct node_object *object)
{
    struct node *node = cluster_get_or_create_node(cluster, object->meta.name);
    invalidate_nodes(cluster);
    node->object = object;
    node->state = object->state;
    cluster->node_count++;
    cluster->cordoned_count += node->state.unschedulable;
    node_order_add_node(&cluster->order, node);
    columns_append_node(&cluster->columns, node);
    nominations_restore_node(cluster, node);
    if (!cluster->transaction)
        images_add_node(&cluster->images, node);
    storage_add_generated_csi_node(cluster->storage, node);
    dra_add_generated_slices(cluster, node);
    cluster_publish_event(cluster,
                          &(struct cluster_event){.kind = CLUSTER_EVENT_NODE_ADDED, .node = node});
    return node;
}

static void publish_node_update(struct cluster *cluster, const struct node *node,
                                const struct node_state *before)
{
    const struct node_state *after = &node->state;
    const struct {
        bool happened;
        enum cluster_event_kind kind;
    } changes[] = {
        {before->unschedulable && !after->unschedulable, CLUSTER_EVENT_NODE_TAINTS},
        {!amounts_equal(before->allocatable, after->allocatable), CLUSTER_EVENT_NODE_ALLOCATABLE},
        {before->labels != after->labels, CLUSTER_EVENT_NODE_LABELS},
        {before->taints != after->taints, CLUSTER_EVENT_NODE_TAINTS},
    };
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        if (changes[i].happened)
            cluster_publish_event(
                cluster, &(struct cluster_event){changes[i].kind, node, .node_before = before});
}

void cluster_update_node(struct cluster *cluster, struct node *node, struct node_state state)
{
    struct node_state before = node->state;
    invalidate_nodes(cluster);
    if (state.images != before.images)
        images_remove_node(&cluster->images, node);
    node->state = state;
    if (state.images != before.images)
        images_add_node(&cluster->images, node);
    cluster->cordoned_count += state.unschedulable - before.unschedulable;
    if (!cluster->transaction) { /* a rollback could not revert these */
        images_mark_node_dirty(&cluster->images, node);
        node_order_update_zone(&cluster->order, node);
    }
    columns_update_node(&cluster->columns, node);
    publish_node_update(cluster, node, &before);
}

void cluster_delete_node(struct cluster *cluster, struct node *node)
{
    storage_delete_generated_csi_node(cluster->storage, node);
    dra_delete_generated_slices(cluster, node);
    invalidate_nodes(cluster);
    cluster->node_count--;
    cluster->cordoned_count -= node->state.unschedulable;
    if (!cluster->transaction)
        images_remove_node(&cluster->images, node);
    node_order_remove_node(&cluster->order, node);
    columns_remove_node(&cluster->columns, node);
    cluster_publish_event(
        cluster, &(struct cluster_event){.kind = CLUSTER_EVENT_NODE_DELETED, .node = node});
}
