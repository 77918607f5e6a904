#include "sim/analysis/expect/checks.h"

#include "sim/metrics/counters.h"
#include "sim/metrics/grouping.h"
#include "sim/metrics/metrics.h"

#include <strings.h>

enum {
    MAX_LISTED_PODS = 5,
};

struct pod_check {
    const struct expectation *expectation;
    const struct simulation *simulation;
    int64_t horizon;
    struct string_buffer *failure;
    struct pod_list selected;
    struct queue_workload_list selected_workloads;
    struct pod_list violations; /* pods that violate the current check */
};

bool pod_filter_matches(const struct pod_filter *selection, const struct simulation *simulation,
                        const struct pod *pod)
{
    if ((selection->namespace && pod_namespace(pod) != selection->namespace) ||
        (selection->name && strcmp(pod_name(pod), selection->name) != 0) ||
        (selection->selector && !selector_matches(selection->selector, pod->labels)) ||
        (selection->queue &&
         !pod_filter_matches_queue(
             selection, kueue_get_pod_workload(simulation_get_apiserver(simulation), pod))))
        return false;
    if (!selection->workload)
        return true;
    const struct owner *workload = pod_get_workload(simulation, pod);
    return workload && workload->name == selection->workload &&
           strcasecmp(workload->kind_name, selection->workload_kind) == 0;
}

static bool is_unscheduled(const struct pod *pod)
{
    return pod->status < POD_RUNNING;
}

static void format_pod(const struct simulation *simulation, const struct pod *pod,
                       struct string_buffer *out)
{
    string_buffer_printf(out, "  %s/%s: %s", pod_namespace(pod), pod_name(pod),
                         pod_status_names[pod->status]);
    if (pod->node)
        string_buffer_printf(out, " on %s", pod->node->name);
    int64_t wait_start = pod_get_wait_start(simulation, pod);
    if (pod_was_placed(pod) && pod->scheduled_at - wait_start >= SECOND) {
        string_buffer_append(out, " after waiting ");
        metric_format(out, UNIT_SECONDS, duration_to_seconds(pod->scheduled_at - wait_start));
    }
    if (pod->message)
        string_buffer_printf(out, ": %s", pod->message);
    string_buffer_append(out, "\n");
}

/* Appends the first violations to the failure message unless `passed`, and clears them. */
static void finish_check(struct pod_check *check, bool passed)
{
    size_t count = passed ? 0 : check->violations.pods.count;
    for (size_t i = 0; i < MIN(count, MAX_LISTED_PODS); i++)
        format_pod(check->simulation, check->violations.pods.items[i], check->failure);
    if (count > MAX_LISTED_PODS)
        string_buffer_printf(check->failure, "  and %zu more\n", count - MAX_LISTED_PODS);
    check->violations.pods.count = 0;
}

static void add_violation(struct pod_check *check, struct pod *pod)
{
    VECTOR_PUSH(&check->violations.pods, pod);
}

/* Records the pods not in `status`, which explain a count that is too low: the unscheduled ones if
 * there are any, else all. */
static void add_other_status_violations(struct pod_check *check, enum pod_status status)
{
    check->violations.pods.count = 0;
    for (int pass = 0; pass < 2 && !check->violations.pods.count; pass++)
        EACH_IN (pod, &check->selected.pods)
            if ((*pod)->status != status && (pass || is_unscheduled(*pod)))
                add_violation(check, *pod);
}

static void check_status(struct pod_check *check, enum pod_status status)
{
    const struct bounds *bounds = &check->expectation->statuses[status];
    EACH_IN (pod, &check->selected.pods)
        if ((*pod)->status == status)
            add_violation(check, *pod);
    double count = check->violations.pods.count;
    if (count < bounds->min)
        add_other_status_violations(check, status);
    finish_check(check, check_bounds(pod_status_names[status], bounds, count, check->failure));
}

static void check_preemptions(struct pod_check *check)
{
    EACH_IN (pod, &check->selected.pods)
        if (((*pod)->status == POD_TERMINATING ? (*pod)->final_status : (*pod)->status) ==
            POD_PREEMPTED)
            add_violation(check, *pod);
    finish_check(check, check_bounds("preemptions", &check->expectation->preemptions,
                                     check->violations.pods.count, check->failure));
}

static void check_nodes_used(struct pod_check *check)
{
    struct map nodes = {0};
    EACH_IN (pod, &check->selected.pods)
        if ((*pod)->node && !pod_has_ended(*pod) && pod_uses_node(*pod))
            map_put(&nodes, (*pod)->node, NULL, *pod);
    check_bounds("nodesUsed", &check->expectation->nodes_used, (double)nodes.count, check->failure);
    map_free(&nodes);
}

