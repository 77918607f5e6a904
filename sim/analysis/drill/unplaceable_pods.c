/* In a cluster transaction, adds an empty placeholder of each node class in each zone, except in
 * the failed domain, and another whenever one receives a pod. A pod that still fits nowhere is
 * unplaceable. */
#include "sim/analysis/drill/unplaceable_pods.h"
#include "engine/model/generated_node.h"
#include "sim/metrics/grouping.h"

struct symbol_set {
    VECTOR(symbol_t) list;
};

/* Nodes that, for the pending pods, differ only in zone, name and size. `state` has the maximum
 * allocatable amounts of the class. */
struct node_class {
    symbol_t name; /* of the node that `state` was copied from */
    struct node_state state;
};

struct placeholder_node {
    const struct node_class *class;
    symbol_t zone;
    const struct node *node;
};

struct placement_trial {
    struct interner *interner;
    struct symbol_set keys, zones;
    bool needs_devices;
    VECTOR(struct node_class) classes;
    VECTOR(struct placeholder_node) placeholders;
    struct node_simulator simulator;
};

static void add_unique(struct symbol_set *set, symbol_t symbol)
{
    EACH_IN (existing, &set->list)
        if (*existing == symbol)
            return;
    VECTOR_PUSH(&set->list, symbol);
}

static void add_label_keys(struct symbol_set *keys, const struct pod_rules *rules)
{
    EACH (label, rules->node_selector)
        add_unique(keys, label->key);
    EACH (term, rules->required_nodes)
        EACH (requirement, term->labels)
            add_unique(keys, requirement->key);
    EACH (constraint, rules->spread)
        add_unique(keys, constraint->topology_key);
    for (enum term_list list = 0; list <= TERMS_REQUIRED_ANTI_AFFINITY; list++)
        EACH (term, rules->terms[list])
            add_unique(keys, term->topology_key);
}

/* Returns the value of the label `key` of `class`; symbol_empty if it names the node or its zone.
 */
static symbol_t get_class_label(const struct node_class *class, symbol_t key)
{
    const struct labels *labels = class->state.labels;
    symbol_t value = labels_get(labels, key);
    bool is_identity = (value == labels_get_zone(labels) && strcasestr(key, "zone")) ||
                       value == class->name || value == labels_get(labels, label_hostname);
    return value && is_identity ? symbol_empty : value;
}

static bool is_same_class(const struct placement_trial *trial, const struct node_failure *failure,
                          const struct node_class *a, const struct node_class *b)
{
    EACH_IN (key, &trial->keys.list)
        if (get_class_label(a, *key) != get_class_label(b, *key))
            return false;
    return a->state.taints == b->state.taints && a->state.slices == b->state.slices &&
           !labels_get_zone(a->state.labels) == !labels_get_zone(b->state.labels) &&
           (strcmp(failure->domain, "zone") == 0 || strcmp(failure->domain, label_hostname) == 0 ||
            node_failure_get_domain_value(failure->domain, NULL, a->state.labels) ==
                node_failure_get_domain_value(failure->domain, NULL, b->state.labels));
}

static const struct amounts *max_amounts(struct interner *interner, const struct amounts *a,
                                         const struct amounts *b)
{
    if (a == b)
        return a;
    VECTOR(struct amount) maxima = {0};
    const struct amounts *merged = amounts_with_defaults(interner, a, b);
    EACH (amount, merged)
        VECTOR_PUSH(&maxima, (struct amount){amount->name,
                                             MAX(amount->milli, amounts_get(b, amount->name))});
    merged = amounts_make(interner, maxima.items, maxima.count);
    VECTOR_FREE(&maxima);
    return merged;
}

static void classify_node(struct placement_trial *trial, const struct node_failure *failure,
                          symbol_t name, struct node_state state)
{
    struct node_class candidate = {
        name,
        {.labels = state.labels,
         .taints = taints_without_transient(trial->interner, state.taints),
         .allocatable = state.allocatable,
         .csi_node = state.csi_node}};
    if (trial->needs_devices)
        candidate.state.slices =
            state.slices ? state.slices
                         : generated_node_find_input_slices(trial->simulator.api->input, name);
    add_unique(&trial->zones, labels_get_zone(state.labels));
    EACH_IN (class, &trial->classes) {
        if (is_same_class(trial, failure, class, &candidate)) {
            class->state.allocatable =
                max_amounts(trial->interner, class->state.allocatable, state.allocatable);
            return;
        }
    }
    VECTOR_PUSH(&trial->classes, candidate);
}

