#include "sim/metrics/queue_workloads.h"

#include "engine/base/plural.h"
#include "engine/model/caveat.h"
#include "sim/metrics/counters.h"

const char *const queue_workload_state_names[] = {
    [KUEUE_INCOMPLETE] = "incomplete", [KUEUE_PENDING] = "queued",
    [KUEUE_BACKOFF] = "backoff",       [KUEUE_ADMITTED] = "admitted",
    [KUEUE_EVICTING] = "evicting",     [KUEUE_DEACTIVATED] = "deactivated",
    [KUEUE_FINISHED] = "finished",     [KUEUE_DELETED] = "deleted",
};

const char *queue_workload_get_kind_name(const struct kueue_workload *workload)
{
    return workload->kind == KIND_OTHER ? "pod group" : kind_descriptors[workload->kind].name;
}

void queue_workload_format(const struct kueue_workload *workload, struct string_buffer *out)
{
    string_buffer_printf(out, "%s %s/%s", queue_workload_get_kind_name(workload),
                         workload->namespace, workload->name);
}

void queue_workload_describe_hold(const struct simulation *simulation,
                                  const struct kueue_workload *workload, struct string_buffer *out)
{
    struct kueue_inspection inspection;
    kueue_inspect_workload(simulation_get_apiserver(simulation), workload, &inspection);
    string_buffer_append(out, string_buffer_get(&inspection.message));
    kueue_inspection_free(&inspection);
}

size_t queue_workloads_count_held(const struct simulation *simulation)
{
    size_t count = 0;
    EACH_IN (workload, &simulation_get_queue_log(simulation)->workloads)
        count += queue_workload_is_held(*workload);
    return count;
}

static void add_problem(const struct simulation *simulation, const struct kueue_workload *oldest,
                        int64_t held_count, struct caveat_log *log)
{
    const char *topic = caveat_kind_names[PROBLEM_NOT_ADMITTED];
    if (caveat_log_omit_if_full(log, topic))
        return;
    struct string_buffer text = {0};
    string_buffer_printf(&text, "Not admitted: %lld workload%s", (long long)held_count,
                         get_plural_suffix(held_count));
    if (oldest->cluster_queue)
        string_buffer_printf(&text, " of ClusterQueue %s", oldest->cluster_queue);
    string_buffer_append(&text, held_count > 1 ? ". The oldest is " : ", ");
    queue_workload_format(oldest, &text);
    string_buffer_append(&text, ": ");
    queue_workload_describe_hold(simulation, oldest, &text);
    string_buffer_append(&text, ".");
    caveat_log_add(
        log, topic,
        (struct caveat){PROBLEM_NOT_ADMITTED, oldest->cluster_queue, string_buffer_get(&text)});
    string_buffer_free(&text);
}

void queue_workloads_add_problems(const struct simulation *simulation, struct caveat_list *out)
{
    struct counters held_counts = {0};
    VECTOR(const struct kueue_workload *) oldest = {0};
    EACH_IN (workload, &simulation_get_queue_log(simulation)->workloads)
        if (queue_workload_is_held(*workload) &&
            ++*counters_get(&held_counts, (*workload)->cluster_queue, NULL) == 1)
            VECTOR_PUSH(&oldest, *workload);
    struct caveat_log log = {0};
    EACH_IN (workload, &oldest)
        add_problem(simulation, *workload,
                    *counters_get(&held_counts, (*workload)->cluster_queue, NULL), &log);
    caveat_log_list(&log, out);
    caveat_log_free(&log);
    VECTOR_FREE(&oldest);
    counters_free(&held_counts);
}
