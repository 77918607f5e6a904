/* The Configuration of Kueue's controller; see sim/load/kueue_config_map.h. */
#include "engine/base/duration.h"
#include "engine/model/kueue.h"
#include "sim/load/kinds/kinds.h"

#define V1BETA1_PODS_READY_TIMEOUT (5 * MINUTE)

#define SETTING(name, reader, ...)                                                                 \
    OPTIONAL(name, reader, struct kueue_configuration_object, __VA_ARGS__)

static bool is_v1beta1(const struct reader *in)
{
    return value_field_equals(in->root, "apiVersion", "config." KUEUE_PREFIX "v1beta1");
}

/* A section of v1beta1 needs `enable: true`; one of v1beta2 is enabled by its presence. */
static bool read_is_enabled(struct reader *in, const struct value *section, bool *is_enabled)
{
    const struct value *enable = value_find_non_null(section, "enable");
    *is_enabled = !is_v1beta1(in);
    if (enable && !is_v1beta1(in))
        return reader_fail(in, enable, "v1beta2 has no such field; omit the section to disable it");
    return !enable || read_bool(in, enable, is_enabled);
}

/* waitForPodsReady */

static bool read_timestamp(struct reader *in, const struct value *value, void *out)
{
    return read_either(in, value, "Eviction", "Creation", out);
}

#define READY_FIELD(name, reader, ...)                                                             \
    OPTIONAL(name, reader, struct pods_ready_settings, __VA_ARGS__, REDACT(NONE))

static const struct field requeuing_fields[] = {
    READY_FIELD("timestamp", read_timestamp, requeues_by_creation_time),
    READY_FIELD("backoffLimitCount", read_count, backoff_limit),
    READY_FIELD("backoffBaseSeconds", read_seconds, backoff_base),
    READY_FIELD("backoffMaxSeconds", read_seconds, backoff_max),
    {0},
};

static const struct field pods_ready_fields[] = {
    KEPT("enable"),
    READY_FIELD("timeout", read_duration, timeout),
    READY_FIELD("recoveryTimeout", read_duration, recovery_timeout),
    READY_FIELD("blockAdmission", read_bool, blocks_admission),
    NESTED("requeuingStrategy", requeuing_fields),
    {0},
};

static bool read_pods_ready(struct reader *in, const struct value *value, void *out)
{
    struct pods_ready_settings settings = kueue_default_configuration.pods_ready;
    settings.blocks_admission = is_v1beta1(in);
    settings.timeout = is_v1beta1(in) ? V1BETA1_PODS_READY_TIMEOUT : 0;
    bool is_enabled = false;
    if (!read_fields(in, value, pods_ready_fields, &settings) ||
        !read_is_enabled(in, value, &is_enabled))
        return false;
    if (is_enabled && !settings.timeout)
        return reader_fail_field(in, value, "timeout", "required, and must be above 0");
    if (is_enabled)
        *(struct pods_ready_settings *)out = settings;
    return true;
}

/* fairSharing */

static bool read_strategies(struct reader *in, const struct value *list, void *out)
{
    static const char *const names[] = {"LessThanOrEqualToFinalShare", "LessThanInitialShare",
                                        NULL};
    struct kueue_configuration_object *configuration = out;
    enum share_strategy strategies[2] = {SHARE_AT_MOST_FINAL, SHARE_BELOW_INITIAL};
    if (!reader_expect(in, list, VALUE_LIST))
        return false;
    for (uint32_t i = 0; i < list->length && i < COUNT_OF(strategies); i++)
        if (!read_choice(in, &list->children[i], names, &strategies[i]))
            return false;
    if (list->length > 2 || (list->length == 2 && strategies[0] >= strategies[1]))
        return reader_fail(in, list, "expected one strategy, or [%s, %s]", names[0], names[1]);
    configuration->first_strategy = strategies[0];
    configuration->has_second_strategy = list->length != 1;
    return true;
}

static const struct field fair_sharing_fields[] = {
    KEPT("enable"),
    CUSTOM("preemptionStrategies", read_strategies, REDACT(NONE)),
    {0},
};

static bool read_fair_sharing(struct reader *in, const struct value *value, void *out)
{
    struct kueue_configuration_object *configuration = out;
    configuration->has_second_strategy = true;
    return read_fields(in, value, fair_sharing_fields, out) &&
           read_is_enabled(in, value, &configuration->has_fair_sharing);
}

/* integrations */

static bool read_frameworks(struct reader *in, const struct value *list, void *out)
{
    static const char *const names[] = {"batch/job", "pod", "deployment", "statefulset"};
    const struct symbols *frameworks = NULL;
    if (!read_symbols(in, list, (void *)&frameworks))
        return false;
    if (frameworks)
        *(unsigned *)out = 0;
    EACH (framework, frameworks)
        for (size_t i = 0; i < COUNT_OF(names); i++)
            *(unsigned *)out |= strcmp(*framework, names[i]) == 0 ? 1U << i : 0;
    return true;
}

#define SELECTOR_SETTING(name, member)                                                             \
    SETTING(name, read_selector, member, CHILDREN(label_selector_fields), REDACT(CONTENT))

