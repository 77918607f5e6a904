/* NodeResourcesFit rejects nodes with insufficient resources for the pod's requests. Its score is
 * in node_resources_score.c.
 *
 * Upstream: framework/plugins/noderesources/fit.go. */
#include "engine/cluster/dra/dra.h"
#include "engine/model/quantity.h"
#include "engine/plugins/registry.h"
#include "engine/plugins/resources/node_resources_score.h"

/* The plugin's settings for one resource, indexed by slot. */
struct resource_rule {
    const struct reason *insufficient;
    bool ignored;
};

/* One comparison that the filter makes for this pod. */
struct check {
    const struct resource *resource;
    double requested;
};

struct state {
    struct cluster *cluster;
    const struct node_resources_fit_args *args;
    struct scored_resources scored;
    VECTOR(struct resource_rule) rules;
    VECTOR(struct check) checks;
};

static void open_plugin(void *opaque, const void *args, struct cluster *cluster)
{
    struct state *state = opaque;
    state->cluster = cluster;
    state->args = args;
    scored_resources_open(&state->scored, cluster, state->args->resources);
}

static void close_plugin(void *opaque)
{
    struct state *state = opaque;
    VECTOR_FREE(&state->scored.list);
    VECTOR_FREE(&state->rules);
    VECTOR_FREE(&state->checks);
}

static bool is_ignored(const struct node_resources_fit_args *args, const struct resource *resource)
{
    if (!resource->extended)
        return false;
    size_t group_length = strcspn(resource->name, "/");
    EACH (group, args->ignored_resource_groups)
        if (strlen(*group) == group_length && strncmp(*group, resource->name, group_length) == 0)
            return true;
    return symbols_contain(args->ignored_resources, resource->name);
}

static void add_rule(struct state *state, const struct resource *resource)
{
    struct string_buffer text = {0};
    if (resource->slot == SLOT_PODS)
        string_buffer_append(&text, "Too many pods");
    else
        string_buffer_printf(&text, "Insufficient %s", resource->name);
    struct reason *reason = ARENA_NEW(interner_get_arena(state->cluster->interner), struct reason);
    reason->text = intern_string(state->cluster->interner, string_buffer_get(&text));
    string_buffer_free(&text);
    VECTOR_PUSH(&state->rules, (struct resource_rule){reason, is_ignored(state->args, resource)});
}

static bool is_checked(const void *opaque, const struct resource_request *request)
{
    const struct state *state = opaque;
    return request->to_fit > 0 && !state->rules.items[request->resource->slot].ignored;
}

static enum pre_filter_status pre_filter(void *opaque, struct cycle *cycle)
{
    struct state *state = opaque;
    const struct columns *columns = &cycle->cluster->columns;
    while (state->rules.count < columns->resources.count)
        add_rule(state, columns->resources.items[state->rules.count]);
    state->checks.count = 0;
    EACH (request, cycle->pod->requests)
        if (is_checked(state, request))
            VECTOR_PUSH(&state->checks, (struct check){request->resource, request->to_fit});
    return PRE_FILTER_SUCCESS;
}

static ALWAYS_INLINE uint64_t mask_amounts_below(const double *amounts, double threshold)
{
    uint64_t mask = 0;
    for (int i = 0; i < WORD_BITS; i++)
        mask |= bit_mask_if(threshold > amounts[i], i);
    return mask;
}

/* Returns the nodes of `word` whose entry in `column`, which has `ranges`, is below `requested`. */
static ALWAYS_INLINE uint64_t compare_word(const struct resource *resource, double requested,
                                           const double *column, const struct amount_range *ranges,
                                           int word)
{
    if (requested <= ranges[word].min)
        return 0;
    if (requested > ranges[word].max)
        return UINT64_MAX;
    uint64_t mask = mask_amounts_below(column + (ptrdiff_t)word * WORD_BITS, requested);
    if (!mask || !~mask) /* exact ranges would have decided it */
        resource_tighten_ranges(resource, word * WORD_BITS);
    return mask;
}

/* Like compare_word, for the nodes of `span`. `ranges` may be NULL. */
static ALWAYS_INLINE uint64_t get_insufficient_nodes(const struct resource *resource,
                                                     double requested, const double *column,
                                                     const struct amount_range *ranges,
                                                     struct span span)
{
    if (span.count == 1)
        return requested > column[span.first];
    return span.nodes &
           (ranges ? compare_word(resource, requested, column, ranges, span.first / WORD_BITS)
                   : mask_amounts_below(column + span.first, requested));
}

/* DynamicResources decides on the nodes that have none of a resource that devices back. */
static ALWAYS_INLINE uint64_t exclude_device_nodes(const struct resource *resource,
                                                   struct span span)
{
    if (!resource->is_device_backed)
        return span.nodes;
    return span.nodes & ~get_insufficient_nodes(resource, 1, resource->allocatable, NULL, span);
}

