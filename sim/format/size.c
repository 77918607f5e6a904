#include "sim/format/size.h"

#include "sim/format/size_answer.h"
#include "sim/format/size_findings.h"
#include "sim/format/size_mixes.h"
#include "sim/util/embed.h"

#include <math.h>

static void write_totals(struct json *json, const struct size_plan *plan)
{
    const struct size_result *answer = size_plan_get_answer(plan);
    json_write_real(json, "total_hourly_cost", answer->found ? plan->planned.hourly_cost : NAN);
    json_write_real(json, "total_nodes", answer->found ? (double)plan->planned.node_count : NAN);
    json_write_real(json, "pods", answer->requested.pods);
    json_write_real(json, "requested_cpu", answer->requested.cpu / 1000);
    json_write_real(json, "requested_memory", answer->requested.memory);
}

static void write_plan(struct json *json, const struct size_plan *plan)
{
    json_write_real(json, "current_hourly_cost", plan->current.hourly_cost);
    json_write_integer(json, "current_nodes", plan->current.node_count);
    write_totals(json, plan);
    if (plan->before_right_sizing) {
        json_begin_object(json, "before_right_sizing");
        write_totals(json, plan->before_right_sizing);
        json_end_object(json);
    }
    if (!plan->over_instance_types)
        return;
    json_begin_array(json, "mixes");
    EACH_IN (mix, &plan->mixes) {
        if (!(*mix)->result.found)
            continue;
        json_begin_object(json, NULL);
        size_write_nodes_json(json, plan, &(*mix)->result);
        json_write_real(json, "hourly_cost", (*mix)->result.hourly_cost);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_json(const void *result, struct json *json)
{
    const struct size_plan *plan = result;
    const struct size_result *size = size_plan_get_answer(plan);
    struct string_buffer findings = {0};
    size_findings_format(size, &findings);
    json_write_boolean(json, "found", size->found);
    size_write_nodes_json(json, plan, size);
    json_write_real(json, "hourly_cost", size->found ? size->hourly_cost : NAN);
    json_write_real(json, "lower_bound", size->found ? size->cost_lower_bound : NAN);
    json_write_boolean(json, "exhaustive", size->exhaustive);
    json_write_integer(json, "simulations", plan->simulation_count);
    json_write_string(json, "remarks", string_buffer_get(&findings));
    json_begin_array(json, "removable_nodes");
    EACH_IN (name, &size->removable_nodes)
        json_write_string(json, NULL, *name);
    json_end_array(json);
    json_write_real(json, "removable_hourly_cost", size->removable_hourly_cost);
    write_plan(json, plan);
    string_buffer_free(&findings);
}

static void write_cheaper_choices(const void *result, struct json *json)
{
    const struct size_plan *plan = result;
    const struct size_result *size = size_plan_get_answer(plan);
    struct string_buffer failure = {0};
    json_begin_array(json, "cheaper_choices");
    EACH_IN (choice, &size->cheaper_choices) {
        string_buffer_clear(&failure);
        size_finding_format(size->constraints, &choice->failure, &failure);
        json_begin_object(json, NULL);
        json_write_string(json, "pool",
                          size_get_pool_name(plan, size->pools.items[choice->pool_index].pool));
        json_write_integer(json, "fewer_nodes", choice->removed_count);
        json_write_real(json, "hourly_cost", choice->hourly_cost);
        json_write_string(json, "failure", string_buffer_get(&failure));
        json_end_object(json);
    }
    json_end_array(json);
    string_buffer_free(&failure);
}

EMBED(size_tables_sql, "sim/format/size.sql");

const struct analysis_format size_format = {"size", size_describe, write_json,
                                            write_cheaper_choices, size_tables_sql};
