/* The args that set a plugin's search limits and timeouts. */
#include "engine/base/duration.h"
#include "engine/plugins/args.h"
#include "sim/load/config/args_type.h"

/* DefaultPreemption */

static const char percentage_key[] = "minCandidateNodesPercentage";
static const char absolute_key[] = "minCandidateNodesAbsolute";

static const struct field preemption_fields[] = {
    ARGS_FIELDS,
    OPTIONAL(percentage_key, read_percentage, struct default_preemption_args,
             min_candidate_nodes_percentage),
    OPTIONAL(absolute_key, read_count, struct default_preemption_args,
             min_candidate_nodes_absolute),
    {0},
};

static void finish_preemption(struct reader *in, const struct value *given, void *out)
{
    const struct default_preemption_args *args = out;
    if (args->min_candidate_nodes_percentage == 0 && args->min_candidate_nodes_absolute == 0)
        reader_fail_field(in, given, percentage_key, "cannot be zero at the same time as %s",
                          absolute_key);
}

static void write_preemption(struct config_writer *out, const struct value *given, const void *from)
{
    const struct default_preemption_args *args = from;
    (void)given;
    tree_add_integer(&out->tree, percentage_key, args->min_candidate_nodes_percentage);
    tree_add_integer(&out->tree, absolute_key, args->min_candidate_nodes_absolute);
}

const struct args_type default_preemption_args_type = {
    .plugin = "DefaultPreemption",
    .size = sizeof(struct default_preemption_args),
    .defaults = &(const struct default_preemption_args){.min_candidate_nodes_percentage = 10,
                                                        .min_candidate_nodes_absolute = 100},
    .fields = preemption_fields,
    .finish = finish_preemption,
    .write = write_preemption,
};

/* VolumeBinding */

static bool read_volume_shape(struct reader *in, const struct value *value, void *out)
{
    if (!reader_is_enabled(in, FEATURE_GATE(storage_capacity_scoring)))
        return reader_fail(in, value,
                           "needs the feature gate StorageCapacityScoring, which is off by default "
                           "before Kubernetes 1.37");
    return read_shape(in, value, out);
}

static void finish_volume_binding(struct reader *in, const struct value *given, void *out)
{
    static const struct shape_point default_points[] = {{0, 10}, {100, 0}};
    struct volume_binding_args *args = out;
    (void)given;
    if (!args->shape && reader_is_enabled(in, FEATURE_GATE(storage_capacity_scoring)))
        args->shape = intern_list(in->interner, default_points, COUNT_OF(default_points),
                                  sizeof *default_points);
}

static const struct field volume_binding_fields[] = {
    ARGS_FIELDS,
    OPTIONAL("bindTimeoutSeconds", read_seconds, struct volume_binding_args, bind_timeout),
    OPTIONAL("shape", read_volume_shape, struct volume_binding_args, shape),
    {0},
};

static void write_volume_binding(struct config_writer *out, const struct value *given,
                                 const void *from)
{
    const struct volume_binding_args *args = from;
    tree_add_integer(&out->tree, "bindTimeoutSeconds", args->bind_timeout / SECOND);
    tree_add(&out->tree, "shape", value_find_non_null(given, "shape"));
}

const struct args_type volume_binding_args_type = {
    .plugin = "VolumeBinding",
    .size = sizeof(struct volume_binding_args),
    .defaults = &(const struct volume_binding_args){.bind_timeout = 10 * MINUTE},
    .fields = volume_binding_fields,
    .finish = finish_volume_binding,
    .write = write_volume_binding,
};

/* DynamicResources has only a wall-clock timeout, which no plugin reads. */

#define DEFAULT_FILTER_TIMEOUT (10 * SECOND)

struct timeout_args {
    int64_t timeout;
};

static bool read_filter_timeout(struct reader *in, const struct value *value, void *out)
{
    const int64_t *timeout = out;
    if (!read_go_duration(in, value, out))
        return false;
    if (*timeout < 0)
        return reader_reject(in, value, "must be zero or positive");
    if (*timeout != DEFAULT_FILTER_TIMEOUT)
        reader_add_caveat(in, CAVEAT_NOT_MODELLED, value,
                          "a search for devices is bounded by its step count instead");
    return true;
}

static const struct field dynamic_resources_fields[] = {
    ARGS_FIELDS,
    OPTIONAL("filterTimeout", read_filter_timeout, struct timeout_args, timeout),
    {0},
};

static void write_dynamic_resources(struct config_writer *out, const struct value *given,
                                    const void *from)
{
    const struct timeout_args *args = from;
    (void)given;
    config_writer_add_duration(out, "filterTimeout", args->timeout);
}

const struct args_type dynamic_resources_args_type = {
    .plugin = "DynamicResources",
    .size = sizeof(struct timeout_args),
    .defaults = &(const struct timeout_args){DEFAULT_FILTER_TIMEOUT},
    .fields = dynamic_resources_fields,
    .write = write_dynamic_resources,
};
