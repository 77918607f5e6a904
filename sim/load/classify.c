#include "sim/load/classify.h"

#include "sim/load/config/config.h"
#include "sim/load/custom_resources.h"
#include "sim/load/hooks.h"
#include "sim/load/kinds/kinds.h"
#include "sim/load/kinds/metadata.h"
#include "sim/load/kinds/template_fingerprint.h"
#include "sim/load/prometheus_operator.h"
#include "sim/load/served_apis.h"

#define SCENARIO_KIND "Scenario"
#define SCENARIO_VERSION "schedsim/v1"

/* The skipped kinds of the API groups whose names have no dot. A custom resource's group must have
 * a dot, so any other kind in these groups is an error. */
static const char other_built_in_kinds[] =
    "Binding ComponentStatus ConfigMap Endpoints Event PodTemplate Secret ServiceAccount Status "
    "ControllerRevision Eviction PodSecurityPolicy Scale Ingress "
    "NetworkPolicy Config";

/* Kinds that affect the result but cannot be detected by a pod template. */
static const char unmodelled_kinds[] =
    "VerticalPodAutoscaler ScaledObject ScaledJob Rollout Workflow "
    "CronWorkflow JobSet Job RayCluster RayJob RayService SparkApplication TrainJob PipelineRun "
    "TaskRun VirtualMachine VirtualMachineInstance Prometheus Alertmanager PrometheusAgent "
    "ThanosRuler HelmRelease "
    "Kustomization Template NodePool Provisioner MachineDeployment PodGroup Workload "
    "ElasticQuota ClusterResourceQuota DeschedulerPolicy";

static const char mutating_kinds[] = "MutatingWebhookConfiguration MutatingAdmissionPolicy";

enum {
    MAX_POD_TEMPLATE_DEPTH = 6,
};

static bool has_containers(const struct value *value, int depth)
{
    if (!value || value->type != VALUE_MAP || depth > MAX_POD_TEMPLATE_DEPTH)
        return false;
    EACH_CHILD (child, value)
        if ((child->type == VALUE_LIST && strcmp(child->key, "containers") == 0) ||
            has_containers(child, depth + 1))
            return true;
    return false;
}

/* Returns true if a list named `resources` at any depth of `value` contains "pods". */
static bool has_pods_resource(const struct value *value)
{
    bool resources = value->type == VALUE_LIST && value->key && !strcmp(value->key, "resources");
    EACH_CHILD (child, value)
        if (resources ? child->type == VALUE_STRING && !strcmp(child->text, "pods")
                      : has_pods_resource(child))
            return true;
    return false;
}

bool document_has_known_effect(const struct document *document)
{
    const struct value *spec = value_find(document->root, "spec");
    bool affects_scheduling = word_list_contains(document->kind, unmodelled_kinds) ||
                              value_find_non_null(spec, "replicas") || has_containers(spec, 0) ||
                              find_annotation(document->root, ANNOTATION_STRIPPED);
    /* For example a sidecar injector, whose requests new pods would lack. */
    affects_scheduling |=
        word_list_contains(document->kind, mutating_kinds) && has_pods_resource(document->root);
    return affects_scheduling;
}

static enum document_class classify_skipped(const struct document *document)
{
    return document_has_known_effect(document) ||
                   kind_may_create_pods(document->api_version, document->kind)
               ? DOCUMENT_UNMODELLED
               : DOCUMENT_IRRELEVANT;
}

static const char *get_version(const char *api_version)
{
    const char *slash = strchr(api_version, '/');
    return slash ? slash + 1 : api_version;
}

static bool has_custom_group(const char *api_version)
{
    return memchr(api_version, '.', (size_t)(get_version(api_version) - api_version));
}

static bool is_similar(const char *word, const char *name)
{
    struct suggestion suggestion = {.word = word};
    suggestion_add_candidates(&suggestion, name);
    return suggestion.best && suggestion.distance <= 2;
}

static bool is_from_cluster(const struct document *document)
{
    return value_find_string(value_find(document->root, "metadata"), "uid");
}

static enum document_class reject_version(struct reader *in, const struct document *document,
                                          const char *expected)
{
    if (document->api_version)
        reader_fail_field(in, NULL, "apiVersion", "expected %s, got '%.80s'", expected,
                          document->api_version);
    else
        reader_fail_field(in, NULL, "apiVersion", "required; expected %s", expected);
    return DOCUMENT_INVALID;
}

/* Classifies a supported kind name under another apiVersion: either a typo, or an unrelated kind
 * such as Knative's Service. */
static enum document_class
classify_wrong_version(struct reader *in, const struct document *document, const char *expected)
{
    const char *api_version = document->api_version;
    if (api_version && has_custom_group(api_version) && !is_similar(api_version, expected) &&
        strncmp(api_version, "schedsim", strlen("schedsim")) != 0)
        return classify_skipped(document);
    return reject_version(in, document, expected);
}

static enum document_class classify_object(struct reader *in, const struct document *document,
                                           enum kind kind)
{
    const char *api_version = document->api_version;
    const char *group = kind_descriptors[kind].group;
    const char *versions = kind_descriptors[kind].versions;
    bool in_group = api_version && api_version_has_group(api_version, group);
    bool is_readable = in_group && word_list_contains(get_version(api_version), versions);
    /* An upgrade converts the objects that a cluster has stored. */
    if ((is_readable && !*group) || ((is_readable || !api_version) && is_from_cluster(document)))
        return DOCUMENT_OBJECT;
    struct string_buffer expected = {0};
    string_buffer_printf(&expected, "%s%s%.*s", group, *group ? "/" : "",
                         (int)strcspn(versions, " "), versions);
    enum document_class class = DOCUMENT_INVALID;
    if (!in_group)
        class = classify_wrong_version(in, document, string_buffer_get(&expected));
    else if (!is_readable)
        reject_version(in, document, string_buffer_get(&expected));
    else if (check_api_served(in, api_version, string_buffer_get(&expected)))
        class = DOCUMENT_OBJECT;
    string_buffer_free(&expected);
    return class;
}

