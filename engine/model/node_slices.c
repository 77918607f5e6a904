#include "engine/model/node_slices.h"

#include "engine/model/input.h"

struct node_slice_entry {
    symbol_t node_name;
    const struct slice_specs *slices;
};

/* Sorted by the address of the name. */
LIST_OF(node_slice_index, struct node_slice_entry);

static bool is_same_pool(const struct slice_spec *a, const struct slice_spec *b)
{
    return a->driver == b->driver && a->pool == b->pool;
}

const struct slice_specs *slice_specs_make(struct interner *interner, struct slice_spec *specs,
                                           size_t count)
{
    for (struct slice_spec *spec = specs; spec < specs + count; spec++) {
        spec->access = (struct node_access){0};
        spec->generation = spec->slice_count = 0;
        for (size_t i = 0; i < count; i++)
            spec->slice_count += is_same_pool(spec, &specs[i]);
    }
    return count ? intern_list(interner, specs, count, sizeof *specs) : intern_empty_list();
}

static const struct slice_devices *remove_taints(struct interner *interner,
                                                 const struct slice_devices *devices)
{
    VECTOR(struct slice_device) copies = {0};
    EACH (device, devices) {
        VECTOR_PUSH(&copies, *device);
        copies.items[copies.count - 1].taints = NULL;
    }
    devices = INTERN_VECTOR(interner, &copies);
    VECTOR_FREE(&copies);
    return devices;
}

/* `objects` are the `count` slices of one node. */
static const struct slice_specs *convert_slices(struct interner *interner,
                                                const struct resource_slice_object *const *objects,
                                                size_t count)
{
    VECTOR(struct slice_spec) specs = {0};
    for (size_t i = 0; i < count; i++) {
        struct slice_spec spec = objects[i]->spec;
        bool is_obsolete = false;
        for (size_t j = 0; j < count; j++)
            is_obsolete |= is_same_pool(&spec, &objects[j]->spec) &&
                           objects[j]->spec.generation > spec.generation;
        spec.pool = spec.pool == spec.access.node_name ? NULL : spec.pool;
        spec.devices = remove_taints(interner, spec.devices);
        if (!is_obsolete)
            VECTOR_PUSH(&specs, spec);
    }
    const struct slice_specs *slices = slice_specs_make(interner, specs.items, specs.count);
    VECTOR_FREE(&specs);
    return slices;
}

static int compare_addresses(symbol_t a, symbol_t b)
{
    return COMPARE((uintptr_t)a, (uintptr_t)b);
}

static int compare_slices(const void *left, const void *right)
{
    const struct resource_slice_object *a = *(const struct resource_slice_object *const *)left;
    const struct resource_slice_object *b = *(const struct resource_slice_object *const *)right;
    int order = compare_addresses(a->spec.access.node_name, b->spec.access.node_name);
    return order ? order : strcmp(a->meta.name, b->meta.name);
}

const struct node_slice_index *node_slice_index_from_input(const struct input *input)
{
    VECTOR(const struct resource_slice_object *) slices = {0};
    struct map seen_names = {0};
    for (uint32_t i = input->objects.count; i-- > 0;) {
        const struct object *object = input->objects.items[i];
        if (object->kind != KIND_RESOURCE_SLICE || map_get(&seen_names, object->name, NULL))
            continue;
        map_put(&seen_names, object->name, NULL, &seen_names);
        const struct resource_slice_object *slice = (const struct resource_slice_object *)object;
        if (slice->spec.access.node_name)
            VECTOR_PUSH(&slices, slice);
    }
    VECTOR_SORT(&slices, compare_slices);
    VECTOR(struct node_slice_entry) entries = {0};
    for (uint32_t start = 0, end = 0; start < slices.count; start = end) {
        symbol_t name = slices.items[start]->spec.access.node_name;
        while (end < slices.count && slices.items[end]->spec.access.node_name == name)
            end++;
        VECTOR_PUSH(&entries,
                    (struct node_slice_entry){
                        name, convert_slices(input->interner, slices.items + start, end - start)});
    }
    const struct node_slice_index *index = INTERN_VECTOR(input->interner, &entries);
    VECTOR_FREE(&entries);
    VECTOR_FREE(&slices);
    map_free(&seen_names);
    return index;
}

static int compare_name_with_entry(const void *name, const void *entry)
{
    return compare_addresses(name, ((const struct node_slice_entry *)entry)->node_name);
}

const struct slice_specs *node_slice_index_find(const struct node_slice_index *index,
                                                symbol_t node_name)
{
    const struct node_slice_entry *entry = index ? bsearch(node_name, index->items, index->count,
                                                           sizeof *entry, compare_name_with_entry)
                                                 : NULL;
    return entry ? entry->slices : NULL;
}
