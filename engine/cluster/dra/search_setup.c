#include "engine/cluster/cluster.h"
#include "engine/cluster/dra/capacity.h"
#include "engine/cluster/dra/search.h"
#include "engine/cluster/dra/selectors.h"

/* Errors */

static void append_claim_name(const struct search *search, uint32_t claim_index)
{
    const struct resource_claim *claim = search->allocator->claims.items[claim_index];
    string_buffer_printf(&search->allocator->message, "claim %s/%s", claim->namespace, claim->name);
}

enum allocation_status search_report_request(const struct search *search,
                                             const struct search_option *option, const char *format,
                                             ...)
{
    struct string_buffer *message = &search->allocator->message;
    const char *slash = strchr(option->spec->name, '/');
    append_claim_name(search, option->request->claim_index);
    string_buffer_printf(message, ", request %s: ", slash ? slash + 1 : option->spec->name);
    va_list arguments;
    va_start(arguments, format);
    string_buffer_vprintf(message, format, arguments);
    va_end(arguments);
    return ALLOCATION_ERROR;
}

enum allocation_status search_report_device(const struct search *search,
                                            const struct search_option *option, uint32_t index)
{
    struct string_buffer *message = &search->allocator->message;
    EACH_IN (state, &search->view->pools) {
        if (state->is_invalid && state->first_device == index &&
            !search->allocator->cluster->features->dra_complete_pools) {
            string_buffer_printf(message, "pool %s is invalid: duplicate device name %s",
                                 state->pool->name, state->duplicate_device);
            return ALLOCATION_ERROR;
        }
    }
    const struct slice_device *device = search->view->devices.items[index].spec;
    size_t selector_index;
    struct error error;
    if (device_selectors_evaluate(option->class->selectors, device, &selector_index, &error) ==
        CEL_ERROR) {
        string_buffer_printf(message, "class %s", option->class->meta.name);
    } else {
        device_selectors_evaluate(option->spec->selectors, device, &selector_index, &error);
        append_claim_name(search, option->request->claim_index);
    }
    bool is_unsupported = strstr(error.text, UNSUPPORTED_SELECTOR_PREFIX) == error.text;
    bool is_detailed = search->allocator->cluster->features->dra_detailed_selector_errors;
    string_buffer_printf(message, ": selector #%zu", selector_index);
    if (is_detailed)
        string_buffer_printf(message, " on device %s/%s/%s", device->driver,
                             search->view->devices.items[index].slice->pool, device->name);
    string_buffer_printf(message, ": %s%s",
                         is_unsupported ? "" : "CEL runtime error: ", error.text);
    if (is_detailed && strstr(error.text, "no such key:"))
        string_buffer_append(message, ". consider using CEL optional chaining (.? followed by "
                                      "orValue()) or guarding the check with has() for optional "
                                      "fields");
    return is_unsupported ? ALLOCATION_UNSUPPORTED : ALLOCATION_ERROR;
}

/* Subrequests */

static enum device_state get_device_state(const struct device_subrequest *spec,
                                          const struct node_device *device,
                                          struct device_matcher matchers[2])
{
    bool is_in_use = device->usage->exclusive_count && !spec->has_admin_access;
    if (!device->is_reachable || (is_in_use && !spec->requests_all))
        return DEVICE_EXCLUDED;
    enum cel_result result = device_matcher_evaluate(&matchers[0], device);
    if (result == CEL_TRUE)
        result = device_matcher_evaluate(&matchers[1], device);
    if (result != CEL_TRUE)
        return result == CEL_ERROR ? DEVICE_FAILS : DEVICE_EXCLUDED;
    const struct features *features = matchers[0].cluster->features;
    if (features->dra_consumable_capacity &&
        !capacity_fits(features, device->spec, device->usage, spec->capacity))
        return spec->requests_all && features->dra_all_includes_full_devices &&
                       capacity_fits(features, device->spec, &(struct device_usage){0},
                                     spec->capacity)
                   ? DEVICE_BLOCKED
                   : DEVICE_EXCLUDED;
    if (is_in_use || taints_find_untolerated(device->taints, spec->tolerations))
        return spec->requests_all ? DEVICE_BLOCKED : DEVICE_EXCLUDED;
    return DEVICE_USABLE;
}

