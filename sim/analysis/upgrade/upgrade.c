#include "sim/analysis/upgrade/upgrade.h"

#include "sim/analysis/size/node_replacement.h"
#include "sim/load/scenario/selector_parser.h"
#include "sim/util/worker_pool.h"

enum {
    MAX_TRIALS = 4 * CHANGE_KIND_COUNT,
    MAX_SURGE_TRIALS = 4, /* with a max_surge of 1, 2, 4 and so on */
};

struct change_search {
    struct simulation *simulation;
    struct upgrade_request request;
    struct upgrade_result *result;
    bool varies_surge; /* by the index of the trial */
};

/* Runs in a worker: a forced upgrade with the current change of every finding. */
static bool simulate_trial(void *context, size_t index, void *outcome, struct error *error)
{
    const struct change_search *search = context;
    struct apiserver *api = simulation_get_apiserver(search->simulation);
    struct upgrade_request request = search->request;
    request.force = true;
    EACH_IN (finding, &search->result->findings) {
        change_apply_to_strategy(&finding->change, &request.strategy);
        change_apply_to_cluster(&finding->change, api);
        apiserver_request_reconcile(api);
    }
    if (search->varies_surge)
        change_apply_to_strategy(&(struct change){CHANGE_MAX_SURGE, .value = 1LL << index},
                                 &request.strategy);
    return (!search->result->findings.count || simulation_run(search->simulation, NEVER, error)) &&
           upgrade_outcome_simulate(search->simulation, request, outcome, error);
}

static bool collect_trial(void *context, const struct worker_result *trial)
{
    const struct change_search *search = context;
    struct upgrade_result *result = search->result;
    if (search->varies_surge) {
        VECTOR_PUSH(&result->surges, *(const struct upgrade_outcome *)trial->value);
        return true;
    }
    upgrade_outcome_free(&result->with_changes);
    result->with_changes = *(const struct upgrade_outcome *)trial->value;
    return true;
}

static struct upgrade_finding *get_finding(struct upgrade_result *result,
                                           const struct blocker *blocker, bool is_secondary)
{
    EACH_IN (finding, &result->findings)
        if (blocker_has_object(&finding->blocker, &blocker->object))
            return finding;
    VECTOR_PUSH(&result->findings,
                (struct upgrade_finding){.blocker = *blocker, .is_secondary = is_secondary});
    return &result->findings.items[result->findings.count - 1];
}

/* Selects the next change for each blocker of the last trial. Returns false if none has one. */
static bool select_next_changes(struct upgrade_result *result)
{
    bool has_change = false;
    bool is_secondary = result->findings.count;
    EACH_IN (blocker, &result->with_changes.blockers.blockers) {
        struct change *change = &get_finding(result, blocker, is_secondary)->change;
        *change = change_select_next(blocker, change, &result->with_changes.strategy);
        has_change |= change->kind != CHANGE_KIND_COUNT;
    }
    return has_change;
}

static int compare_findings(const void *left, const void *right)
{
    const struct workload_ref *a = &((const struct upgrade_finding *)left)->blocker.object;
    const struct workload_ref *b = &((const struct upgrade_finding *)right)->blocker.object;
    int order = strcmp(a->namespace, b->namespace);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : strcmp(a->kind, b->kind);
}

static bool run_trials(struct change_search *search, size_t count, struct progress *progress,
                       struct error *error)
{
    struct worker_tasks tasks = {.count = count,
                                 .jobs = 1,
                                 .context = search,
                                 .result_size = sizeof(struct upgrade_outcome),
                                 .transfer = upgrade_outcome_transfer,
                                 .interner = simulation_get_cluster(search->simulation)->interner,
                                 .run = simulate_trial,
                                 .collect = collect_trial,
                                 .progress = progress,
                                 .progress_unit = "upgrades"};
    return worker_pool_run(&tasks, error);
}

