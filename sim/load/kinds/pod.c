/* Pods and pod templates. */
#include "engine/base/duration.h"
#include "sim/load/kinds/gpu.h"
#include "sim/load/kinds/metadata.h"
#include "sim/load/kinds/pod_internal.h"
#include "sim/load/kinds/storage.h"

#define DEFAULT_GRACE_PERIOD (30 * SECOND)

const char *const restart_policy_names[] = {"Always", "OnFailure", "Never", NULL};

struct spec_draft {
    struct pod_rules rules;
    struct container_source containers;
    const struct pod_volumes *volumes;
    symbol_t node_name;
    bool host_users;
};

bool read_preemption_policy(struct reader *in, const struct value *value, void *out)
{
    bool never = false;
    bool ok = read_either(in, value, "PreemptLowerPriority", "Never", &never);
    *(enum preemption_policy *)out = never ? PREEMPT_NEVER : PREEMPT_LOWER_PRIORITY;
    return ok;
}

static bool read_restart_policy(struct reader *in, const struct value *value, void *out)
{
    return value_is_empty_string(value) || read_choice(in, value, restart_policy_names, out);
}

static bool read_priority(struct reader *in, const struct value *value, void *out)
{
    struct spec_draft *draft = out;
    draft->rules.has_priority = true;
    return read_int32(in, value, &draft->rules.priority);
}

static bool read_grace_period(struct reader *in, const struct value *value, void *out)
{
    return read_signed_seconds(in, value, SECOND, out);
}

static bool read_deadline(struct reader *in, const struct value *value, void *out)
{
    int32_t seconds = 0;
    bool ok = read_int32_between(in, value, 1, INT32_MAX, &seconds);
    *(int64_t *)out = seconds * SECOND;
    return ok;
}

static bool read_gate(struct reader *in, const struct value *value, void *out)
{
    static const struct field fields[] = {
        CUSTOM("name", read_qualified_name, IS_REQUIRED),
        {0},
    };
    return read_fields(in, value, fields, out);
}

static bool read_gates(struct reader *in, const struct value *value, void *out)
{
    if (!read_list(in, value, read_gate, sizeof(symbol_t), out))
        return false;
    const struct symbols *gates = *(const struct symbols **)out;
    EACH (later, gates)
        for (const symbol_t *earlier = gates->items; earlier < later; earlier++)
            if (*earlier == *later)
                return reader_fail_untrusted(in, &value->children[later - gates->items],
                                             "given twice");
    return true;
}

static bool read_volumes(struct reader *in, const struct value *value, void *out)
{
    struct spec_draft *draft = out;
    if (!read_pod_volumes(in, value, &draft->volumes))
        return false;
    return read_image_volumes(in, value, &draft->rules.image_volumes);
}

static bool report_group(struct reader *in, const struct value *value, void *out)
{
    (void)out;
    reader_add_caveat(in, CAVEAT_NOT_MODELLED, value,
                      "gang scheduling is not modelled; such pods are placed one by one");
    return true;
}

#define RULE(key, reader, ...) OPTIONAL(key, reader, struct spec_draft, rules.__VA_ARGS__)

static const struct field spec_fields[] = {
    REQUIRED("containers", read_list_value, struct spec_draft, containers.containers,
             CHILDREN(container_fields)),
    OPTIONAL("initContainers", read_list_value, struct spec_draft, containers.init_containers,
             CHILDREN(container_fields)),
    OPTIONAL("resources", read_value, struct spec_draft, containers.resources,
             CHILDREN(requirements_fields), GATE(pod_level_resources)),
    OPTIONAL("overhead", read_container_amounts, struct spec_draft, containers.overhead,
             REDACT(NONE)),
    OPTIONAL("nodeName", read_optional_subdomain, struct spec_draft, node_name, REDACT(NAME)),
    OPTIONAL("affinity", read_affinity, struct spec_draft, rules, CHILDREN(affinity_fields)),
    RULE("nodeSelector", read_labels, node_selector, REDACT(NAME)),
    RULE("tolerations", read_tolerations, tolerations, CHILDREN(toleration_fields)),
    RULE("topologySpreadConstraints", read_spread_constraints, spread,
         CHILDREN(spread_constraint_fields)),
    RULE("schedulerName", read_symbol, scheduler_name, REDACT(KEY)),
    RULE("schedulingGates", read_gates, gates, REDACT(KEY)),
    RULE("priorityClassName", read_optional_subdomain, priority_class, REDACT(NAME)),
    RULE("preemptionPolicy", read_preemption_policy, preemption_policy, REDACT(NONE)),
    RULE("runtimeClassName", read_optional_subdomain, runtime_class, REDACT(NAME)),
    RULE("restartPolicy", read_restart_policy, restart_policy, REDACT(NONE)),
    RULE("terminationGracePeriodSeconds", read_grace_period, grace_period),
    RULE("activeDeadlineSeconds", read_deadline, active_deadline),
    RULE("hostNetwork", read_bool, host_network),
    RULE("resourceClaims", read_pod_claims, resource_claims, CHILDREN(pod_claim_fields),
         GATE(dynamic_resource_allocation)),
    OPTIONAL("hostUsers", read_bool, struct spec_draft, host_users),
    CUSTOM("priority", read_priority),
    CUSTOM("volumes", read_volumes, CHILDREN(pod_volume_fields),
           KEEP_IF(volume_affects_scheduling)),
    CUSTOM("workloadRef", report_group, REDACT(CONTENT)),
    CUSTOM("schedulingGroup", report_group, REDACT(CONTENT)),
    ACCEPTED("ephemeralContainers dnsPolicy dnsConfig serviceAccountName serviceAccount "
             "automountServiceAccountToken hostPID hostIPC shareProcessNamespace "
             "securityContext imagePullSecrets hostname hostnameOverride subdomain hostAliases "
             "readinessGates enableServiceLinks setHostnameAsFQDN os"),
    {0},
};

