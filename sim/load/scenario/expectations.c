#include "sim/load/scenario/internal.h"

#include "engine/base/duration.h"
#include "engine/model/validation.h"
#include "sim/load/scenario/expectation.h"
#include "sim/load/scenario/target.h"
#include "sim/load/suggestion.h"

#include <math.h>

/* The checks that apply to `pods`, in addition to one per pod status. */
#define POD_CHECKS "count preemptions nodesUsed wait maxPer runOn reason notAdmitted queueEvictions"

/* Reads the optional `min` and `max` fields of `map`. */
static bool read_min_max(struct reader *in, const struct value *map, struct bounds *out)
{
    const struct value *min = value_find_non_null(map, "min");
    const struct value *max = value_find_non_null(map, "max");
    *out = (struct bounds){-INFINITY, INFINITY, min || max};
    if ((min && !read_real(in, min, &out->min)) || (max && !read_real(in, max, &out->max)))
        return false;
    return out->min <= out->max || reader_fail(in, min, "is above max");
}

static const struct field bounds_fields[] = {ACCEPTED("min max", SCHEMA("type: number")), {0}};

/* An exact number, or {min, max}. */
static bool read_bounds(struct reader *in, const struct value *value, void *out)
{
    struct bounds *bounds = out;
    if (value->type == VALUE_MAP) {
        if (!read_fields(in, value, bounds_fields, out) || !read_min_max(in, value, bounds))
            return false;
    } else if (value->type == VALUE_NUMBER && read_real(in, value, &bounds->min)) {
        *bounds = (struct bounds){bounds->min, bounds->min, true};
    }
    return bounds->given || reader_reject(in, value, "expected a number, or a map with min or max");
}

/* Any kind can own pods, so an unknown kind is kept verbatim. */
static bool read_workload_filter(struct reader *in, const struct value *value, void *out)
{
    struct pod_filter *filter = out;
    const char *slash = value->type == VALUE_STRING ? strchr(value->text, '/') : NULL;
    if (!slash || slash == value->text || !slash[1])
        return reader_reject(in, value, "expected kind/name");
    symbol_t word = intern_string_sized(in->interner, value->text, strcspn(value->text, "./"));
    enum kind kind = kind_parse(word);
    filter->workload_kind = kind == KIND_OTHER ? word : kind_descriptors[kind].name;
    filter->workload = intern_string(in->interner, slash + 1);
    return true;
}

static const struct field pod_filter_fields[] = {
    OPTIONAL("namespace", read_dns_label, struct pod_filter, namespace),
    OPTIONAL("name", read_dns_subdomain, struct pod_filter, name, SCHEMA("type: string")),
    OPTIONAL("selector", read_selector_text, struct pod_filter, selector),
    CUSTOM("workload", read_workload_filter, SCHEMA("type: string, pattern: '^[^/]+/.+$'"),
           DESCRIPTION("kind/name")),
    OPTIONAL("queue", read_dns_subdomain, struct pod_filter, queue, SCHEMA("type: string"),
             DESCRIPTION("The name of a ClusterQueue or a LocalQueue.")),
    {0},
};

static bool read_pod_filter(struct reader *in, const struct value *map, void *out)
{
    return read_fields(in, map, pod_filter_fields, out);
}

/* Parses "p99.9" or "max". Returns 0 if `key` is invalid. */
static double parse_percentile(const char *key)
{
    if (strcmp(key, "max") == 0)
        return 100;
    if (key[0] != 'p' || key[1 + strspn(key + 1, "0123456789.")])
        return 0;
    char *end;
    double percentile = strtod(key + 1, &end);
    return *end || percentile > 100 ? 0 : percentile;
}

static bool read_wait_limit(struct reader *in, const struct value *value, void *out)
{
    struct wait_limit *limit = out;
    limit->percentile = parse_percentile(value->key);
    if (limit->percentile == 0)
        return reader_fail(in, value, "expected max, or a percentile such as p50, p99 or p99.9");
    return read_duration(in, value, &limit->max);
}

