#include "sim/analysis/explain/explanation.h"

#include "engine/base/duration.h"
#include "sim/load/suggestion.h"

#include <glib.h>

static bool is_owned_by_workload(const struct pod_timeline *timeline, const struct pod *pod)
{
    const struct owner *workload = simulation_get_pod_workload(timeline->simulation, pod);
    return workload && strcmp(workload->name, timeline->name) == 0 &&
           strcmp(pod_namespace(pod), timeline->namespace) == 0;
}

static void report_unknown_pod(const struct pod_timeline *timeline, struct error *error)
{
    struct suggestion suggestion = {.word = timeline->name};
    const char *other_namespace = NULL;
    for (size_t id = 0; id < simulation_get_pod_count(timeline->simulation); id++) {
        const struct pod *pod = simulation_get_pod(timeline->simulation, id);
        if (strcmp(pod_namespace(pod), timeline->namespace) == 0)
            suggestion_add_candidates(&suggestion, pod_name(pod));
        else if (strcmp(pod_name(pod), timeline->name) == 0)
            other_namespace = pod_namespace(pod);
    }
    struct string_buffer hint = {0};
    if (other_namespace)
        string_buffer_printf(&hint, "; did you mean '%s/%s'?", other_namespace, timeline->name);
    else
        suggestion_format(&suggestion, &hint);
    error_set(error, "no pod or workload %s/%s in the run%s", timeline->namespace, timeline->name,
              string_buffer_get(&hint));
    string_buffer_free(&hint);
}

static bool find_pod(struct explanation *explanation, struct error *error)
{
    const struct pod_timeline *timeline = &explanation->timeline;
    struct pod *owned_pod = NULL;
    for (size_t id = 0; id < simulation_get_pod_count(timeline->simulation); id++) {
        struct pod *pod = simulation_get_pod(timeline->simulation, id);
        if (pod_timeline_tracks_pod(timeline, pod))
            explanation->pod = pod;
        else if ((!owned_pod || owned_pod->status != POD_PENDING) &&
                 is_owned_by_workload(timeline, pod))
            owned_pod = pod;
    }
    const struct kueue_workload *workload =
        explanation->pod ? NULL
                         : queue_explanation_find_workload(timeline->simulation,
                                                           timeline->namespace, timeline->name);
    /* The pods of a Job that is back in its queue are those of an earlier admission. */
    if (!explanation->pod && !(workload && queue_workload_is_held(workload)))
        explanation->pod = owned_pod;
    explanation->queue.workload =
        explanation->pod ? kueue_get_pod_workload(simulation_get_apiserver(timeline->simulation),
                                                  explanation->pod)
                         : workload;
    if (!explanation->pod && !workload)
        report_unknown_pod(timeline, error);
    return explanation->pod || workload;
}

static bool find_node(struct explanation *explanation, const char *name, struct error *error)
{
    const struct cluster *cluster = simulation_get_cluster(explanation->timeline.simulation);
    explanation->node = cluster_find_node(cluster, intern_string(cluster->interner, name));
    return (explanation->node && explanation->node->object) ||
           error_set(error, "--node: no node %s in the run", name);
}

/* The scheduler breaks ties by its tie rule, whereas `ranking` orders them by name. */
static void move_selected_first(struct ranking *ranking, const struct node *selected)
{
    const struct ranked_node *found = ranking_find(ranking, selected);
    if (!found)
        return;
    struct ranked_node entry = *found;
    VECTOR_REMOVE_AT(&ranking->nodes, found - ranking->nodes.items);
    VECTOR_INSERT(&ranking->nodes, 0, entry);
}

static bool is_useful_remedy(const struct explanation *explanation, const struct remedy *remedy)
{
    if (remedy->outcome.placed_at >= explanation->unchanged.outcome.placed_at ||
        (explanation->node && remedy->outcome.node != explanation->node->name))
        return false;
    EACH_IN (kept, &explanation->remedies.list)
        if (remedy->family != REMEDY_UNIQUE && kept->family == remedy->family)
            return false;
    return true;
}

static void select_remedies(struct explanation *explanation, const struct remedies *candidates)
{
    struct remedies *kept = &explanation->remedies;
    EACH_IN (remedy, &candidates->list) {
        if (!is_useful_remedy(explanation, remedy))
            continue;
        uint32_t index = kept->list.count;
        while (index && kept->list.items[index - 1].steps->count > remedy->steps->count)
            index--;
        VECTOR_INSERT(&kept->list, index, *remedy);
    }
    kept->list.count = MIN(kept->list.count, EXPLANATION_TOP_COUNT);
}

/* The first candidate changes nothing, so that a remedy must improve on the unchanged run. */
static bool find_remedies(struct explanation *explanation, int jobs, struct error *error)
{
    struct pod *pod = explanation->pod;
    struct remedies candidates = {0};
    VECTOR_PUSH(&candidates.list, (struct remedy){.spec = pod->spec});
    if (explanation->node || !explanation->evaluation->ranking.nodes.count)
        remedies_propose(simulation_get_cluster(explanation->timeline.simulation), pod,
                         &explanation->rejections, explanation->node, &candidates);
    bool ok = remedies_simulate(&candidates, &explanation->timeline, pod, jobs, error);
    if (ok) {
        explanation->unchanged = candidates.list.items[0];
        select_remedies(explanation, &candidates);
    }
    VECTOR_FREE(&candidates.list);
    return ok;
}

