#include "sim/analysis/expect/wait_monitor.h"

#include "sim/analysis/expect/checks.h"
#include "sim/metrics/metrics.h"

/* Returns true if a run with fewer nodes creates no more pods than `run` did. Controllers create
 * more if pods are disrupted, if autoscalers see fewer Ready pods, or if the run lasts longer. */
static bool bounds_pod_count(const struct run *run)
{
    const struct input *input = &run->load->input;
    if (simulation_get_queue_log(run->simulation)->workloads.count)
        return false;
    bool has_workloads = false;
    EACH_IN (object, &input->objects) {
        if ((*object)->kind == KIND_CRON_JOB || kind_is_pod_autoscaler((*object)->kind))
            return false;
        has_workloads |= kind_is_workload((*object)->kind);
    }
    for (size_t id = 0; id < simulation_get_pod_count(run->simulation); id++) {
        const struct pod *pod = simulation_get_pod(run->simulation, id);
        if (pod->status < POD_RUNNING || pod->status > POD_COMPLETED ||
            (has_workloads &&
             pod_priority(pod) != pod_priority(simulation_get_pod(run->simulation, 0))))
            return false;
    }
    return true;
}

static size_t count_selected_pods(const struct expectation *expectation, const struct run *run)
{
    size_t count = 0;
    for (size_t id = 0; id < simulation_get_pod_count(run->simulation); id++)
        count += pod_filter_matches(&expectation->pods, run->simulation,
                                    simulation_get_pod(run->simulation, id));
    return count;
}

struct wait_monitors wait_monitors_from_run(const struct run *run)
{
    const struct input *input = &run->load->input;
    struct wait_monitors monitors = {0};
    bool is_bounded = !input->events.count && bounds_pod_count(run);
    for (uint32_t index = 0; index < input->expectations.count; index++) {
        const struct expectation *expectation = input->expectations.items[index];
        /* An event can change the labels by which a pod is selected. */
        if (expectation->at != NEVER || (expectation->pods.selector && input->events.count))
            continue;
        EACH (limit, expectation->waits) {
            size_t count = count_selected_pods(expectation, run);
            if (count && (is_bounded || limit->percentile == 100))
                VECTOR_PUSH(
                    &monitors.list,
                    (struct wait_monitor){
                        index, limit->max,
                        .allowed_count = count - get_percentile_rank(count, limit->percentile)});
        }
    }
    return monitors;
}

bool wait_monitor_detect_failure(struct wait_monitor *monitor, const struct run *run)
{
    const struct simulation *simulation = run->simulation;
    const struct expectation *expectation =
        run->load->input.expectations.items[monitor->expectation_index];
    int64_t now = simulation_get_time(simulation);
    for (; monitor->next_pod_id < simulation_get_pod_count(simulation); monitor->next_pod_id++) {
        const struct pod *pod = simulation_get_pod(simulation, monitor->next_pod_id);
        if (now - pod->created_at <= monitor->max_wait)
            break;
        /* A pod that is deleted before its first attempt has no wait. */
        monitor->violation_count += pod->attempts &&
                                    pod_get_wait_time(simulation, pod, now) > monitor->max_wait &&
                                    pod_filter_matches(&expectation->pods, simulation, pod);
    }
    return monitor->violation_count > monitor->allowed_count;
}