int64_t pod_get_wait_time(const struct simulation *simulation, const struct pod *pod,
                          int64_t horizon)
{
    int64_t start = pod_get_wait_start(simulation, pod);
    if (pod_was_placed(pod))
        return pod->scheduled_at - start;
    if (is_unscheduled(pod))
        return horizon == NEVER ? NEVER : horizon - start;
    return pod->attempts && pod_has_ended(pod) ? pod->ended_at - start : -1;
}

static void check_wait(struct pod_check *check, const struct wait_limit *limit)
{
    VECTOR(int64_t) waits = {0};
    EACH_IN (pod, &check->selected.pods) {
        int64_t wait = pod_get_wait_time(check->simulation, *pod, check->horizon);
        if (wait >= 0)
            VECTOR_PUSH(&waits, wait);
        if (wait > limit->max)
            add_violation(check, *pod);
    }
    /* A Job that is not admitted counts for the pods that it has not created. */
    EACH_IN (workload, &check->selected_workloads.workloads)
        if ((*workload)->kind == KIND_JOB && queue_workload_is_held(*workload))
            for (int32_t i = 0; i < MIN((*workload)->pod_count, MAX_PODS); i++)
                VECTOR_PUSH(&waits, check->horizon == NEVER
                                        ? NEVER
                                        : check->horizon - (*workload)->queued_at);
    int64_t actual =
        waits.count ? select_percentile(waits.items, waits.count, limit->percentile) : 0;
    VECTOR_FREE(&waits);
    if (actual > limit->max) {
        struct string_buffer *failure = check->failure;
        if (limit->percentile == 100)
            string_buffer_append(failure, "wait max: expected at most ");
        else
            string_buffer_printf(failure, "wait p%g: expected at most ", limit->percentile);
        duration_format(failure, limit->max);
        string_buffer_append(failure,
                             actual == NEVER ? ", got pods that are never placed" : ", got ");
        if (actual != NEVER)
            duration_format(failure, actual);
        string_buffer_append(failure, "\n");
        format_held_workloads(&check->selected_workloads, check->simulation, failure);
    }
    finish_check(check, actual <= limit->max);
}

/* Returns the value of `label` on the node of `pod` (the node name if `label` is NULL), or NULL if
 * the pod is not running or the label is absent. */
static symbol_t get_topology_domain(const struct pod *pod, symbol_t label)
{
    if (pod->status != POD_RUNNING || !pod->node)
        return NULL;
    if (!label)
        return pod->node->name;
    return label == label_zone ? node_get_zone(pod->node)
                               : labels_get(pod->node->state.labels, label);
}

/* Returns the largest number of pods of `list` in one domain of `label`, and sets `*largest_domain`
 * to the first domain that reaches it. */
static int64_t find_largest_domain(const struct pod_list *list, symbol_t label,
                                   symbol_t *largest_domain)
{
    struct counters counters = {0};
    int64_t max_count = 0;
    EACH_IN (pod, &list->pods) {
        symbol_t domain = get_topology_domain(*pod, label);
        if (domain && ++*counters_get(&counters, domain, NULL) > max_count) {
            max_count++;
            *largest_domain = domain;
        }
    }
    counters_free(&counters);
    return max_count;
}

static void check_colocation(struct pod_check *check, const struct colocation_limit *limit)
{
    const char *label = !limit->label ? "node" : limit->label == label_zone ? "zone" : limit->label;
    symbol_t largest_domain = NULL;
    int64_t max_count = find_largest_domain(&check->selected, limit->label, &largest_domain);
    if (!max_count) {
        string_buffer_printf(check->failure, "maxPer %s: no selected pod runs in such a domain\n",
                             label);
    } else if (max_count > limit->max) {
        string_buffer_printf(check->failure, "maxPer %s: expected at most %lld, got %lld in %s\n",
                             label, (long long)limit->max, (long long)max_count, largest_domain);
        EACH_IN (pod, &check->selected.pods)
            if (get_topology_domain(*pod, limit->label) == largest_domain)
                add_violation(check, *pod);
        finish_check(check, false);
    }
}

/* Finishes a check that each of `checked_count` pods must pass. Fails with `empty_message` if there
 * are none. */
static void finish_all_pods_check(struct pod_check *check, size_t checked_count,
                                  const char *empty_message, const char *expected)
{
    size_t count = check->violations.pods.count;
    if (!checked_count)
        string_buffer_printf(check->failure, "%s\n", empty_message);
    else if (count)
        string_buffer_printf(check->failure, "%s for all %zu pods, got %zu without\n", expected,
                             checked_count, count);
    finish_check(check, !count);
}