static bool evaluate_pod(struct explanation *explanation, const char *node_name, int jobs,
                         struct error *error)
{
    struct pod_timeline *timeline = &explanation->timeline;
    struct pod *pod = explanation->pod;
    if (node_name && !find_node(explanation, node_name, error))
        return false;
    pod_timeline_finish(timeline);
    if (!pod->node && (pod->status == POD_PENDING || pod->status == POD_GATED))
        pod_timeline_evaluate_pending(timeline, pod);
    if (timeline->evaluation.pod != pod)
        return true;
    move_selected_first(&timeline->evaluation.ranking, pod->node);
    explanation->evaluation = &timeline->evaluation;
    if (timeline->evaluation.is_from_batch)
        caveat_list_add(&explanation->caveats, CAVEAT_NOT_EXERCISED, pod_name(pod),
                        "Pod %s took the next node of a batch (OpportunisticBatching). The scores "
                        "shown are recomputed, and did not select the node.",
                        pod_name(pod));
    explanation->rejections = rejections_from_failures(&timeline->evaluation.failures);
    return !explanation_needs_remedies(explanation) || find_remedies(explanation, jobs, error);
}

/* Runs the input from its start, tracking the pods called `namespace`/`name`. */
static bool run_with_timeline(const struct analysis_options *analysis, const char *namespace,
                              const char *name, struct explanation *explanation,
                              struct error *error)
{
    *explanation = (struct explanation){.timeline = {.namespace = namespace, .name = name}};
    struct simulation_options options = analysis->simulation;
    options.observer = pod_timeline_get_observer(&explanation->timeline);
    run_open(&explanation->run, analysis->load, options);
    explanation->timeline.simulation = explanation->run.simulation;
    return run_advance(&explanation->run, analysis->until, analysis->progress, error) &&
           find_pod(explanation, error);
}

bool explanation_run(const struct analysis_options *analysis,
                     const struct explanation_options *options, struct explanation *explanation,
                     struct error *error)
{
    if (!run_with_timeline(analysis, options->namespace, options->name, explanation, error))
        return false;
    /* Which pod represents a workload is known only at the end, so tracking it takes a second run.
     */
    if (explanation->pod && !pod_timeline_tracks_pod(&explanation->timeline, explanation->pod)) {
        char *name = g_strdup(pod_name(explanation->pod));
        explanation_free(explanation);
        bool ok = run_with_timeline(analysis, options->namespace, name, explanation, error);
        explanation->timeline.name = ok && explanation->pod ? pod_name(explanation->pod) : NULL;
        g_free(name);
        if (!ok)
            return false;
    }
    run_collect_caveats(&explanation->run, &explanation->caveats);
    if (explanation->queue.workload &&
        !queue_explanation_run(explanation->run.simulation, explanation->queue.workload,
                               analysis->jobs, &explanation->queue, error))
        return false;
    /* A queued pod lacks the node selector and the tolerations of its flavor. */
    bool is_queued =
        explanation->queue.workload && queue_workload_is_held(explanation->queue.workload);
    return !explanation->pod ||
           (is_queued && explanation->pod->status == POD_GATED && !options->node_name) ||
           evaluate_pod(explanation, options->node_name, analysis->jobs, error);
}

bool explanation_needs_remedies(const struct explanation *explanation)
{
    return explanation->pod->status == POD_PENDING && !explanation->pod->node;
}

int64_t explanation_get_margin(const struct explanation *explanation)
{
    const struct ranked_node *nodes = explanation->evaluation->ranking.nodes.items;
    return nodes[0].total - nodes[1].total;
}

enum explained_node_status explanation_get_node_status(const struct explanation *explanation)
{
    const struct pod_evaluation *evaluation = explanation->evaluation;
    const struct node *node = explanation->node;
    if (rejections_find_node(&explanation->rejections, node))
        return EXPLAINED_NODE_REJECTED;
    if (ranking_find(&evaluation->ranking, node))
        return EXPLAINED_NODE_FEASIBLE;
    EACH_IN (existing, &evaluation->nodes)
        if (*existing == node)
            return explanation->rejections.pod_level.failure_count ? EXPLAINED_NODE_REJECTED
                                                                   : EXPLAINED_NODE_NOT_SAMPLED;
    return EXPLAINED_NODE_ABSENT;
}

void explanation_free(struct explanation *explanation)
{
    queue_explanation_free(&explanation->queue);
    run_close(&explanation->run);
    caveat_list_free(&explanation->caveats);
    pod_timeline_free(&explanation->timeline);
    rejections_free(&explanation->rejections);
    VECTOR_FREE(&explanation->remedies.list);
}