static const struct field pod_option_fields[] = {
    SELECTOR_SETTING("namespaceSelector", pod_namespace_selector),
    SELECTOR_SETTING("podSelector", pod_selector),
    {0},
};

static const struct field integration_fields[] = {
    SETTING("frameworks", read_frameworks, frameworks, REDACT(NONE)),
    NESTED("podOptions", pod_option_fields),
    ACCEPTED("externalFrameworks labelKeysToCopy"),
    {0},
};

/* resources */

static bool read_transformation_strategy(struct reader *in, const struct value *value, void *out)
{
    bool replaces_input = false;
    bool ok = read_either(in, value, "Retain", "Replace", &replaces_input);
    *(int64_t *)out = replaces_input;
    return ok;
}

static bool report_setting(struct reader *in, const struct value *value, void *out)
{
    (void)out;
    reader_add_caveat(in, CAVEAT_NOT_MODELLED, value, "this setting of Kueue is not modelled");
    return true;
}

/* Unlike a request, a factor may be a fraction of an extended resource. */
static bool read_factors(struct reader *in, const struct value *value, void *out)
{
    bool was_trusted = in->trusted;
    in->trusted = true;
    bool ok = read_amounts(in, value, out);
    in->trusted = was_trusted;
    return ok;
}

static const struct field transformation_fields[] = {
    REQUIRED("input", read_symbol, struct resource_transformation, input, REDACT(NONE)),
    OPTIONAL("strategy", read_transformation_strategy, struct resource_transformation,
             replaces_input, REDACT(NONE)),
    OPTIONAL("outputs", read_factors, struct resource_transformation, outputs, REDACT(NONE)),
    CUSTOM("multiplyBy", report_setting, REDACT(NONE)),
    {0},
};

static bool read_transformation(struct reader *in, const struct value *value, void *out)
{
    return read_fields(in, value, transformation_fields, out);
}

static bool read_transformations(struct reader *in, const struct value *list, void *out)
{
    return read_list(in, list, read_transformation, sizeof(struct resource_transformation), out);
}

static const struct field resource_fields[] = {
    SETTING("excludeResourcePrefixes", read_symbols, excluded_resource_prefixes, REDACT(KEY)),
    SETTING("transformations", read_transformations, transformations,
            CHILDREN(transformation_fields)),
    CUSTOM("deviceClassMappings", report_setting),
    {0},
};

/* Reports the gates that change admissions and differ from their defaults in Kueue 0.15. */
static bool report_feature_gates(struct reader *in, const struct value *map, void *out)
{
    static const char enabled_gates[] =
        "PartialAdmission FlavorFungibility PrioritySortingWithinCohort LendingLimit "
        "FairSharingPreemptWithinNominal FairSharingPrioritizeNonBorrowing LocalQueueDefaulting "
        "HierarchicalCohorts ReclaimablePods ManagedJobsNamespaceSelectorAlwaysRespected";
    static const char disabled_gates[] =
        "ElasticJobsViaWorkloadSlices FlavorFungibilityImplicitPreferenceDefault "
        "DynamicResourceAllocation SchedulingEquivalenceHashing SchedulerLongRequeueInterval "
        "SchedulerTimestampPreemptionBuffer";
    if (!reader_expect(in, map, VALUE_MAP))
        return false;
    EACH_CHILD (gate, map) {
        bool is_enabled = false;
        if (!read_bool(in, gate, &is_enabled))
            return false;
        if (word_list_contains(gate->key, is_enabled ? disabled_gates : enabled_gates))
            report_setting(in, gate, out);
    }
    return true;
}

static const struct field configuration_fields[] = {
    OBJECT_FIELDS,
    SETTING("namespace", read_symbol, namespace, REDACT(NAME)),
    SETTING("manageJobsWithoutQueueName", read_bool, manages_without_queue_name),
    SELECTOR_SETTING("managedJobsNamespaceSelector", namespace_selector),
    SETTING("waitForPodsReady", read_pods_ready, pods_ready, CHILDREN(pods_ready_fields)),
    CUSTOM("fairSharing", read_fair_sharing, CHILDREN(fair_sharing_fields), REDACT(CONTENT)),
    NESTED("integrations", integration_fields),
    NESTED("resources", resource_fields),
    CUSTOM("featureGates", report_feature_gates, REDACT(NONE)),
    ACCEPTED("webhook leaderElection metrics health pprofBindAddress controller tls "
             "internalCertManagement clientConnection queueVisibility visibilityServer multiKueue "
             "admissionFairSharing objectRetentionPolicies"),
    {0},
};

static const struct object *read_configuration(struct reader *in, const struct value *root,
                                               const struct object *meta)
{
    struct kueue_configuration_object *configuration =
        OBJECT_NEW(in, meta, struct kueue_configuration_object);
    configuration->frameworks = FRAMEWORK_JOB;
    configuration->pods_ready = kueue_default_configuration.pods_ready;
    read_fields(in, root, configuration_fields, configuration);
    return &configuration->meta;
}

const struct kind_loader kueue_configuration_loader = {
    .fields = configuration_fields,
    .read = read_configuration,
};
