/* The depth-first search. Its depth is the number of requests plus the number of chosen devices. */
#include "engine/cluster/dra/search.h"

#include "engine/cluster/cluster.h"
#include "engine/cluster/dra/capacity.h"

/* The choice of one device: number `ordinal` of `option`, from the device at index `start` on. */
struct cursor {
    const struct search_option *option;
    int32_t ordinal;
    uint32_t start;
};

/* Tests of one device */

static bool are_attributes_equal(const struct device_attribute *a, const struct device_attribute *b)
{
    return a && b ? a->type == b->type && a->number == b->number && a->text == b->text : a == b;
}

static bool satisfies_constraint(const struct search *search, const struct search_option *option,
                                 size_t constraint_index, uint32_t device)
{
    const struct search_constraint *constraint = option->constraints[constraint_index];
    const struct device_attribute *attribute = constraint->attributes[device];
    if (!attribute)
        return false;
    if (constraint->remembered) {
        for (uint32_t i = 0; i < search->request_count; i++)
            if (are_attributes_equal(attribute, constraint->remembered[i]))
                return false;
        return true;
    }
    int32_t claim_size = search->claim_sizes[option->request->claim_index];
    for (uint32_t i = search->step_count - (uint32_t)claim_size; i < search->step_count; i++) {
        const struct search_step *step = &search->steps[i];
        if (step->option->constraints[constraint_index] &&
            are_attributes_equal(attribute, constraint->attributes[step->device]) ==
                constraint->is_distinct)
            return false;
    }
    return true;
}

static const uint32_t no_device = UINT32_MAX;

/* Makes the first `constraint_count` constraints of `option` remember `device` or `no_device`. */
static void remember_device(const struct search *search, const struct search_option *option,
                            size_t constraint_count, uint32_t device)
{
    for (size_t i = 0; i < constraint_count; i++) {
        const struct search_constraint *constraint = option->constraints[i];
        if (constraint && constraint->remembered)
            constraint->remembered[option->request - search->requests] =
                device == no_device ? NULL : constraint->attributes[device];
    }
}

static bool satisfies_constraints(const struct search *search, const struct search_option *option,
                                  uint32_t device)
{
    for (size_t i = 0; i < option->request->constraint_count; i++) {
        if (option->constraints[i] && !satisfies_constraint(search, option, i, device)) {
            remember_device(search, option, i, no_device);
            return false;
        }
    }
    return true;
}

/* Admin access conflicts only with the choices for its own claim. */
static bool is_already_chosen(const struct search *search, const struct search_option *option,
                              uint32_t device)
{
    if (!search->chosen_counts[device] ||
        search->view->devices.items[device].spec->allows_multiple_allocations)
        return false;
    if (!option->spec->has_admin_access)
        return true;
    for (const struct search_step *step = search->steps; step < search->steps + search->step_count;
         step++)
        if (step->device == device &&
            step->option->request->claim_index == option->request->claim_index)
            return true;
    return false;
}

/* Returns true if the shareable `device` has capacity for `option` beside the earlier choices. */
static bool has_remaining_capacity(const struct search *search, const struct search_option *option,
                                   uint32_t device)
{
    const struct features *features = search->allocator->cluster->features;
    const struct node_device *entry = &search->view->devices.items[device];
    EACH (capacity, entry->spec->consumable) {
        int64_t remaining = capacity_get_free(capacity, entry->usage);
        for (uint32_t i = 0; i < search->step_count; i++)
            if (search->steps[i].device == device)
                remaining -= capacity_get_consumption(features, capacity,
                                                      search->steps[i].option->spec->capacity);
        if (capacity_get_consumption(features, capacity, option->spec->capacity) > remaining)
            return false;
    }
    return true;
}

/* A shareable device consumes its counters once. */
static bool needs_counters(const struct search *search, uint32_t device)
{
    const struct node_device *entry = &search->view->devices.items[device];
    return entry->spec->consumed_counters &&
           !(entry->spec->allows_multiple_allocations &&
             (entry->usage->share_count || search->chosen_counts[device]));
}