/* Returns the nodes of `span` that fail `check`. */
static ALWAYS_INLINE uint64_t run_check(const struct check *check, const struct cycle *cycle,
                                        struct span span)
{
    const struct resource *resource = check->resource;
    span.nodes = get_insufficient_nodes(
        resource, check->requested + resource->simulated_delta, resource->free,
        cycle->disable_shortcuts ? NULL : resource->free_ranges, span);
    return exclude_device_nodes(resource, span);
}

/* Preemption cannot help a request that exceeds the node's allocatable amount. */
static bool may_be_unresolvable(const struct check *check, const struct cycle *cycle)
{
    return check->resource->slot != SLOT_PODS &&
           cycle->cluster->features->oversized_request_unresolvable;
}

static ALWAYS_INLINE void filter_with_reasons(const struct state *state, const struct cycle *cycle,
                                              struct span span, struct filter_result *result)
{
    EACH_IN (check, &state->checks) {
        const struct resource *resource = check->resource;
        uint64_t rejected = run_check(check, cycle, span);
        if (!rejected)
            continue;
        filter_result_reject(result, state->rules.items[resource->slot].insufficient, rejected);
        if (may_be_unresolvable(check, cycle))
            result->unresolvable |=
                rejected & get_insufficient_nodes(
                               resource, check->requested, resource->allocatable,
                               cycle->disable_shortcuts ? NULL : resource->allocatable_ranges,
                               span);
    }
}

VECTORISED static void filter_nodes(void *opaque, struct cycle *cycle, struct span span,
                                    struct filter_result *result)
{
    const struct state *state = opaque;
    if (result->histogram) {
        filter_with_reasons(state, cycle, span, result);
        return;
    }
    uint64_t rejected = 0;
    EACH_IN (check, &state->checks)
        rejected |= run_check(check, cycle, span);
    result->rejected = rejected;
}

/* Returns those of `nodes`, which are in `word`, that have less than `requested` free. */
static ALWAYS_INLINE uint64_t check_word(const struct resource *resource, double requested,
                                         const struct amount_range *ranges, int word,
                                         uint64_t nodes)
{
    if (requested <= ranges[word].min || !nodes)
        return 0;
    nodes &= compare_word(resource, requested, resource->free, ranges, word);
    return exclude_device_nodes(resource, (struct span){word * WORD_BITS, WORD_BITS, nodes});
}

VECTORISED static void filter_word_run(void *opaque, struct cycle *cycle, struct word_run run)
{
    (void)cycle;
    const struct state *state = opaque;
    EACH_IN (each, &state->checks) {
        struct check check = *each;
        const struct amount_range *ranges = check.resource->free_ranges;
        for (int word = run.begin; word < run.end; word++)
            run.nodes[word] &=
                ~check_word(check.resource, check.requested, ranges, word, run.nodes[word]);
    }
}

VECTORISED static void count_word_run_reasons(void *opaque, struct cycle *cycle,
                                              struct word_run run,
                                              struct word_run_rejections *rejections)
{
    const struct state *state = opaque;
    uint64_t *rejected = rejections->rejected;
    uint64_t *unresolvable = rejections->unresolvable;
    for (int word = run.begin; word < run.end; word++)
        rejected[word] = unresolvable[word] = 0;
    EACH_IN (check, &state->checks) {
        const struct resource *resource = check->resource;
        const struct amount_range *ranges = resource->free_ranges;
        double requested = check->requested;
        bool checks_allocatable = may_be_unresolvable(check, cycle);
        int node_count = 0;
        for (int word = run.begin; word < run.end; word++) {
            uint64_t nodes = check_word(resource, requested, ranges, word, run.nodes[word]);
            if (!nodes)
                continue;
            node_count += count_set_bits(nodes);
            rejected[word] |= nodes;
            if (checks_allocatable)
                unresolvable[word] |=
                    nodes & compare_word(resource, requested, resource->allocatable,
                                         resource->allocatable_ranges, word);
        }
        if (node_count)
            reason_histogram_add(rejections->histogram,
                                 state->rules.items[resource->slot].insufficient, node_count);
    }
}

static void add_shortfall(const struct state *state, const struct check *check,
                          const struct node *node, struct filter_failures *failures)
{
    const struct resource *resource = check->resource;
    double scale = resource->slot == SLOT_CPU ? 1 : MILLI;
    double max_amount = 0x1p62; /* quantities saturate */
    int64_t requested = (int64_t)MIN(check->requested * scale, max_amount);
    int64_t available =
        (int64_t)MAX(MIN(resource->free[node->position] * scale, max_amount), -max_amount / 2);
    struct string_buffer detail = {0};
    if (resource->slot == SLOT_PODS) {
        string_buffer_printf(&detail, "is at its limit of %.0f pods",
                             resource->allocatable[node->position]);
    } else {
        string_buffer_append(&detail, "is ");
        quantity_format(&detail, requested - available);
        string_buffer_printf(&detail, " of %s short", resource->name);
    }
    struct filter_failure *failure =
        filter_failures_add(failures, state->rules.items[resource->slot].insufficient, "%s",
                            string_buffer_get(&detail));
    failure->unresolvable = check->requested > resource->allocatable[node->position];
    failure->resource = resource->name;
    failure->requested = requested;
    failure->available = available;
    string_buffer_free(&detail);
}

