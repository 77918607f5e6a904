#include "engine/cluster/dra/extended_resources.h"

#include "engine/cluster/cluster.h"
#include "engine/cluster/dra/selectors.h"
#include "engine/model/quantity.h"

#include <stdio.h>

static const struct device_class_object *find_class(const struct cluster *cluster,
                                                    const struct resource_request *request)
{
    return request->resource->is_device_backed && request->to_fit > 0
               ? dra_find_extended_class(cluster->dra, request->resource->name)
               : NULL;
}

bool extended_resources_are_requested(const struct cluster *cluster, const struct pod *pod)
{
    EACH (request, pod->requests)
        if (find_class(cluster, request))
            return true;
    return false;
}

struct claim_builder {
    struct interner *interner;
    const struct containers *containers;
    VECTOR(struct device_request) requests;
};

/* The name has the indexes of the container and of the resource among the container's requests. */
static void add_request(struct claim_builder *builder, const struct container *container,
                        struct device_subrequest subrequest, int64_t count)
{
    char name[64];
    (void)snprintf(name, sizeof name, "container-%td-request-%td",
                   container - builder->containers->items,
                   amounts_find(container->requests, subrequest.extended_resource) -
                       container->requests->items);
    subrequest.name = intern_string(builder->interner, name);
    subrequest.count = (int32_t)MIN(count, INT32_MAX);
    VECTOR_PUSH(&builder->requests,
                (struct device_request){subrequest.name, intern_list(builder->interner, &subrequest,
                                                                     1, sizeof subrequest)});
}

/* An init container reuses the devices of the containers that start after it. All init containers
 * share one request for the largest remainder. */
static void add_resource(struct claim_builder *builder, struct device_subrequest subrequest)
{
    const struct container *largest_init = NULL;
    int64_t reusable_count = 0, max_remainder = 1;
    for (size_t i = builder->containers->count; i--;) {
        const struct container *container = &builder->containers->items[i];
        int64_t count = amounts_get(container->requests, subrequest.extended_resource) / MILLI;
        if (container->role != CONTAINER_INIT && count) {
            add_request(builder, container, subrequest, count);
            reusable_count = quantity_add(reusable_count, count);
        } else if (count - reusable_count >= max_remainder) {
            largest_init = container;
            max_remainder = count - reusable_count;
        }
    }
    if (largest_init)
        add_request(builder, largest_init, subrequest, max_remainder);
}

static int compare_requests(const void *a, const void *b)
{
    return strcmp(((const struct device_request *)a)->name,
                  ((const struct device_request *)b)->name);
}

const struct device_claim *extended_resources_build_claim(const struct cluster *cluster,
                                                          const struct pod *pod)
{
    struct claim_builder builder = {cluster->interner, pod->spec.resources->containers, {0}};
    EACH (request, pod->requests) {
        const struct device_class_object *class = find_class(cluster, request);
        if (class && builder.containers)
            add_resource(&builder,
                         (struct device_subrequest){.class_name = class->meta.name,
                                                    .extended_resource = request->resource->name});
    }
    VECTOR_SORT(&builder.requests, compare_requests);
    struct device_claim claim = {.requests = INTERN_VECTOR(cluster->interner, &builder.requests)};
    VECTOR_FREE(&builder.requests);
    return intern_struct(cluster->interner, &claim, sizeof claim);
}

static void count_slice(struct device_matcher *matcher, const struct slice_spec *slice,
                        const struct node *node, struct device_totals *totals)
{
    const struct device_pool *pool = dra_get_pool(matcher->cluster, slice->driver, slice->pool);
    EACH (spec, slice->devices) {
        struct node_device device = {.spec = spec, .slice = slice};
        if (!node_access_includes(slice->selects_nodes_per_device ? &spec->access : &slice->access,
                                  node->name, node->state.labels) ||
            device_matcher_evaluate(matcher, &device) != CEL_TRUE)
            continue;
        totals->count++;
        totals->allocated_count +=
            device_usage_is_allocated(dra_get_usage(matcher->cluster, pool, spec->name));
    }
}

struct device_totals extended_resources_count_devices(const struct cluster *cluster,
                                                      const struct device_class_object *class,
                                                      const struct node *node)
{
    struct device_totals totals = {0};
    struct device_matcher matcher = {cluster, .selectors = class->selectors};
    const struct slice_list *lists[] = {&dra_get_node_devices(cluster, node)->local,
                                        &cluster->dra->shared_slices};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        EACH_IN (slice, &lists[i]->slices)
            count_slice(&matcher, &(*slice)->spec, node, &totals);
    return totals;
}
