#include "engine/plugins/dra/device_masks.h"

#include "engine/base/bitset.h"
#include "engine/cluster/cluster.h"
#include "engine/cluster/dra/selectors.h"

static const struct device_subrequest *find_simple_request(const struct allocator *allocator)
{
    const struct device_claim *spec = allocator->claims.items[0]->spec;
    if (allocator->disable_shortcuts || allocator->claims.count != 1 || spec->constraints ||
        LIST_COUNT(spec->requests) != 1 || device_request_is_prioritized(spec->requests->items))
        return NULL;
    const struct device_subrequest *request = spec->requests->items[0].subrequests->items;
    bool is_simple = !request->requests_all && !request->has_admin_access && !request->capacity &&
                     !request->extended_resource && request->count <= MAX_DEVICES_PER_CLAIM;
    return is_simple ? request : NULL;
}

void match_masks_prepare(struct match_masks *masks, const struct allocator *allocator)
{
    masks->request = find_simple_request(allocator);
    if (!masks->request)
        return;
    const struct device_class_object *class =
        dra_find_class(allocator->cluster->dra, masks->request->class_name);
    if (class == masks->class)
        return;
    match_masks_free(masks);
    masks->class = class;
    const void *keys[] = {
        device_selectors_get_attribute_key(allocator->cluster, class->selectors),
        device_selectors_get_attribute_key(allocator->cluster, masks->request->selectors)};
    masks->attribute_key =
        intern_list(allocator->cluster->interner, (const void *)keys, COUNT_OF(keys), sizeof *keys);
}

void match_masks_free(struct match_masks *masks)
{
    EACH_ENTRY (entry, &masks->by_signature)
        free(entry->value);
    map_free(&masks->by_signature);
    masks->last_used = NULL;
}

static void compute_free_mask(struct free_mask *mask, const struct node_devices *view)
{
    mask->devices = 0;
    mask->is_simple = view->devices.count <= WORD_BITS;
    EACH_IN (pool, &view->pools)
        mask->is_simple &= !pool->is_invalid;
    for (uint32_t i = 0; mask->is_simple && i < view->devices.count; i++) {
        const struct node_device *device = &view->devices.items[i];
        mask->is_simple = !device->taints && !device->spec->consumed_counters &&
                          !device->spec->allows_multiple_allocations && !device->usage->share_count;
        mask->devices |= bit_mask_if(!device->usage->exclusive_count, (int)i);
    }
}

static struct free_mask *get_free_mask(struct free_masks *masks, const struct cluster *cluster,
                                       int position)
{
    while (masks->by_position.count <= (uint32_t)position)
        VECTOR_PUSH(&masks->by_position, (struct free_mask){0});
    struct free_mask *mask = &masks->by_position.items[position];
    int64_t generation = dra_get_generations(cluster)[position];
    if (mask->generation == generation)
        return mask;
    const struct node_devices *view =
        dra_get_node_devices(cluster, cluster->columns.nodes[position]);
    if (mask->view != view || mask->view_generation != view->view_generation)
        mask->attribute_key = NULL;
    mask->generation = generation;
    mask->view = view;
    mask->view_generation = view->view_generation;
    compute_free_mask(mask, view);
    return mask;
}

/* One device of a signature. */
struct signature_entry {
    const struct slice_devices *class_projection, *request_projection;
    ptrdiff_t index; /* in both */
};

static const void *compute_signature(const struct match_masks *masks, const struct cluster *cluster,
                                     const struct node_devices *view)
{
    struct signature_entry entries[WORD_BITS];
    struct signature_entry entry = {0};
    const struct slice_devices *devices = NULL;
    for (uint32_t i = 0; i < view->devices.count; i++) {
        const struct node_device *device = &view->devices.items[i];
        if (!i || devices != device->slice->devices) {
            devices = device->slice->devices;
            entry.class_projection =
                device_selectors_project(cluster, masks->class->selectors, devices);
            entry.request_projection =
                device_selectors_project(cluster, masks->request->selectors, devices);
        }
        entry.index = device->spec - devices->items;
        entries[i] = entry;
    }
    return intern_list(cluster->interner, entries, view->devices.count, sizeof *entries);
}

static struct match_mask compute_match_mask(const struct match_masks *masks,
                                            const struct cluster *cluster,
                                            const struct free_mask *node)
{
    struct match_mask mask = {.signature = node->signature};
    struct device_matcher class_matcher = {cluster, .selectors = masks->class->selectors};
    struct device_matcher matcher = {cluster, .selectors = masks->request->selectors};
    for (uint32_t i = 0; i < node->view->devices.count; i++) {
        const struct node_device *device = &node->view->devices.items[i];
        enum cel_result result = device_matcher_evaluate(&class_matcher, device);
        result = result == CEL_TRUE ? device_matcher_evaluate(&matcher, device) : result;
        mask.has_error |= result == CEL_ERROR;
        mask.devices |= bit_mask_if(result == CEL_TRUE, (int)i);
    }
    return mask;
}

static const struct match_mask *
get_match_mask(struct match_masks *masks, const struct cluster *cluster, struct free_mask *node)
{
    if (node->attribute_key != masks->attribute_key) {
        node->attribute_key = masks->attribute_key;
        node->signature = compute_signature(masks, cluster, node->view);
    }
    if (masks->last_used && masks->last_used->signature == node->signature)
        return masks->last_used;
    struct match_mask *mask = map_get(&masks->by_signature, node->signature, NULL);
    if (!mask) {
        mask = memory_alloc_zeroed(1, sizeof *mask);
        *mask = compute_match_mask(masks, cluster, node);
        map_put(&masks->by_signature, node->signature, NULL, mask);
    }
    return masks->last_used = mask;
}

bool device_masks_decide(struct free_masks *free_masks, struct match_masks *match_masks,
                         const struct cluster *cluster, int position,
                         enum allocation_status *status)
{
    struct free_mask *node =
        match_masks->request ? get_free_mask(free_masks, cluster, position) : NULL;
    if (!node || !node->is_simple)
        return false;
    const struct match_mask *matching = get_match_mask(match_masks, cluster, node);
    bool fits = count_set_bits(node->devices & matching->devices) >= match_masks->request->count;
    *status = fits ? ALLOCATION_SUCCESS : ALLOCATION_NO_FIT;
    return !matching->has_error;
}
