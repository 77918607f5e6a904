/* Recomputes every index by brute force from the nodes and their pods, and compares the results. */
#include "engine/base/bitset.h"
#include "engine/cluster/cluster.h"

static double compute_request(const struct features *features, const struct pod *pod,
                              const struct resource *resource, bool non_zero)
{
    if (resource->slot == SLOT_PODS)
        return 1;
    int64_t milli = non_zero ? pod_request_non_zero(pod->spec.resources, resource->name, features)
                             : pod_request(pod->spec.resources, resource->name, REQUEST_ASSIGNED);
    return (double)resource_to_units(resource->name, MAX(milli, 0));
}

static bool is_in_range(const struct amount_range *ranges, const double *column, int position)
{
    struct amount_range range = ranges[position / WORD_BITS];
    return range.min <= column[position] && column[position] <= range.max;
}

static bool is_resource_consistent(const struct cluster *cluster, const struct node *node,
                                   const struct resource *resource)
{
    double requested = 0;
    double non_zero = 0;
    double nominated = 0;
    EACH_IN (pod, &node->pods) {
        requested += compute_request(cluster->features, *pod, resource, false);
        non_zero += compute_request(cluster->features, *pod, resource, true);
    }
    EACH_IN (pod, &node->nominated_pods)
        if (pod_priority(*pod) >= cluster->nominations.min_priority)
            nominated += compute_request(cluster->features, *pod, resource, false);
    double allocatable = (double)resource_to_units(
        resource->name, amounts_get(node->state.allocatable, resource->name));
    int position = node->position;
    return resource->allocatable[position] == allocatable &&
           resource->requested[position] == requested &&
           resource->free[position] == allocatable - requested - nominated &&
           is_in_range(resource->allocatable_ranges, resource->allocatable, position) &&
           is_in_range(resource->free_ranges, resource->free, position) &&
           (!resource->non_zero_requested || resource->non_zero_requested[position] == non_zero);
}

static bool check_row(const struct cluster *cluster, const struct node *node, struct error *error)
{
    const struct columns *columns = &cluster->columns;
    int position = node->position;
    if (columns->nodes[position] != node || columns->position_by_id.items[node->id] != position ||
        columns->cordoned[position] != node->state.unschedulable)
        return error_set(error, "%s: inconsistent row", node->name);
    EACH_IN (resource, &columns->resources)
        if ((*resource)->counted && !is_resource_consistent(cluster, node, *resource))
            return error_set(error, "%s: inconsistent %s", node->name, (*resource)->name);
    EACH_IN (topology, &columns->topologies) {
        const void *value = node->state.taints;
        if ((*topology)->key)
            value = labels_get(node->state.labels, (*topology)->key);
        if ((*topology)->values.items[(*topology)->domain[position]] != value)
            return error_set(error, "%s: inconsistent domain", node->name);
    }
    int32_t lowest = INT32_MAX;
    EACH_IN (pod, &node->pods) {
        if ((*pod)->node != node || pod_priority(*pod) > lowest)
            return error_set(error, "%s: %s is misordered in node->pods", node->name,
                             pod_name(*pod));
        lowest = pod_priority(*pod);
    }
    return columns->lowest_priority[position] == lowest ||
           error_set(error, "%s: inconsistent lowest priority", node->name);
}

static bool are_domain_counts_consistent(const struct cluster *cluster,
                                         const struct domain_counts *totals)
{
    int32_t *counts = memory_alloc_zeroed(totals->size, sizeof *counts);
    int64_t total = 0;
    EACH_IN (entry, &totals->source->entries) {
        const struct node *node = cluster->nodes.items[entry->node];
        if (!node_exists(node) ||
            (totals->eligible && !bitset_test(totals->eligible, node->position)))
            continue;
        int32_t index =
            totals->topology ? totals->topology->domain[node->position] : node->position;
        if (index || !totals->topology) {
            counts[index] += entry->count;
            total += entry->count;
        }
    }
    bool consistent = total == totals->total &&
                      memcmp(counts, totals->counts, totals->size * sizeof *counts) == 0;
    EACH_IN (node, &cluster->nodes)
        if (totals->occupied && node_exists(*node))
            consistent &= bitset_test(totals->occupied, (*node)->position) ==
                          (counts[totals->topology->domain[(*node)->position]] != 0);
    free(counts);
    return consistent;
}

static bool pod_matches(const struct cluster *cluster, const struct matcher *matcher,
                        const struct pod *pod)
{
    return matcher_matches_labels(matcher, pod_namespace(pod),
                                  map_get(&cluster->namespace_labels, pod_namespace(pod), NULL),
                                  pod->labels);
}

