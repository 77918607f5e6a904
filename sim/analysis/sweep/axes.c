#include "sim/analysis/sweep/axes.h"

#include "engine/model/load_curve.h"
#include "engine/model/workload.h"
#include "sim/analysis/sweep/quota_axis.h"
#include "sim/load/scenario/rate.h"
#include "sim/load/scenario/scenario.h"

#include <ctype.h>
#include <math.h>

#define MAX_SEED (INT64_C(1) << 53) /* exactly representable as a double */

static bool is_default(const char *name)
{
    return strcmp(name, DEFAULT_CONFIG_NAME) == 0;
}

const char *axes_find_first_config(const char *const *configs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!is_default(configs[i]))
            return configs[i];
    return NULL;
}

bool axes_add_configs(struct matrix *matrix, const char *const *configs, size_t count,
                      struct load_options options, struct load *load)
{
    struct interner *interner = load->input.interner;
    const char *loaded_path = options.config_path;
    struct axis axis = {.name = CONFIG_AXIS_NAME, .kind = AXIS_CONFIG};
    for (size_t i = 0; i < count; i++) {
        const struct configuration *configuration = load->configuration;
        options.config_path = configs[i];
        if (is_default(configs[i]))
            configuration = configuration_get_default(interner, load->input.features);
        else if (configs[i] != loaded_path)
            configuration = load_alternative_configuration(&options, load);
        if (!configuration)
            break;
        VECTOR_PUSH(&axis.values, (struct axis_value){.label = intern_string(interner, configs[i]),
                                                      .configuration = configuration});
    }
    if (axis.values.count)
        VECTOR_PUSH(&matrix->axes, axis);
    return !load->errors.count;
}

/* Returns the object (with KIND_POD, the stream template) at `index`, or NULL if it is not of
 * `kind`. */
static const struct object *get_candidate(const struct input *input, enum kind kind, size_t index)
{
    if (kind == KIND_POD)
        return &input->streams.items[index]->template.meta;
    return input->objects.items[index]->kind == kind ? input->objects.items[index] : NULL;
}

/* Sets `axis->index` to the workload (with KIND_POD, the stream) called `name`. If the input has
 * several versions of it, selects the initial one. */
static bool find_named_object(const struct input *input, enum kind kind, const char *name,
                              struct axis *axis, struct error *error)
{
    const char *kind_name = kind == KIND_POD ? "stream" : kind_descriptors[kind].name;
    const struct object *found = NULL;
    for (size_t i = 0; i < (kind == KIND_POD ? input->streams.count : input->objects.count); i++) {
        const struct object *object = get_candidate(input, kind, i);
        if (!object || !object_matches_path(object, name))
            continue;
        if (found && found->namespace != object->namespace)
            return error_set(error, "both %s and %s have such a %s; write KIND/NAMESPACE/NAME",
                             found->namespace, object->namespace, kind_name);
        if (!found || object->at <= found->at) {
            found = object;
            axis->index = i;
        }
    }
    if (found && kind != KIND_POD && found->owner && kind_is_workload(found->owner->kind))
        return error_set(error, "it belongs to %s %s; vary that instead", found->owner->kind_name,
                         found->owner->name);
    return found || error_set(error, "the input has no %s '%s'", kind_name, name);
}

static bool find_pool(const struct input *input, const char *name, struct axis *axis,
                      struct error *error)
{
    for (axis->index = 0; axis->index < input->node_pools.count; axis->index++)
        if (strcmp(input->node_pools.items[axis->index].name, name) == 0)
            return true;
    return error_set(error, "the input has no node pool '%s'", name);
}

static bool resolve_axis_target(const struct input *input, struct axis *axis, struct error *error)
{
    const char *slash = strchr(axis->name, '/');
    axis->kind = AXIS_LOAD;
    if (strcmp(axis->name, "load") == 0)
        return true;
    axis->kind = AXIS_SEED;
    if (strcmp(axis->name, "seed") == 0)
        return true;
    axis->kind = AXIS_INPUT;
    if (strcmp(axis->name, "input") == 0)
        return true;
    axis->kind = AXIS_VERSION;
    if (strcmp(axis->name, "version") == 0)
        return true;
    symbol_t kind_name =
        slash ? intern_string_sized(input->interner, axis->name, slash - axis->name) : "";
    const char *name = slash ? slash + 1 : "";
    axis->kind = AXIS_POOL;
    if (word_list_contains(kind_name, "pool nodePool nodepool"))
        return find_pool(input, name, axis, error);
    axis->kind = AXIS_RATE;
    if (word_list_contains(kind_name, "stream"))
        return find_named_object(input, KIND_POD, name, axis, error);
    axis->kind = AXIS_QUOTA;
    if (kind_parse(kind_name) == KIND_CLUSTER_QUEUE || kind_parse(kind_name) == KIND_COHORT)
        return quota_axis_resolve(input, kind_parse(kind_name), name, axis, error);
    axis->kind = AXIS_REPLICAS;
    if (kind_has_replicas(kind_parse(kind_name)))
        return find_named_object(input, kind_parse(kind_name), name, axis, error);
    return error_set(error, "expected pool/NAME, deployment/NAME, statefulset/NAME, stream/NAME, "
                            "clusterqueue/NAME/RESOURCE, input, load, version or "
                            "seed before the '='");
}

static bool add_rate(const struct input *input, struct axis *axis, symbol_t text,
                     struct error *error)
{
    struct stream stream = *input->streams.items[axis->index];
    if (!rate_parse(text, &stream.rate))
        return error_set(error, RATE_SYNTAX_ERROR ", got '%s'", text);
    if (fmin(stream_get_mean_count(&stream), stream.count) > STREAM_MAX_PODS)
        return error_set(error, "at %s the stream would create over %d pods", text,
                         STREAM_MAX_PODS);
    VECTOR_PUSH(&axis->values, (struct axis_value){.label = text, .number = stream.rate});
    return true;
}

