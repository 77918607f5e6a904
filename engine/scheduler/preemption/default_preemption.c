/* DefaultPreemption nominates a node on which deleting lower-priority pods makes the pod fit. It
 * re-runs the other plugins' filters, so it lives with the scheduler and not in engine/plugins.
 *
 * Upstream: framework/plugins/defaultpreemption. */
#include "engine/plugins/registry.h"
#include "engine/scheduler/framework/fit_error.h"
#include "engine/scheduler/preemption/preemption.h"

struct state {
    struct preemption preemption;
    enum preemption_result outcome; /* of the current cycle */
    uint32_t victim_count;          /* including those that are skipped */
};

static void open_plugin(void *state, const void *args, struct cluster *cluster)
{
    (void)cluster;
    ((struct state *)state)->preemption.args = args;
}

static void close_plugin(void *state)
{
    preemption_free(&((struct state *)state)->preemption);
}

/* Unless the gate is on, a victim that terminates for another reason is still marked as preempted,
 * so that the preemptor waits for it. */
static void remove_skipped_victims(struct candidate *chosen, const struct features *features)
{
    uint32_t count = 0;
    EACH_IN (victim, &chosen->victims)
        if (!(*victim)->terminating ||
            (!features->skip_terminating_victims && (*victim)->final_status != POD_PREEMPTED))
            chosen->victims.items[count++] = *victim;
    chosen->victims.count = count;
}

static enum plugin_status post_filter(void *opaque, struct cycle *cycle,
                                      const struct framework_handle *handle,
                                      struct post_filter_result *result)
{
    struct state *state = opaque;
    struct candidate *chosen = &state->preemption.chosen;
    state->outcome = preemption_find_candidate(&state->preemption, handle);
    result->may_preempt = state->outcome != PREEMPTION_FORBIDDEN;
    if (state->outcome == PREEMPTION_FORBIDDEN || state->outcome == PREEMPTION_IN_PROGRESS)
        return PLUGIN_UNSCHEDULABLE;
    result->overrides_nomination = true;
    result->unschedulable_plugins |= state->preemption.unschedulable_plugins;
    if (state->outcome == PREEMPTION_ERROR)
        return PLUGIN_ERROR;
    if (state->outcome == PREEMPTION_NO_CANDIDATE)
        return PLUGIN_UNSCHEDULABLE;
    state->victim_count = chosen->victims.count;
    remove_skipped_victims(chosen, cycle->cluster->features);
    result->nominated_node = chosen->node;
    result->victims = chosen->victims.items;
    result->victim_count = chosen->victims.count;
    return PLUGIN_SUCCESS;
}

static void describe_post_filter(void *opaque, const struct cycle *cycle, struct string_buffer *out)
{
    const struct state *state = opaque;
    if (state->outcome == PREEMPTION_NOMINATED &&
        !cycle->cluster->features->preemption_success_message)
        return;
    string_buffer_append(out, "preemption: ");
    if (state->outcome == PREEMPTION_NOMINATED)
        string_buffer_printf(
            out, "found a potential placement for pod on node %s, preempting %u victims",
            state->preemption.chosen.node->name, state->victim_count);
    else if (state->outcome == PREEMPTION_ERROR)
        string_buffer_append(out, state->preemption.error);
    else if (state->outcome == PREEMPTION_FORBIDDEN)
        string_buffer_append(out, "not eligible due to preemptionPolicy=Never.");
    else if (state->outcome == PREEMPTION_IN_PROGRESS)
        string_buffer_append(out, "not eligible due to a terminating pod on the nominated node.");
    else
        fit_error_append_histogram(out, cycle->cluster->node_count, &state->preemption.reasons);
}

const struct plugin plugin_default_preemption = {
    .name = "DefaultPreemption",
    .points = AT(PRE_ENQUEUE) | AT(POST_FILTER),
    .state_size = sizeof(struct state),
    .open = open_plugin,
    .close = close_plugin,
    .post_filter = post_filter,
    .describe_post_filter = describe_post_filter,
};