static void explain_node(void *opaque, struct cycle *cycle, const struct node *node,
                         struct filter_failures *failures)
{
    const struct state *state = opaque;
    EACH_IN (check, &state->checks)
        if (run_check(check, cycle, span_from_position(node->position)))
            add_shortfall(state, check, node, failures);
}

static uint64_t get_insufficient_positions(const struct resource *resource, double requested,
                                           const int32_t *positions, int count)
{
    uint64_t mask = 0;
    for (int i = 0; i < count; i++)
        mask |= bit_mask_if(requested > resource->free[positions[i]], i);
    return mask;
}

static bool lacks_capacity(void *opaque, struct capacity_query *query, const int32_t *positions,
                           int count)
{
    const struct state *state = opaque;
    int checked_count = 0;
    while (query->limiting_resource && checked_count < count &&
           query->amount > query->limiting_resource->free[positions[checked_count]])
        checked_count++;
    if (checked_count == count)
        return true;
    uint64_t lacking = 0;
    EACH (request, query->requests) {
        if (is_checked(state, request) && !request->resource->is_device_backed)
            lacking |=
                get_insufficient_positions(request->resource, request->to_fit, positions, count);
        if (lacking == low_bit_mask(count)) {
            *query = (struct capacity_query){query->requests, request->resource, request->to_fit};
            return true;
        }
    }
    return false;
}

static enum score_status score_nodes(void *opaque, struct cycle *cycle,
                                     const struct score_batch *batch, int32_t *scores)
{
    const struct state *state = opaque;
    node_resources_score_nodes(state->args, &state->scored, cycle, batch, scores);
    return SCORE_PER_NODE;
}

static bool add_score_bounds(void *opaque, struct cycle *cycle, const struct score_batch *batch,
                             int16_t weight, int16_t *totals)
{
    const struct state *state = opaque;
    return node_resources_add_score_bounds(state->args, &state->scored, cycle, batch, weight,
                                           totals);
}

static double get_allocatable(const struct node_state *node, const struct resource *resource)
{
    return (double)resource_to_units(resource->name,
                                     amounts_get(node->allocatable, resource->name));
}

static bool requests_class_resource(const struct cluster *cluster, const struct pod *pod,
                                    const struct object *class)
{
    EACH (request, pod->requests)
        if (request->resource->is_device_backed &&
            &dra_find_extended_class(cluster->dra, request->resource->name)->meta == class)
            return true;
    return false;
}

/* Requeues `pod` if it fits the node's allocatable and, on an update, a requested resource grew. */
static bool get_queueing_hint(void *state, struct cluster *cluster, const struct pod *pod,
                              const struct cluster_event *event)
{
    (void)state;
    if (event->kind == CLUSTER_EVENT_DEVICE_CLASS)
        return requests_class_resource(cluster, pod, event->after);
    bool has_increased = !event->node_before;
    EACH (request, pod->requests) {
        double allocatable = get_allocatable(&event->node->state, request->resource);
        bool uses_devices = request->resource->is_device_backed && allocatable <= 0;
        if (request->to_fit > allocatable && !uses_devices)
            return false;
        has_increased = has_increased || uses_devices ||
                        (request->to_fit > 0 &&
                         allocatable > get_allocatable(event->node_before, request->resource));
    }
    return has_increased;
}

const struct plugin plugin_node_resources_fit = {
    .name = "NodeResourcesFit",
    .signature = SIGNATURE_REQUESTS,
    .points = AT(PRE_FILTER) | AT(FILTER) | AT(PRE_SCORE) | AT(SCORE),
    .state_size = sizeof(struct state),
    .open = open_plugin,
    .close = close_plugin,
    .pre_filter = pre_filter,
    .filter = filter_nodes,
    .filter_word_run = filter_word_run,
    .count_word_run_reasons = count_word_run_reasons,
    .explain = explain_node,
    .lacks_capacity = lacks_capacity,
    .checks_request = is_checked,
    .score = score_nodes,
    .add_score_bounds = add_score_bounds,
    .events_to_register =
        CLUSTER_EVENT_NODE_ADDED | CLUSTER_EVENT_NODE_ALLOCATABLE | CLUSTER_EVENT_DEVICE_CLASS,
    .unconditional_events = CLUSTER_EVENT_POD_DELETED | CLUSTER_EVENT_POD_SCALED_DOWN,
    .queueing_hint = get_queueing_hint,
    .needs_pre_filter = true,
};
