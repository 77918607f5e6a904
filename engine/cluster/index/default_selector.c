/* The selector that default spreading derives for a pod from its Services and its controller.
 * Upstream: framework/plugins/helper/spread.go. */
#include "engine/cluster/cluster.h"

static struct matcher *get_service_matcher(const struct cluster *cluster,
                                           const struct service_object *service)
{
    return pod_index_get_selector_matcher(
        &cluster->index, service->meta.namespace,
        selector_from_labels(cluster->interner, service->selector));
}

static void invalidate_selectors(struct cluster *cluster)
{
    cluster->version++;
    cluster->selectors_version++;
}

void cluster_set_service(struct cluster *cluster, symbol_t namespace, symbol_t name,
                         const struct service_object *service)
{
    const struct service_object *before = map_get(&cluster->services, namespace, name);
    if (before) {
        struct matcher *matcher = get_service_matcher(cluster, before);
        VECTOR_REMOVE(&matcher->services, before);
        map_remove(&cluster->services, namespace, name);
    }
    if (service && service->selector) {
        struct matcher *matcher = get_service_matcher(cluster, service);
        VECTOR_PUSH(&matcher->services, service);
        map_put(&cluster->services, namespace, name, (void *)service);
    }
    invalidate_selectors(cluster);
}

void cluster_set_owner_selector(struct cluster *cluster, enum kind kind, symbol_t namespace,
                                symbol_t name, const struct selector *selector)
{
    struct map *selectors = &cluster->owner_selectors[kind];
    if (selector == map_get(selectors, namespace, name))
        return;
    if (selector)
        map_put(selectors, namespace, name, (void *)selector);
    else
        map_remove(selectors, namespace, name);
    invalidate_selectors(cluster);
}

static bool has_requirement(const struct selector *selector, const struct requirement *expected)
{
    EACH (requirement, selector)
        if (memcmp(requirement, expected, sizeof *expected) == 0)
            return true;
    return false;
}

static struct matcher *derive_matcher(const struct cluster *cluster, const struct pod_class *class,
                                      const struct owner *owner)
{
    const struct selector *selector = NULL;
    if (owner)
        selector = map_get(&cluster->owner_selectors[owner->kind], class->namespace, owner->name);
    EACH_IN (matcher, &class->matchers) {
        if (!(*matcher)->services.count)
            continue;
        const struct selector *service_selector = (*matcher)->clauses->items[0].selector;
        selector = selector ? selector : service_selector;
        EACH (requirement, service_selector)
            if (!has_requirement(selector, requirement))
                selector = intern_list_append(cluster->interner, selector, requirement,
                                              sizeof *requirement);
    }
    if (!LIST_COUNT(selector))
        return NULL;
    return pod_index_get_selector_matcher(&cluster->index, class->namespace, selector);
}

struct matcher *cluster_get_default_spread_matcher(const struct cluster *cluster,
                                                   const struct pod *pod)
{
    struct pod_class *class = pod->class;
    const struct owner *owner = pod->object->meta.owner;
    if (class->default_spread.version != cluster->selectors_version ||
        class->default_spread.owner != owner) {
        class->default_spread.matcher = derive_matcher(cluster, class, owner);
        class->default_spread.version = cluster->selectors_version;
        class->default_spread.owner = owner;
    }
    return class->default_spread.matcher;
}
