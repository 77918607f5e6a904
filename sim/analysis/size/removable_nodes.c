/* Candidates are drained and deleted in order of requested cpu per unit of cost. Each is tried in a
 * worker, and stays removed if the constraints still hold. */
#include "sim/analysis/size/removable_nodes.h"

#include "sim/analysis/baseline.h"
#include "sim/analysis/size/node_replacement.h"
#include "sim/analysis/size/search_space.h"
#include "sim/metrics/node_cost.h"
#include "sim/util/worker_pool.h"

struct candidate_node {
    struct node *node;
    double hourly_cost; /* 0 if unknown */
    double rank;
};

struct removal_state {
    const struct size_constraints *constraints;
    interned_sizes_t sizes;
    struct map removed_names;
    struct run run;
    size_t pending_before;
    VECTOR(struct candidate_node) candidates;
    uint32_t next_index; /* of the first undecided candidate */
    bool found;          /* the last decided candidate is removable */
};

static bool run_node_event(struct simulation *simulation, enum verb verb, const struct node *node,
                           struct error *error)
{
    baseline_add_node_event(simulation, verb, node);
    return simulation_run(simulation, NEVER, error);
}

static bool has_pod(struct simulation *simulation, const struct node *node, bool only_irreplaceable)
{
    const struct apiserver *api = simulation_get_apiserver(simulation);
    EACH_IN (pod, &node->pods)
        if (pod_uses_node(*pod) && !(only_irreplaceable && apiserver_would_replace_pod(api, *pod)))
            return true;
    return false;
}

/* Drains and deletes `node`. Returns true if the drain finished without a preemption. */
static bool remove_node(struct run *run, const struct node *node, struct error *error)
{
    uint32_t victims_before = run->victims.count;
    return !has_pod(run->simulation, node, true) &&
           run_node_event(run->simulation, VERB_DRAIN, node, error) &&
           !has_pod(run->simulation, node, false) &&
           run_node_event(run->simulation, VERB_DELETE, node, error) &&
           run->victims.count == victims_before;
}

/* Expectations describe a whole run, so the input runs again without `node` and the nodes that
 * are already removed. Call it in a worker. */
static bool meets_expectations_without(struct removal_state *removal, const struct node *node)
{
    struct size_constraints constraints = *removal->constraints;
    if (!constraints.analysis.load->input.expectations.count)
        return true;
    struct reduced_load reduced;
    map_put(&removal->removed_names, node->name, NULL, removal);
    reduced_load_open(&reduced, constraints.analysis.load, &removal->removed_names);
    constraints.analysis.load = &reduced.load;
    constraints.survive = NULL; /* checked after the drain */
    for (int seed = 0; seed < constraints.seed_count; seed++) {
        struct constraint_result result = constraints_check(&constraints, removal->sizes, seed,
                                                            false, &(struct wait_monitors){0});
        if (result.insufficient || result.failed_expectations)
            return false;
    }
    return true;
}

struct removal_batch {
    struct removal_state *removal;
    uint32_t first_index; /* the candidate of task 0 */
};

/* A run that fails does not show that the node is removable, which is a result. */
static bool try_removal(void *context, size_t index, void *is_removable, struct error *error)
{
    const struct removal_batch *batch = context;
    struct removal_state *removal = batch->removal;
    const struct node *node = removal->candidates.items[batch->first_index + index].node;
    *(bool *)is_removable =
        remove_node(&removal->run, node, error) &&
        constraints_hold_in_run(removal->constraints, &removal->run, removal->pending_before) &&
        meets_expectations_without(removal, node);
    return true;
}

static void transfer_result(struct result_channel *channel, void *is_removable)
{
    channel_transfer_bool(channel, is_removable);
}