static int32_t sum_existing_term_weights(const struct cluster *cluster,
                                         const struct matcher *matcher,
                                         const struct existing_term *existing,
                                         const struct pod *pod)
{
    const struct pod_terms *terms = pod->spec.rules->terms[existing->list];
    int32_t sum = 0;
    EACH (term, terms)
        if (!pod_terms_find_invalid(terms) && term->topology_key == existing->topology_key &&
            pod_index_get_existing_term_matcher(&cluster->index, pod_namespace(pod), term) ==
                matcher)
            sum += existing->list >= TERMS_PREFERRED_AFFINITY ? (int32_t)term->weight : 1;
    return sum;
}

static bool are_node_counts_consistent(const struct cluster *cluster, const struct matcher *matcher,
                                       const struct node *node)
{
    int32_t placed[COUNT_OF(matcher->placed)] = {0};
    EACH_IN (pod, &node->pods) {
        bool matches = pod_matches(cluster, matcher, *pod);
        placed[PODS_ALL] += matches;
        placed[PODS_NOT_TERMINATING] += matches && !(*pod)->terminating;
    }
    for (size_t subset = 0; subset < COUNT_OF(placed); subset++)
        if (matcher->placed[subset] &&
            node_counts_get(matcher->placed[subset], node) != placed[subset])
            return false;
    EACH_IN (existing, &matcher->existing_terms) {
        int32_t sum = 0;
        EACH_IN (pod, &node->pods)
            sum += sum_existing_term_weights(cluster, matcher, *existing, *pod);
        if (node_counts_get(&(*existing)->counts, node) != sum)
            return false;
    }
    return true;
}

static bool are_links_consistent(const struct cluster *cluster, const struct pod_class *class)
{
    uint32_t matching = 0;
    EACH_IN (matcher, &cluster->index.all_matchers)
        matching += pod_matches(cluster, *matcher, class->pods.items[0]);
    EACH_IN (matcher, &class->matchers)
        if (!matcher_matches(*matcher, class))
            return false;
    return matching == class->matchers.count;
}

static bool check_pod_index(const struct cluster *cluster, struct error *error)
{
    EACH_IN (class, &cluster->index.all_classes)
        if ((*class)->pods.count && !are_links_consistent(cluster, *class))
            return error_set(error, "%s: inconsistent matchers", pod_name((*class)->pods.items[0]));
    for (uint32_t i = 0; i < cluster->index.all_matchers.count; i++)
        EACH_IN (node, &cluster->nodes)
            if (!are_node_counts_consistent(cluster, cluster->index.all_matchers.items[i], *node))
                return error_set(error, "%s: inconsistent count of matching pods", (*node)->name);
    EACH_IN (totals, &cluster->domain_counts.persistent)
        if ((*totals)->source && !are_domain_counts_consistent(cluster, *totals))
            return error_set(error, "persistent domain counts are stale");
    EACH_IN (totals, &cluster->domain_counts.small)
        if ((*totals)->source && !are_domain_counts_consistent(cluster, *totals))
            return error_set(error, "small domain counts are stale");
    return true;
}

static bool set_contains_node(const uint64_t *set, const struct node *node)
{
    return !set || bitset_test(set, node->position);
}

static bool check_node_sets(const struct cluster *cluster, const struct pod *pod,
                            struct error *error)
{
    const struct pod_rules *rules = pod->spec.rules;
    const uint64_t *accepted = node_set_match_pod_rules(cluster, rules);
    const uint64_t *tolerated = node_set_match_tolerations(cluster, rules->tolerations);
    EACH_IN (entry, &cluster->nodes) {
        const struct node *node = *entry;
        if (node_exists(node) &&
            (set_contains_node(accepted, node) !=
                 pod_rules_accept_node(rules, node->name, node->state.labels) ||
             set_contains_node(tolerated, node) !=
                 !taints_find_untolerated(node->state.taints, rules->tolerations)))
            return error_set(error, "%s: inconsistent node set for %s", node->name, pod_name(pod));
    }
    return true;
}

bool cluster_check(struct cluster *cluster, struct error *error)
{
    EACH_IN (node, &cluster->nodes)
        if (node_exists(*node) && !check_row(cluster, *node, error))
            return false;
    EACH_IN (class, &cluster->index.all_classes)
        EACH_IN (pod, &(*class)->pods)
            if (!(*pod)->node && !check_node_sets(cluster, *pod, error))
                return false;
    return check_pod_index(cluster, error) && resource_trackers_check(cluster, error);
}
