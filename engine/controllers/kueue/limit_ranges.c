/* Kueue does not admit pods that a LimitRange would reject. It checks less than the API server: no
 * ratios, and only the requests of a whole pod. Upstream: workload/resources.go, util/limitrange.
 */
#include "engine/apiserver/admission/limit_range.h"
#include "engine/controllers/kueue/internal.h"

#define VIOLATION "resources didn't satisfy LimitRange constraints: requests must not be "

static const char above_max[] = VIOLATION "above the limitRange max";
static const char below_min[] = VIOLATION "below the limitRange min";

/* Returns NULL if `milli` of `resource`, which may be REQUEST_ABSENT, is within `limit`. */
static const char *check_amount(const struct limit *limit, symbol_t resource, int64_t milli)
{
    const struct amount *max = amounts_find(limit->max, resource);
    const struct amount *min = amounts_find(limit->min, resource);
    if (max && milli > max->milli)
        return above_max;
    return min && milli != REQUEST_ABSENT && milli < min->milli ? below_min : NULL;
}

static const char *check_container_amounts(const struct limit *limit, const struct amounts *amounts)
{
    const char *violation = NULL;
    EACH (amount, amounts)
        violation = violation ? violation : check_amount(limit, amount->name, amount->milli);
    return violation;
}

static const char *check_limit(struct kueue *kueue, const struct limit *limit,
                               const struct pod_resources *resources)
{
    const char *violation = NULL;
    if (limit->type == LIMIT_POD) {
        pod_request_names(resources, &kueue->resource_names);
        EACH_IN (name, &kueue->resource_names.names)
            if ((violation =
                     check_amount(limit, *name, pod_request(resources, *name, REQUEST_TO_FIT))))
                break;
    } else if (limit->type == LIMIT_CONTAINER) {
        EACH (container, resources->containers)
            if ((violation = check_container_amounts(limit, container->requests)) ||
                (violation = check_container_amounts(limit, container->limits)))
                break;
    }
    return violation;
}

const char *limit_ranges_find_violation(struct kueue *kueue, symbol_t namespace,
                                        const struct pod_resources *resources)
{
    struct string_buffer ignored = {0};
    bool is_valid = validate_requests_within_limits(resources, &ignored);
    string_buffer_free(&ignored);
    if (!is_valid)
        return "resources validation failed: requests must not exceed its limits";
    EACH_IN (entry, &apiserver_list_objects(kueue->api, KIND_LIMIT_RANGE)->entries) {
        if (!(*entry)->exists || (*entry)->object->namespace != namespace)
            continue;
        EACH (limit, ((const struct limit_range_object *)(*entry)->object)->limits) {
            const char *violation = check_limit(kueue, limit, resources);
            if (violation)
                return violation;
        }
    }
    return NULL;
}
