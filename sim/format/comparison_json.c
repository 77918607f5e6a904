#include "sim/format/comparison.h"

#include "sim/format/caveats.h"
#include "sim/util/json.h"

static const char *const side_keys[SIDE_COUNT] = {"a", "b"};
static const char *const problem_prefixes[SIDE_COUNT] = {"In A: ", "In B: "};

static void write_pair(struct json *json, const char *key, const double values[SIDE_COUNT])
{
    json_begin_object(json, key);
    for (int side = 0; side < SIDE_COUNT; side++)
        json_write_real(json, side_keys[side], values[side]);
    json_end_object(json);
}

static void write_workload(struct json *json, const struct workload_change *change)
{
    static const char *const trends[TREND_COUNT] = {"newly_pending", "newly_placed", "changed"};
    json_begin_object(json, NULL);
    json_write_string(json, "name", change->name);
    json_write_string(json, "trend", trends[change->trend]);
    json_write_string(json, "cause",
                      change->cause[change->trend == TREND_NEWLY_PLACED ? SIDE_A : SIDE_B]);
    for (enum workload_metric metric = 0; metric < WORKLOAD_METRIC_COUNT; metric++)
        write_pair(json, workload_metric_infos[metric].name, change->values[metric]);
    json_end_object(json);
}

static void write_decision(struct json *json, const struct divergence *divergence, int side)
{
    const struct decision *decision = &divergence->decisions[side];
    json_begin_object(json, side_keys[side]);
    json_write_real(json, "time", decision->time);
    json_write_string(json, "pod", decision->pod);
    json_write_string(json, "node", decision->node);
    json_write_string(json, "message", decision->message);
    json_begin_object(json, "scores");
    EACH_IN (plugin, &divergence->plugins)
        write_pair(json, plugin->plugin, plugin->scores[side]);
    json_end_object(json);
    json_end_object(json);
}

static void write_gates(struct json *json, const struct comparison *comparison)
{
    json_begin_object(json, "feature_gates");
    for (feature_gate_t gate = 1; gate <= FEATURE_GATE_COUNT; gate++) {
        if (!comparison_has_differing_gate(comparison, gate))
            continue;
        json_begin_object(json, feature_gate_get_name(gate));
        for (int side = 0; side < SIDE_COUNT; side++)
            json_write_boolean(json, side_keys[side],
                               features_is_enabled(&comparison->versions[side].features, gate));
        json_end_object(json);
    }
    json_end_object(json);
}

void comparison_print_json(const struct comparison *comparison, FILE *stream)
{
    struct json *json = json_open(stream);
    json_begin_object(json, NULL);
    json_write_boolean(json, "differs", comparison->differs);
    struct caveat_list caveats = {0};
    for (int side = 0; side < SIDE_COUNT; side++)
        EACH_IN (caveat, &comparison->caveats[side].entries)
            caveat_list_add(&caveats, caveat->kind, caveat->object, "%s%s",
                            caveat_is_problem(caveat) ? problem_prefixes[side] : "", caveat->text);
    caveat_list_write_json(&caveats, json);
    caveat_list_free(&caveats);
    write_gates(json, comparison);
    json_begin_object(json, "metrics");
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        write_pair(json, metric_infos[metric].name, comparison->metrics[metric]);
    EACH_IN (pair, &comparison->queue_metrics)
        write_pair(json, pair->name, pair->values);
    json_end_object(json);
    json_begin_array(json, "workloads");
    EACH_IN (change, &comparison->workloads)
        write_workload(json, change);
    json_end_array(json);
    json_begin_object(json, "parting");
    json_write_integer(json, "agreed", (int64_t)comparison->divergence.matching_attempts);
    for (int side = 0; side < SIDE_COUNT; side++)
        if (comparison->divergence.decisions[side].pod)
            write_decision(json, &comparison->divergence, side);
    json_end_object(json);
    json_end_object(json);
    json_close(json);
}
