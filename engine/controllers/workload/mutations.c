#include "engine/controllers/workload/mutations.h"

#include "engine/controllers/workload/controller.h"
#include "engine/model/request.h"

/* Containers */

/* The four versions of a container's requests or limits. */
struct amount_versions {
    const struct amounts *current, *template, *admitted, *sibling;
};

/* A default of a modelled LimitRange is left to that LimitRange, which may have changed. */
static const struct amounts *merge_amounts(struct interner *interner, struct amount_versions from)
{
    const struct amounts *merged = from.current;
    EACH (amount, from.sibling) {
        int64_t original = amounts_get_or_absent(from.template, amount->name);
        struct amount mutated = *amount;
        if (original != mutated.milli &&
            amounts_get_or_absent(from.current, amount->name) == original &&
            amounts_get_or_absent(from.admitted, amount->name) == original)
            merged = amounts_with_defaults(interner, amounts_make(interner, &mutated, 1), merged);
    }
    return merged;
}

static void merge_container(struct interner *interner, const struct pod_mutations *mutations,
                            struct container *container)
{
    const struct container *template = find_container(&mutations->template->spec, container->name);
    const struct container *admitted = find_container(&mutations->admitted, container->name);
    const struct container *sibling = find_container(&mutations->sibling->spec, container->name);
    if (!template || !admitted || !sibling)
        return;
    container->requests =
        merge_amounts(interner, (struct amount_versions){container->requests, template->requests,
                                                         admitted->requests, sibling->requests});
    container->limits =
        merge_amounts(interner, (struct amount_versions){container->limits, template->limits,
                                                         admitted->limits, sibling->limits});
}

static const struct pod_resources *merge_containers(struct interner *interner,
                                                    const struct pod_mutations *mutations,
                                                    const struct pod_spec *spec)
{
    const struct containers *dumped = mutations->sibling->spec.resources->containers;
    VECTOR(struct container) containers = {0};
    EACH (original, spec->resources->containers) {
        struct container container = *original;
        if (!mutations->containers_only)
            merge_container(interner, mutations, &container);
        VECTOR_PUSH(&containers, container);
    }
    bool has_injected =
        LIST_COUNT(dumped) > LIST_COUNT(mutations->template->spec.resources->containers);
    uint32_t init_count = 0;
    EACH (original, dumped) {
        if (!has_injected || find_container(&mutations->template->spec, original->name) ||
            find_container(spec, original->name))
            continue;
        struct container container = *original;
        container.status_requests = NULL;
        uint32_t index = container.role == CONTAINER_REGULAR ? containers.count : init_count++;
        VECTOR_INSERT(&containers, index, container);
    }
    struct pod_resources resources = *spec->resources;
    resources.containers = INTERN_VECTOR(interner, &containers);
    VECTOR_FREE(&containers);
    return intern_struct_cached(interner, &resources, sizeof resources);
}

bool mutations_override_requests(const struct pod_mutations *mutations)
{
    if (mutations->containers_only)
        return false;
    EACH (container, mutations->template->spec.resources->containers) {
        const struct container *sibling =
            find_container(&mutations->sibling->spec, container->name);
        EACH (request, container->requests) {
            const struct amount *dumped =
                sibling ? amounts_find(sibling->requests, request->name) : NULL;
            if (dumped && dumped->milli != request->milli)
                return true;
        }
    }
    return false;
}

/* Rules */

static bool contains_toleration(const struct tolerations *tolerations,
                                const struct toleration *toleration)
{
    EACH (listed, tolerations)
        if (memcmp(listed, toleration, sizeof *listed) == 0)
            return true;
    return false;
}

/* ExtendedResourceToleration adds `toleration` only while the pod requests the resource. */
static bool is_for_removed_resource(const struct pod_mutations *mutations,
                                    const struct pod_spec *spec,
                                    const struct toleration *toleration)
{
    return toleration->key &&
           pod_request(mutations->template->spec.resources, toleration->key, 0) > 0 &&
           pod_request(spec->resources, toleration->key, 0) <= 0;
}

