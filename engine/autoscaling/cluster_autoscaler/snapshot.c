/* The cluster as one scan sees it, and the placement of pods in it. Upstream:
 * simulator/clustersnapshot and simulator/scheduling. */
#include "engine/autoscaling/cluster_autoscaler/internal.h"

static void list_existing_nodes(const struct cluster *cluster, struct node_list *list)
{
    list->nodes.count = list->ids.count = 0;
    VECTOR_RESERVE(&list->indexes, cluster->nodes.count);
    for (uint32_t id = 0; id < cluster->nodes.count; id++) {
        if (cluster->columns.position_by_id.items[id] == NO_POSITION)
            continue;
        list->indexes.items[id] = list->nodes.count;
        VECTOR_PUSH(&list->nodes, cluster->nodes.items[id]);
        VECTOR_PUSH(&list->ids, id);
    }
    list->is_current = true;
}

/* The rows of deleted nodes count too, until the next cycle. */
VECTORISED static int32_t find_lowest_priority(const struct columns *columns)
{
    int32_t lowest = INT32_MAX;
    for (int position = 0; position < columns->count; position++)
        lowest = MIN(lowest, columns->lowest_priority[position]);
    return lowest;
}

/* Expendable pods neither use a node nor keep it. */
static void unbind_expendable_pods(struct scan *scan)
{
    int32_t cutoff = scan->autoscaler->settings->expendable_priority_cutoff;
    const struct columns *columns = &scan->autoscaler->api->cluster->columns;
    if (find_lowest_priority(columns) >= cutoff)
        return;
    EACH_IN (entry, &scan->ring.nodes) {
        const struct node *node = *entry;
        /* The pods are sorted by descending priority. */
        while (columns->lowest_priority[node->position] < cutoff)
            cluster_transaction_unbind_pod(&scan->simulator.transaction,
                                           node->pods.items[node->pods.count - 1]);
    }
}

void begin_scan(struct scan *scan, struct autoscaler *autoscaler)
{
    const struct cluster *cluster = autoscaler->api->cluster;
    struct node_list *existing = &autoscaler->existing;
    if (!existing->is_current || !uses_shortcuts(autoscaler))
        list_existing_nodes(cluster, existing);
    *scan = (struct scan){.autoscaler = autoscaler,
                          .first_placeholder_id = cluster->pod_id_limit,
                          .existing_count = existing->nodes.count};
    node_simulator_begin(&scan->simulator, autoscaler->api);
    VECTOR_RESERVE(&scan->ring.nodes, scan->existing_count);
    scan->ring.nodes.count = scan->existing_count;
    for (uint32_t index = 0; index < scan->existing_count; index++)
        scan->ring.nodes.items[index] = existing->nodes.items[index];
    unbind_expendable_pods(scan);
}

void add_booting_nodes(struct scan *scan)
{
    EACH_IN (node, &node_pools_get_booting(scan->autoscaler->api)->nodes)
        VECTOR_PUSH(&scan->ring.nodes,
                    add_template_node(scan, get_group_state(scan->autoscaler, (*node)->group)));
}

void free_scan(struct scan *scan)
{
    EACH_IN (group, &scan->pending.entries)
        VECTOR_FREE(&group->members);
    VECTOR_FREE(&scan->pending.entries);
    VECTOR_FREE(&scan->ring.nodes);
    VECTOR_FREE(&scan->draining_pods);
    VECTOR_FREE(&scan->new_nodes);
    VECTOR_FREE(&scan->unneeded_nodes);
    map_free(&scan->placed_pods);
}

bool place_on_node(struct scan *scan, const struct pod *pod, struct node *node)
{
    return node_simulator_place_pod_among(&scan->simulator, pod,
                                          (struct placement_targets){&node, .count = 1}) == 0;
}

struct node *place_round_robin(struct scan *scan, const struct pod *pod, struct node_ring *ring)
{
    struct placement_targets targets = {ring->nodes.items, ring->nodes.count, ring->next_index,
                                        uses_shortcuts(scan->autoscaler) ? ring->cache : NULL};
    uint32_t index = node_simulator_place_pod_among(&scan->simulator, pod, targets);
    if (index == ring->nodes.count)
        return NULL;
    ring->next_index = (index + 1) % ring->nodes.count;
    return ring->nodes.items[index];
}

struct node *place_with_hint(struct scan *scan, const struct pod *pod, struct hints *hints,
                             struct node_ring *ring)
{
    struct node *node = map_get(&hints->previous, pod->object, NULL);
    bool is_destination = node && node_exists(node) && *get_ring_entry(scan, node);
    if (!is_destination || !place_on_node(scan, pod, node))
        node = ring ? place_round_robin(scan, pod, ring) : NULL;
    /* Upstream gives the booting nodes new names in every scan, so a hint never finds one. */
    if (node && !node->simulated)
        map_put(&hints->current, pod->object, NULL, node);
    return node;
}

void rotate_hints(struct autoscaler *autoscaler, struct hints *hints)
{
    bool has_changed = hints->current.count != hints->previous.count;
    EACH_ENTRY (entry, &hints->current)
        has_changed = has_changed || map_get(&hints->previous, entry->a, NULL) != entry->value;
    if (has_changed)
        request_scan(autoscaler, autoscaler->api->cluster->now);
    map_free(&hints->previous);
    *hints = (struct hints){.previous = hints->current};
}
