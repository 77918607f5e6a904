#include "engine/autoscaling/karpenter/pod_shape.h"

#include "engine/autoscaling/karpenter/requirements.h"
#include "engine/cluster/storage/storage.h"

const struct taint *taints_find_any_untolerated(const struct taints *taints,
                                                const struct tolerations *tolerations)
{
    EACH (taint, taints)
        if (!tolerations_find_match(tolerations, taint))
            return taint;
    return NULL;
}

/* Shapes */

static const struct selector *get_first_term(const struct node_selector *selector)
{
    return LIST_COUNT(selector) ? selector->items[0].labels : NULL;
}

/* Returns the index of the first of the heaviest `preferences`, which must not be empty. */
static size_t find_heaviest_preference(const struct node_preferences *preferences)
{
    size_t heaviest = 0;
    for (size_t i = 1; i < preferences->count; i++)
        heaviest =
            preferences->items[i].weight > preferences->items[heaviest].weight ? i : heaviest;
    return heaviest;
}

static void set_requests(struct shape_cache *cache, struct pod_shape *shape)
{
    const struct columns *columns = &cache->api->cluster->columns;
    struct resource_names names = {0};
    pod_request_names(shape->resources, &names);
    shape->requests = arena_alloc(&cache->arena, (names.names.count + 1) * sizeof *shape->requests);
    shape->requests[SLOT_PODS] =
        (struct shape_request){columns_get_resource(columns, resource_pods), 1};
    shape->request_count = SLOT_MEMORY + 1;
    EACH_IN (name, &names.names) {
        int64_t milli = MAX(pod_request(shape->resources, *name, REQUEST_TO_FIT), 0);
        struct shape_request request = {columns_get_resource(columns, *name),
                                        (double)resource_to_units(*name, milli)};
        if (*name == resource_cpu || *name == resource_memory)
            shape->requests[request.resource->slot] = request;
        else if (milli)
            shape->requests[shape->request_count++] = request;
    }
    VECTOR_FREE(&names.names);
}

static struct host_match *get_host_match(struct shape_cache *cache, const struct pod_shape *shape)
{
    struct interner *interner = cache->api->interner;
    const void *rules[] = {shape->requirements, shape->rules->tolerations, shape->rules->ports};
    const void *rules_key = intern_struct(interner, (const void *)rules, sizeof rules);
    const void *requests_key =
        intern_list(interner, shape->requests, shape->request_count, sizeof *shape->requests);
    struct host_match *match = map_get(&cache->matches, rules_key, requests_key);
    if (!match) {
        match = ARENA_NEW(&cache->arena, struct host_match);
        map_put(&cache->matches, rules_key, requests_key, match);
    }
    return match;
}

static struct pod_shape *create_shape(struct shape_cache *cache, const struct pod_rules *rules,
                                      const struct pod_resources *resources,
                                      const struct selector *volume_requirements)
{
    struct interner *interner = cache->api->interner;
    struct pod_shape *shape = ARENA_NEW(&cache->arena, struct pod_shape);
    *shape = (struct pod_shape){
        .rules = rules, .resources = resources, .volume_requirements = volume_requirements};
    shape->strict_requirements = selector_concatenate(
        interner,
        rules->node_selector ? selector_from_labels(interner, rules->node_selector) : NULL,
        get_first_term(rules->required_nodes));
    shape->requirements =
        selector_concatenate(interner, shape->strict_requirements, volume_requirements);
    const struct node_preferences *preferences = rules->preferred_nodes;
    if (preferences)
        shape->requirements = selector_concatenate(
            interner, shape->requirements,
            preferences->items[find_heaviest_preference(preferences)].term.labels);
    set_requests(cache, shape);
    shape->match = get_host_match(cache, shape);
    VECTOR_PUSH(&cache->shapes, shape);
    return shape;
}

static const struct pod_rules *remove_preferences(struct interner *interner,
                                                  const struct pod_rules *original)
{
    struct pod_rules rules = *original;
    rules.preferred_nodes = NULL;
    rules.terms[TERMS_PREFERRED_AFFINITY] = rules.terms[TERMS_PREFERRED_ANTI_AFFINITY] = NULL;
    rules.spread = NULL;
    EACH (constraint, original->spread)
        if (!constraint->soft)
            rules.spread =
                intern_list_append(interner, rules.spread, constraint, sizeof *constraint);
    return intern_struct(interner, &rules, sizeof rules);
}

static struct pod_shape *get_shape(struct shape_cache *cache, const struct pod_spec *spec,
                                   const struct selector *volume_requirements)
{
    struct interner *interner = cache->api->interner;
    const void *pair[] = {spec->rules, volume_requirements};
    const void *key = volume_requirements ? intern_struct(interner, (const void *)pair, sizeof pair)
                                          : spec->rules;
    struct pod_shape *shape = map_get(&cache->by_spec, key, spec->resources);
    if (!shape) {
        shape = create_shape(cache,
                             cache->ignores_preferences ? remove_preferences(interner, spec->rules)
                                                        : spec->rules,
                             spec->resources, volume_requirements);
        map_put(&cache->by_spec, key, spec->resources, shape);
    }
    return shape;
}

struct pod_shape *shape_from_spec(struct shape_cache *cache, const struct pod_spec *spec)
{
    return get_shape(cache, spec, NULL);
}