static bool add_load_factor(struct axis *axis, symbol_t text, struct error *error)
{
    struct axis_value value = {.label = text};
    if (!load_factor_parse(text, &value.number))
        return error_set(error, LOAD_FACTOR_SYNTAX_ERROR ", got '%s'", text);
    VECTOR_PUSH(&axis->values, value);
    return true;
}

/* Parses `prefix` followed by a number and advances `*text`, or returns `fallback` if they do not
 * match. */
static int64_t parse_prefixed_number(const char **text, const char *prefix, int64_t fallback)
{
    size_t length = strlen(prefix);
    if (strncmp(*text, prefix, length) != 0 || !isdigit((unsigned char)(*text)[length]))
        return fallback;
    return strtoll(*text + length, (char **)text, 10);
}

static bool add_numbers(const struct input *input, struct axis *axis, symbol_t text,
                        struct error *error)
{
    static const int64_t limits[] = {[AXIS_POOL] = MAX_POOL_NODES,
                                     [AXIS_REPLICAS] = MAX_PODS,
                                     [AXIS_QUOTA] = INT32_MAX,
                                     [AXIS_LOAD] = (int64_t)MAX_LOAD_FACTOR,
                                     [AXIS_SEED] = MAX_SEED};
    if (axis->kind == AXIS_LOAD && !strstr(text, ".."))
        return add_load_factor(axis, text, error);
    if (axis->kind == AXIS_QUOTA && !strstr(text, ".."))
        return quota_axis_add_quantity(axis, text, error);
    const char *rest = text;
    int64_t first = parse_prefixed_number(&rest, "", -1);
    int64_t last = parse_prefixed_number(&rest, "..", first);
    int64_t step = parse_prefixed_number(&rest, ":", 1);
    if (*rest || first < 0 || last < first || !step || MAX(last, step) > limits[axis->kind])
        return error_set(error, "expected a number from 0 to %lld, or FIRST..LAST:STEP, got '%s'",
                         (long long)limits[axis->kind], text);
    if (axis->values.count + (last - first) / step >= MAX_CELLS)
        return error_set(error, "a sweep is limited to %d runs", MAX_CELLS);
    struct string_buffer label = {0};
    for (int64_t number = first; number <= last; number += step) {
        string_buffer_clear(&label);
        string_buffer_append_integer(&label, number);
        VECTOR_PUSH(
            &axis->values,
            (struct axis_value){.label = intern_string(input->interner, string_buffer_get(&label)),
                                .number = (double)number});
    }
    string_buffer_free(&label);
    return true;
}

static bool add_version(struct axis *axis, symbol_t text, struct error *error)
{
    struct version_choice choice = version_choice_get_default();
    VECTOR_PUSH(&axis->values, (struct axis_value){.label = text});
    return version_choice_select(&choice, VERSION_OPTION, text, error);
}

symbol_t axes_find_first_value(const char *const *specs, size_t count, const char *prefix,
                               struct interner *interner)
{
    for (size_t i = 0; i < count; i++) {
        if (strncmp(specs[i], prefix, strlen(prefix)) != 0)
            continue;
        const char *start = specs[i] + strlen(prefix);
        start += strspn(start, " ");
        return intern_string_sized(interner, start, strcspn(start, ","));
    }
    return NULL;
}

symbol_t axes_find_first_version(const char *const *specs, size_t count, struct interner *interner)
{
    symbol_t text = axes_find_first_value(specs, count, "version=", interner);
    struct version_choice choice = version_choice_get_default();
    struct error ignored; /* axes_add_parameter reports it */
    return text && version_choice_select(&choice, VERSION_OPTION, text, &ignored) ? text : NULL;
}

static bool add_value(const struct input *input, struct axis *axis, symbol_t text,
                      struct error *error)
{
    switch (axis->kind) {
    case AXIS_VERSION:
        return add_version(axis, text, error);
    case AXIS_RATE:
        return add_rate(input, axis, text, error);
    case AXIS_INPUT:
        VECTOR_PUSH(&axis->values, (struct axis_value){.label = text});
        return *text || error_set(error, "expected a file or a directory, got ''");
    default:
        return add_numbers(input, axis, text, error);
    }
}

static bool parse_axis(struct matrix *matrix, const char *spec, const struct input *input,
                       struct error *error)
{
    const char *delimiter = strchr(spec, '=');
    if (!delimiter)
        return error_set(error, "expected NAME=VALUE,VALUE..., such as pool/general=10,20");
    struct axis new_axis = {.name = intern_string_sized(input->interner, spec, delimiter - spec)};
    if (!resolve_axis_target(input, &new_axis, error))
        return false;
    EACH_IN (other, &matrix->axes)
        if (other->kind == new_axis.kind && other->index == new_axis.index &&
            quota_refs_equal(other->quota, new_axis.quota))
            return error_set(error, "the parameter is varied twice");
    VECTOR_PUSH(&matrix->axes, new_axis);
    struct axis *axis = &matrix->axes.items[matrix->axes.count - 1];
    while (*delimiter) {
        const char *start = delimiter + 1 + strspn(delimiter + 1, " ");
        delimiter = start + strcspn(start, ",");
        symbol_t text = intern_string_sized(input->interner, start, delimiter - start);
        if (!add_value(input, axis, text, error))
            return false;
    }
    return true;
}

bool axes_add_parameter(struct matrix *matrix, const char *spec, const struct input *input,
                        struct error *error)
{
    struct error cause;
    return parse_axis(matrix, spec, input, &cause) ||
           error_set(error, "--vary %s: %s", spec, cause.text);
}
