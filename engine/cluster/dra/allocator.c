#include "engine/cluster/dra/allocator.h"

#include "engine/cluster/cluster.h"
#include "engine/cluster/dra/capacity.h"
#include "engine/cluster/dra/search.h"

enum allocation_status allocator_search(struct allocator *allocator, const struct node *node)
{
    struct search search = {.allocator = allocator, .node = node};
    arena_reset(&allocator->scratch);
    string_buffer_clear(&allocator->message);
    allocator->choices.count = 0;
    enum allocation_status status = search_prepare(&search);
    if (status == ALLOCATION_SUCCESS)
        status = search_find_solution(&search);
    if (status == ALLOCATION_NO_FIT && allocator->cluster->features->dra_complete_pools)
        EACH_IN (pool, &search.view->pools)
            if (pool->is_invalid)
                return ALLOCATION_INVALID_POOLS;
    for (uint32_t i = 0; status == ALLOCATION_SUCCESS && i < search.step_count; i++) {
        const struct search_step *step = &search.steps[i];
        VECTOR_PUSH(&allocator->choices,
                    (struct device_choice){step->option->request->claim_index, step->option->spec,
                                           &search.view->devices.items[step->device]});
    }
    return status;
}

static const struct amounts *list_consumed_capacity(const struct cluster *cluster,
                                                    const struct device_choice *choice)
{
    const struct amounts *consumed = NULL;
    EACH (capacity, choice->device->spec->consumable) {
        struct amount amount = {
            capacity->name,
            capacity_get_consumption(cluster->features, capacity, choice->subrequest->capacity)};
        consumed = intern_list_append(cluster->interner, consumed, &amount, sizeof amount);
    }
    return consumed;
}

static const struct selector *join_selectors(struct interner *interner, const struct selector *a,
                                             const struct selector *b)
{
    EACH (requirement, b)
        a = intern_list_append(interner, a, requirement, sizeof *requirement);
    return a;
}

/* Restricts `access` to the nodes that can use `device`, which is being allocated on `node`. */
static void restrict_access(struct interner *interner, struct node_access *access,
                            const struct node_device *device, const struct node *node)
{
    const struct node_access *required =
        device->slice->selects_nodes_per_device ? &device->spec->access : &device->slice->access;
    if (access->node_name || required->node_name || device->spec->binds_to_node) {
        *access = (struct node_access){.node_name = node->name};
    } else if (required->selector && !access->selector) {
        *access = *required;
    } else if (required->selector && required->selector != access->selector) {
        const struct node_term *a = access->selector->items, *b = required->selector->items;
        struct node_term term = {join_selectors(interner, a->labels, b->labels),
                                 join_selectors(interner, a->fields, b->fields)};
        access->selector = intern_list(interner, &term, 1, sizeof term);
    }
}

const struct device_allocation *allocator_build_allocation(const struct allocator *allocator,
                                                           uint32_t claim_index,
                                                           const struct node *node,
                                                           struct arena *arena)
{
    size_t count = 0;
    EACH_IN (choice, &allocator->choices)
        count += choice->claim_index == claim_index;
    struct allocated_devices *devices =
        arena_alloc(arena, sizeof *devices + count * sizeof *devices->items);
    struct device_allocation *allocation = arena_alloc(arena, sizeof *allocation);
    *allocation = (struct device_allocation){devices, {.all_nodes = true}};
    devices->count = 0;
    EACH_IN (choice, &allocator->choices) {
        if (choice->claim_index != claim_index)
            continue;
        const struct node_device *device = choice->device;
        bool is_shared = device->spec->allows_multiple_allocations;
        devices->items[devices->count++] = (struct allocated_device){
            .request = choice->subrequest->name,
            .driver = device->slice->driver,
            .pool = device->slice->pool,
            .device = device->spec->name,
            .consumed_capacity =
                is_shared ? list_consumed_capacity(allocator->cluster, choice) : NULL,
            .tolerations = choice->subrequest->tolerations,
            .has_admin_access = choice->subrequest->has_admin_access,
            .is_shared = is_shared,
        };
        restrict_access(allocator->cluster->interner, &allocation->access, device, node);
    }
    return allocation;
}

void allocator_free(struct allocator *allocator)
{
    VECTOR_FREE(&allocator->claims);
    VECTOR_FREE(&allocator->choices);
    string_buffer_free(&allocator->message);
    arena_free(&allocator->scratch);
}
