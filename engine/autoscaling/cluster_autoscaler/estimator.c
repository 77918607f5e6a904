/* Estimates how many new nodes of one group the pending pods need. Upstream:
 * estimator/binpacking_estimator.go and decreasing_pod_orderer.go. */
#include "engine/autoscaling/cluster_autoscaler/internal.h"

struct estimate {
    struct scan *scan;
    struct group_state *group;
    int32_t max_node_count;
    struct node_ring new_nodes;
    bool is_last_node_empty;
    /* Upstream counts every node that gets a pod, even an existing or a booting one. */
    struct map used_nodes;
    double requested[SLOT_MEMORY + 1];
    struct expansion_option option;
};

struct scored_group {
    const struct pod_group_entry *pods;
    double score;
};

static double get_template_amount(const struct amounts *amounts, const struct resource *resource)
{
    return (double)resource_to_units(resource->name, amounts_get(amounts, resource->name));
}

static double compute_score(const struct pod *pod, const struct node_pool *pool)
{
    double score = 0;
    for (enum resource_slot slot = SLOT_CPU; slot <= SLOT_MEMORY; slot++) {
        const struct resource_request *request = &pod->requests->items[slot];
        double allocatable =
            get_template_amount(pool->template->state.allocatable, request->resource);
        score += allocatable > 0 ? request->to_fit / allocatable : 0;
    }
    return score;
}

static int compare_scores_descending(const void *left, const void *right)
{
    const struct scored_group *a = left;
    const struct scored_group *b = right;
    return a->score != b->score ? COMPARE(b->score, a->score) : COMPARE(a->pods, b->pods);
}

static struct node *get_last_node(const struct estimate *estimate)
{
    uint32_t count = estimate->new_nodes.nodes.count;
    return count ? estimate->new_nodes.nodes.items[count - 1] : NULL;
}

static void count_placed_pod(struct estimate *estimate, const struct pod *pod,
                             const struct node *node)
{
    estimate->is_last_node_empty &= node != get_last_node(estimate);
    map_put(&estimate->used_nodes, node, NULL, estimate);
    estimate->option.pod_count++;
    estimate->option.has_finite_pod |= !pod_is_recurring(pod);
    for (enum resource_slot slot = SLOT_CPU; slot <= SLOT_MEMORY; slot++)
        estimate->requested[slot] += pod->requests->items[slot].to_fit;
}

/* Returns true if `pod` has a hostname spread constraint, and the first filter that rejects it on
 * `node` is PodTopologySpread. */
static bool fails_hostname_spread(struct scan *scan, const struct pod *pod, const struct node *node)
{
    bool has_constraint = false;
    EACH (constraint, pod->spec.rules->spread)
        has_constraint |= constraint->topology_key == label_hostname;
    if (!has_constraint)
        return false;
    struct cluster_transaction *transaction = &scan->simulator.transaction;
    uint32_t savepoint = cluster_transaction_savepoint(transaction);
    struct filter_failures failures = {0};
    inspect_filters(scan->autoscaler->api->scheduler, cluster_transaction_add_pod(transaction, pod),
                    node, &failures);
    bool fails =
        failures.list.count && strcmp(failures.list.items[0].plugin, "PodTopologySpread") == 0;
    VECTOR_FREE(&failures.list);
    cluster_transaction_rollback_to(transaction, savepoint);
    return fails;
}

/* Places `pod` on the last node, or else on a new one. Returns that node, or NULL. */
static struct node *place_on_last_or_new_node(struct estimate *estimate, const struct pod *pod)
{
    struct scan *scan = estimate->scan;
    struct node *node = get_last_node(estimate);
    if (node && place_on_node(scan, pod, node))
        return node;
    if (node && fails_hostname_spread(scan, pod, node)) {
        node = place_round_robin(scan, pod, &estimate->new_nodes);
        node = node ? node : place_round_robin(scan, pod, &scan->ring);
        if (node)
            return node;
    }
    if (estimate->is_last_node_empty ||
        (int32_t)estimate->new_nodes.nodes.count >= estimate->max_node_count)
        return NULL;
    node = add_template_node(scan, estimate->group);
    VECTOR_PUSH(&estimate->new_nodes.nodes, node);
    estimate->is_last_node_empty = true;
    return place_on_node(scan, pod, node) ? node : NULL;
}

static void pack_pod_group(struct estimate *estimate, const struct pod_group_entry *pods)
{
    bool fits_earlier_nodes = true;
    EACH_IN (member, &pods->members) {
        const struct pod *pod = (*member)->pod;
        const struct node *node = fits_earlier_nodes
                                      ? place_round_robin(estimate->scan, pod, &estimate->new_nodes)
                                      : NULL;
        fits_earlier_nodes = node != NULL;
        node = node ? node : place_on_last_or_new_node(estimate, pod);
        if (!node)
            return;
        count_placed_pod(estimate, pod, node);
    }
}

/* Returns the sum, over cpu and memory, of the share of the new nodes' capacity that the pending
 * pods do not request. Upstream: expander/waste. */
static double compute_waste(const struct estimate *estimate)
{
    const struct node_pool *pool = estimate->group->pool;
    const struct amounts *capacity = get_pool_capacity(pool);
    double waste = 0;
    for (enum resource_slot slot = SLOT_CPU; slot <= SLOT_MEMORY; slot++) {
        const struct resource *resource =
            estimate->scan->autoscaler->api->cluster->columns.resources.items[slot];
        double total = estimate->option.node_count *
                       MAX(get_template_amount(capacity, resource),
                           get_template_amount(pool->template->state.allocatable, resource));
        waste += total > 0 ? (total - estimate->requested[slot]) / total : 0;
    }
    return waste;
}

struct expansion_option estimate_option(struct scan *scan, struct group_state *group,
                                        const bool *accepted, int32_t max_node_count)
{
    VECTOR(struct scored_group) order = {0};
    for (uint32_t i = 0; i < scan->pending.entries.count; i++) {
        const struct pod_group_entry *pods = &scan->pending.entries.items[i];
        if (accepted[i])
            VECTOR_PUSH(&order, (struct scored_group){
                                    pods, compute_score(pods->members.items[0]->pod, group->pool)});
    }
    VECTOR_SORT(&order, compare_scores_descending);
    struct capacity_cache cache = {0};
    struct estimate estimate = {.scan = scan,
                                .new_nodes.cache = &cache,
                                .group = group,
                                .max_node_count = max_node_count,
                                .option.group = group};
    uint32_t savepoint = cluster_transaction_savepoint(&scan->simulator.transaction);
    EACH_IN (entry, &order)
        pack_pod_group(&estimate, entry->pods);
    cluster_transaction_rollback_to(&scan->simulator.transaction, savepoint);
    estimate.option.node_count = (int32_t)estimate.used_nodes.count;
    estimate.option.waste = compute_waste(&estimate);
    estimate.option.node_count = MIN(estimate.option.node_count, max_node_count);
    capacity_cache_free(&cache);
    map_free(&estimate.used_nodes);
    VECTOR_FREE(&estimate.new_nodes.nodes);
    VECTOR_FREE(&order);
    return estimate.option;
}
