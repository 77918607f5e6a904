#include "engine/model/pod_resources.h"

#include "engine/base/vector.h"

static const struct amounts *intern_amounts(struct interner *interner,
                                            const struct amounts *amounts)
{
    return amounts ? intern_list(interner, amounts->items, amounts->count, sizeof *amounts->items)
                   : NULL;
}

static const struct containers *intern_containers(struct interner *interner,
                                                  const struct containers *containers)
{
    VECTOR(struct container) copies = {0};
    EACH (container, containers) {
        struct container copy = *container;
        copy.requests = intern_amounts(interner, container->requests);
        copy.limits = intern_amounts(interner, container->limits);
        copy.status_requests = intern_amounts(interner, container->status_requests);
        VECTOR_PUSH(&copies, copy);
    }
    containers = intern_list(interner, copies.items, copies.count, sizeof *copies.items);
    VECTOR_FREE(&copies);
    return containers;
}

const struct pod_resources *pod_resources_intern(struct interner *interner,
                                                 const struct pod_resources *resources)
{
    struct pod_resources copy = {
        .containers = intern_containers(interner, resources->containers),
        .requests = intern_amounts(interner, resources->requests),
        .limits = intern_amounts(interner, resources->limits),
        .overhead = intern_amounts(interner, resources->overhead),
        .status_totals = intern_amounts(interner, resources->status_totals),
        .given_requests = intern_amounts(interner, resources->given_requests),
        .given_limits = intern_amounts(interner, resources->given_limits),
    };
    return intern_struct(interner, &copy, sizeof copy);
}