static bool read_colocation_limit(struct reader *in, const struct value *value, void *out)
{
    struct colocation_limit *limit = out;
    if (validate_qualified_name(value->key))
        return reader_fail(in, value, "expected node, zone or the key of a node label");
    if (strcmp(value->key, "zone") == 0)
        limit->label = label_zone;
    else if (strcmp(value->key, "node") != 0)
        limit->label = intern_string(in->interner, value->key);
    return read_integer_between(in, value, 1, INT32_MAX, &limit->max);
}

/* Like read_list, for the entries of the non-empty `map`. */
static bool read_entries(struct reader *in, const struct value *map, field_reader *read_entry,
                         size_t item_size, void *out)
{
    if (!reader_expect(in, map, VALUE_MAP))
        return false;
    if (!map->length)
        return reader_fail(in, map, "must have at least one entry");
    struct value list = *map;
    list.type = VALUE_LIST;
    return read_list(in, &list, read_entry, item_size, out);
}

static bool read_wait_limits(struct reader *in, const struct value *map, void *out)
{
    return read_entries(in, map, read_wait_limit, sizeof(struct wait_limit), out);
}

static bool read_colocation_limits(struct reader *in, const struct value *map, void *out)
{
    return read_entries(in, map, read_colocation_limit, sizeof(struct colocation_limit), out);
}

#define BOUNDS_ATTRIBUTES                                                                          \
    CHILDREN(bounds_fields), SCHEMA("type: [number, object], minProperties: 1")
#define STATUS_FIELD(name, status)                                                                 \
    OPTIONAL(name, read_bounds, struct expectation, statuses[status], BOUNDS_ATTRIBUTES)

_Static_assert(POD_STATUS_COUNT == 12, "each pod status needs a STATUS_FIELD row");

static const struct field expectation_fields[] = {
    OPTIONAL("name", read_symbol, struct expectation, name),
    OPTIONAL("at", read_duration, struct expectation, at,
             DESCRIPTION("Default: the end of the run.")),
    OPTIONAL("pods", read_pod_filter, struct expectation, pods, CHILDREN(pod_filter_fields),
             DESCRIPTION("The pods to check. Default: all.")),
    OPTIONAL("count", read_bounds, struct expectation, count, BOUNDS_ATTRIBUTES,
             DESCRIPTION("The number of selected pods, in any status.")),
    STATUS_FIELD("pending", POD_PENDING),
    STATUS_FIELD("gated", POD_GATED),
    STATUS_FIELD("ignored", POD_IGNORED),
    STATUS_FIELD("unsupported", POD_UNSUPPORTED),
    STATUS_FIELD("running", POD_RUNNING),
    STATUS_FIELD("terminating", POD_TERMINATING),
    STATUS_FIELD("completed", POD_COMPLETED),
    STATUS_FIELD("failed", POD_FAILED),
    STATUS_FIELD("deleted", POD_DELETED),
    STATUS_FIELD("evicted", POD_EVICTED),
    STATUS_FIELD("preempted", POD_PREEMPTED),
    STATUS_FIELD("rejected", POD_REJECTED),
    OPTIONAL("preemptions", read_bounds, struct expectation, preemptions, BOUNDS_ATTRIBUTES,
             DESCRIPTION("The number of preemption victims.")),
    OPTIONAL("notAdmitted", read_bounds, struct expectation, not_admitted, BOUNDS_ATTRIBUTES,
             DESCRIPTION("The number of workloads that are queued or deactivated.")),
    OPTIONAL("queueEvictions", read_bounds, struct expectation, queue_evictions, BOUNDS_ATTRIBUTES,
             DESCRIPTION("The number of evictions of workloads by Kueue.")),
    OPTIONAL("nodesUsed", read_bounds, struct expectation, nodes_used, BOUNDS_ATTRIBUTES,
             DESCRIPTION("The number of nodes that run the pods.")),
    OPTIONAL("wait", read_wait_limits, struct expectation, waits,
             SCHEMA("type: object, minProperties: 1, propertyNames: {pattern: '^(max|p[0-9.]+)$'}"),
             ELEMENT(SCHEMA(DURATION_SCHEMA)),
             DESCRIPTION("Upper bounds on wait time percentiles: {p99: 30s, max: 5m}.")),
    OPTIONAL("maxPer", read_colocation_limits, struct expectation, colocation,
             SCHEMA("type: object, minProperties: 1"), ELEMENT(SCHEMA("type: integer, minimum: 1")),
             DESCRIPTION("The maximum running pods per node, zone or node label value.")),
    OPTIONAL("runOn", read_selector_text, struct expectation, run_on,
             DESCRIPTION("A selector that the pods' nodes must match.")),
    OPTIONAL("reason", read_symbol, struct expectation, reason,
             DESCRIPTION("A substring of every pending pod's message.")),
    OPTIONAL("hourlyCost", read_bounds, struct expectation, hourly_cost, BOUNDS_ATTRIBUTES,
             DESCRIPTION("The hourly cost of the pools' nodes at that time.")),
    OPTIONAL("cost", read_bounds, struct expectation, cost, BOUNDS_ATTRIBUTES,
             DESCRIPTION("The total cost of the pools' nodes up to that time.")),
    OPTIONAL("blockedDrains", read_bounds, struct expectation, blocked_drains, BOUNDS_ATTRIBUTES,
             DESCRIPTION("The number of blocked drains, counted once for each blocking budget.")),
    OPTIONAL("stuckOperations", read_bounds, struct expectation, stuck_operations,
             BOUNDS_ATTRIBUTES,
             DESCRIPTION("The number of operations other than drains that cannot complete.")),
    OPTIONAL("sql", read_symbol, struct expectation, sql,
             DESCRIPTION("A query of the results that returns one number.")),
    ACCEPTED("min max", SCHEMA("type: number")),
    {0},
};

