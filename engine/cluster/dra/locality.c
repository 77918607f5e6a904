#include "engine/cluster/dra/locality.h"

#include "engine/cluster/cluster.h"
#include "engine/cluster/dra/allocator.h"
#include "engine/cluster/dra/selectors.h"

#include <math.h>

/* Each function returns an upper bound of the steps of a search, or INFINITY if the search may
 * fail or have an effect on another node. A step extends a subset of each request's devices. */

static double bound_subrequest_steps(const struct cluster *cluster, const struct node_devices *view,
                                     const struct device_subrequest *subrequest)
{
    struct device_matcher class_matcher = {
        cluster, .selectors = dra_find_class(cluster->dra, subrequest->class_name)->selectors};
    struct device_matcher matcher = {cluster, .selectors = subrequest->selectors};
    double match_count = 0;
    EACH_IN (device, &view->devices) {
        enum cel_result result = device_matcher_evaluate(&class_matcher, device);
        result = result == CEL_TRUE ? device_matcher_evaluate(&matcher, device) : result;
        if (result == CEL_ERROR || (subrequest->tolerations && device->taints))
            return INFINITY;
        match_count += result == CEL_TRUE;
    }
    return fmin(exp2(match_count), pow(match_count + 1, subrequest->count));
}

static bool has_only_local_pools(const struct node_devices *view, const struct node *node)
{
    EACH_IN (state, &view->pools) {
        if (state->is_incomplete || state->is_invalid)
            return false;
        EACH_IN (slice, &state->pool->members.slices)
            if ((*slice)->spec.access.node_name != node->name)
                return false;
    }
    return true;
}

static double bound_node_steps(const struct cluster *cluster, const struct device_claim *spec,
                               const struct node *node)
{
    const struct node_devices *view = dra_get_node_devices(cluster, node);
    double product = has_only_local_pools(view, node) ? 1 : INFINITY;
    EACH (request, spec->requests) {
        double sum = 0;
        EACH (subrequest, request->subrequests)
            sum += subrequest->requests_all ? INFINITY
                                            : bound_subrequest_steps(cluster, view, subrequest);
        product *= sum;
    }
    return product;
}

/* The result is limited to MAX_ALLOCATION_STEPS, and cached until a device changes. */
static size_t bound_claim_steps(const struct cluster *cluster, const struct device_claim *spec)
{
    struct dra *dra = cluster->dra;
    if (dra->step_bounds_generation != dra->last_generation)
        map_free(&dra->step_bounds);
    size_t bound = map_get_index(&dra->step_bounds, spec, NULL);
    if (bound != MAP_NO_INDEX)
        return bound;
    double max_steps = 1;
    EACH_IN (node, &cluster->nodes)
        if (node_exists(*node))
            max_steps = fmax(max_steps, bound_node_steps(cluster, spec, *node));
    bound = (size_t)fmin(max_steps, MAX_ALLOCATION_STEPS);
    map_put_index(&dra->step_bounds, spec, NULL, bound);
    dra->step_bounds_generation = dra->last_generation;
    return bound;
}

bool dra_has_node_local_claims(const struct cluster *cluster, const struct pod *pod)
{
    double step_bound = 1;
    EACH (entry, dra_find_pod_claims(cluster->dra, pod)) {
        const struct resource_claim *claim = *entry;
        if (!claim || !claim->is_generated || !claim->spec)
            return false;
        step_bound *= (double)bound_claim_steps(cluster, claim->spec);
    }
    return step_bound < MAX_ALLOCATION_STEPS;
}
