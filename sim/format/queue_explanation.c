/* The phrases that the text and JSON output share. */
#include "sim/format/queue_explanation.h"

#include "engine/model/quantity.h"

void queue_event_format(const struct kueue_event *event, struct string_buffer *out)
{
    if (event->action == KUEUE_ACTION_RESTORED)
        string_buffer_append(out, "already admitted");
    else
        string_buffer_append(out, kueue_action_names[event->action]);
    bool is_admission =
        event->action == KUEUE_ACTION_ADMITTED || event->action == KUEUE_ACTION_RESTORED;
    if (is_admission && event->flavor)
        string_buffer_printf(out, " with flavor %s%s", event->flavor,
                             event->borrows ? ", borrowing" : "");
    if (event->action == KUEUE_ACTION_ADMITTED && event->pod_count < event->workload->pod_count)
        string_buffer_printf(out, ", for %d of %d pods", event->pod_count,
                             event->workload->pod_count);
    if (event->reason)
        string_buffer_printf(out, " (%s)", event->reason);
    if (event->preemptor) {
        string_buffer_append(out, " for ");
        queue_workload_format(event->preemptor, out);
    }
}

void queue_step_format(const struct queue_step *step, struct string_buffer *out)
{
    static const char *const policy_phrases[QUEUE_STEP_KIND_COUNT] = {
        [QUEUE_STEP_RECLAIM] = "set reclaimWithinCohort to Any",
        [QUEUE_STEP_PREEMPT_LOWER] = "set withinClusterQueue to LowerPriority",
        [QUEUE_STEP_BEST_EFFORT] = "set queueingStrategy to BestEffortFIFO",
        [QUEUE_STEP_RESUME] = "set stopPolicy to None",
        [QUEUE_STEP_ALL_NAMESPACES] = "set namespaceSelector to {}",
    };
    if (step->kind != QUEUE_STEP_RAISE_QUOTA) {
        string_buffer_append(out, policy_phrases[step->kind]);
        return;
    }
    string_buffer_printf(out, "raise the %s of %s in flavor %s from ",
                         quota_field_names[step->quota.field], step->quota.resource,
                         step->quota.flavor);
    quantity_format(out, step->from);
    string_buffer_append(out, " to ");
    quantity_format(out, step->to);
}
