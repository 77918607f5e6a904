#include "engine/apiserver/admission/quota.h"

#include "engine/apiserver/pods.h"
#include "engine/base/duration.h"
#include "engine/model/quantity.h"
#include "engine/model/request.h"

enum measure {
    MEASURE_REQUEST,
    MEASURE_LIMIT,
    MEASURE_LIVE_PODS,
    MEASURE_ALL_PODS, /* including completed and failed pods */
};

struct quota_entry {
    const struct amount *hard;
    enum measure measure;
    symbol_t resource;
    __extension__ __int128 used; /* quantities saturate at 2^63; the sum must not */
};

static const char *strip_prefix(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

/* Fills `out` from `hard`. Returns false if the entry does not apply to pods. */
static bool parse_entry(struct interner *interner, const struct amount *hard,
                        struct quota_entry *out)
{
    const char *limited = strip_prefix(hard->name, "limits.");
    const char *requested = strip_prefix(hard->name, "requests.");
    *out = (struct quota_entry){.hard = hard, .resource = hard->name};
    if (limited || requested)
        out->resource = intern_string(interner, limited ? limited : requested);
    if (hard->name == resource_pods) {
        out->measure = MEASURE_LIVE_PODS;
    } else if (strcmp(hard->name, "count/pods") == 0) {
        out->measure = MEASURE_ALL_PODS;
    } else if (limited) {
        out->measure = MEASURE_LIMIT;
        return resource_is_compute(out->resource);
    } else {
        return resource_is_compute(out->resource) || resource_is_huge_pages(out->resource) ||
               (requested && resource_is_extended(out->resource));
    }
    return true;
}

struct quota quota_open(struct interner *interner, const struct resource_quota_object *object)
{
    struct quota quota = {.object = object};
    struct quota_entry entry;
    EACH (hard, object->hard)
        if (parse_entry(interner, hard, &entry))
            VECTOR_PUSH(&quota.entries, entry);
    return quota;
}

void quota_close(struct quota *quota)
{
    VECTOR_FREE(&quota->entries);
}

static bool is_best_effort(const struct pod_resources *resources)
{
    unsigned limits = REQUEST_POD_LEVEL | REQUEST_LIMITS;
    return pod_request(resources, resource_cpu, REQUEST_POD_LEVEL) <= 0 &&
           pod_request(resources, resource_memory, REQUEST_POD_LEVEL) <= 0 &&
           pod_request(resources, resource_cpu, limits) <= 0 &&
           pod_request(resources, resource_memory, limits) <= 0;
}

static bool has_cross_namespace_affinity(const struct pod_rules *rules)
{
    for (int list = 0; list < TERM_LIST_COUNT; list++)
        EACH (term, rules->terms[list])
            if (term->namespaces || term->namespace_selector)
                return true;
    return false;
}

static bool matches_scope(const struct requirement *scope, const struct pod_spec *spec)
{
    const char *negated = strip_prefix(scope->key, "Not");
    const char *name = negated ? negated : scope->key;
    if (strcmp(name, "PriorityClass") == 0)
        return requirement_accepts(scope, spec->rules->priority_class);
    if (strcmp(name, "BestEffort") == 0)
        return is_best_effort(spec->resources) == !negated;
    if (strcmp(name, "Terminating") == 0)
        return (spec->rules->active_deadline != NEVER) == !negated;
    return strcmp(name, "CrossNamespacePodAffinity") == 0 &&
           has_cross_namespace_affinity(spec->rules);
}

static bool matches_all_scopes(const struct quota *quota, const struct pod_spec *spec)
{
    EACH (scope, quota->object->scopes)
        if (!matches_scope(scope, spec))
            return false;
    return true;
}

static int64_t get_pod_usage(const struct quota_entry *entry, const struct pod_spec *spec)
{
    if (entry->measure >= MEASURE_LIVE_PODS)
        return MILLI;
    unsigned flags = REQUEST_TO_FIT | (entry->measure == MEASURE_LIMIT ? REQUEST_LIMITS : 0);
    int64_t usage = pod_request(spec->resources, entry->resource, flags);
    return MAX(usage, 0);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const symbol_t *)a, *(const symbol_t *)b);
}

/* Appends `separator` and "requests.cpu for: a,b" to `out` and returns true, unless every container
 * specifies the resource of `entry`. */