void shape_cache_clear(struct shape_cache *cache)
{
    EACH_IN (shape, &cache->shapes)
        VECTOR_FREE(&(*shape)->match->hosts.list);
    VECTOR_FREE(&cache->shapes);
    map_free(&cache->by_spec);
    map_free(&cache->matches);
    arena_free(&cache->arena);
}

/* Volumes */

/* A local volume's hostname is dropped, because no new node could have it. */
static const struct selector *add_claim_requirements(struct interner *interner,
                                                     const struct selector *selector,
                                                     const struct claim *claim)
{
    const struct volume_object *volume = claim->volume ? claim->volume->object : NULL;
    if (!volume) {
        const struct storage_class_object *class = claim_get_class(claim);
        return selector_concatenate(interner, selector,
                                    class ? get_first_term(class->allowed_topologies) : NULL);
    }
    EACH (requirement, get_first_term(volume->affinity))
        if (requirement->key != label_hostname || volume->disk.kind != DISK_OTHER)
            selector = intern_list_append(interner, selector, requirement, sizeof *requirement);
    return selector;
}

struct pod_shape *shape_from_pod(struct shape_cache *cache, const struct pod *pod)
{
    const struct selector *volume_requirements = NULL;
    EACH (volume, pod->spec.volumes) {
        const struct claim *claim =
            storage_get_pod_claim(cache->api->cluster->storage, pod, volume);
        if (claim)
            volume_requirements =
                add_claim_requirements(cache->api->interner, volume_requirements, claim);
    }
    return get_shape(cache, &pod->spec, volume_requirements);
}

static bool is_claim_usable(const struct claim *claim)
{
    if (!claim->object || claim->deleting || claim->object->lost)
        return false;
    return claim->volume ? claim->volume->object && claim->bound : claim_waits_for_consumer(claim);
}

const char *pod_find_ignore_reason(const struct apiserver *api, const struct pod *pod)
{
    if (!pod_uses_node(pod))
        return "it belongs to a DaemonSet or is a static pod";
    if (pod->spec.rules->resource_claims)
        return "it has resource claims";
    EACH (term, pod->spec.rules->required_nodes)
        if (term->fields)
            return "its node affinity has matchFields";
    EACH (volume, pod->spec.volumes) {
        const struct claim *claim = storage_get_pod_claim(api->cluster->storage, pod, volume);
        if (claim && !is_claim_usable(claim))
            return "one of its PersistentVolumeClaims is missing, is being deleted or cannot bind";
    }
    return NULL;
}

/* Relaxation */

/* Returns the interned `list`, whose items are `item_size` bytes at `items`, without item `index`.
 */
static const void *remove_item(struct interner *interner, const void *items, size_t count,
                               size_t item_size, size_t index)
{
    const void *list = intern_list(interner, items, index, item_size);
    for (size_t i = index + 1; i < count; i++)
        list = intern_list_append(interner, list, (const char *)items + i * item_size, item_size);
    return list;
}

#define REMOVE_ITEM(interner, list, index)                                                         \
    ((list) = remove_item(interner, (list)->items, (list)->count, sizeof((list)->items[0]), index))

static bool remove_heaviest_term(struct interner *interner, const struct pod_terms **terms)
{
    if (!*terms)
        return false;
    size_t heaviest = 0;
    for (size_t i = 1; i < (*terms)->count; i++)
        heaviest = (*terms)->items[i].weight > (*terms)->items[heaviest].weight ? i : heaviest;
    REMOVE_ITEM(interner, *terms, heaviest);
    return true;
}

static bool remove_next_preference(struct interner *interner, struct pod_rules *rules)
{
    if (LIST_COUNT(rules->required_nodes) > 1) {
        REMOVE_ITEM(interner, rules->required_nodes, 0);
        return true;
    }
    if (remove_heaviest_term(interner, &rules->terms[TERMS_PREFERRED_AFFINITY]) ||
        remove_heaviest_term(interner, &rules->terms[TERMS_PREFERRED_ANTI_AFFINITY]))
        return true;
    if (rules->preferred_nodes) {
        REMOVE_ITEM(interner, rules->preferred_nodes,
                    find_heaviest_preference(rules->preferred_nodes));
        return true;
    }
    for (size_t i = 0; i < LIST_COUNT(rules->spread); i++)
        if (rules->spread->items[i].soft) {
            REMOVE_ITEM(interner, rules->spread, i);
            return true;
        }
    return false;
}

static bool tolerate_soft_taints(struct interner *interner, struct pod_rules *rules)
{
    static const struct toleration toleration = {
        .effect = EFFECT_PREFER_NO_SCHEDULE, .op = TOLERATE_EXISTS, .duration = NEVER};
    EACH (listed, rules->tolerations)
        if (memcmp(listed, &toleration, sizeof toleration) == 0)
            return false;
    rules->tolerations =
        intern_list_append(interner, rules->tolerations, &toleration, sizeof toleration);
    return true;
}

struct pod_shape *shape_relax(struct shape_cache *cache, struct pod_shape *shape)
{
    if (shape->has_tried_relaxation)
        return shape->relaxed;
    shape->has_tried_relaxation = true;
    struct interner *interner = cache->api->interner;
    struct pod_rules rules = *shape->rules;
    if (remove_next_preference(interner, &rules) ||
        (cache->has_soft_taints && tolerate_soft_taints(interner, &rules)))
        shape->relaxed = create_shape(cache, intern_struct(interner, &rules, sizeof rules),
                                      shape->resources, shape->volume_requirements);
    return shape->relaxed;
}
