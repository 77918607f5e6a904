/* What the pods of a workload request, and which flavors they accept. */
#include "engine/apiserver/admission/admission.h"
#include "engine/controllers/kueue/internal.h"
#include "engine/model/quantity.h"

/* Requests */

static bool is_excluded(const struct kueue *kueue, symbol_t resource)
{
    EACH (prefix, kueue->configuration->excluded_resource_prefixes)
        if (strncmp(resource, *prefix, strlen(*prefix)) == 0)
            return true;
    return false;
}

/* `set->requests` must have capacity for another item. */
static void add_request(struct pod_set *set, symbol_t resource, int64_t milli)
{
    uint32_t index = 0;
    while (index < set->request_count && set->requests[index].resource != resource)
        index++;
    if (index == set->request_count)
        set->requests[set->request_count++] = (struct pod_request){.resource = resource};
    set->requests[index].amount = quantity_add(set->requests[index].amount, milli);
}

static void add_transformed_request(const struct kueue *kueue, struct pod_set *set,
                                    symbol_t resource, int64_t milli)
{
    bool is_replaced = false;
    EACH (transformation, kueue->configuration->transformations) {
        if (transformation->input != resource)
            continue;
        is_replaced = transformation->replaces_input;
        EACH (output, transformation->outputs)
            add_request(set, output->name,
                        amount_multiply(output->milli, quantity_round_up(milli)));
    }
    if (!is_replaced)
        add_request(set, resource, milli);
}

void pod_set_init(struct kueue *kueue, struct pod_set *set, const struct pod_rules *rules,
                  const struct pod_resources *resources, int32_t count)
{
    pod_request_names(resources, &kueue->resource_names);
    size_t capacity = kueue->resource_names.names.count + 1;
    EACH (transformation, kueue->configuration->transformations)
        capacity += LIST_COUNT(transformation->outputs);
    *set = (struct pod_set){
        .rules = rules,
        .requests =
            arena_alloc(interner_get_arena(kueue->api->interner), capacity * sizeof *set->requests),
        .count = count,
    };
    EACH_IN (name, &kueue->resource_names.names) {
        int64_t milli = pod_request(resources, *name, REQUEST_TO_FIT);
        if (milli != REQUEST_ABSENT && !is_excluded(kueue, *name))
            add_transformed_request(kueue, set, *name, milli);
    }
    add_request(set, resource_pods, MILLI);
    for (struct pod_request *request = set->requests; request < set->requests + set->request_count;
         request++)
        request->amount = resource_to_units(request->resource, request->amount);
}

int32_t pod_set_init_from_template(struct kueue *kueue, struct pod_set *set,
                                   const struct pod_object *template, int32_t count)
{
    struct pod_spec admitted = template->spec;
    bool is_rejected = admission_admit_pod(kueue->api, template, &admitted);
    pod_set_init(kueue, set, template->spec.rules, admitted.resources, count);
    /* The Job controller reports any other rejection when it creates the pods. */
    if (is_rejected)
        set->violation =
            limit_ranges_find_violation(kueue, template->meta.namespace, admitted.resources);
    return admitted.rules->priority;
}

bool pod_sets_have_same_requests(const struct pod_set *a, const struct pod_set *b)
{
    if (a->request_count != b->request_count)
        return false;
    for (uint32_t i = 0; i < a->request_count; i++)
        if (a->requests[i].resource != b->requests[i].resource ||
            a->requests[i].amount != b->requests[i].amount)
            return false;
    return true;
}

/* Flavors */

/* Only the keys that a flavor of the group defines take part in the match. */
static bool is_flavor_key(const struct kueue *kueue, const struct resource_group *group,
                          symbol_t key)
{
    EACH (quota, group->flavors) {
        const struct resource_flavor_object *flavor = topology_find_flavor(kueue, quota->name);
        if (flavor && labels_get(flavor->node_labels, key))
            return true;
    }
    return false;
}

static bool term_accepts_labels(const struct kueue *kueue, const struct resource_group *group,
                                const struct node_term *term, const struct labels *labels)
{
    EACH (requirement, term->labels)
        if (!requirement_accepts(requirement, labels_get(labels, requirement->key)) &&
            is_flavor_key(kueue, group, requirement->key))
            return false;
    return true;
}

static bool rules_accept_labels(const struct kueue *kueue, const struct resource_group *group,
                                const struct pod_rules *rules, const struct labels *labels)
{
    EACH (label, rules->node_selector)
        if (labels_get(labels, label->key) != label->value &&
            is_flavor_key(kueue, group, label->key))
            return false;
    EACH (term, rules->required_nodes)
        if (term_accepts_labels(kueue, group, term, labels))
            return true;
    return !LIST_COUNT(rules->required_nodes);
}

