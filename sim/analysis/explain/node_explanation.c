#include "sim/analysis/explain/node_explanation.h"

#include "sim/load/suggestion.h"

static bool report_unknown_node(const struct cluster *cluster, const char *name,
                                struct error *error)
{
    struct suggestion suggestion = {.word = name};
    EACH_IN (node, &cluster->nodes)
        if ((*node)->object)
            suggestion_add_candidates(&suggestion, (*node)->name);
    struct string_buffer hint = {0};
    suggestion_format(&suggestion, &hint);
    error_set(error, "no node %s in the run%s", name, string_buffer_get(&hint));
    string_buffer_free(&hint);
    return false;
}

bool node_explanation_run(const struct analysis_options *analysis, const char *name,
                          struct node_explanation *explanation, struct error *error)
{
    *explanation = (struct node_explanation){0};
    struct run *run = &explanation->run;
    run_open(run, analysis->load, analysis->simulation);
    if (!run_advance(run, analysis->until, analysis->progress, error))
        return false;
    const struct cluster *cluster = simulation_get_cluster(run->simulation);
    explanation->name = intern_string(cluster->interner, name);
    EACH_IN (node, &cluster->nodes)
        if ((*node)->name == explanation->name && (*node)->object)
            explanation->node = *node;
    EACH_IN (row, &run->rows)
        if (row->table == &node_decisions_table &&
            node_decision_from_row(row->values).node == explanation->name)
            VECTOR_PUSH(&explanation->decisions,
                        (struct timed_decision){row->time, node_decision_from_row(row->values)});
    run_collect_caveats(run, &explanation->caveats);
    return explanation->node || explanation->decisions.count ||
           report_unknown_node(cluster, name, error);
}

void node_explanation_free(struct node_explanation *explanation)
{
    run_close(&explanation->run);
    caveat_list_free(&explanation->caveats);
    VECTOR_FREE(&explanation->decisions);
}

const char *find_no_pool_message(const struct run *run, const struct pod *pod)
{
    struct string_buffer path = {0};
    string_buffer_printf(&path, "%s/%s", pod_namespace(pod), pod_name(pod));
    const char *message = NULL;
    EACH_IN (row, &run->rows) {
        if (row->table != &node_decisions_table || row->time < pod->created_at)
            continue;
        struct node_decision decision = node_decision_from_row(row->values);
        if (decision.pod && strcmp(decision.action, "no-pool") == 0 &&
            strcmp(decision.pod, string_buffer_get(&path)) == 0)
            message = strcmp(decision.reason, "Nominated") == 0 ? NULL : decision.message;
    }
    string_buffer_free(&path);
    return message;
}
