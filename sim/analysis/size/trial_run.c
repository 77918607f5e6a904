#include "sim/analysis/size/trial_run.h"

#include "sim/util/worker_pool.h"

struct trial_task {
    const struct size_constraints *constraints;
    const struct search_space *space;
    interned_sizes_t sizes;
    struct trial_run *out;
};

static bool run_trial(void *context, size_t index, void *result, struct error *error)
{
    (void)index;
    const struct trial_task *task = context;
    const struct analysis_options *analysis = &task->constraints->analysis;
    struct trial_run *trial = result;
    int32_t counts[MAX_NODE_POOLS];
    struct run run;
    run_open(&run, analysis->load,
             constraints_get_run_options(task->constraints, task->sizes, counts));
    if (!run_advance(&run, analysis->until, NULL, error))
        return false;
    trial->hard_bounds.space = trial->peak_bounds.space = task->space;
    capacity_bounds_from_run(task->constraints, &run, &trial->hard_bounds, &trial->peak_bounds);
    if (!analysis->simulation.scheduler.disable_shortcuts)
        trial->monitors = wait_monitors_from_run(&run);
    trial->pod_count = simulation_get_pod_count(run.simulation);
    return true;
}

static void transfer_bound(struct result_channel *channel, struct capacity_bound *bound)
{
    channel_transfer_double(channel, &bound->requested);
    channel_transfer_double(channel, &bound->fixed);
    for (int pool = 0; pool < MAX_NODE_POOLS; pool++)
        channel_transfer_double(channel, &bound->per_node[pool]);
    channel_transfer_bool(channel, &bound->counts_pods);
}

static void transfer_monitor(struct result_channel *channel, struct wait_monitor *monitor)
{
    CHANNEL_TRANSFER_INTEGER(channel, &monitor->expectation_index);
    CHANNEL_TRANSFER_INTEGER(channel, &monitor->max_wait);
    CHANNEL_TRANSFER_INTEGER(channel, &monitor->allowed_count);
}

static void transfer_trial(struct result_channel *channel, void *result)
{
    struct trial_run *trial = result;
    CHANNEL_TRANSFER_VECTOR(channel, &trial->hard_bounds.list, transfer_bound);
    CHANNEL_TRANSFER_VECTOR(channel, &trial->peak_bounds.list, transfer_bound);
    CHANNEL_TRANSFER_VECTOR(channel, &trial->monitors.list, transfer_monitor);
    CHANNEL_TRANSFER_INTEGER(channel, &trial->pod_count);
}

static bool collect_trial(void *context, const struct worker_result *result)
{
    const struct trial_task *task = context;
    *task->out = *(const struct trial_run *)result->value;
    task->out->hard_bounds.space = task->out->peak_bounds.space = task->space;
    return true;
}

bool trial_run_execute(const struct size_constraints *constraints, const struct search_space *space,
                       struct interner *interner, struct trial_run *out, struct error *error)
{
    struct trial_task task = {constraints, space, search_space_intern(space, &space->max, interner),
                              out};
    struct worker_tasks tasks = {.count = 1,
                                 .context = &task,
                                 .result_size = sizeof *out,
                                 .transfer = transfer_trial,
                                 .run = run_trial,
                                 .collect = collect_trial,
                                 .progress = constraints->analysis.progress,
                                 .progress_unit = "runs at the maximum sizes"};
    return worker_pool_run(&tasks, error);
}