static bool collect_result(void *context, const struct worker_result *result)
{
    struct removal_state *removal = ((struct removal_batch *)context)->removal;
    removal->found = *(const bool *)result->value;
    progress_show(removal->constraints->analysis.progress, "drained %u of %u nodes",
                  ++removal->next_index, removal->candidates.count);
    return !removal->found;
}

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate_node *a = left;
    const struct candidate_node *b = right;
    return a->rank != b->rank ? COMPARE(a->rank, b->rank) : COMPARE(b->node->id, a->node->id);
}

static void list_candidates(struct removal_state *removal)
{
    struct simulation *simulation = removal->run.simulation;
    const struct cluster *cluster = simulation_get_cluster(simulation);
    const double *cpu = cluster->columns.resources.items[SLOT_CPU]->requested;
    EACH_IN (node, &cluster->nodes) {
        double cost = node_get_hourly_cost(&removal->run.load->input, *node, NULL);
        if (node_exists(*node) && !simulation_get_node_pool(simulation, *node) &&
            !labels_mark_control_plane((*node)->state.labels) && !has_pod(simulation, *node, true))
            VECTOR_PUSH(&removal->candidates,
                        (struct candidate_node){*node, cost,
                                                cpu[(*node)->position] / (cost > 0 ? cost : 1)});
    }
    VECTOR_SORT(&removal->candidates, compare_candidates);
}

static bool remove_candidates(struct removal_state *removal, struct size_result *size,
                              struct error *error)
{
    while (removal->next_index < removal->candidates.count) {
        struct removal_batch batch = {removal, removal->next_index};
        struct worker_tasks tasks = {.count = removal->candidates.count - batch.first_index,
                                     .jobs = removal->constraints->analysis.jobs,
                                     .context = &batch,
                                     .result_size = sizeof(bool),
                                     .transfer = transfer_result,
                                     .run = try_removal,
                                     .collect = collect_result};
        if (!worker_pool_run(&tasks, error))
            return false;
        const struct candidate_node *last = &removal->candidates.items[removal->next_index - 1];
        if (!removal->found || !remove_node(&removal->run, last->node, error))
            continue;
        map_put(&removal->removed_names, last->node->name, NULL, removal);
        VECTOR_PUSH(&size->removable_nodes, intern_string(size->interner, last->node->name));
        size->removable_hourly_cost += last->hourly_cost;
    }
    return true;
}

/* Opens `run` and freezes it at its peak time, which a first run determines. */
static bool freeze_at_peak(struct run *run, const struct size_constraints *constraints,
                           const struct simulation_options *options, struct error *error)
{
    run_open(run, constraints->analysis.load, *options);
    if (!run_advance(run, constraints->analysis.until, NULL, error))
        return false;
    struct run_statistics statistics;
    run_statistics_compute(&statistics, run, constraints->analysis.until);
    int64_t peak_time = baseline_find_peak_time(run->simulation, &statistics, PEAK_MIN_RATIO);
    run_statistics_free(&statistics);
    if (peak_time != NEVER) {
        run_close(run);
        run_open(run, constraints->analysis.load, *options);
    }
    return (peak_time == NEVER || run_advance(run, peak_time, NULL, error)) &&
           run_freeze(run, error);
}

bool size_find_removable_nodes(struct size_result *size, struct error *error)
{
    const struct size_constraints *constraints = size->constraints;
    struct removal_state removal = {.constraints = constraints, .sizes = size->sizes};
    int32_t counts[MAX_NODE_POOLS];
    struct simulation_options options =
        constraints_get_run_options(constraints, size->sizes, counts);
    size->checked_removable_nodes = true;
    bool ok = freeze_at_peak(&removal.run, constraints, &options, error);
    if (ok) {
        removal.pending_before =
            scheduler_get_pending_count(simulation_get_scheduler(removal.run.simulation));
        list_candidates(&removal);
        ok = remove_candidates(&removal, size, error);
    }
    progress_clear(constraints->analysis.progress);
    map_free(&removal.removed_names);
    VECTOR_FREE(&removal.candidates);
    run_close(&removal.run);
    return ok;
}
