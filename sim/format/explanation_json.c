/* JSON output of `explain`. */
#include "engine/base/duration.h"
#include "engine/model/quantity.h"
#include "sim/analysis/explain/node_explanation.h"
#include "sim/format/caveats.h"
#include "sim/format/explanation.h"
#include "sim/format/queue_explanation.h"
#include "sim/util/json.h"

static void write_symbols(struct json *json, const char *key, const struct symbols *symbols)
{
    json_begin_array(json, key);
    EACH (symbol, symbols)
        json_write_string(json, NULL, *symbol);
    json_end_array(json);
}

static void write_timeline(struct json *json, const struct pod_timeline *timeline)
{
    json_begin_array(json, "history");
    EACH_IN (entry, &timeline->entries) {
        struct string_buffer text = {0};
        timeline_entry_format(entry, &text);
        json_begin_object(json, NULL);
        json_write_real(json, "time", duration_to_seconds(entry->time));
        json_write_string(json, "text", string_buffer_get(&text));
        json_end_object(json);
        string_buffer_free(&text);
    }
    json_end_array(json);
}

static void write_scores(struct json *json, const struct ranking *ranking,
                         const struct ranked_node *ranked)
{
    json_write_integer(json, "total", ranked->total);
    json_begin_object(json, "scores");
    for (size_t i = 0; i < ranking->plugin_count; i++)
        json_write_integer(json, ranked->scores[i].plugin, ranked->scores[i].score);
    json_end_object(json);
}

static void write_failures(struct json *json, const char *key, const struct rejected_node *rejected)
{
    json_begin_array(json, key);
    for (size_t i = 0; rejected && i < rejected->failure_count; i++) {
        const struct filter_failure *failure = &rejected->failures[i];
        json_begin_object(json, NULL);
        json_write_string(json, "plugin", failure->plugin);
        json_write_string(json, "reason", failure->reason);
        json_write_string(json, "detail", failure->detail);
        if (failure->resource) {
            json_write_string(json, "resource", failure->resource);
            json_write_real(json, "wanted", (double)failure->requested / MILLI);
            json_write_real(json, "free", (double)failure->available / MILLI);
        }
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_top_nodes(struct json *json, const struct explanation *explanation)
{
    const struct ranking *ranking = &explanation->evaluation->ranking;
    json_begin_array(json, "top_nodes");
    for (size_t i = 0; i < MIN(ranking->nodes.count, EXPLANATION_TOP_COUNT); i++) {
        json_begin_object(json, NULL);
        json_write_string(json, "node", ranking->nodes.items[i].node->name);
        write_scores(json, ranking, &ranking->nodes.items[i]);
        json_end_object(json);
    }
    json_end_array(json);
    if (ranking->nodes.count > 1)
        json_write_integer(json, "margin", explanation_get_margin(explanation));
}

static void write_groups(struct json *json, const struct rejections *rejections)
{
    write_failures(json, "refusals", &rejections->pod_level);
    json_begin_array(json, "groups");
    EACH_IN (group, &rejections->groups) {
        json_begin_object(json, NULL);
        write_symbols(json, "reasons", group->reasons);
        json_begin_array(json, "nodes");
        EACH_IN (rejected, &group->nodes)
            json_write_string(json, NULL, (*rejected)->node->name);
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
    json_begin_array(json, "nearest");
    for (size_t i = 0; i < MIN(rejections->nodes.count, EXPLANATION_TOP_COUNT); i++) {
        json_begin_object(json, NULL);
        json_write_string(json, "node", rejections->nodes.items[i].node->name);
        write_failures(json, "misses", &rejections->nodes.items[i]);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_node(struct json *json, const struct explanation *explanation)
{
    static const char *const status_names[] = {
        [EXPLAINED_NODE_ABSENT] = "absent",
        [EXPLAINED_NODE_REJECTED] = "ruled out",
        [EXPLAINED_NODE_NOT_SAMPLED] = "not sampled",
        [EXPLAINED_NODE_FEASIBLE] = "feasible",
    };
    const struct ranking *ranking = &explanation->evaluation->ranking;
    const struct ranked_node *ranked = ranking_find(ranking, explanation->node);
    json_begin_object(json, "asked");
    json_write_string(json, "node", explanation->node->name);
    json_write_string(json, "standing", status_names[explanation_get_node_status(explanation)]);
    write_failures(json, "misses",
                   rejections_find_node(&explanation->rejections, explanation->node));
    if (ranked)
        write_scores(json, ranking, ranked);
    json_end_object(json);
}

static void write_evaluation(struct json *json, const struct explanation *explanation)
{
    const struct pod_evaluation *evaluation = explanation->evaluation;
    json_write_real(json, "assessed_at", duration_to_seconds(evaluation->time));
    json_write_integer(json, "nodes", evaluation->nodes.count);
    json_write_integer(json, "feasible_nodes", evaluation->ranking.nodes.count);
    write_top_nodes(json, explanation);
    write_groups(json, &explanation->rejections);
    if (explanation->node)
        write_node(json, explanation);
}

static void write_remedy(struct json *json, const char *key, const struct remedy *remedy)
{
    json_begin_object(json, key);
    json_begin_array(json, "steps");
    EACH (step, remedy->steps) {
        struct string_buffer text = {0};
        remedy_step_format(step, &text);
        json_write_string(json, NULL, string_buffer_get(&text));
        string_buffer_free(&text);
    }
    json_end_array(json);
    json_write_string(json, "node", remedy->outcome.node);
    json_write_real(json, "time", duration_to_seconds(remedy->outcome.placed_at));
    json_write_integer(json, "victims", (int64_t)remedy->outcome.victim_count);
    json_end_object(json);
}

static void write_pod(struct json *json, const struct explanation *explanation)
{
    const struct pod *pod = explanation->pod;
    json_write_string(json, "namespace", pod_namespace(pod));
    json_write_string(json, "pod", pod_name(pod));
    json_write_string(json, "status", pod_status_names[pod->status]);
    json_write_string(json, "node", pod->node ? pod->node->name : NULL);
    json_write_string(json, "message", pod->message);
    if (explanation_needs_remedies(explanation))
        json_write_string(json, "no_pool_message", find_no_pool_message(&explanation->run, pod));
    write_timeline(json, &explanation->timeline);
    if (explanation->evaluation)
        write_evaluation(json, explanation);
    if (explanation->unchanged.outcome.node)
        write_remedy(json, "unchanged", &explanation->unchanged);
    json_begin_array(json, "changes");
    EACH_IN (remedy, &explanation->remedies.list)
        write_remedy(json, NULL, remedy);
    json_end_array(json);
}

void explanation_write_json(const struct explanation *explanation, FILE *stream)
{
    struct json *json = json_open(stream);
    json_begin_object(json, NULL);
    caveat_list_write_json(&explanation->caveats, json);
    if (explanation->pod)
        write_pod(json, explanation);
    if (explanation->queue.workload)
        queue_explanation_write_json(&explanation->queue, json);
    json_end_object(json);
    json_close(json);
}
