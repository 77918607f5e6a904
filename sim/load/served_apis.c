#include "sim/load/served_apis.h"

/* The API versions that only some of the supported releases serve. Every other alpha or beta
 * version of a built-in group, unless it is a kind's newest, was removed before them. */
static const struct served_api {
    const char *api_version;
    int first_minor;
    const char *predecessor;
} served_apis[] = {
    {"resource.k8s.io/v1alpha3", 31, NULL},
    {"resource.k8s.io/v1beta1", 32, "resource.k8s.io/v1alpha3"},
    {"resource.k8s.io/v1beta2", 33, "resource.k8s.io/v1beta1"},
    {"resource.k8s.io/v1", 34, "resource.k8s.io/v1beta1"},
};

/* The built-in API versions, of kinds that are not simulated, that a release stopped serving. */
static const struct removed_api {
    const char *api_versions, *kinds;
    int removal_minor;
    const char *replacement;
} removed_apis[] = {
    {"extensions/v1beta1", "NetworkPolicy", 16, "networking.k8s.io/v1"},
    {"extensions/v1beta1 networking.k8s.io/v1beta1", "Ingress IngressClass", 22,
     "networking.k8s.io/v1"},
    {"extensions/v1beta1 policy/v1beta1", "PodSecurityPolicy", 25, "Pod Security Admission"},
    {"admissionregistration.k8s.io/v1beta1",
     "MutatingWebhookConfiguration ValidatingWebhookConfiguration", 22,
     "admissionregistration.k8s.io/v1"},
    {"apiextensions.k8s.io/v1beta1", "CustomResourceDefinition", 22, "apiextensions.k8s.io/v1"},
    {"apiregistration.k8s.io/v1beta1", "APIService", 22, "apiregistration.k8s.io/v1"},
    {"certificates.k8s.io/v1beta1", "CertificateSigningRequest", 22, "certificates.k8s.io/v1"},
    {"coordination.k8s.io/v1beta1", "Lease", 22, "coordination.k8s.io/v1"},
    {"rbac.authorization.k8s.io/v1beta1", "ClusterRole ClusterRoleBinding Role RoleBinding", 22,
     "rbac.authorization.k8s.io/v1"},
    {"discovery.k8s.io/v1beta1", "EndpointSlice", 25, "discovery.k8s.io/v1"},
    {"events.k8s.io/v1beta1", "Event", 25, "events.k8s.io/v1"},
    {"flowcontrol.apiserver.k8s.io/v1beta1 flowcontrol.apiserver.k8s.io/v1beta2",
     "FlowSchema PriorityLevelConfiguration", 29, "flowcontrol.apiserver.k8s.io/v1"},
    {"flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema PriorityLevelConfiguration", 32,
     "flowcontrol.apiserver.k8s.io/v1"},
};

static bool is_removed(const char *api_version, const char *replacement)
{
    const char *slash = strchr(api_version, '/');
    if (!slash || strcmp(api_version, replacement) == 0)
        return false;
    bool is_built_in =
        !memchr(api_version, '.', (size_t)(slash - api_version)) || strstr(api_version, ".k8s.io/");
    return is_built_in && (strstr(slash, "alpha") || strstr(slash, "beta"));
}

static bool reject_api(struct reader *in, int minor, const char *api_version,
                       const char *replacement)
{
    return reader_fail_field(in, in->root, "apiVersion",
                             "Kubernetes 1.%d does not serve %s; use %s", minor, api_version,
                             replacement);
}

/* Checks `api_version`, which releases from `removal_minor` do not serve. */
static bool check_removal(struct reader *in, const char *api_version, int removal_minor,
                          const char *replacement)
{
    int minor = version_choice_use_version(in->version);
    if (minor)
        return minor < removal_minor || reject_api(in, minor, api_version, replacement);
    reader_add_caveat(in, CAVEAT_ASSUMED, value_find(in->root, "apiVersion"),
                      "Kubernetes 1.%d and later do not serve %s and would refuse it; use %s",
                      removal_minor, api_version, replacement);
    return true;
}

bool check_api_served(struct reader *in, const char *api_version, const char *replacement)
{
    if (!in->version)
        return true;
    for (const struct served_api *row = served_apis; row < served_apis + COUNT_OF(served_apis);
         row++) {
        if (strcmp(row->api_version, api_version) != 0)
            continue;
        int minor = version_choice_use_version(in->version);
        return !minor || minor >= row->first_minor ||
               reject_api(in, minor, api_version, row->predecessor);
    }
    return !is_removed(api_version, replacement) ||
           check_removal(in, api_version, OLDEST_MINOR_VERSION, replacement);
}

bool check_skipped_api_served(struct reader *in, const char *api_version, const char *kind)
{
    if (!in->version || !api_version)
        return true;
    for (const struct removed_api *row = removed_apis; row < removed_apis + COUNT_OF(removed_apis);
         row++)
        if (word_list_contains(kind, row->kinds) &&
            word_list_contains(api_version, row->api_versions))
            return check_removal(in, api_version, MAX(row->removal_minor, OLDEST_MINOR_VERSION),
                                 row->replacement);
    return true;
}

void report_dropped_field(struct reader *in, const struct value *value, feature_gate_t gate)
{
    if (!in->version || (value_has_children(value) && !value->length))
        return;
    version_choice_use_version(in->version);
    reader_add_caveat(
        in, CAVEAT_NOT_MODELLED, value,
        "dropped, as by the API server of Kubernetes 1.%d with the feature gate %s off",
        in->version->version.minor, feature_gate_get_name(gate));
}
