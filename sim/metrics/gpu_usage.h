/* Shared-GPU usage over a run, driven by usage_timeline.c. Amounts are in thousandths of a GPU. */
#pragma once

#include "engine/cluster/devices/gpus.h"
#include "sim/metrics/run_statistics.h"

struct gpu_amounts {
    int64_t capacity, allocated;
    double fragmented; /* free, but unusable by a typical pod */
};

struct gpu_node_usage {
    struct devices devices; /* empty while the node does not exist */
    struct gpu_amounts amounts;
    bool changed; /* `amounts` is stale */
};

struct gpu_usage {
    const struct run *run;
    struct interner *interner;
    const struct typical_pods *typical_pods;
    VECTOR(struct gpu_node_usage) nodes; /* by id */
    VECTOR(struct gpu_amounts) samples;  /* parallel to run_statistics.samples */
};

bool run_has_shared_gpus(const struct run *run);

/* Returns NULL if `run` has no shared GPUs. */
struct gpu_usage *gpu_usage_open(const struct run *run, uint32_t node_capacity);
void gpu_usage_close(struct gpu_usage *usage);

void gpu_usage_change_node(struct gpu_usage *usage, const struct logged_node_change *change);
void gpu_usage_count_pod(struct gpu_usage *usage, uint32_t id, int sign);

/* Sets the GPU metrics of `statistics`, and returns the current totals. */
struct gpu_amounts gpu_usage_measure(struct gpu_usage *usage, struct run_statistics *statistics);

/* Appends a sample, and sets the GPU metrics of `statistics` from it. */
void gpu_usage_end_interval(struct gpu_usage *usage, struct run_statistics *statistics);
