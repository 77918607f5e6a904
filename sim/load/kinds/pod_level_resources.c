/* Pod-level resources: defaults, and validation against the containers' resources. */
#include "engine/model/pod_level_defaults.h"
#include "engine/model/pod_level_validation.h"
#include "sim/load/kinds/pod_internal.h"

void read_pod_level_resources(struct reader *in, const struct container_source *from,
                              struct pod_resources *resources)
{
    struct requirements pod_level = {0};
    if (!read_requirements(in, from->resources, &pod_level))
        return;
    resources->requests = pod_level.requests;
    resources->limits = pod_level.limits;
    if (from->needs_defaults) {
        bool is_complete = reader_is_enabled(in, FEATURE_GATE(pod_level_resources_fix_defaulting));
        resources->given_requests = is_complete ? pod_level.requests : NULL;
        resources->given_limits = is_complete ? pod_level.limits : NULL;
        pod_level_apply_defaults(in->interner, resources, is_complete);
    }
    if (in->trusted)
        return;
    if (value_first_child(value_find(from->resources, "claims")))
        reader_fail_field(in, from->resources, "claims", "may not be set in pod-level resources");
    struct error error;
    if (!pod_level_validate(resources, &error))
        reader_fail(in, from->resources, "%s", error.text);
}
