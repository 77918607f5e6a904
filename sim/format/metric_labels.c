#include "sim/format/metric_labels.h"

#include "sim/metrics/queue_metrics.h"

#include <ctype.h>

#define KEY METRIC_IS_KEY

static const struct metric_label labels[] = {
    {"pending", "pods left pending", GOAL_LOWER, KEY | METRIC_IS_STARVATION},
    {"not_admitted", "workloads left in a queue", GOAL_LOWER, KEY | METRIC_IS_STARVATION},
    {"removed_unplaced", "pods removed while pending", GOAL_LOWER, KEY | METRIC_IS_STARVATION},
    {"rejected", "pods rejected", GOAL_LOWER, KEY | METRIC_IS_STARVATION},
    {"ignored", "pods without a scheduler", GOAL_LOWER, KEY | METRIC_IS_STARVATION},
    {"unsupported", "pods not modelled", GOAL_LOWER, KEY | METRIC_IS_STARVATION},
    {"blocked_drains", "blocked drains", GOAL_LOWER, KEY},
    {"stuck_operations", "stuck operations", GOAL_LOWER, KEY},
    {"cost", "total cost", GOAL_LOWER, KEY},
    {"wait_p99", "99th-percentile wait", GOAL_LOWER, KEY | METRIC_IS_WAIT},
    {"queue_wait_p90", "90th-percentile time in a queue", GOAL_LOWER, KEY | METRIC_IS_WAIT},
    {"preemptions", "preemptions", GOAL_LOWER, KEY},
    {"evictions", "evictions", GOAL_LOWER, KEY},
    {"peak_nodes_used", "peak nodes in use", GOAL_LOWER, KEY},

    {"hourly_cost", "final cost per hour", GOAL_LOWER, 0},
    {"wait_max", "longest wait", GOAL_LOWER, METRIC_IS_WAIT},
    {"wait_mean", "mean wait", GOAL_LOWER, METRIC_IS_WAIT},
    {"wait_p90", "90th-percentile wait", GOAL_LOWER, METRIC_IS_WAIT},
    {"wait_p50", "median wait", GOAL_LOWER, METRIC_IS_WAIT},
    {"peak_waiting", "peak pods waiting", GOAL_LOWER, 0},
    {"queue_evictions", "evictions from a queue", GOAL_LOWER, 0},
    {"admitted_unplaced", "admitted workloads left pending", GOAL_LOWER, 0},
    {"unplaced", "admitted workloads left pending", GOAL_LOWER, 0},
    {"delayed", "admitted workloads that waited for a node", GOAL_LOWER, 0},
    {"preempted", "pods preempted", GOAL_LOWER, 0},
    {"node_hours", "node-hours", GOAL_LOWER, 0},
    {"used_node_hours", "node-hours in use", GOAL_LOWER, 0},
    {"nodes", "final nodes", GOAL_LOWER, 0},
    {"nodes_used", "final nodes in use", GOAL_LOWER, 0},
    {"sharing_node", "replicas that share a node", GOAL_LOWER, 0},
    {"sharing_zone", "replicas that share a zone", GOAL_LOWER, 0},
    {"most_per_node", "most replicas on a node", GOAL_LOWER, 0},
    {"most_per_zone", "most replicas in a zone", GOAL_LOWER, 0},
    {"gpu_allocation", "shared GPUs in use", GOAL_HIGHER, 0},
    {"gpu_fragmentation", "stranded GPUs", GOAL_LOWER, 0},
    {"mean_fragmentation", "mean stranded cpu", GOAL_LOWER, 0},
    {"fragmentation", "final stranded cpu", GOAL_LOWER, 0},

    {"utilization", "use of quota", GOAL_NONE, 0},
    {"borrowed", "use that is borrowed", GOAL_NONE, 0},
    {"workloads", "workloads submitted", GOAL_NONE, 0},
    {"admitted", "workloads admitted", GOAL_NONE, 0},
    {"duration", "simulated time", GOAL_NONE, 0},
    {"pods", "pods created", GOAL_NONE, 0},
    {"placed", "pods placed", GOAL_NONE, 0},
    {"running", "pods left running", GOAL_NONE, 0},
    {"attempts", "scheduling attempts", GOAL_NONE, 0},
};

const struct metric_label *metric_label_find(const char *name)
{
    const struct metric_info *queue_metric = queue_metric_find_info(name);
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (strcmp(labels[i].name, queue_metric ? queue_metric->name : name) == 0)
            return &labels[i];
    return NULL;
}

void metric_format_title(struct string_buffer *out, const char *name, bool is_capitalized)
{
    const char *title = metric_label_find(name)->title;
    string_buffer_printf(out, "%c%s", is_capitalized ? toupper(*title) : *title, title + 1);
    if (queue_metric_find_info(name)) {
        const char *queue = strchr(name, '/') + 1;
        string_buffer_printf(out, " (queue %.*s)", (int)(strrchr(name, '/') - queue), queue);
    }
}