static bool has_remaining_counters(const struct search *search, const struct node_device *device)
{
    for (size_t i = 0; i < device->spec->consumed_counters->count; i++) {
        const struct counter_use *use =
            &search->view->counter_uses.items[device->first_counter_use + i];
        if (use->amount > search->remaining_counters[use->index])
            return false;
    }
    return true;
}

static bool is_available(const struct search *search, const struct search_option *option,
                         uint32_t device)
{
    const struct node_device *entry = &search->view->devices.items[device];
    if (option->states[device] != DEVICE_USABLE || is_already_chosen(search, option, device))
        return false;
    if (needs_counters(search, device) && !has_remaining_counters(search, entry))
        return false;
    return !search->chosen_counts[device] || !entry->spec->allows_multiple_allocations ||
           has_remaining_capacity(search, option, device);
}

/* Pruning */

static bool are_equal_for_option(const struct search_option *option, uint32_t a, uint32_t b)
{
    for (size_t i = 0; i < option->request->constraint_count; i++) {
        const struct search_constraint *constraint = option->constraints[i];
        if (constraint &&
            !are_attributes_equal(constraint->attributes[a], constraint->attributes[b]))
            return false;
    }
    return option->states[a] == option->states[b];
}

/* Returns true if exchanging the devices `a` and `b` maps every solution to a solution. */
static bool are_interchangeable(const struct search *search, uint32_t a, uint32_t b)
{
    const struct slice_device *specs[] = {search->view->devices.items[a].spec,
                                          search->view->devices.items[b].spec};
    for (size_t i = 0; i < COUNT_OF(specs); i++)
        if (specs[i]->allows_multiple_allocations || specs[i]->consumed_counters)
            return false;
    for (uint32_t i = 0; i < search->request_count; i++) {
        const struct search_request *request = &search->requests[i];
        for (size_t k = 0; k < request->option_count; k++) {
            const struct search_option *option = &request->options[k];
            /* The devices of All are taken in order, which an exchange does not preserve. */
            if (!are_equal_for_option(option, a, b) ||
                (option->spec->requests_all && option->states[a] &&
                 (k > 0 || request->constraint_count)))
                return false;
        }
    }
    return true;
}

static void classify_devices(struct search *search)
{
    search->device_classes = SEARCH_ALLOC(search, search->device_count, uint32_t);
    for (uint32_t device = 0; device < search->device_count; device++) {
        uint32_t first = 0;
        while (first < device && (search->device_classes[first] != first ||
                                  !are_interchangeable(search, first, device)))
            first++;
        search->device_classes[device] = first;
    }
}

/* Returns true if a device that is interchangeable with `device` has already failed at `cursor`. */
static bool has_failed_equivalent(struct search *search, struct cursor cursor, uint32_t device)
{
    if (!search->device_classes)
        classify_devices(search);
    uint32_t class = search->device_classes[device];
    for (uint32_t other = MAX(cursor.start, class); other < device; other++)
        if (search->device_classes[other] == class && !search->chosen_counts[other] &&
            !search->chosen_counts[device])
            return true;
    return false;
}

/* Returns false if too few devices remain at `cursor`, and trying them would report no error. */
static bool may_complete(const struct search *search, struct cursor cursor)
{
    int32_t missing_count = cursor.option->count - cursor.ordinal;
    for (uint32_t device = cursor.start; missing_count && device < search->device_count; device++) {
        if (cursor.option->states[device] == DEVICE_FAILS)
            return true;
        missing_count -= is_available(search, cursor.option, device);
    }
    return !missing_count;
}

/* The search */

static enum allocation_status choose_next(struct search *search, struct cursor cursor);

/* Chooses `device` for `option`, continues at `next`, and reverts the choice if that fails. */
// NOLINTNEXTLINE(misc-no-recursion)
static enum allocation_status choose_device(struct search *search,
                                            const struct search_option *option, uint32_t device,
                                            struct cursor next)
{
    if (--search->remaining_steps < 0)
        return ALLOCATION_TIMEOUT;
    const struct node_device *entry = &search->view->devices.items[device];
    bool holds_counters = needs_counters(search, device);
    if (holds_counters)
        search_add_counters(search, entry, -1);
    search->steps[search->step_count++] = (struct search_step){option, device};
    search->chosen_counts[device]++;
    search->claim_sizes[option->request->claim_index]++;
    remember_device(search, option, option->request->constraint_count, device);
    enum allocation_status status = choose_next(search, next);
    if (status != ALLOCATION_NO_FIT)
        return status;
    remember_device(search, option, option->request->constraint_count, no_device);
    search->claim_sizes[option->request->claim_index]--;
    search->chosen_counts[device]--;
    search->step_count--;
    if (holds_counters)
        search_add_counters(search, entry, +1);
    return status;
}

