/* The derived metrics that are plain totals of a run. */
#include "sim/metrics/run_statistics.h"

double metric_count_pods(const struct run_statistics *statistics, const struct run *run)
{
    (void)statistics;
    return (double)simulation_get_pod_count(run->simulation);
}

double metric_count_running(const struct run_statistics *statistics, const struct run *run)
{
    (void)run;
    return (double)statistics->statuses[POD_RUNNING];
}

double metric_count_pending(const struct run_statistics *statistics, const struct run *run)
{
    (void)run;
    return (double)statistics->statuses[POD_PENDING];
}

double metric_count_ignored(const struct run_statistics *statistics, const struct run *run)
{
    (void)run;
    return (double)statistics->statuses[POD_IGNORED];
}

double metric_count_unsupported(const struct run_statistics *statistics, const struct run *run)
{
    (void)run;
    return (double)statistics->statuses[POD_UNSUPPORTED];
}

double metric_count_evictions(const struct run_statistics *statistics, const struct run *run)
{
    (void)run;
    return (double)statistics->statuses[POD_EVICTED];
}

double metric_count_rejected(const struct run_statistics *statistics, const struct run *run)
{
    (void)run;
    return (double)statistics->statuses[POD_REJECTED];
}

static size_t count_component_problems(const struct run *run, enum caveat_kind kind)
{
    struct caveat_list caveats = {0};
    apiserver_list_caveats(simulation_get_apiserver(run->simulation), &caveats);
    size_t count = 0;
    EACH_IN (caveat, &caveats.entries)
        count += caveat->kind == kind;
    caveat_list_free(&caveats);
    return count;
}

double metric_count_blocked_drains(const struct run_statistics *statistics, const struct run *run)
{
    (void)statistics;
    return (double)count_component_problems(run, PROBLEM_BLOCKED_DRAIN);
}

double metric_count_stuck_operations(const struct run_statistics *statistics, const struct run *run)
{
    (void)statistics;
    return (double)(count_component_problems(run, PROBLEM_STUCK) + run->stuck_event_count);
}

double metric_count_preemptions(const struct run_statistics *statistics, const struct run *run)
{
    (void)statistics;
    return run->victims.count;
}

double metric_count_attempts(const struct run_statistics *statistics, const struct run *run)
{
    (void)statistics;
    return (double)scheduler_get_attempt_count(simulation_get_scheduler(run->simulation));
}

double metric_get_duration(const struct run_statistics *statistics, const struct run *run)
{
    (void)run;
    return duration_to_seconds(statistics->end);
}
