#include "engine/scheduler/batch.h"

#include "engine/model/deferred_labels.h"
#include "engine/scheduler/framework/found_order.h"

#define MAX_BATCH_AGE (500 * MILLISECOND)

/* Signatures */

/* Returns the union of the plugins' signature parts, or 0 if one of them cannot sign `pod`. */
static unsigned get_signature_parts(const struct profile *profile, const struct pod *pod)
{
    unsigned parts = SIGNATURE_EMPTY;
    EACH_IN (each, &profile->all.list) {
        const struct plugin_instance *instance = *each;
        const struct plugin *plugin = instance->plugin;
        if (!(instance->points & (AT(PRE_FILTER) | AT(FILTER) | AT(PRE_SCORE) | AT(SCORE))))
            continue;
        unsigned own_parts =
            plugin->sign_pod ? plugin->sign_pod(instance->args, pod) : plugin->signature;
        if (!own_parts)
            return 0;
        parts |= own_parts;
    }
    return parts;
}

static bool has_equal_requests(const struct pod_resources *a, const struct pod_resources *b)
{
    if (a == b)
        return true;
    const struct pod_resources *both[] = {a, b};
    struct resource_names names = {0};
    bool is_equal = true;
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        pod_request_names(both[i], &names);
        EACH_IN (name, &names.names)
            is_equal &= MAX(pod_request(a, *name, REQUEST_TO_FIT), 0) ==
                        MAX(pod_request(b, *name, REQUEST_TO_FIT), 0);
    }
    VECTOR_FREE(&names.names);
    return is_equal;
}

static bool is_subset(const struct symbols *subset, const struct symbols *superset)
{
    EACH (item, subset)
        if (!symbols_contain(superset, *item))
            return false;
    return true;
}

/* Returns the signature parts in which `pod` differs from the last pod of `batch`. */
static unsigned get_differing_parts(const struct pod_batch *batch, const struct pod *pod)
{
    const struct pod_rules *a = batch->spec.rules;
    const struct pod_rules *b = pod->spec.rules;
    bool has_equal_node_rules = a->node_selector == b->node_selector &&
                                a->required_nodes == b->required_nodes &&
                                a->preferred_nodes == b->preferred_nodes;
    return SIGNATURE_REQUESTS * !has_equal_requests(batch->spec.resources, pod->spec.resources) |
           SIGNATURE_TOLERATIONS * (a->tolerations != b->tolerations) |
           SIGNATURE_NODE_RULES * !has_equal_node_rules | SIGNATURE_PORTS * (a->ports != b->ports) |
           SIGNATURE_IMAGES *
               !(is_subset(a->images, b->images) && is_subset(b->images, a->images)) |
           SIGNATURE_VOLUMES * (batch->spec.volumes != pod->spec.volumes ||
                                a->image_volumes != b->image_volumes ||
                                a->has_local_storage != b->has_local_storage) |
           SIGNATURE_LABELS *
               (batch->labels != pod->labels ||
                batch->deferred_labels_hash != deferred_labels_hash(pod->labels, pod->object)) |
           SIGNATURE_NODE_FEATURES * (a->node_features != b->node_features);
}

bool pod_batch_begin_cycle(struct pod_batch *batch, const struct queued_pod *queued,
                           int64_t attempt)
{
    const struct pod *pod = queued->pod;
    unsigned parts = get_signature_parts(queued->profile, pod);
    if (!parts)
        return false;
    if (!batch->chosen_node || attempt != batch->attempt + 1 || queued->profile != batch->profile ||
        parts & get_differing_parts(batch, pod))
        batch->heap.count = 0;
    batch->profile = queued->profile;
    batch->spec = pod->spec;
    batch->labels = pod->labels;
    batch->deferred_labels_hash = deferred_labels_hash(pod->labels, pod->object);
    batch->attempt = attempt;
    batch->previous_node = batch->chosen_node;
    batch->hinted_node = batch->chosen_node = NULL;
    return true;
}

/* The heap. Its layout decides ties, so the operations are those of Go's container/heap. */

static void sift_down(struct pod_batch *batch, uint32_t index)
{
    struct batched_node *items = batch->heap.items;
    struct batched_node moved = items[index];
    for (uint32_t child; (child = 2 * index + 1) < batch->heap.count; index = child) {
        child += child + 1 < batch->heap.count && items[child + 1].total > items[child].total;
        if (items[child].total <= moved.total)
            break;
        items[index] = items[child];
    }
    items[index] = moved;
}

static void heapify_nodes(struct pod_batch *batch)
{
    for (uint32_t index = batch->heap.count / 2; index--;)
        sift_down(batch, index);
}