// NOLINTNEXTLINE(misc-no-recursion)
static enum allocation_status choose_one_of_all(struct search *search, struct cursor cursor)
{
    const struct search_option *option = cursor.option;
    uint32_t device = 0;
    for (int32_t skipped = 0; !option->states[device] || skipped++ < cursor.ordinal;)
        device++;
    if (!is_available(search, option, device))
        return ALLOCATION_NO_FIT;
    if (!satisfies_constraints(search, option, device)) {
        const struct node_device *entry = &search->view->devices.items[device];
        return search_report_request(
            search, option,
            "cannot add device %s/%s/%s because a claim constraint would not be satisfied",
            entry->slice->driver, entry->slice->pool, entry->spec->name);
    }
    /* Before the fix, upstream continues with the first subrequest. */
    bool keeps_option = search->allocator->cluster->features->dra_all_subrequest_fix;
    return choose_device(
        search, option, device,
        (struct cursor){keeps_option ? option : option->request->options, cursor.ordinal + 1, 0});
}

// NOLINTNEXTLINE(misc-no-recursion)
static enum allocation_status choose_one_of_count(struct search *search, struct cursor cursor)
{
    const struct search_option *option = cursor.option;
    bool uses_shortcuts = !search->allocator->disable_shortcuts;
    if (uses_shortcuts && !may_complete(search, cursor))
        return ALLOCATION_NO_FIT;
    bool may_skip_equivalents = false;
    for (uint32_t device = cursor.start; device < search->device_count; device++) {
        if (option->states[device] == DEVICE_FAILS && !is_already_chosen(search, option, device))
            return search_report_device(search, option, device);
        if (!is_available(search, option, device) ||
            !satisfies_constraints(search, option, device) ||
            (may_skip_equivalents && has_failed_equivalent(search, cursor, device)))
            continue;
        enum allocation_status status = choose_device(
            search, option, device, (struct cursor){option, cursor.ordinal + 1, device + 1});
        if (status != ALLOCATION_NO_FIT)
            return status;
        may_skip_equivalents = uses_shortcuts && !search->depends_on_order;
    }
    return ALLOCATION_NO_FIT;
}

// NOLINTNEXTLINE(misc-no-recursion)
static enum allocation_status choose_subrequest(struct search *search,
                                                const struct search_request *request)
{
    if (request == search->requests + search->request_count)
        return ALLOCATION_SUCCESS;
    uint32_t start = request->repeats_previous && !search->depends_on_order
                         ? search->steps[search->step_count - 1].device + 1
                         : 0;
    enum allocation_status status = ALLOCATION_NO_FIT;
    for (size_t i = 0; status == ALLOCATION_NO_FIT && i < request->option_count; i++)
        status = choose_next(search, (struct cursor){&request->options[i], 0, start});
    return status;
}

// NOLINTNEXTLINE(misc-no-recursion)
static enum allocation_status choose_next(struct search *search, struct cursor cursor)
{
    const struct search_option *option = cursor.option;
    if (!option->count)
        return ALLOCATION_NO_FIT;
    if (cursor.ordinal >= option->count)
        return choose_subrequest(search, option->request + 1);
    if (option->count - cursor.ordinal >
        MAX_DEVICES_PER_CLAIM - search->claim_sizes[option->request->claim_index])
        return ALLOCATION_NO_FIT;
    return option->spec->requests_all ? choose_one_of_all(search, cursor)
                                      : choose_one_of_count(search, cursor);
}

enum allocation_status search_find_solution(struct search *search)
{
    return choose_subrequest(search, search->requests);
}