/* Counts the devices of a request for All, which needs every pool of the node to be usable. */
static enum allocation_status count_all_devices(struct search *search, struct search_option *option)
{
    const struct node_devices *view = search->view;
    option->count = 0;
    EACH_IN (state, &view->pools) {
        if (state->is_incomplete || state->is_invalid)
            return search_report_request(
                search, option, "asks for all devices, but resource pool %s/%s is currently %s",
                state->pool->driver, state->pool->name,
                state->is_incomplete ? "being updated" : "invalid");
        uint32_t end = state + 1 < state_end ? state[1].first_device : search->device_count;
        for (uint32_t i = state->first_device; i < end; i++) {
            if (option->states[i] == DEVICE_FAILS)
                return search_report_device(search, option, i);
            option->count += option->states[i] != DEVICE_EXCLUDED;
        }
    }
    search->may_fail |= option->request->constraint_count > 0;
    return ALLOCATION_SUCCESS;
}

static enum allocation_status prepare_option(struct search *search, struct search_option *option)
{
    const struct cluster *cluster = search->allocator->cluster;
    option->class = dra_find_class(cluster->dra, option->spec->class_name);
    option->count = option->spec->count;
    option->states = SEARCH_ALLOC(search, search->device_count, uint8_t);
    struct device_matcher matchers[] = {{cluster, .selectors = option->class->selectors},
                                        {cluster, .selectors = option->spec->selectors}};
    for (uint32_t i = 0; i < search->device_count; i++) {
        option->states[i] =
            get_device_state(option->spec, &search->view->devices.items[i], matchers);
        option->usable_count += option->states[i] == DEVICE_USABLE;
        search->may_fail |= option->states[i] == DEVICE_FAILS;
    }
    if (option->spec->requests_all)
        return count_all_devices(search, option);
    EACH_IN (state, &search->view->pools) {
        if (state->is_invalid && !cluster->features->dra_complete_pools) {
            option->states[state->first_device] = DEVICE_FAILS;
            search->may_fail = true;
        }
    }
    return ALLOCATION_SUCCESS;
}

/* Constraints */

static const struct search_constraint *prepare_constraints(struct search *search,
                                                           const struct device_constraints *specs)
{
    struct search_constraint *constraints =
        SEARCH_ALLOC(search, LIST_COUNT(specs), struct search_constraint);
    EACH (spec, specs) {
        struct search_constraint *constraint = &constraints[spec - specs->items];
        constraint->is_distinct = spec->is_distinct;
        constraint->attributes =
            SEARCH_ALLOC(search, search->device_count, const struct device_attribute *);
        if (spec->is_distinct && !search->allocator->cluster->features->dra_distinct_attribute_fix)
            constraint->remembered =
                SEARCH_ALLOC(search, search->max_request_count, const struct device_attribute *);
        for (uint32_t i = 0; i < search->device_count; i++)
            constraint->attributes[i] =
                device_constraint_find_attribute(spec, search->view->devices.items[i].spec);
    }
    return constraints;
}

static void link_constraints(struct search *search, struct search_option *option,
                             const struct device_constraints *specs,
                             const struct search_constraint *constraints)
{
    option->constraints = SEARCH_ALLOC(search, LIST_COUNT(specs), const struct search_constraint *);
    for (size_t i = 0; i < LIST_COUNT(specs); i++) {
        if (device_constraint_covers(&specs->items[i], option->request->spec, option->spec))
            option->constraints[i] = &constraints[i];
        search->depends_on_order |= option->constraints[i] && constraints[i].remembered &&
                                    (option->spec->count > 1 || option->spec->requests_all);
    }
}

/* Requests */

static bool is_plain_request(const struct search_request *request)
{
    const struct device_subrequest *spec = request->options[0].spec;
    return request->option_count == 1 && !spec->requests_all && !spec->has_admin_access;
}

static bool are_requests_equivalent(const struct search *search, const struct search_request *a,
                                    const struct search_request *b)
{
    if (!is_plain_request(a) || !is_plain_request(b) || a->constraint_count != b->constraint_count)
        return false;
    for (size_t i = 0; i < a->constraint_count; i++)
        if (a->options->constraints[i] != b->options->constraints[i])
            return false;
    for (uint32_t i = 0; i < search->device_count; i++)
        if (a->options->states[i] != b->options->states[i] ||
            (a->options->states[i] &&
             search->view->devices.items[i].spec->allows_multiple_allocations))
            return false;
    return true;
}

