#include "sim/analysis/size/device_demand.h"

#include <math.h>

/* The capacity of a device that many claims can share, or of a node whose devices are unknown. */
#define UNBOUNDED_DEVICE_COUNT 1e6

/* Returns the fraction of the claim at `index` of `pod` that the pod accounts for. It is 0 if the
 * claim may need no device of a new node. */
static double get_claim_share(const struct pod *pod, const struct pod_claims *claims, size_t index)
{
    const struct resource_claim *claim = claims->items[index];
    if (!claim || !claim->spec ||
        (claim->object && claim->allocation && claim->allocation == claim->object->allocation))
        return 0;
    return pod->spec.rules->resource_claims->items[index].template_name ? 1
                                                                        : 1.0 / MAX_CLAIM_CONSUMERS;
}

static struct device_slot get_class_slot(const struct device_request *request)
{
    return (struct device_slot){.class_name = request->subrequests->items[0].class_name};
}

/* Returns `slots->count` if there is no such slot. */
static uint32_t find_slot(const struct device_slots *slots, struct device_slot slot)
{
    uint32_t index = 0;
    while (index < slots->count && memcmp(&slots->items[index], &slot, sizeof slot) != 0)
        index++;
    return index;
}

static void add_slot(struct device_slots *slots, struct device_slot slot)
{
    if (find_slot(slots, slot) == slots->count && slots->count < MAX_DEVICE_SLOTS)
        slots->items[slots->count++] = slot;
}

/* Returns the smallest number of devices that `request` takes from other claims. */
static double get_min_count(const struct device_request *request)
{
    double count = INFINITY;
    EACH (subrequest, request->subrequests)
        count = fmin(count, subrequest->requests_all ? 1 : subrequest->count);
    return request->subrequests->items[0].has_admin_access ? 0 : count;
}

static bool needs_own_slot(const struct device_request *request)
{
    return request->subrequests->count > 1 || request->subrequests->items[0].selectors;
}

static const struct pod_claims *find_claims(const struct device_slots *slots, const struct pod *pod)
{
    return pod->spec.rules->resource_claims ? dra_find_pod_claims(slots->cluster->dra, pod) : NULL;
}

static void add_pod_slots(struct device_slots *slots, const struct pod *pod)
{
    const struct pod_claims *claims = find_claims(slots, pod);
    for (size_t i = 0; claims && i < pod->spec.rules->resource_claims->count; i++) {
        if (get_claim_share(pod, claims, i) == 0)
            continue;
        EACH (request, claims->items[i]->spec->requests) {
            if (request->subrequests->count == 1)
                add_slot(slots, get_class_slot(request));
            if (needs_own_slot(request))
                add_slot(slots, (struct device_slot){.alternatives = request->subrequests});
        }
    }
}

struct device_slots device_slots_collect(const struct simulation *simulation)
{
    struct device_slots slots = {.cluster = simulation_get_cluster(simulation)};
    for (size_t id = 0;
         slots.cluster->dra->classes.count && id < simulation_get_pod_count(simulation); id++)
        add_pod_slots(&slots, simulation_get_pod(simulation, id));
    return slots;
}

static void add_amount(const struct device_slots *slots, struct device_slot slot, double amount,
                       double *by_slot)
{
    uint32_t index = find_slot(slots, slot);
    if (index < slots->count)
        by_slot[index] += amount;
}

void device_slots_add_demand(const struct device_slots *slots, const struct pod *pod,
                             double *by_slot)
{
    const struct pod_claims *claims = find_claims(slots, pod);
    for (size_t i = 0; claims && i < pod->spec.rules->resource_claims->count; i++) {
        double share = get_claim_share(pod, claims, i);
        if (share == 0)
            continue;
        EACH (request, claims->items[i]->spec->requests) {
            double amount = share * get_min_count(request);
            if (request->subrequests->count == 1)
                add_amount(slots, get_class_slot(request), amount, by_slot);
            add_amount(slots, (struct device_slot){.alternatives = request->subrequests}, amount,
                       by_slot);
        }
    }
}

/* Capacity */

static bool may_match(const struct cluster *cluster, symbol_t class_name,
                      const struct device_selectors *selectors, const struct node_device *device)
{
    const struct device_class_object *class = dra_find_class(cluster->dra, class_name);
    struct device_matcher class_matcher = {.cluster = cluster,
                                           .selectors = class ? class->selectors : NULL};
    struct device_matcher matcher = {.cluster = cluster, .selectors = selectors};
    return device_matcher_evaluate(&class_matcher, device) == CEL_TRUE &&
           device_matcher_evaluate(&matcher, device) == CEL_TRUE;
}

static double count_devices(const struct cluster *cluster, struct device_slot slot,
                            const struct node *node)
{
    if (!node_exists(node))
        return UNBOUNDED_DEVICE_COUNT;
    double count = 0;
    EACH_IN (device, &dra_get_node_devices(cluster, node)->devices) {
        bool matches = slot.class_name && may_match(cluster, slot.class_name, NULL, device);
        EACH (subrequest, slot.alternatives)
            matches = matches ||
                      may_match(cluster, subrequest->class_name, subrequest->selectors, device);
        if (matches)
            count += device->spec->allows_multiple_allocations ? UNBOUNDED_DEVICE_COUNT : 1;
    }
    return count;
}

double device_slots_get_capacity(const struct device_slots *slots, uint32_t index,
                                 const struct node *node)
{
    return count_devices(slots->cluster, slots->items[index], node);
}

double device_count_extended_resource(const struct cluster *cluster, symbol_t name,
                                      const struct node *node)
{
    const struct device_class_object *class = dra_find_extended_class(cluster->dra, name);
    return class ? count_devices(cluster, (struct device_slot){.class_name = class->meta.name},
                                 node)
                 : 0;
}