/* `index` must hold a node with the highest total. */
static struct node *remove_node(struct pod_batch *batch, uint32_t index)
{
    struct node *node = batch->heap.items[index].node;
    batch->heap.items[index] = batch->heap.items[--batch->heap.count];
    sift_down(batch, index);
    return node;
}

/* Returns the weighted sum in `lane` of the plugins whose `normalizes_scores` is `is_normalized`.
 */
static int64_t sum_scores(const struct score_state *scoring, int lane, bool is_normalized)
{
    int64_t sum = 0;
    for (const struct score_column *column = scoring->columns;
         column < scoring->columns + scoring->column_count; column++)
        if (column->instance->plugin->normalizes_scores == is_normalized)
            sum += column->instance->weight * column->scores[column->is_uniform ? 0 : lane];
    return sum;
}

/* Appends the previous node with fresh scores, and normalizes all scores over the heap's nodes.
 * Returns false if a node was deleted or a plugin fails. */
static bool rescore_nodes(struct pod_batch *batch, struct score_state *scoring,
                          struct filter_state *filtering)
{
    VECTOR_PUSH(&batch->heap, (struct batched_node){.node = batch->previous_node});
    EACH_IN (entry, &batch->heap)
        if (!node_exists(entry->node))
            return false;
    EACH_IN (entry, &batch->heap)
        bitset_set(filtering->feasible.items, entry->node->position);
    filtering->feasible_count = (int)batch->heap.count;
    bool is_scored = score_run_plugins(scoring, filtering);
    const int32_t *mask = score_batch_get_mask(&scoring->batch); /* before its source is cleared */
    int node_count = filtering->cycle.cluster->node_count;
    memset(filtering->feasible.items, 0, (size_t)bitset_word_count(node_count) * sizeof(uint64_t));
    filtering->feasible_count = 0;
    string_buffer_clear(&filtering->cycle.message);
    if (!is_scored)
        return false;

    int32_t *lanes = arena_alloc(scoring->batch.arena, (size_t)node_count * sizeof *lanes);
    for (int lane = 0; lane < scoring->batch.lanes; lane++)
        if (mask[lane])
            lanes[scoring->batch.position[lane]] = lane;
    batch->heap.items[batch->heap.count - 1].absolute_total =
        sum_scores(scoring, lanes[batch->previous_node->position], false);
    EACH_IN (entry, &batch->heap)
        entry->total =
            entry->absolute_total + sum_scores(scoring, lanes[entry->node->position], true);
    heapify_nodes(batch);
    return true;
}

const struct node *pod_batch_pop_hint(struct pod_batch *batch, struct score_state *scoring,
                                      struct filter_state *filtering)
{
    const struct cluster *cluster = filtering->cycle.cluster;
    if (!batch->heap.count || cluster->now - batch->created_at > MAX_BATCH_AGE ||
        !node_exists(batch->previous_node))
        return NULL;
    uint64_t unschedulable_plugins = filtering->unschedulable_plugins;
    bool still_fits = !filter_check_node(filtering, batch->previous_node, NULL).rejected;
    filtering->unschedulable_plugins = unschedulable_plugins;
    if (still_fits &&
        !(cluster->features->batch_rescoring && rescore_nodes(batch, scoring, filtering)))
        return NULL;
    return batch->hinted_node = remove_node(batch, 0);
}

void pod_batch_store_result(struct pod_batch *batch, const struct score_state *scoring,
                            const struct filter_state *filtering, struct tie_rule tie_rule,
                            struct node *chosen_node)
{
    const struct cluster *cluster = filtering->cycle.cluster;
    batch->chosen_node = chosen_node;
    if (chosen_node == batch->hinted_node)
        return;
    batch->heap.count = 0;
    if (filtering->feasible_count == 1)
        return;
    batch->created_at = cluster->now;
    const int32_t *lanes = found_order_list_lanes(&scoring->batch, filtering->scan_start, tie_rule);
    for (const int32_t *lane = lanes; lane < lanes + scoring->batch.node_count; lane++) {
        int64_t absolute_total = sum_scores(scoring, *lane, false);
        VECTOR_PUSH(&batch->heap,
                    (struct batched_node){cluster->columns.nodes[scoring->batch.position[*lane]],
                                          absolute_total + sum_scores(scoring, *lane, true),
                                          absolute_total});
    }
    heapify_nodes(batch);
    uint32_t chosen_index = 0; /* another tie rule may not have chosen the root */
    while (batch->heap.items[chosen_index].node != chosen_node)
        chosen_index++;
    remove_node(batch, chosen_index);
}

void pod_batch_free(struct pod_batch *batch)
{
    VECTOR_FREE(&batch->heap);
}