static enum allocation_status prepare_claim(struct search *search, uint32_t claim_index)
{
    const struct device_claim *claim = search->allocator->claims.items[claim_index]->spec;
    const struct search_constraint *constraints = prepare_constraints(search, claim->constraints);
    int64_t min_size = 0;
    EACH (spec, claim->requests) {
        symbol_t resource = spec->subrequests->items[0].extended_resource;
        if (resource && amounts_get(search->node->state.allocatable, resource) > 0)
            continue;
        size_t option_count = spec->subrequests->count;
        struct search_request *request = &search->requests[search->request_count++];
        *request = (struct search_request){spec,
                                           claim_index,
                                           SEARCH_ALLOC(search, option_count, struct search_option),
                                           option_count,
                                           LIST_COUNT(claim->constraints),
                                           false};
        int32_t min_count = INT32_MAX;
        for (size_t i = 0; i < option_count; i++) {
            struct search_option *option = &request->options[i];
            *option = (struct search_option){&spec->subrequests->items[i], .request = request};
            link_constraints(search, option, claim->constraints, constraints);
            enum allocation_status status = prepare_option(search, option);
            if (status != ALLOCATION_SUCCESS)
                return status;
            min_count = MIN(min_count, option->count);
        }
        min_size += min_count;
        request->repeats_previous = request > search->requests &&
                                    !search->allocator->disable_shortcuts &&
                                    are_requests_equivalent(search, request - 1, request);
    }
    if (min_size <= MAX_DEVICES_PER_CLAIM)
        return ALLOCATION_SUCCESS;
    append_claim_name(search, claim_index);
    string_buffer_printf(&search->allocator->message,
                         ": number of requested devices %lld exceeds the claim limit of %d",
                         (long long)min_size, MAX_DEVICES_PER_CLAIM);
    return ALLOCATION_ERROR;
}

static bool has_enough_devices(const struct search_request *request)
{
    for (size_t i = 0; i < request->option_count; i++)
        if (request->options[i].usable_count >= request->options[i].count ||
            (request->options[i].spec->requests_all && i > 0))
            return true;
    return false;
}

void search_add_counters(struct search *search, const struct node_device *device, int sign)
{
    for (size_t i = 0; i < LIST_COUNT(device->spec->consumed_counters); i++) {
        const struct counter_use *use =
            &search->view->counter_uses.items[device->first_counter_use + i];
        int64_t *remaining = &search->remaining_counters[use->index];
        if (__builtin_add_overflow(*remaining, sign * use->amount, remaining))
            *remaining = -1;
    }
}

static void prepare_counters(struct search *search)
{
    const struct node_devices *view = search->view;
    search->remaining_counters = SEARCH_ALLOC(search, view->counters.count, int64_t);
    for (uint32_t i = 0; i < view->counters.count; i++)
        search->remaining_counters[i] = view->counters.items[i].value;
    EACH_IN (device, &view->devices)
        if (device->spec->consumed_counters && device_usage_is_allocated(device->usage))
            search_add_counters(search, device, -1);
}

enum allocation_status search_prepare(struct search *search)
{
    struct allocator *allocator = search->allocator;
    search->view = dra_get_node_devices(allocator->cluster, search->node);
    search->device_count = search->view->devices.count;
    EACH_IN (claim, &allocator->claims)
        search->max_request_count += (uint32_t)LIST_COUNT((*claim)->spec->requests);
    search->requests = SEARCH_ALLOC(search, search->max_request_count, struct search_request);
    for (uint32_t i = 0; i < allocator->claims.count; i++) {
        enum allocation_status status = prepare_claim(search, i);
        if (status != ALLOCATION_SUCCESS)
            return status;
    }
    for (uint32_t i = 0; i < search->request_count; i++)
        if (!search->may_fail && !allocator->disable_shortcuts &&
            !has_enough_devices(&search->requests[i]))
            return ALLOCATION_NO_FIT;
    search->steps = arena_alloc(&allocator->scratch, sizeof *search->steps * MAX_DEVICES_PER_CLAIM *
                                                         allocator->claims.count);
    search->chosen_counts = SEARCH_ALLOC(search, search->device_count, uint32_t);
    search->claim_sizes = SEARCH_ALLOC(search, allocator->claims.count, int32_t);
    search->remaining_steps = MAX_ALLOCATION_STEPS;
    prepare_counters(search);
    return ALLOCATION_SUCCESS;
}