void report_enclosed_configuration(struct reader *in, const struct document *document)
{
    if (!document->kind || strcmp(document->kind, "ConfigMap") != 0)
        return;
    const struct value *data = value_find(document->root, "data");
    EACH_CHILD (entry, data)
        if (entry->type == VALUE_STRING && strstr(entry->text, "kubescheduler.config.k8s.io/"))
            reader_add_caveat(in, CAVEAT_NOT_MODELLED, entry,
                              "this configuration is not used; save it and give it to --config");
}

static enum document_class classify_unknown(struct reader *in, const struct document *document)
{
    if (strcmp(document->kind, UNLISTED_KIND) == 0) {
        reader_add_caveat(
            in, CAVEAT_MISSING_OBJECT, NULL,
            "the snapshot lacks these objects, since it did not or could not list them");
        return DOCUMENT_UNLISTED;
    }
    if (!is_from_cluster(document) &&
        !check_skipped_api_served(in, document->api_version, document->kind))
        return DOCUMENT_INVALID;
    const char *api_version = document->api_version ? document->api_version : "";
    bool closed_group = !has_custom_group(api_version);
    if (is_from_cluster(document) || word_list_contains(document->kind, other_built_in_kinds) ||
        word_list_contains(document->kind, unmodelled_kinds))
        return classify_skipped(document);

    struct suggestion suggestion = {.word = document->kind};
    for (enum kind kind = KIND_OTHER + 1; kind < KIND_COUNT; kind++)
        if (closed_group || api_version_has_group(api_version, kind_descriptors[kind].group))
            suggestion_add_candidates(&suggestion, kind_descriptors[kind].name);
    if (closed_group) {
        suggestion_add_candidates(&suggestion, other_built_in_kinds);
        suggestion_add_candidates(&suggestion, SCENARIO_KIND " " CONFIGURATION_KIND);
    } else if (api_version_has_group(api_version, "kubescheduler.config.k8s.io")) {
        suggestion_add_candidates(&suggestion, CONFIGURATION_KIND);
        closed_group = true;
    }
    if (!suggestion.best && (!closed_group || document->in_directory))
        return classify_skipped(document);
    reader_fail_unknown(in, value_find(document->root, "kind"), "unknown kind", &suggestion);
    return DOCUMENT_INVALID;
}

static enum document_class classify_kindless(struct reader *in, const struct document *document)
{
    const struct value *root = document->root;
    /* A directory may also contain a Chart.yaml, values files or tool configuration. */
    if (document->in_directory &&
        !(value_find(root, "metadata") && value_find(root, "apiVersion"))) {
        if (is_from_cluster(document) && value_find(root, "spec"))
            reader_add_caveat(in, CAVEAT_NOT_MODELLED, NULL,
                              "a dumped object without a kind is skipped");
        return DOCUMENT_IRRELEVANT;
    }
    if (root->type != VALUE_MAP)
        reader_reject(in, root, "expected a Kubernetes object");
    else if (value_find(root, "type") && value_find(root, "object"))
        reader_fail(in, root,
                    "this is a watch event; 'schedsim import watch' converts it to an input");
    else if (!value_find_non_null(root, "kind") ||
             reader_expect(in, value_find(root, "kind"), VALUE_STRING))
        reader_fail_field(in, root, "kind", "required");
    return DOCUMENT_INVALID;
}

enum document_class classify_document(struct reader *in, const struct document *document,
                                      enum kind *kind)
{
    if (!document->kind || document->root->type != VALUE_MAP)
        return classify_kindless(in, document);
    const struct value *annotations = find_annotations(document->root);
    if (annotations && hook_is_skipped(document->root))
        return DOCUMENT_IRRELEVANT;
    /* A snapshot keeps only the metadata of a kind that its release did not model. */
    if (value_find_non_null(annotations, ANNOTATION_STRIPPED) &&
        !value_find(document->root, "spec"))
        return DOCUMENT_UNMODELLED;
    if (prometheus_operator_handles(document))
        return DOCUMENT_OPERATOR_RESOURCE;
    /* Two groups may have a kind of the same name, so the document's own group takes precedence. */
    *kind = kind_find_in_group(document->kind, document->api_version);
    if (*kind == KIND_OTHER)
        *kind = kind_find_in_group(document->kind, NULL);
    if (*kind != KIND_OTHER)
        return classify_object(in, document, *kind);
    if (strcmp(document->kind, CONFIGURATION_KIND) == 0)
        return DOCUMENT_CONFIGURATION;
    if (strcmp(document->kind, SERVER_VERSION_KIND) == 0 && document->api_version &&
        strcmp(document->api_version, SCENARIO_VERSION) == 0)
        return DOCUMENT_SERVER_VERSION;
    if (strcmp(document->kind, SCENARIO_KIND) != 0)
        return classify_unknown(in, document);
    if (document->api_version && strcmp(document->api_version, SCENARIO_VERSION) == 0)
        return DOCUMENT_SCENARIO;
    return classify_wrong_version(in, document, SCENARIO_VERSION);
}

void document_describe_kind(const struct document *document, struct string_buffer *out)
{
    const char *api_version = document->api_version;
    string_buffer_append(out, document->kind ? document->kind : "without a kind");
    if (document->kind && api_version && has_custom_group(api_version))
        string_buffer_printf(out, ".%.*s", (int)(get_version(api_version) - api_version - 1),
                             api_version);
}
