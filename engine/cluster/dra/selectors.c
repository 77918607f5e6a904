#include "engine/cluster/dra/selectors.h"

#include "engine/cel/attribute_names.h"
#include "engine/cluster/cluster.h"

enum cel_result device_selectors_evaluate(const struct device_selectors *selectors,
                                          const struct slice_device *device, size_t *index,
                                          struct error *error)
{
    const struct cel_device value = cel_device_from_slice(device);
    for (*index = 0; *index < LIST_COUNT(selectors); ++*index) {
        const struct device_selector *selector = &selectors->items[*index];
        if (!selector->program) {
            error_set(error, UNSUPPORTED_SELECTOR_PREFIX " %s", selector->unsupported_construct);
            return CEL_ERROR;
        }
        enum cel_result result = cel_evaluate(selector->program, &value, error);
        if (result != CEL_TRUE)
            return result;
    }
    return CEL_TRUE;
}

const struct device_selector *
device_selectors_find_unsupported(const struct device_selectors *selectors)
{
    EACH (selector, selectors)
        if (!selector->program)
            return selector;
    return NULL;
}

/* The key is the interned list of the attribute names, or `selectors` if they may read any. */
const void *device_selectors_get_attribute_key(const struct cluster *cluster,
                                               const struct device_selectors *selectors)
{
    const void *cached = map_get(&cluster->dra->attribute_names, selectors, NULL);
    if (cached)
        return cached;
    const struct symbols *names = NULL;
    bool is_complete = true;
    EACH (selector, selectors)
        is_complete = is_complete && selector->program &&
                      cel_collect_attribute_names(selector->program, cluster->interner, &names);
    cached = names ? names : intern_empty_list();
    cached = is_complete ? cached : selectors;
    map_put(&cluster->dra->attribute_names, selectors, NULL, (void *)cached);
    return cached;
}

static const struct slice_devices *project_devices(struct interner *interner,
                                                   const struct slice_devices *devices,
                                                   const struct symbols *names)
{
    VECTOR(struct slice_device) copies = {0};
    VECTOR(struct device_attribute) attributes = {0};
    EACH (device, devices) {
        attributes.count = 0;
        EACH (attribute, device->attributes)
            if (symbols_contain(names, attribute->name))
                VECTOR_PUSH(&attributes, *attribute);
        VECTOR_PUSH(&copies, (struct slice_device){
                                 .driver = device->driver,
                                 .attributes = INTERN_VECTOR(interner, &attributes),
                                 .capacities = device->capacities,
                                 .allows_multiple_allocations = device->allows_multiple_allocations,
                             });
    }
    devices = INTERN_VECTOR(interner, &copies);
    VECTOR_FREE(&copies);
    VECTOR_FREE(&attributes);
    return devices;
}

const struct slice_devices *device_selectors_project(const struct cluster *cluster,
                                                     const struct device_selectors *selectors,
                                                     const struct slice_devices *devices)
{
    const void *names = device_selectors_get_attribute_key(cluster, selectors);
    if (names == selectors)
        return devices;
    const struct slice_devices *projection = map_get(&cluster->dra->projections, names, devices);
    if (!projection) {
        projection = project_devices(cluster->interner, devices, names);
        map_put(&cluster->dra->projections, names, devices, (void *)projection);
    }
    return projection;
}

/* dra->selector_results maps (selectors, projection) to one byte for each device: 0 if it has not
 * been evaluated, else the result plus 1. */
static uint8_t *get_results(const struct device_matcher *matcher)
{
    struct map *cache = &matcher->cluster->dra->selector_results;
    const struct slice_devices *projection =
        device_selectors_project(matcher->cluster, matcher->selectors, matcher->devices);
    uint8_t *results = map_get(cache, matcher->selectors, projection);
    if (!results) {
        results = arena_alloc_zeroed(interner_get_arena(matcher->cluster->interner),
                                     matcher->devices->count);
        map_put(cache, matcher->selectors, projection, results);
    }
    return results;
}

enum cel_result device_matcher_evaluate(struct device_matcher *matcher,
                                        const struct node_device *device)
{
    if (!matcher->selectors)
        return CEL_TRUE;
    if (matcher->devices != device->slice->devices) {
        matcher->devices = device->slice->devices;
        matcher->results = get_results(matcher);
    }
    uint8_t *result = &matcher->results[device->spec - matcher->devices->items];
    if (!*result) {
        size_t index;
        struct error error;
        *result = 1 + device_selectors_evaluate(matcher->selectors, device->spec, &index, &error);
    }
    return *result - 1;
}