static const struct tolerations *merge_tolerations(struct interner *interner,
                                                   const struct pod_mutations *mutations,
                                                   const struct pod_spec *spec)
{
    const struct tolerations *merged = spec->rules->tolerations;
    EACH (toleration, mutations->sibling->spec.rules->tolerations)
        if (!contains_toleration(mutations->admitted.rules->tolerations, toleration) &&
            !contains_toleration(merged, toleration) &&
            !is_for_removed_resource(mutations, spec, toleration))
            merged = intern_list_append(interner, merged, toleration, sizeof *toleration);
    return merged;
}

static const struct labels *merge_node_selector(struct interner *interner,
                                                const struct pod_mutations *mutations,
                                                const struct labels *merged)
{
    EACH (label, mutations->sibling->spec.rules->node_selector) {
        symbol_t original = labels_get(mutations->template->spec.rules->node_selector, label->key);
        if (labels_get(merged, label->key) == original &&
            labels_get(mutations->admitted.rules->node_selector, label->key) == original)
            merged = labels_with(interner, merged, label->key, label->value);
    }
    return merged;
}

/* Webhooks append to these lists. The other entries differ by their merged matchLabelKeys. */
static void append_pod_terms(struct interner *interner, const struct pod_rules *template,
                             const struct pod_rules *sibling, struct pod_rules *rules)
{
    for (int list = 0; list < TERM_LIST_COUNT; list++) {
        const struct pod_terms *terms = sibling->terms[list];
        for (size_t i = LIST_COUNT(template->terms[list]); i < LIST_COUNT(terms); i++)
            rules->terms[list] = intern_list_append(interner, rules->terms[list], &terms->items[i],
                                                    sizeof *terms->items);
    }
    for (size_t i = LIST_COUNT(template->spread); i < LIST_COUNT(sibling->spread); i++)
        rules->spread = intern_list_append(interner, rules->spread, &sibling->spread->items[i],
                                           sizeof *sibling->spread->items);
}

/* Returns `dumped` if a webhook set that class and it is in the input, else NULL. */
static symbol_t find_added_class(const struct apiserver *api, enum kind kind, symbol_t admitted,
                                 symbol_t dumped)
{
    return dumped && dumped != admitted && apiserver_find_object(api, kind, NULL, dumped) ? dumped
                                                                                          : NULL;
}

static const struct pod_rules *merge_rules(struct apiserver *api,
                                           const struct pod_mutations *mutations,
                                           const struct pod_object *pod)
{
    const struct pod_rules *template = mutations->template->spec.rules;
    const struct pod_rules *admitted = mutations->admitted.rules;
    const struct pod_rules *sibling = mutations->sibling->spec.rules;
    struct pod_rules rules = *pod->spec.rules;
    rules.tolerations = merge_tolerations(api->interner, mutations, &pod->spec);
    rules.node_selector = merge_node_selector(api->interner, mutations, rules.node_selector);
    append_pod_terms(api->interner, template, sibling, &rules);
    /* The required node affinity of a DaemonSet's pod names its node. */
    if (rules.required_nodes == template->required_nodes && sibling->required_nodes &&
        pod->meta.owner->kind != KIND_DAEMON_SET)
        rules.required_nodes = sibling->required_nodes;
    if (rules.preferred_nodes == template->preferred_nodes && sibling->preferred_nodes)
        rules.preferred_nodes = sibling->preferred_nodes;
    if (rules.scheduler_name == template->scheduler_name)
        rules.scheduler_name = sibling->scheduler_name;
    if (!rules.priority_class && !template->priority_class)
        rules.priority_class = find_added_class(api, KIND_PRIORITY_CLASS, admitted->priority_class,
                                                sibling->priority_class);
    if (!rules.runtime_class && !template->runtime_class)
        rules.runtime_class =
            find_added_class(api, KIND_RUNTIME_CLASS, NULL, sibling->runtime_class);
    return intern_struct(api->interner, &rules, sizeof rules);
}

void mutations_apply(struct apiserver *api, const struct pod_mutations *mutations,
                     struct pod_object *pod)
{
    if (!mutations->sibling)
        return;
    if (!mutations->containers_only)
        pod->spec.rules = merge_rules(api, mutations, pod);
    pod->spec.resources = merge_containers(api->interner, mutations, &pod->spec);
}
