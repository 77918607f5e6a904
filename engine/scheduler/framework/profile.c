#include "engine/scheduler/framework/profile.h"

struct plugin_instance *profile_find_instance(const struct profile *profile,
                                              const struct plugin *plugin)
{
    EACH_IN (instance, &profile->all.list)
        if ((*instance)->plugin == plugin)
            return *instance;
    return NULL;
}

static struct plugin_instance *
add_instance(struct profile *profile, const struct enabled_plugin *enabled, struct cluster *cluster)
{
    assert(!enabled->plugin->reserve || enabled->plugin->unreserve);
    struct plugin_instance *instance = memory_alloc_zeroed(1, sizeof *instance);
    instance->plugin = enabled->plugin;
    instance->args = enabled->args;
    instance->state = memory_alloc_zeroed(1, enabled->plugin->state_size);
    instance->is_active = !enabled->plugin->pre_filter;
    instance->bit = bit_mask((int)profile->all.list.count);
    VECTOR_PUSH(&profile->all.list, instance);
    if (instance->plugin->open)
        instance->plugin->open(instance->state, instance->args, cluster);
    return instance;
}

static bool has_small_weights(const struct profile *profile)
{
    int64_t weight_sum = 0;
    EACH_IN (instance, &profile->at[POINT_SCORE].list) {
        if ((*instance)->weight < 0)
            return false;
        weight_sum += (*instance)->weight;
    }
    return weight_sum <= INT16_MAX / MAX_SCORE;
}

void profile_open(struct profile *profile, const struct profile_config *config,
                  struct cluster *cluster)
{
    *profile = (struct profile){.config = config};
    for (enum extension_point point = 0; point < POINT_COUNT; point++) {
        EACH (enabled, config->points[point]) {
            struct plugin_instance *instance = profile_find_instance(profile, enabled->plugin);
            instance = instance ? instance : add_instance(profile, enabled, cluster);
            instance->points |= 1U << point;
            if (point == POINT_SCORE)
                instance->weight = enabled->weight;
            VECTOR_PUSH(&profile->at[point].list, instance);
        }
    }
    EACH_IN (instance, &profile->at[POINT_PRE_FILTER].list) {
        if ((*instance)->plugin->pre_filter)
            VECTOR_PUSH(&profile->pre_filters.list, *instance);
        if ((*instance)->plugin->reads_own_state)
            profile->uncacheable_pre_filter = *instance;
    }
    EACH_IN (instance, &profile->at[POINT_FILTER].list) {
        if ((*instance)->plugin->pre_filter && !((*instance)->points & AT(PRE_FILTER)))
            VECTOR_PUSH(&profile->pre_filters.list, *instance);
        if ((*instance)->plugin->filter)
            VECTOR_PUSH(&profile->filters.list, *instance);
        (*instance)->is_missing_pre_filter =
            (*instance)->plugin->needs_pre_filter && !((*instance)->points & AT(PRE_FILTER));
        if ((*instance)->plugin->lacks_capacity && !profile->capacity_filter)
            profile->capacity_filter = *instance;
    }
    profile->has_small_weights = has_small_weights(profile);
    EACH_IN (instance, &profile->at[POINT_PRE_ENQUEUE].list)
        profile->may_gate_again |=
            (*instance)->plugin->pre_enqueue && !(*instance)->plugin->pre_enqueue_is_monotonic;
}

void profile_close(struct profile *profile)
{
    EACH_IN (instance, &profile->all.list) {
        if ((*instance)->plugin->close)
            (*instance)->plugin->close((*instance)->state);
        free((*instance)->state);
        free(*instance);
    }
    for (enum extension_point point = 0; point < POINT_COUNT; point++)
        VECTOR_FREE(&profile->at[point].list);
    VECTOR_FREE(&profile->all.list);
    VECTOR_FREE(&profile->pre_filters.list);
    VECTOR_FREE(&profile->filters.list);
}

/* New nodes start tainted, so upstream registers taint changes along with node additions. */
static unsigned get_unconditional_events(const struct plugin *plugin)
{
    bool needs_taint_events = plugin->events_to_register & CLUSTER_EVENT_NODE_ADDED &&
                              !(plugin->events_to_register & CLUSTER_EVENT_NODE_TAINTS);
    return plugin->unconditional_events | (needs_taint_events ? CLUSTER_EVENT_NODE_TAINTS : 0);
}

struct event_masks profile_get_event_masks(const struct profile *profile,
                                           uint64_t unschedulable_plugins)
{
    struct event_masks masks = {0};
    EACH_BIT (index, unschedulable_plugins) {
        const struct plugin *plugin = profile->all.list.items[index]->plugin;
        masks.unconditional |= get_unconditional_events(plugin);
        masks.hinted |= plugin->events_to_register;
    }
    return masks;
}

bool profile_should_requeue(const struct profile *profile, uint64_t unschedulable_plugins,
                            struct cluster *cluster, const struct pod *pod,
                            const struct cluster_event *event)
{
    EACH_BIT (index, unschedulable_plugins) {
        const struct plugin_instance *instance = profile->all.list.items[index];
        const struct plugin *plugin = instance->plugin;
        if (plugin->events_to_register & event->kind
                ? !plugin->queueing_hint ||
                      plugin->queueing_hint(instance->state, cluster, pod, event)
                : get_unconditional_events(plugin) & event->kind)
            return true;
    }
    return false;
}

enum plugin_status profile_run_reserve(const struct profile *profile, struct cycle *cycle,
                                       struct node *node,
                                       const struct plugin_instance **failed_plugin)
{
    EACH_IN (instance, &profile->at[POINT_RESERVE].list) {
        const struct plugin *plugin = (*instance)->plugin;
        if (!plugin->reserve || !(*instance)->is_active)
            continue;
        enum plugin_status status = plugin->reserve((*instance)->state, cycle, node);
        if (status == PLUGIN_ERROR)
            string_buffer_prepend(&cycle->message, "running Reserve plugin \"%s\": ", plugin->name);
        if (status != PLUGIN_SUCCESS) {
            *failed_plugin = *instance;
            return status;
        }
    }
    return PLUGIN_SUCCESS;
}

void profile_run_unreserve(const struct profile *profile, const struct pod *pod)
{
    const struct plugin_instances *reserve_plugins = &profile->at[POINT_RESERVE];
    for (uint32_t i = reserve_plugins->list.count; i--;) {
        const struct plugin_instance *instance = reserve_plugins->list.items[i];
        if (instance->plugin->unreserve)
            instance->plugin->unreserve(instance->state, pod);
    }
}

enum plugin_status profile_run_pre_bind(const struct profile *profile, const struct pod *pod,
                                        struct string_buffer *message)
{
    EACH_IN (instance, &profile->at[POINT_PRE_BIND].list) {
        const struct plugin *plugin = (*instance)->plugin;
        if (!plugin->pre_bind)
            continue;
        string_buffer_clear(message);
        enum plugin_status status = plugin->pre_bind((*instance)->state, pod, message);
        if (status == PLUGIN_ERROR)
            string_buffer_prepend(message, "running PreBind plugin \"%s\": ", plugin->name);
        if (status != PLUGIN_SUCCESS)
            return status;
    }
    return PLUGIN_SUCCESS;
}