static void check_run_on(struct pod_check *check)
{
    size_t checked_count = 0;
    EACH_IN (pod, &check->selected.pods) {
        if (!(*pod)->node || ((*pod)->status != POD_RUNNING && (*pod)->status != POD_COMPLETED))
            continue;
        checked_count++;
        if (!selector_matches(check->expectation->run_on, (*pod)->node->state.labels))
            add_violation(check, *pod);
    }
    finish_all_pods_check(check, checked_count, "runOn: none of the pods runs or has completed",
                          "runOn: expected a matching node");
}

static void check_reason(struct pod_check *check)
{
    const struct expectation *expectation = check->expectation;
    size_t checked_count = 0;
    EACH_IN (pod, &check->selected.pods) {
        enum pod_status status = (*pod)->status;
        bool is_rejected = status == POD_REJECTED || status == POD_FAILED;
        if (!is_unscheduled(*pod) && !(is_rejected && expectation->statuses[status].given))
            continue;
        checked_count++;
        if (!(*pod)->message || !strstr((*pod)->message, expectation->reason))
            add_violation(check, *pod);
    }
    struct string_buffer expected = {0};
    string_buffer_printf(&expected, "reason: expected '%s'", expectation->reason);
    finish_all_pods_check(check, checked_count, "reason: none of the pods is waiting",
                          string_buffer_get(&expected));
    string_buffer_free(&expected);
}

static void check_selected_pods(struct pod_check *check)
{
    const struct expectation *expectation = check->expectation;
    check_bounds("count", &expectation->count, check->selected.pods.count, check->failure);
    for (enum pod_status status = 0; status < POD_STATUS_COUNT; status++)
        if (expectation->statuses[status].given)
            check_status(check, status);
    if (expectation->preemptions.given)
        check_preemptions(check);
    if (expectation->nodes_used.given)
        check_nodes_used(check);
    check_queue_workloads(expectation, &check->selected_workloads, check->simulation,
                          check->failure);
    if (!check->selected.pods.count && !check->selected_workloads.workloads.count)
        return;
    EACH (limit, expectation->waits)
        check_wait(check, limit);
    EACH (limit, expectation->colocation)
        check_colocation(check, limit);
    if (expectation->run_on)
        check_run_on(check);
    if (expectation->reason)
        check_reason(check);
}

void check_pods(const struct expectation *expectation, const struct simulation *simulation,
                int64_t horizon, struct string_buffer *failure)
{
    if (!expectation->has_pod_checks)
        return;
    struct pod_check check = {.expectation = expectation,
                              .simulation = simulation,
                              .horizon = horizon,
                              .failure = failure};
    for (size_t id = 0; id < simulation_get_pod_count(simulation); id++)
        if (pod_filter_matches(&expectation->pods, simulation, simulation_get_pod(simulation, id)))
            VECTOR_PUSH(&check.selected.pods, simulation_get_pod(simulation, id));
    select_queue_workloads(&expectation->pods, simulation, &check.selected_workloads);
    const struct bounds *count = &expectation->count;
    if (check.selected.pods.count || check.selected_workloads.workloads.count ||
        (count->given && (count->min == 0 || count->max == 0)))
        check_selected_pods(&check);
    else
        string_buffer_append(failure, "no pod is selected; to allow that, add count: {min: 0}\n");
    VECTOR_FREE(&check.selected.pods);
    VECTOR_FREE(&check.selected_workloads.workloads);
    VECTOR_FREE(&check.violations.pods);
}

/* An expectation with a time counts only the pods that had ended by then. */
static bool is_status_counted(const struct input *input, const struct simulation *simulation,
                              const struct pod *pod)
{
    EACH_IN (expectation, &input->expectations)
        if ((*expectation)->statuses[pod->status].given && (*expectation)->at >= pod->ended_at &&
            pod_filter_matches(&(*expectation)->pods, simulation, pod))
            return true;
    return false;
}

void check_uncounted_pods(const struct input *input, const struct simulation *simulation,
                          enum pod_status status, struct string_buffer *failure)
{
    struct pod_check check = {.simulation = simulation, .failure = failure};
    for (size_t id = 0; id < simulation_get_pod_count(simulation); id++) {
        struct pod *pod = simulation_get_pod(simulation, id);
        if (pod->status == status && !is_status_counted(input, simulation, pod))
            add_violation(&check, pod);
    }
    if (check.violations.pods.count)
        string_buffer_printf(
            failure, "%s: expected 0, got %u; add an expectation with '%s' to allow them\n",
            pod_status_names[status], check.violations.pods.count, pod_status_names[status]);
    finish_check(&check, false);
    VECTOR_FREE(&check.violations.pods);
}
