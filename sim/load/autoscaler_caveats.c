#include "sim/load/autoscaler_caveats.h"

static bool contains_filters(const struct profile_config *profile,
                             const struct profile_config *other)
{
    EACH (filter, other->points[POINT_FILTER])
        if (!profile_config_find(profile, POINT_FILTER, filter->plugin))
            return false;
    return true;
}

void autoscaler_add_profile_caveats(struct load *load)
{
    const struct input *input = &load->input;
    if (!input->autoscaler.enabled || !load->inventory.has_config)
        return;
    const struct profile_config *default_profile =
        configuration_get_default(input->interner, input->features)->scheduler->profiles;
    for (size_t i = 0; i < input->config->profile_count; i++) {
        const struct profile_config *profile = &input->config->profiles[i];
        if (!contains_filters(profile, default_profile) ||
            !contains_filters(default_profile, profile))
            caveat_list_add(
                &load->caveats.list, CAVEAT_ASSUMED, profile->name,
                "cluster-autoscaler is assumed to use the filters of profile %s. The "
                "real one uses the default filters, unless it has --scheduler-config-file.",
                profile->name);
    }
}
