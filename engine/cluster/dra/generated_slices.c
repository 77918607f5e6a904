#include "engine/cluster/dra/generated_slices.h"

#include "engine/cluster/cluster.h"
#include "engine/cluster/dra/claims.h"
#include "engine/cluster/dra/node_devices.h"
#include "engine/model/node_slices.h"

static const struct slice_list *get_local_slices(const struct cluster *cluster,
                                                 const struct node *node)
{
    return node_devices_get_slice_list(cluster,
                                       &(struct slice_spec){.access.node_name = node->name});
}

/* The index has a fixed width, because a pool's slices are tried in the order of their names. */
static symbol_t get_slice_name(struct interner *interner, const struct node *node, size_t index)
{
    struct string_buffer name = {0};
    string_buffer_printf(&name, "%s-slice-%04zu", node->name, index);
    symbol_t symbol = intern_string(interner, string_buffer_get(&name));
    string_buffer_free(&name);
    return symbol;
}

static symbol_t get_pool_name(struct interner *interner, const struct node *node, symbol_t pool)
{
    if (!pool)
        return node->name;
    struct string_buffer name = {0};
    string_buffer_printf(&name, "%s-%s", pool, node->name);
    symbol_t symbol = intern_string(interner, string_buffer_get(&name));
    string_buffer_free(&name);
    return symbol;
}

void dra_add_generated_slices(struct cluster *cluster, const struct node *node)
{
    const struct slice_specs *specs = node->state.slices;
    if (!specs || dra_is_rolling_back(cluster) || get_local_slices(cluster, node)->slices.count)
        return;
    for (size_t i = 0; i < specs->count; i++) {
        struct resource_slice_object *slice =
            ARENA_NEW(claims_get_arena(cluster), struct resource_slice_object);
        slice->meta = (struct object){.kind = KIND_RESOURCE_SLICE,
                                      .name = get_slice_name(cluster->interner, node, i),
                                      .at = cluster->now};
        slice->spec = specs->items[i];
        slice->spec.access.node_name = node->name;
        slice->spec.pool = get_pool_name(cluster->interner, node, slice->spec.pool);
        dra_put_object(cluster, &slice->meta);
    }
}

void dra_delete_generated_slices(struct cluster *cluster, const struct node *node)
{
    if (!node->object->state.slices || dra_is_rolling_back(cluster))
        return;
    const struct slice_list *local = get_local_slices(cluster, node);
    for (uint32_t i = local->slices.count; i-- > 0;)
        if (!local->slices.items[i]->meta.line)
            dra_delete_object(cluster, &local->slices.items[i]->meta);
}