static const struct taint *find_untolerated_taint(const struct resource_flavor_object *flavor,
                                                  const struct pod_rules *rules)
{
    EACH (taint, flavor->node_taints)
        if (taint->effect != EFFECT_PREFER_NO_SCHEDULE &&
            !tolerations_find_match(rules->tolerations, taint) &&
            !tolerations_find_match(flavor->tolerations, taint))
            return taint;
    return NULL;
}

bool flavor_accepts_pod(const struct kueue *kueue, const struct resource_group *group,
                        symbol_t flavor, const struct pod_rules *rules,
                        struct string_buffer *reason)
{
    const struct resource_flavor_object *object = topology_find_flavor(kueue, flavor);
    const struct taint *taint = object ? find_untolerated_taint(object, rules) : NULL;
    if (object && !taint && rules_accept_labels(kueue, group, rules, object->node_labels))
        return true;
    if (!reason)
        return false;
    if (!object)
        string_buffer_printf(reason, "flavor %s not found", flavor);
    else if (taint)
        string_buffer_printf(reason, "untolerated taint {%s %s %s <nil>} in flavor %s", taint->key,
                             taint->value ? taint->value : "", taint_effect_names[taint->effect],
                             flavor);
    else
        string_buffer_printf(reason, "flavor %s doesn't match node affinity", flavor);
    return false;
}

/* Equal masks have one address. */
static const uint64_t *get_eligible_flavors(struct cluster_queue *queue,
                                            const struct pod_rules *rules)
{
    struct kueue *kueue = queue->kueue;
    const uint64_t *cached = map_get(&kueue->topology.eligible_flavors, queue, rules);
    if (cached)
        return cached;
    uint64_t masks[MAX_RESOURCE_GROUPS] = {0};
    for (uint32_t g = 0; g < queue->group_count; g++) {
        const struct resource_group *group = queue->groups[g].spec;
        for (size_t f = 0; f < group->flavors->count; f++)
            if (flavor_accepts_pod(kueue, group, group->flavors->items[f].name, rules, NULL))
                masks[g] |= UINT64_C(1) << f;
    }
    cached = intern_struct(kueue->api->interner, masks, sizeof masks);
    map_put(&kueue->topology.eligible_flavors, queue, rules, (void *)cached);
    return cached;
}

/* Returns the index of `resource` in `queue`, or its resource count if it does not cover it. */
static uint32_t find_resource(const struct cluster_queue *queue, symbol_t resource)
{
    uint32_t index = 0;
    while (index < queue->resources.count && queue->resources.items[index] != resource)
        index++;
    return index;
}

void pod_set_bind_to_queue(struct pod_set *set, struct cluster_queue *queue)
{
    uint32_t resource_count = queue->resources.count;
    set->eligible_flavors = get_eligible_flavors(queue, set->rules);
    set->uncovered_resource = NULL;
    set->amounts =
        arena_alloc(&queue->kueue->topology.arena, resource_count * sizeof *set->amounts);
    for (uint32_t r = 0; r < resource_count; r++)
        set->amounts[r] = NOT_REQUESTED;
    for (uint32_t i = 0; i < set->request_count; i++) {
        const struct pod_request *request = &set->requests[i];
        uint32_t index = find_resource(queue, request->resource);
        if (index < resource_count)
            set->amounts[index] = request->amount;
        else if (request->resource != resource_pods)
            set->uncovered_resource = request->resource;
    }
}

void pod_set_assign_flavors(struct pod_set *set, const struct cluster_queue *queue,
                            const uint8_t *flavor_indexes)
{
    for (struct pod_request *request = set->requests; request < set->requests + set->request_count;
         request++) {
        request->flavor = NULL;
        for (uint32_t g = 0; g < queue->group_count; g++) {
            const struct resource_group *group = queue->groups[g].spec;
            if (symbols_contain(group->covered_resources, request->resource))
                request->flavor = group->flavors->items[flavor_indexes[g]].name;
        }
    }
}

static bool is_first_of_flavor(const struct pod_set *set, uint32_t index)
{
    for (uint32_t i = 0; i < index; i++)
        if (set->requests[i].flavor == set->requests[index].flavor)
            return false;
    return set->requests[index].flavor;
}

struct placement pod_set_get_placement(const struct kueue *kueue, const struct pod_set *set)
{
    struct interner *interner = kueue->api->interner;
    struct placement placement = {0};
    for (uint32_t i = 0; i < set->request_count; i++) {
        const struct resource_flavor_object *flavor =
            is_first_of_flavor(set, i) ? topology_find_flavor(kueue, set->requests[i].flavor)
                                       : NULL;
        if (!flavor)
            continue;
        if (!placement.node_selector && LIST_COUNT(flavor->node_labels))
            placement.node_selector = flavor->node_labels;
        EACH (label, flavor->node_labels)
            placement.node_selector =
                labels_with(interner, placement.node_selector, label->key, label->value);
        EACH (toleration, flavor->tolerations)
            placement.tolerations =
                intern_list_append(interner, placement.tolerations, toleration, sizeof *toleration);
    }
    return placement;
}
