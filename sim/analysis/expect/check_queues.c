/* The checks on Kueue's workloads. A Job that waits in a queue has no pods for other checks. */
#include "sim/analysis/expect/checks.h"

#include <strings.h>

enum {
    MAX_LISTED_WORKLOADS = 5,
};

bool pod_filter_matches_queue(const struct pod_filter *filter,
                              const struct kueue_workload *workload)
{
    return !filter->queue || (workload && (workload->cluster_queue == filter->queue ||
                                           workload->local_queue == filter->queue));
}

/* A name or a selector applies to pods, so it selects no workload directly. */
static bool is_selected_directly(const struct pod_filter *filter,
                                 const struct kueue_workload *workload)
{
    return !filter->name && !filter->selector && pod_filter_matches_queue(filter, workload) &&
           (!filter->namespace || workload->namespace == filter->namespace) &&
           (!filter->workload ||
            (workload->name == filter->workload &&
             strcasecmp(queue_workload_get_kind_name(workload), filter->workload_kind) == 0));
}

void select_queue_workloads(const struct pod_filter *filter, const struct simulation *simulation,
                            struct queue_workload_list *out)
{
    const struct kueue_log *log = simulation_get_queue_log(simulation);
    if (!log->workloads.count)
        return;
    bool *has_selected_pod = memory_alloc_zeroed(log->workloads.count, sizeof *has_selected_pod);
    for (size_t id = 0; id < simulation_get_pod_count(simulation); id++) {
        const struct pod *pod = simulation_get_pod(simulation, id);
        const struct kueue_workload *workload =
            kueue_get_pod_workload(simulation_get_apiserver(simulation), pod);
        if (workload && pod_filter_matches(filter, simulation, pod))
            has_selected_pod[workload->id] = true;
    }
    EACH_IN (workload, &log->workloads)
        if (has_selected_pod[(*workload)->id] || is_selected_directly(filter, *workload))
            VECTOR_PUSH(&out->workloads, *workload);
    free(has_selected_pod);
}

void format_held_workloads(const struct queue_workload_list *list,
                           const struct simulation *simulation, struct string_buffer *out)
{
    size_t count = 0;
    EACH_IN (workload, &list->workloads) {
        if (!queue_workload_is_held(*workload) || count++ >= MAX_LISTED_WORKLOADS)
            continue;
        string_buffer_append(out, "  ");
        queue_workload_format(*workload, out);
        string_buffer_append(out, ": not admitted: ");
        queue_workload_describe_hold(simulation, *workload, out);
        string_buffer_append(out, "\n");
    }
    if (count > MAX_LISTED_WORKLOADS)
        string_buffer_printf(out, "  and %zu more\n", count - MAX_LISTED_WORKLOADS);
}

void check_queue_workloads(const struct expectation *expectation,
                           const struct queue_workload_list *selected,
                           const struct simulation *simulation, struct string_buffer *failure)
{
    double held_count = 0;
    double eviction_count = 0;
    EACH_IN (workload, &selected->workloads) {
        held_count += queue_workload_is_held(*workload);
        eviction_count += (*workload)->eviction_count;
    }
    if (!check_bounds("notAdmitted", &expectation->not_admitted, held_count, failure))
        format_held_workloads(selected, simulation, failure);
    check_bounds("queueEvictions", &expectation->queue_evictions, eviction_count, failure);
}

void check_uncounted_workloads(const struct input *input, const struct simulation *simulation,
                               struct string_buffer *failure)
{
    const struct kueue_log *log = simulation_get_queue_log(simulation);
    struct queue_workload_list list = {0};
    EACH_IN (expectation, &input->expectations)
        if ((*expectation)->not_admitted.given && (*expectation)->at == NEVER)
            select_queue_workloads(&(*expectation)->pods, simulation, &list);
    bool *is_counted = memory_alloc_zeroed(log->workloads.count + 1, sizeof *is_counted);
    EACH_IN (workload, &list.workloads)
        is_counted[(*workload)->id] = true;
    list.workloads.count = 0;
    EACH_IN (workload, &log->workloads)
        if (queue_workload_is_held(*workload) && !is_counted[(*workload)->id])
            VECTOR_PUSH(&list.workloads, *workload);
    if (list.workloads.count)
        string_buffer_printf(failure,
                             "notAdmitted: expected 0, got %u; add an expectation with "
                             "'notAdmitted' to allow them\n",
                             list.workloads.count);
    format_held_workloads(&list, simulation, failure);
    free(is_counted);
    VECTOR_FREE(&list.workloads);
}
