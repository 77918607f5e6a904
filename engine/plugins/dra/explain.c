/* The allocator is run on parts of each claim: one request alone, all requests without constraints,
 * and each constraint alone. The devices are then counted for the first part that does not fit. */
#include "engine/plugins/dra/explain.h"

#include "engine/cluster/cluster.h"
#include "engine/cluster/dra/selectors.h"

enum {
    MAX_QUOTED_LENGTH = 100, /* of an expression */
};

struct diagnosis {
    const struct cluster *cluster;
    const struct node *node;
    const struct node_devices *view;
    const struct resource_claim *claim;
    const struct reason *reason;
    struct filter_failures *failures;
    struct string_buffer text;
};

static void report_text(struct diagnosis *diagnosis)
{
    filter_failures_add(diagnosis->failures, diagnosis->reason, "%s",
                        string_buffer_get(&diagnosis->text));
    string_buffer_clear(&diagnosis->text);
}

static bool can_allocate(const struct diagnosis *diagnosis, const struct device_requests *requests,
                         const struct device_constraints *constraints)
{
    struct resource_claim claim = *diagnosis->claim;
    claim.spec = &(struct device_claim){requests, constraints};
    struct allocator allocator = {.cluster = diagnosis->cluster};
    VECTOR_PUSH(&allocator.claims, &claim);
    bool fits = allocator_search(&allocator, diagnosis->node) == ALLOCATION_SUCCESS;
    allocator_free(&allocator);
    return fits;
}

/* Devices */

enum device_status {
    DEVICE_OF_OTHER_CLASS,
    DEVICE_FAILS_SELECTOR,
    DEVICE_IN_USE,
    DEVICE_TAINTED,
    DEVICE_FREE,
    DEVICE_STATUS_COUNT,
};

/* Sets `*selector_index` for DEVICE_FAILS_SELECTOR. */
static enum device_status get_status(const struct diagnosis *diagnosis,
                                     const struct device_subrequest *subrequest,
                                     const struct node_device *device, size_t *selector_index)
{
    struct device_matcher class_matcher = {
        .cluster = diagnosis->cluster,
        .selectors = dra_find_class(diagnosis->cluster->dra, subrequest->class_name)->selectors};
    struct error ignored;
    if (!device->is_reachable || device_matcher_evaluate(&class_matcher, device) != CEL_TRUE)
        return DEVICE_OF_OTHER_CLASS;
    if (subrequest->selectors && device_selectors_evaluate(subrequest->selectors, device->spec,
                                                           selector_index, &ignored) != CEL_TRUE)
        return DEVICE_FAILS_SELECTOR;
    if (device->usage->exclusive_count && !subrequest->has_admin_access)
        return DEVICE_IN_USE;
    return taints_find_untolerated(device->taints, subrequest->tolerations) ? DEVICE_TAINTED
                                                                            : DEVICE_FREE;
}

/* Requests */

/* Appends `expression` on one line, shortened if it is long. */
static void append_expression(struct string_buffer *out, const char *expression)
{
    static const char spaces[] = " \t\r\n";
    size_t start = string_buffer_length(out);
    for (const char *word = expression + strspn(expression, spaces); *word;) {
        size_t length = strcspn(word, spaces);
        if (string_buffer_length(out) - start >= MAX_QUOTED_LENGTH) {
            string_buffer_append(out, "...");
            return;
        }
        string_buffer_append_sized(out, word, length);
        word += length + strspn(word + length, spaces);
        string_buffer_append(out, *word ? " " : "");
    }
}

static void append_selector_failures(struct diagnosis *diagnosis,
                                     const struct device_subrequest *subrequest)
{
    for (size_t index = 0; index < LIST_COUNT(subrequest->selectors); index++) {
        int count = 0;
        size_t failed_index = 0;
        EACH_IN (device, &diagnosis->view->devices)
            count +=
                get_status(diagnosis, subrequest, device, &failed_index) == DEVICE_FAILS_SELECTOR &&
                failed_index == index;
        if (!count)
            continue;
        string_buffer_printf(&diagnosis->text, "%d rejected by selector #%zu (", count, index);
        append_expression(&diagnosis->text, subrequest->selectors->items[index].expression);
        string_buffer_append(&diagnosis->text, "), ");
    }
}

static void explain_subrequest(struct diagnosis *diagnosis,
                               const struct device_subrequest *subrequest)
{
    int counts[DEVICE_STATUS_COUNT] = {0};
    size_t ignored;
    EACH_IN (device, &diagnosis->view->devices)
        counts[get_status(diagnosis, subrequest, device, &ignored)]++;
    int class_count = (int)diagnosis->view->devices.count - counts[DEVICE_OF_OTHER_CLASS];
    struct string_buffer *text = &diagnosis->text;
    string_buffer_printf(text, "has %d device%s of class %s", class_count,
                         class_count == 1 ? "" : "s", subrequest->class_name);
    if (class_count) {
        string_buffer_append(text, ": ");
        append_selector_failures(diagnosis, subrequest);
        if (counts[DEVICE_IN_USE])
            string_buffer_printf(text, "%d in use, ", counts[DEVICE_IN_USE]);
        if (counts[DEVICE_TAINTED])
            string_buffer_printf(text, "%d tainted, ", counts[DEVICE_TAINTED]);
        bool would_suffice =
            subrequest->requests_all
                ? counts[DEVICE_FREE] && !counts[DEVICE_IN_USE] && !counts[DEVICE_TAINTED]
                : counts[DEVICE_FREE] >= subrequest->count;
        string_buffer_printf(text, "%d %s", counts[DEVICE_FREE],
                             would_suffice ? "with too little capacity or shared counters left"
                                           : "free");
    }
    string_buffer_printf(text, "; request %s of claim %s needs ", subrequest->name,
                         diagnosis->claim->name);
    if (subrequest->requests_all)
        string_buffer_append(text, "all that match, and at least 1");
    else
        string_buffer_append_integer(text, subrequest->count);
    report_text(diagnosis);
}