static bool compare_surges(struct change_search *search, struct progress *progress,
                           struct error *error)
{
    size_t count = 0;
    while (count < MAX_SURGE_TRIALS && 1U << count <= search->request.nodes.count)
        count++;
    search->varies_surge = true;
    return !upgrade_is_completed(&search->result->with_changes) ||
           run_trials(search, count, progress, error);
}

static bool search_changes(struct change_search *search, struct progress *progress,
                           struct error *error)
{
    for (int trial_count = 1;; trial_count++) {
        if (!run_trials(search, 1, progress, error))
            return false;
        if (trial_count == MAX_TRIALS || !select_next_changes(search->result))
            return true;
    }
}

static void add_disruption_problem(struct apiserver *api, const struct disruption *disruption)
{
    const struct workload_ref *workload = &disruption->workload;
    symbol_t name = apiserver_format_message(api, "%s %s/%s", workload->kind, workload->namespace,
                                             workload->name);
    if (workload->is_bare_pod && disruption->missing_count)
        apiserver_add_caveat(api, PROBLEM_OUTAGE, name,
                             "%s is deleted by the upgrade, and no controller replaces it.", name);
    else if (disruption->missing_count)
        apiserver_add_caveat(api, PROBLEM_OUTAGE, name,
                             "%s has fewer ready pods after the upgrade than before.", name);
    else if (disruption->down_count)
        apiserver_add_caveat(api, PROBLEM_OUTAGE, name,
                             "%s has no ready pod during part of the upgrade.", name);
    else
        apiserver_add_caveat(api, PROBLEM_OUTAGE, name,
                             "%s falls below its disruption budget during the upgrade.", name);
}

static void add_caveats(struct apiserver *api, const struct upgrade_result *result)
{
    EACH_IN (disruption, &result->outcome.disruptions)
        add_disruption_problem(api, disruption);
    if (!api->input->startup_time)
        apiserver_add_caveat(api, CAVEAT_ASSUMED, NULL,
                             "Pods are assumed to be ready as soon as they are bound, so durations "
                             "are lower bounds: set settings.startupTime in a Scenario.");
}

static bool select_nodes(const struct cluster *cluster, const char *text,
                         struct upgrade_request *request, struct error *error)
{
    struct error cause;
    const struct selector *selector = text ? selector_parse(cluster->interner, text, &cause) : NULL;
    if (text && !selector)
        return error_set(error, "--selector: %s", cause.text);
    EACH_IN (node, &cluster->nodes) {
        const struct labels *labels = (*node)->state.labels;
        if (node_exists(*node) &&
            (text ? selector_matches(selector, labels) : !labels_mark_control_plane(labels)))
            VECTOR_PUSH(&request->nodes, *node);
    }
    if (request->nodes.count)
        return true;
    return text ? error_set(error, "--selector: no node matches '%s'", text)
                : error_set(error, "the cluster has no worker nodes");
}

bool upgrade_run(struct run *run, const struct upgrade_options *options,
                 struct upgrade_result *result, struct error *error)
{
    *result = (struct upgrade_result){0};
    struct change_search search = {
        run->simulation, {.strategy = options->strategy}, .result = result};
    bool ok = select_nodes(simulation_get_cluster(run->simulation), options->selector,
                           &search.request, error) &&
              search_changes(&search, options->progress, error) &&
              (!options->compares_surges || compare_surges(&search, options->progress, error)) &&
              upgrade_outcome_simulate(run->simulation, search.request, &result->outcome, error);
    VECTOR_FREE(&search.request.nodes);
    if (!ok)
        return false;
    VECTOR_SORT(&result->findings, compare_findings);
    add_caveats(simulation_get_apiserver(run->simulation), result);
    return true;
}

void upgrade_result_free(struct upgrade_result *result)
{
    upgrade_outcome_free(&result->outcome);
    upgrade_outcome_free(&result->with_changes);
    VECTOR_FREE(&result->findings);
    EACH_IN (outcome, &result->surges)
        upgrade_outcome_free(outcome);
    VECTOR_FREE(&result->surges);
}
