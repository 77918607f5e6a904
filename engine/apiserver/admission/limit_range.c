#include "engine/apiserver/admission/limit_range.h"

#include "engine/model/quantity.h"
#include "engine/model/request.h"

const struct pod_resources *limit_range_apply_defaults(struct interner *interner,
                                                       const struct limit_range_object *range,
                                                       const struct pod_resources *resources)
{
    VECTOR(struct container) containers = {0};
    EACH (original, resources->containers) {
        struct container container = *original;
        /* Within one LimitRange, the last item that has a default takes precedence. */
        for (size_t i = LIST_COUNT(range->limits); i-- > 0;) {
            const struct limit *limit = &range->limits->items[i];
            if (limit->type != LIMIT_CONTAINER)
                continue;
            container.limits =
                amounts_with_defaults(interner, container.limits, limit->default_limits);
            container.requests =
                amounts_with_defaults(interner, container.requests, limit->default_requests);
        }
        VECTOR_PUSH(&containers, container);
    }
    struct pod_resources changed = *resources;
    changed.containers =
        intern_list_cached(interner, containers.items, containers.count, sizeof *containers.items);
    VECTOR_FREE(&containers);
    return intern_struct_cached(interner, &changed, sizeof changed);
}

bool validate_requests_within_limits(const struct pod_resources *resources,
                                     struct string_buffer *reason)
{
    int role_counts[2] = {0};
    EACH (container, resources->containers) {
        bool regular = container->role == CONTAINER_REGULAR;
        EACH (request, container->requests) {
            const struct amount *limit = amounts_find(container->limits, request->name);
            if (!limit || request->milli <= limit->milli)
                continue;
            string_buffer_printf(reason, "spec.%s[%d].resources.requests: Invalid value: \"",
                                 regular ? "containers" : "initContainers", role_counts[regular]);
            quantity_format(reason, request->milli);
            string_buffer_printf(reason, "\": must be less than or equal to %s limit of ",
                                 request->name);
            quantity_format(reason, limit->milli);
            return false;
        }
        role_counts[regular]++;
    }
    return true;
}

/* Distinct error messages, joined in the format of upstream's aggregate error. */
struct error_list {
    struct string_buffer joined, current;
    int count;
};

static void add_error(struct error_list *errors)
{
    if (!strstr(string_buffer_get(&errors->joined), string_buffer_get(&errors->current)))
        string_buffer_printf(&errors->joined, "%s%s", errors->count++ ? ", " : "",
                             string_buffer_get(&errors->current));
    string_buffer_clear(&errors->current);
}

/* The request and limit of a container or pod for one resource; each may be REQUEST_ABSENT. */
struct usage {
    const char *type;
    int64_t request, limit;
};

/* "maximum cpu usage per Container is 2, but limit is 3" */
static void add_bound_error(struct error_list *errors, const char *bound_name,
                            const struct amount *bound, const char *type, const char *field_name,
                            int64_t amount)
{
    struct string_buffer *out = &errors->current;
    string_buffer_printf(out, "%s %s usage per %s is ", bound_name, bound->name, type);
    quantity_format(out, bound->milli);
    if (amount == REQUEST_ABSENT) {
        string_buffer_printf(out, ".  No %s is specified", field_name);
    } else {
        string_buffer_printf(out, ", but %s is ", field_name);
        quantity_format(out, amount);
    }
    add_error(errors);
}

static void check_min(struct error_list *errors, const struct amount *min, struct usage usage)
{
    if (usage.request < min->milli)
        add_bound_error(errors, "minimum", min, usage.type, "request", usage.request);
    else if (usage.limit != REQUEST_ABSENT && usage.limit < min->milli)
        add_bound_error(errors, "minimum", min, usage.type, "limit", usage.limit);
}

static void check_max(struct error_list *errors, const struct amount *max, struct usage usage)
{
    if (usage.limit == REQUEST_ABSENT || usage.limit > max->milli)
        add_bound_error(errors, "maximum", max, usage.type, "limit", usage.limit);
    else if (usage.request > max->milli)
        add_bound_error(errors, "maximum", max, usage.type, "request", usage.request);
}

static void check_ratio(struct error_list *errors, const struct amount *max_ratio,
                        struct usage usage)
{
    const char *missing = usage.request <= 0 ? "request" : "limit";
    bool defined = usage.request > 0 && usage.limit > 0;
    double ratio = defined ? (double)usage.limit / (double)usage.request : 0;
    if (defined && ratio * MILLI <= (double)max_ratio->milli)
        return;
    struct string_buffer *out = &errors->current;
    string_buffer_printf(out, "%s max limit to request ratio per %s is ", max_ratio->name,
                         usage.type);
    quantity_format(out, max_ratio->milli);
    if (defined)
        string_buffer_printf(out, ", but provided ratio is %f", ratio);
    else
        string_buffer_printf(out, ", but no %s is specified or %s is 0", missing, missing);
    add_error(errors);
}

/* Returns the usage of resource `name` by `container`, or by the whole pod if it is NULL. */
static struct usage get_usage(const struct pod_resources *resources,
                              const struct container *container, symbol_t name)
{
    if (container)
        return (struct usage){"Container", amounts_get_or_absent(container->requests, name),
                              amounts_get_or_absent(container->limits, name)};
    return (struct usage){"Pod", pod_request(resources, name, REQUEST_POD_LEVEL),
                          pod_request(resources, name, REQUEST_POD_LEVEL | REQUEST_LIMITS)};
}

static void check_limit(struct error_list *errors, const struct limit *limit,
                        const struct pod_resources *resources, const struct container *container)
{
    EACH (min, limit->min)
        check_min(errors, min, get_usage(resources, container, min->name));
    EACH (max, limit->max)
        check_max(errors, max, get_usage(resources, container, max->name));
    EACH (max_ratio, limit->max_ratio)
        check_ratio(errors, max_ratio, get_usage(resources, container, max_ratio->name));
}

/* Checks regular containers before init containers, as upstream. */
static void check_containers(struct error_list *errors, const struct limit *limit,
                             const struct pod_resources *resources)
{
    for (int init = 0; init <= 1; init++)
        EACH (container, resources->containers)
            if ((container->role != CONTAINER_REGULAR) == init)
                check_limit(errors, limit, resources, container);
}

bool limit_range_validate(const struct limit_range_object *range,
                          const struct pod_resources *resources, struct string_buffer *reason)
{
    struct error_list errors = {0};
    EACH (limit, range->limits) {
        if (limit->type == LIMIT_CONTAINER)
            check_containers(&errors, limit, resources);
        else if (limit->type == LIMIT_POD)
            check_limit(&errors, limit, resources, NULL);
    }
    if (errors.count)
        string_buffer_printf(reason, errors.count > 1 ? "[%s]" : "%s",
                             string_buffer_get(&errors.joined));
    string_buffer_free(&errors.joined);
    string_buffer_free(&errors.current);
    return errors.count == 0;
}