static bool append_unspecified_containers(const struct quota_entry *entry,
                                          const struct containers *containers,
                                          const char *separator, struct string_buffer *out)
{
    VECTOR(symbol_t) names = {0};
    EACH (container, containers)
        if (!amounts_find(entry->measure == MEASURE_LIMIT ? container->limits : container->requests,
                          entry->resource))
            VECTOR_PUSH(&names, container->name);
    if (!names.count)
        return false;
    VECTOR_SORT(&names, compare_names);
    string_buffer_printf(out, "%s%s for: ", separator, entry->hard->name);
    EACH_IN (name, &names)
        string_buffer_printf(out, "%s%s", name == names.items ? "" : ",", *name);
    VECTOR_FREE(&names);
    return true;
}

bool quota_check_constraints(const struct quota *quota, const struct pod_spec *spec,
                             struct string_buffer *reason)
{
    const struct pod_resources *resources = spec->resources;
    if (resources->requests || resources->limits || !matches_all_scopes(quota, spec))
        return true;
    struct string_buffer missing = {0};
    bool has_missing = false;
    EACH_IN (entry, &quota->entries)
        if (entry->resource == resource_cpu || entry->resource == resource_memory)
            has_missing |= append_unspecified_containers(entry, resources->containers,
                                                         has_missing ? "; " : "", &missing);
    if (has_missing)
        string_buffer_printf(reason, "failed quota: %s: must specify %s", quota->object->meta.name,
                             string_buffer_get(&missing));
    string_buffer_free(&missing);
    return !has_missing;
}

static int64_t get_added_usage(const struct quota_entry *entry, const struct pod_spec *spec,
                               const struct pod_spec *charged)
{
    return get_pod_usage(entry, spec) - (charged ? get_pod_usage(entry, charged) : 0);
}

static bool is_exceeded(const struct quota_entry *entry, int64_t usage)
{
    return usage > 0 && entry->used + usage > entry->hard->milli;
}

enum column {
    COLUMN_REQUESTED,
    COLUMN_USED,
    COLUMN_LIMITED,
    COLUMN_COUNT,
};

static void append_exceeded(const struct quota *quota, const struct pod_spec *spec,
                            const struct pod_spec *charged, enum column column,
                            struct string_buffer *out)
{
    static const char *const headings[COLUMN_COUNT] = {", requested: ", ", used: ", ", limited: "};
    const char *separator = headings[column];
    EACH_IN (entry, &quota->entries) {
        int64_t usage = get_added_usage(entry, spec, charged);
        if (!is_exceeded(entry, usage))
            continue;
        int64_t values[COLUMN_COUNT] = {usage, (int64_t)MIN(entry->used, INT64_MAX),
                                        entry->hard->milli};
        string_buffer_printf(out, "%s%s=", separator, entry->hard->name);
        quantity_format(out, values[column]);
        separator = ",";
    }
}

bool quota_check_capacity(const struct quota *quota, const struct pod_spec *spec,
                          const struct pod_spec *charged, struct string_buffer *reason)
{
    bool exceeded = false;
    EACH_IN (entry, &quota->entries)
        exceeded |= is_exceeded(entry, get_added_usage(entry, spec, charged));
    if (!exceeded || !matches_all_scopes(quota, spec))
        return true;
    string_buffer_printf(reason, "exceeded quota: %s", quota->object->meta.name);
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        append_exceeded(quota, spec, charged, column, reason);
    return false;
}

void quota_charge(struct quota *quota, const struct pod *pod, int sign)
{
    if (!matches_all_scopes(quota, &pod->spec))
        return;
    EACH_IN (entry, &quota->entries)
        if (pod_is_charged(pod) || entry->measure == MEASURE_ALL_PODS)
            entry->used += sign * get_pod_usage(entry, &pod->spec);
}

bool quota_counts_finished_pods(const struct quota *quota)
{
    EACH_IN (entry, &quota->entries)
        if (entry->measure == MEASURE_ALL_PODS)
            return true;
    return false;
}

bool quota_find_usage_difference(const struct quota *quota, struct string_buffer *out)
{
    EACH_IN (entry, &quota->entries) {
        const struct amount *reported = amounts_find(quota->object->used, entry->hard->name);
        if (!reported || reported->milli == entry->used)
            continue;
        string_buffer_printf(out, "%s is ", reported->name);
        quantity_format(out, reported->milli);
        string_buffer_append(out, " in the status, and ");
        quantity_format(out, (int64_t)MIN(entry->used, INT64_MAX));
        string_buffer_append(out, " here");
        return true;
    }
    return false;
}

bool quota_is_usage_equal(const struct quota *a, const struct quota *b)
{
    for (uint32_t i = 0; i < a->entries.count; i++)
        if (a->entries.items[i].used != b->entries.items[i].used)
            return false;
    return true;
}
