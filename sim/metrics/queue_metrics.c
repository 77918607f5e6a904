#include "sim/metrics/queue_metrics.h"

#define NAME_PREFIX "queue/"

const struct metric_info queue_metric_infos[QUEUE_METRIC_COUNT] = {
    [QUEUE_WORKLOADS] = {"workloads", UNIT_COUNT, "workloads that were submitted to the queue"},
    [QUEUE_ADMITTED] = {"admitted", UNIT_COUNT, "workloads that were admitted at least once"},
    [QUEUE_NOT_ADMITTED] = {"not_admitted", UNIT_COUNT,
                            "workloads that are queued or deactivated at the end"},
    [QUEUE_UNPLACED] = {"unplaced", UNIT_COUNT, "admitted workloads with a pending pod at the end"},
    [QUEUE_DELAYED] = {"delayed", UNIT_COUNT,
                       "workloads with a pod that fitted no node after their admission"},
    [QUEUE_EVICTIONS] = {"evictions", UNIT_COUNT, "evictions of workloads"},
    [QUEUE_WAIT_MEAN] = {"wait_mean", UNIT_SECONDS, "mean time of a workload in the queue"},
    [QUEUE_WAIT_P50] = {"wait_p50", UNIT_SECONDS, "median time of a workload in the queue"},
    [QUEUE_WAIT_P90] = {"wait_p90", UNIT_SECONDS, "90th percentile of the time in the queue"},
    [QUEUE_WAIT_MAX] = {"wait_max", UNIT_SECONDS, "longest time in the queue"},
    [QUEUE_UTILIZATION] = {"utilization", UNIT_SHARE,
                           "mean usage over nominal quota, for the resource where it is highest"},
    [QUEUE_BORROWED] = {"borrowed", UNIT_SHARE,
                        "usage above nominal quota over all usage, where that is highest"},
};

symbol_t queue_metric_make_name(struct interner *interner, const char *queue,
                                enum queue_metric metric)
{
    struct string_buffer text = {0};
    string_buffer_printf(&text, NAME_PREFIX "%s/%s", queue, queue_metric_infos[metric].name);
    symbol_t name = intern_string(interner, string_buffer_get(&text));
    string_buffer_free(&text);
    return name;
}

const struct metric_info *queue_metric_find_info(const char *name)
{
    if (strncmp(name, NAME_PREFIX, strlen(NAME_PREFIX)) != 0)
        return NULL;
    for (enum queue_metric metric = 0; metric < QUEUE_METRIC_COUNT; metric++)
        if (strcmp(strrchr(name, '/') + 1, queue_metric_infos[metric].name) == 0)
            return &queue_metric_infos[metric];
    return NULL;
}