const struct field expectation_element = {
    CHILDREN(expectation_fields),
    SCHEMA("minProperties: 1, dependencies: {min: [sql], max: [sql], "
           "sql: {anyOf: [{required: [min]}, {required: [max]}], "
           "propertyNames: {enum: [name, sql, min, max]}}}"),
    DESCRIPTION("Checks on the run, all of which must pass."),
};

static bool is_pod_check(const char *key)
{
    for (size_t status = 0; status < POD_STATUS_COUNT; status++)
        if (strcmp(key, pod_status_names[status]) == 0)
            return true;
    return word_list_contains(key, POD_CHECKS);
}

/* Also rejects empty values, since a blank check would silently pass. */
static bool check_field_combination(struct reader *in, const struct value *tree,
                                    struct expectation *out)
{
    bool has_checks = false;
    EACH_CHILD (field, tree) {
        if (field->type == VALUE_NULL || (field->type == VALUE_STRING && !field->length))
            return reader_fail(in, field, "has no value");
        if (out->sql && !word_list_contains(field->key, "name sql min max"))
            return reader_fail(in, field,
                               "cannot be combined with 'sql', which queries the finished run");
        if (!out->sql && word_list_contains(field->key, "min max"))
            return reader_fail(in, field,
                               "requires 'sql', or belongs inside a check: pending: {max: 0}");
        out->has_pod_checks |= is_pod_check(field->key);
        has_checks |= !word_list_contains(field->key, "name at pods sql");
    }
    if (!has_checks)
        return reader_fail(in, tree, "%s",
                           out->sql ? "'sql' needs min or max"
                                    : "expects nothing; add a check such as pending: 0");
    if (!out->has_pod_checks && value_find_non_null(tree, "pods"))
        return reader_fail_field(in, tree, "pods",
                                 "does not apply to cost and drain checks, which cover all nodes");
    return true;
}

bool read_expectation(struct scenarios *scenarios, const struct value *tree)
{
    struct reader *in = scenarios->in;
    struct expectation expectation = {.file = in->file_index, .line = tree->line, .at = NEVER};
    if (!read_fields(in, tree, expectation_fields, &expectation) ||
        !read_min_max(in, tree, &expectation.result) ||
        !check_field_combination(in, tree, &expectation))
        return false;
    VECTOR_PUSH(&scenarios->input->expectations,
                arena_copy(interner_get_arena(in->interner), &expectation, sizeof expectation));
    return true;
}