static void find_node_classes(struct placement_trial *trial, struct simulation *simulation,
                              const struct input *input, const struct node_failure *failure)
{
    EACH_IN (node, &simulation_get_cluster(simulation)->nodes)
        if ((*node)->object)
            classify_node(trial, failure, (*node)->name, (*node)->state);
    symbol_t name = cluster_transaction_get_next_node_name(&trial->simulator.transaction);
    for (uint32_t pool = 0; pool < input->node_pools.count; pool++)
        for (uint32_t zone = 0; zone < node_pool_count_groups(&input->node_pools.items[pool]);
             zone++)
            classify_node(trial, failure, name,
                          node_pools_build_node_state(simulation_get_apiserver(simulation),
                                                      (struct node_group){pool, zone}, name));
}

static struct node_state make_placeholder_state(const struct placement_trial *trial,
                                                const struct placeholder_node *placeholder)
{
    struct node_object template = {.meta = {.name = placeholder->class->name, .from_cluster = true},
                                   .state = placeholder->class->state};
    return generated_node_build_state(
        trial->interner, trial->simulator.api->input, &template,
        cluster_transaction_get_next_node_name(&trial->simulator.transaction), placeholder->zone);
}

static void add_placeholders(struct placement_trial *trial, const struct node_failure *failure)
{
    EACH_IN (class, &trial->classes)
        EACH_IN (zone, &trial->zones.list) {
            struct placeholder_node placeholder = {class, *zone, NULL};
            if (!*zone != !labels_get_zone(class->state.labels))
                continue;
            struct node_state state = make_placeholder_state(trial, &placeholder);
            if (symbols_contain(failure->values,
                                node_failure_get_domain_value(failure->domain, NULL, state.labels)))
                continue;
            placeholder.node = node_simulator_add_node(&trial->simulator, state);
            VECTOR_PUSH(&trial->placeholders, placeholder);
        }
}

static bool place_pod(struct placement_trial *trial, const struct pod *pod)
{
    const struct node *node = node_simulator_place_pod(&trial->simulator, pod, NULL);
    EACH_IN (placeholder, &trial->placeholders)
        if (placeholder->node == node)
            placeholder->node = node_simulator_add_node(&trial->simulator,
                                                        make_placeholder_state(trial, placeholder));
    return node;
}

/* Returns the distinct failure reasons of `pod` on the placeholder with the fewest failures, or
 * NULL if no placeholder rejects it. */
static const struct symbols *find_blocking_reasons(struct placement_trial *trial,
                                                   struct scheduler *scheduler, struct pod *pod)
{
    struct filter_failures failures = {0};
    struct symbol_set reasons = {0};
    uint32_t min_failure_count = UINT32_MAX;
    EACH_IN (placeholder, &trial->placeholders) {
        inspect_filters(scheduler, pod, placeholder->node, &failures);
        if (!failures.list.count || failures.list.count >= min_failure_count)
            continue;
        min_failure_count = failures.list.count;
        reasons.list.count = 0;
        EACH_IN (failure, &failures.list)
            add_unique(&reasons, failure->reason);
    }
    const struct symbols *list = INTERN_VECTOR(trial->interner, &reasons.list);
    VECTOR_FREE(&reasons.list);
    VECTOR_FREE(&failures.list);
    return list;
}

void find_unplaceable_pods(struct simulation *simulation, const struct input *input,
                           const struct node_failure *failure, const struct pod_list *pending,
                           struct pod_placeability *results)
{
    struct pod *const *pods = pending->pods.items;
    struct placement_trial trial = {.interner = simulation_get_cluster(simulation)->interner};
    node_simulator_begin(&trial.simulator, simulation_get_apiserver(simulation));
    for (uint32_t i = 0; i < pending->pods.count; i++) {
        add_label_keys(&trial.keys, pods[i]->spec.rules);
        trial.needs_devices |= dra_pod_uses_devices(simulation_get_cluster(simulation), pods[i]);
    }
    find_node_classes(&trial, simulation, input, failure);
    add_placeholders(&trial, failure);
    /* Placing one pod can satisfy the affinity or the spread constraint of another. */
    for (bool progress = true; progress;) {
        progress = false;
        for (uint32_t i = 0; i < pending->pods.count; i++)
            if (!results[i].is_placeable && place_pod(&trial, pods[i])) {
                results[i].is_placeable = true;
                progress = true;
            }
    }
    for (uint32_t i = 0; i < pending->pods.count; i++)
        if (!results[i].is_placeable)
            results[i].reasons =
                i && !results[i - 1].is_placeable && pods_are_equivalent(pods[i], pods[i - 1])
                    ? results[i - 1].reasons
                    : find_blocking_reasons(&trial, simulation_get_scheduler(simulation), pods[i]);
    node_simulator_end(&trial.simulator);
    VECTOR_FREE(&trial.keys.list);
    VECTOR_FREE(&trial.zones.list);
    VECTOR_FREE(&trial.classes);
    VECTOR_FREE(&trial.placeholders);
}