/* Constraints */

/* Returns true if `device` is free for a request that `constraint` covers. */
static bool is_candidate(const struct diagnosis *diagnosis,
                         const struct device_constraint *constraint,
                         const struct node_device *device)
{
    size_t ignored;
    EACH (request, diagnosis->claim->spec->requests)
        EACH (subrequest, request->subrequests)
            if (device_constraint_covers(constraint, request, subrequest) &&
                get_status(diagnosis, subrequest, device, &ignored) == DEVICE_FREE)
                return true;
    return false;
}

static void explain_constraint(struct diagnosis *diagnosis,
                               const struct device_constraint *constraint, size_t index)
{
    VECTOR(const struct device_attribute *) values = {0};
    int candidate_count = 0, distinct_count = 0, max_equal_count = 0;
    EACH_IN (device, &diagnosis->view->devices) {
        if (!is_candidate(diagnosis, constraint, device))
            continue;
        candidate_count++;
        const struct device_attribute *value =
            device_constraint_find_attribute(constraint, device->spec);
        if (!value)
            continue;
        int equal_count = 1;
        EACH_IN (other, &values)
            equal_count += memcmp(*other, value, sizeof *value) == 0;
        distinct_count += equal_count == 1;
        max_equal_count = MAX(max_equal_count, equal_count);
        VECTOR_PUSH(&values, value);
    }
    struct string_buffer *text = &diagnosis->text;
    string_buffer_printf(
        text, "fails constraint #%zu of claim %s (%s %s/%s) on %d free devices: ", index,
        diagnosis->claim->name, constraint->is_distinct ? "distinctAttribute" : "matchAttribute",
        constraint->domain, constraint->attribute, candidate_count);
    if ((int)values.count < candidate_count)
        string_buffer_printf(text, "%d without the attribute, ",
                             candidate_count - (int)values.count);
    string_buffer_printf(text, "%d distinct value%s, at most %d with the same", distinct_count,
                         distinct_count == 1 ? "" : "s", max_equal_count);
    report_text(diagnosis);
    VECTOR_FREE(&values);
}

/* Claims */

static bool has_new_failures(const struct diagnosis *diagnosis, uint32_t previous_count)
{
    return diagnosis->failures->list.count > previous_count;
}

static void explain_claim(struct diagnosis *diagnosis)
{
    struct interner *interner = diagnosis->cluster->interner;
    const struct device_claim *spec = diagnosis->claim->spec;
    uint32_t previous_count = diagnosis->failures->list.count;
    if (can_allocate(diagnosis, spec->requests, spec->constraints))
        return;
    EACH (request, spec->requests)
        if (!can_allocate(diagnosis, intern_list(interner, request, 1, sizeof *request), NULL))
            EACH (subrequest, request->subrequests)
                explain_subrequest(diagnosis, subrequest);
    if (has_new_failures(diagnosis, previous_count))
        return;
    bool fits_unconstrained = can_allocate(diagnosis, spec->requests, NULL);
    for (size_t i = 0; fits_unconstrained && i < LIST_COUNT(spec->constraints); i++) {
        const struct device_constraint *constraint = &spec->constraints->items[i];
        if (!can_allocate(diagnosis, spec->requests,
                          intern_list(interner, constraint, 1, sizeof *constraint)))
            explain_constraint(diagnosis, constraint, i);
    }
    if (!has_new_failures(diagnosis, previous_count))
        filter_failures_add(diagnosis->failures, diagnosis->reason,
                            "has devices for each %s of claim %s, but not for all together",
                            fits_unconstrained ? "constraint" : "request", diagnosis->claim->name);
}

static void explain_skipped_pools(struct diagnosis *diagnosis)
{
    EACH_IN (state, &diagnosis->view->pools)
        if (state->is_incomplete || state->is_invalid)
            filter_failures_add(diagnosis->failures, diagnosis->reason,
                                "cannot use the devices of pool %s/%s, which %s",
                                state->pool->driver, state->pool->name,
                                state->is_incomplete
                                    ? "does not have resourceSliceCount slices"
                                    : "repeats a name or consumes an undefined counter");
}

void explain_failed_allocation(const struct allocator *allocator, const struct node *node,
                               const struct reason *reason, struct filter_failures *failures)
{
    struct diagnosis diagnosis = {allocator->cluster, node,
                                  dra_get_node_devices(allocator->cluster, node), .reason = reason,
                                  .failures = failures};
    if (allocator->cluster->features->dra_complete_pools)
        explain_skipped_pools(&diagnosis);
    uint32_t previous_count = failures->list.count;
    EACH_IN (claim, &allocator->claims) {
        diagnosis.claim = *claim;
        explain_claim(&diagnosis);
    }
    if (!has_new_failures(&diagnosis, previous_count))
        filter_failures_add(failures, reason,
                            "has devices for each claim, but not for all together");
    string_buffer_free(&diagnosis.text);
}

void explain_allocated_claim(const struct resource_claim *claim, const struct node *node,
                             const struct reason *reason, struct filter_failures *failures)
{
    const struct node_access *access = &claim->allocation->access;
    if (!node_access_includes(access, node->name, node->state.labels))
        filter_failures_add(failures, reason, "cannot reach the devices of claim %s%s%s",
                            claim->name, access->node_name ? ", which are on " : "",
                            access->node_name ? access->node_name : "");
}
