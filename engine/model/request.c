#include "engine/model/request.h"

#include "engine/model/quantity.h"

#define DEFAULT_CPU INT64_C(100)
#define DEFAULT_MEMORY (MILLI * 200 * 1024 * 1024)

static const struct amounts *select_amounts(const struct container *container, unsigned flags)
{
    if (flags & REQUEST_LIMITS)
        return container->limits;
    return flags & REQUEST_USE_STATUS && container->status_requests ? container->status_requests
                                                                    : container->requests;
}

static int64_t get_container_request(const struct container *container, symbol_t name,
                                     unsigned flags)
{
    const struct amount *amount = amounts_find(select_amounts(container, flags), name);
    if (amount)
        return amount->milli;
    if (flags & REQUEST_DEFAULTS && (name == resource_cpu || name == resource_memory))
        return name == resource_cpu ? DEFAULT_CPU : DEFAULT_MEMORY;
    return REQUEST_ABSENT;
}

/* Returns the peak concurrent request: all long-running containers, or one init container plus the
 * sidecars that start before it. */
static int64_t sum_container_requests(const struct containers *containers, symbol_t name,
                                      unsigned flags)
{
    int64_t running = 0;
    int64_t peak = REQUEST_ABSENT;
    EACH (container, containers) {
        int64_t request = get_container_request(container, name, flags);
        if (request == REQUEST_ABSENT)
            continue;
        int64_t combined = quantity_add(running, request);
        peak = MAX(peak, combined);
        if (container->role != CONTAINER_INIT)
            running = combined;
    }
    return peak;
}

static bool is_pod_level_resource(symbol_t name)
{
    return name == resource_cpu || name == resource_memory || resource_is_huge_pages(name);
}

int64_t pod_request(const struct pod_resources *resources, symbol_t name, unsigned flags)
{
    int64_t total = sum_container_requests(resources->containers, name, flags);
    const struct amount *pod_level =
        amounts_find(flags & REQUEST_LIMITS ? resources->limits : resources->requests, name);
    if (pod_level && flags & REQUEST_POD_LEVEL && is_pod_level_resource(name))
        total = pod_level->milli;
    const struct amount *resized =
        flags & REQUEST_USE_STATUS ? amounts_find(resources->status_totals, name) : NULL;
    if (resized) {
        int64_t defaults =
            flags & REQUEST_DEFAULTS && !pod_level
                ? MAX(total, 0) - MAX(sum_container_requests(resources->containers, name,
                                                             flags & ~REQUEST_DEFAULTS),
                                      0)
                : 0;
        total = quantity_add(resized->milli, defaults);
    }
    const struct amount *overhead = amounts_find(resources->overhead, name);
    /* Overhead is not added to an absent limit. */
    if (overhead && flags & REQUEST_OVERHEAD && (total > 0 || !(flags & REQUEST_LIMITS)))
        total = quantity_add(MAX(total, 0), overhead->milli);
    return total;
}

/* Returns the larger of the regular containers' sum and the largest init step, plus the overhead.
 * A step is an init container and the sidecars before it, and is defaulted as a whole. */
static int64_t sum_without_running_sidecars(const struct pod_resources *resources, symbol_t name)
{
    int64_t regular_sum = 0;
    int64_t sidecar_sum = REQUEST_ABSENT;
    int64_t largest_step = 0;
    EACH (container, resources->containers) {
        int64_t defaulted = get_container_request(container, name, REQUEST_DEFAULTS);
        if (container->role == CONTAINER_REGULAR) {
            regular_sum = quantity_add(regular_sum, MAX(defaulted, 0));
            continue;
        }
        int64_t request = get_container_request(container, name, 0);
        int64_t step =
            sidecar_sum == REQUEST_ABSENT ? request : quantity_add(sidecar_sum, MAX(request, 0));
        sidecar_sum = container->role == CONTAINER_SIDECAR ? step : sidecar_sum;
        largest_step = MAX(largest_step, step == REQUEST_ABSENT ? defaulted : step);
    }
    return quantity_add(MAX(regular_sum, largest_step), amounts_get(resources->overhead, name));
}

int64_t pod_request_non_zero(const struct pod_resources *resources, symbol_t name,
                             const struct features *features)
{
    if (!features->sidecars_in_fit_score)
        return sum_without_running_sidecars(resources, name);
    EACH (pod_level, resources->requests) {
        int64_t assigned = pod_request(resources, name, REQUEST_ASSIGNED);
        if (is_pod_level_resource(pod_level->name) && assigned != REQUEST_ABSENT)
            return assigned;
    }
    return pod_request(resources, name, REQUEST_ASSIGNED | REQUEST_DEFAULTS);
}

bool pod_request_ignores_flags(const struct pod_resources *resources, symbol_t name)
{
    EACH (container, resources->containers)
        if (container->role == CONTAINER_SIDECAR || container->status_requests ||
            !amounts_find(container->requests, name))
            return false;
    return !resources->requests && !resources->overhead && !resources->status_totals;
}

static void add_names(struct resource_names *out, const struct amounts *amounts)
{
    EACH (amount, amounts) {
        bool listed = false;
        EACH_IN (name, &out->names)
            listed |= *name == amount->name;
        if (!listed)
            VECTOR_PUSH(&out->names, amount->name);
    }
}

void pod_request_names(const struct pod_resources *resources, struct resource_names *out)
{
    out->names.count = 0;
    VECTOR_PUSH(&out->names, resource_cpu);
    VECTOR_PUSH(&out->names, resource_memory);
    EACH (container, resources->containers) {
        add_names(out, container->requests);
        add_names(out, container->status_requests);
    }
    add_names(out, resources->requests);
    add_names(out, resources->overhead);
}