static void check_spec(struct reader *in, const struct value *spec, const struct spec_draft *draft)
{
    if (draft->containers.containers && !draft->containers.containers->length)
        reader_fail_field(in, spec, "containers", "must have at least one container");
    if (draft->rules.host_network && !draft->host_users)
        reader_add_caveat(in, CAVEAT_ASSUMED, value_find(spec, "hostUsers"),
                          "the API server refuses false with hostNetwork, unless the alpha gate "
                          "UserNamespacesHostNetworkSupport is on");
    if (draft->node_name && draft->rules.gates)
        reader_fail_field(in, spec, "nodeName", "cannot be set while the pod has schedulingGates");
}

/* `spec` is NULL if it is missing, which is already reported. `parent` is the pod or the
 * template. */
static void read_spec(struct reader *in, const struct value *parent, const struct value *spec,
                      struct container_source given, struct pod_object *pod)
{
    struct spec_draft draft = {
        .rules = {.grace_period = DEFAULT_GRACE_PERIOD, .active_deadline = NEVER},
        .containers = given,
        .host_users = true,
    };
    if (spec)
        read_fields(in, spec, spec_fields, &draft);
    if (!in->trusted)
        check_spec(in, spec, &draft);
    if (draft.rules.host_network && !draft.host_users)
        require_node_feature(in->interner, &draft.rules, "UserNamespacesHostNetworkSupport");
    if (!draft.rules.scheduler_name)
        draft.rules.scheduler_name = scheduler_default;
    const struct value *volumes = value_find_non_null(spec, "volumes");
    draft.rules.has_local_storage =
        volumes &&
        volumes_have_local_storage(volumes, find_annotation(parent, ANNOTATION_SAFE_LOCAL_VOLUMES));
    if (pod->meta.annotations)
        draft.rules.gpu = read_gpu_request(in, parent, &pod->meta);
    pod->spec.resources = read_containers(in, &draft.containers, &draft.rules);
    pod->spec.rules = intern_struct(in->interner, &draft.rules, sizeof draft.rules);
    pod->spec.volumes = draft.volumes;
    pod->node_name = draft.node_name;
}

static void read_health(struct reader *in, const struct value *value, enum pod_health *out)
{
    static const char *const names[] = {"healthy", "never-ready", "crash-loop", "never-starts",
                                        NULL};
    int index = 0;
    if (read_choice(in, value, names, &index))
        *out = HEALTH_HEALTHY + index;
}

/* `parent` is the pod, or an object whose annotations its pods inherit. */
static void read_pod_annotations(struct reader *in, const struct value *parent,
                                 struct pod_object *pod)
{
    const struct value *annotations = find_annotations(parent);
    const struct value *duration = value_find_non_null(annotations, ANNOTATION_DURATION);
    const struct value *node = value_find_non_null(annotations, ANNOTATION_RECORDED_NODE);
    const struct value *health = value_find_non_null(annotations, ANNOTATION_HEALTH);
    if (health)
        read_health(in, health, &pod->health);
    if (duration)
        read_duration(in, duration, &pod->duration);
    if (node)
        read_symbol(in, node, &pod->recorded_node);
}

static const struct field pod_fields[] = {
    CUSTOM("spec", read_value, IS_REQUIRED, CHILDREN(spec_fields)),
    OBJECT_FIELDS,
    KEPT("status", CHILDREN(pod_status_fields)),
    {0},
};

static const struct object *read_pod(struct reader *in, const struct value *root,
                                     const struct object *meta)
{
    const struct value *spec = NULL;
    read_fields(in, root, pod_fields, (void *)&spec);

    struct pod_object *pod = OBJECT_NEW(in, meta, struct pod_object);
    pod->duration = NEVER;
    read_pod_annotations(in, root, pod);
    struct container_source given = {.status = value_find_non_null(root, "status"),
                                     .needs_defaults = !in->trusted};
    read_spec(in, root, spec, given, pod);
    symbol_t duplicate_key =
        in->trusted ? NULL : find_duplicate_match_key(pod->spec.rules, meta->labels);
    if (duplicate_key)
        reader_fail(in, spec, "'%s' is in both matchLabelKeys and its labelSelector",
                    duplicate_key);
    pod->history = read_pod_history(in, root);
    return &pod->meta;
}

const struct kind_loader pod_loader = {
    .fields = pod_fields,
    .read = read_pod,
    .check_references = check_pod_references,
};

struct template_draft {
    struct object meta;
    const struct value *spec;
};

const struct field pod_template_fields[] = {
    OPTIONAL("metadata", read_metadata, struct template_draft, meta,
             CHILDREN(object_metadata_fields)),
    REQUIRED("spec", read_value, struct template_draft, spec, CHILDREN(spec_fields)),
    {0},
};

bool read_pod_template(struct reader *in, const struct value *value, void *out)
{
    size_t errors_before = in->errors->count;
    struct template_draft draft = {
        .meta = {.kind = KIND_POD, .file = in->file_index, .line = value->line},
    };
    read_fields(in, value, pod_template_fields, &draft);

    struct pod_object *pod = out;
    *pod = (struct pod_object){.meta = draft.meta, .duration = NEVER};
    /* A duration on a Job, or on a CronJob's jobTemplate, applies to its pods. */
    read_pod_annotations(in, in->root, pod);
    read_pod_annotations(in, value_find(value_find(in->root, "spec"), "jobTemplate"), pod);
    read_pod_annotations(in, value, pod);
    read_spec(in, value, draft.spec, (struct container_source){.needs_defaults = true}, pod);
    return in->errors->count == errors_before;
}
