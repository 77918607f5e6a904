#include "sim/format/size_mixes.h"

#include "sim/format/lists.h"

/* The nodes of one pool of the input, or of consecutive pools that share an instance type, or a
 * type and a role. */
struct mix_row {
    const struct node_pool *pool; /* the first of them */
    int64_t node_count;
    double hourly_cost;
    VECTOR(struct zone_count {
        symbol_t zone;
        int64_t node_count;
    }) zones;
};

struct mix_rows {
    VECTOR(struct mix_row) list;
};

static void add_to_zone(struct mix_row *row, symbol_t zone, int64_t node_count)
{
    EACH_IN (entry, &row->zones)
        if (entry->zone == zone) {
            entry->node_count += node_count;
            return;
        }
    if (node_count)
        VECTOR_PUSH(&row->zones, (struct zone_count){zone, node_count});
}

static struct mix_rows list_rows(const struct size_plan *plan, const struct size_result *result,
                                 bool by_role)
{
    struct mix_rows rows = {0};
    const struct node_pool *last = NULL;
    EACH_IN (sized, &result->pools) {
        const struct node_pool *pool = sized->pool;
        if (!sized->node_count)
            continue;
        if (!last || !plan->over_instance_types || pool->instance_type != last->instance_type ||
            (by_role && pool->template != last->template))
            VECTOR_PUSH(&rows.list, (struct mix_row){.pool = last = pool});
        struct mix_row *row = &VECTOR_AT(&rows.list, rows.list.count - 1);
        row->node_count += sized->node_count;
        row->hourly_cost += sized->hourly_cost;
        for (size_t i = 0; i < LIST_COUNT(pool->zones); i++)
            add_to_zone(row, pool->zones->items[i], sized->zone_counts[i]);
    }
    return rows;
}

static void free_rows(struct mix_rows *rows)
{
    EACH_IN (row, &rows->list)
        VECTOR_FREE(&row->zones);
    VECTOR_FREE(&rows->list);
}

const char *size_get_pool_name(const struct size_plan *plan, const struct node_pool *pool)
{
    return plan->over_instance_types ? pool->instance_type->name : pool->name;
}

void size_format_counts(const struct size_plan *plan, const struct size_result *result,
                        struct string_buffer *out)
{
    struct mix_rows rows = list_rows(plan, result, false);
    for (uint32_t i = 0; i < rows.list.count; i++) {
        const struct mix_row *row = &rows.list.items[i];
        bool is_last = i + 1 == rows.list.count;
        if (i)
            string_buffer_append(out, is_last ? " and " : ", ");
        string_buffer_printf(out, "%lld %s", (long long)row->node_count,
                             size_get_pool_name(plan, row->pool));
        if (is_last)
            string_buffer_printf(out, " node%s", get_plural_suffix(row->node_count));
    }
    free_rows(&rows);
}

void size_add_node_chart(struct answer *answer, const struct size_plan *plan)
{
    struct mix_rows rows = list_rows(plan, size_plan_get_answer(plan), false);
    answer_begin_chart(answer, "Nodes of the answer", UNIT_COUNT);
    EACH_IN (row, &rows.list)
        answer_add_value(answer, size_get_pool_name(plan, row->pool), (double)row->node_count);
    free_rows(&rows);
}

static void add_zones_cell(struct answer *answer, const struct sized_pool *sized)
{
    struct string_buffer text = {0};
    for (size_t i = 0; i < LIST_COUNT(sized->pool->zones); i++)
        if (sized->zone_counts[i])
            string_buffer_printf(&text, "%s%d in %s", string_buffer_length(&text) ? ", " : "",
                                 sized->zone_counts[i], sized->pool->zones->items[i]);
    answer_add_cell(answer, "%s", string_buffer_get(&text));
    string_buffer_free(&text);
}

static void add_pool_table(struct answer *answer, const struct size_result *size)
{
    bool has_zones = false;
    EACH_IN (sized, &size->pools)
        has_zones |= sized->pool->zones != NULL;
    answer_begin_table(
        answer, has_zones ? "lrrrl" : "lrrr",
        (const char *[]){"Pool", "Nodes", "Now", "An hour", has_zones ? "By zone" : NULL, NULL});
    EACH_IN (sized, &size->pools) {
        answer_add_cell(answer, "%s", sized->pool->name);
        answer_add_cell(answer, "%lld", (long long)sized->node_count);
        answer_add_cell(answer, "%d", sized->pool->count);
        answer_add_metric(answer, UNIT_MONEY, sized->hourly_cost);
        if (has_zones)
            add_zones_cell(answer, sized);
    }
}

static void add_type_table(struct answer *answer, const struct size_plan *plan,
                           const struct size_result *result)
{
    struct mix_rows rows = list_rows(plan, result, true);
    bool has_roles = false;
    EACH_IN (row, &rows.list)
        has_roles |= type_pools_get_role(&plan->type_pools, row->pool) != NULL;
    if (rows.list.count)
        answer_begin_table(answer, has_roles ? "lrrll" : "lrrl",
                           (const char *[]){"Type", "Nodes", "An hour", "By zone",
                                            has_roles ? "Labels and taints" : NULL, NULL});
    struct string_buffer zones = {0};
    EACH_IN (row, &rows.list) {
        answer_add_cell(answer, "%s", row->pool->instance_type->name);
        answer_add_cell(answer, "%lld", (long long)row->node_count);
        answer_add_metric(answer, UNIT_MONEY, row->hourly_cost);
        string_buffer_clear(&zones);
        EACH_IN (entry, &row->zones)
            string_buffer_printf(&zones, "%s%lld in %s", entry == row->zones.items ? "" : ", ",
                                 (long long)entry->node_count, entry->zone);
        answer_add_cell(answer, "%s", string_buffer_get(&zones));
        symbol_t role = type_pools_get_role(&plan->type_pools, row->pool);
        if (has_roles)
            answer_add_cell(answer, "%s", role ? role : "");
    }
    string_buffer_free(&zones);
    free_rows(&rows);
}

void size_add_node_table(struct answer *answer, const struct size_plan *plan,
                         const struct size_result *result)
{
    if (plan->over_instance_types)
        add_type_table(answer, plan, result);
    else
        add_pool_table(answer, result);
}

static void write_pools(struct json *json, const struct size_result *size)
{
    json_begin_object(json, "pools");
    if (size->found)
        EACH_IN (sized, &size->pools)
            json_write_integer(json, sized->pool->name, sized->node_count);
    json_end_object(json);
    json_begin_object(json, "zones");
    EACH_IN (sized, &size->pools) {
        if (!size->found || !sized->pool->zones)
            continue;
        json_begin_object(json, sized->pool->name);
        for (size_t i = 0; i < sized->pool->zones->count; i++)
            json_write_integer(json, sized->pool->zones->items[i], sized->zone_counts[i]);
        json_end_object(json);
    }
    json_end_object(json);
}

static void write_types(struct json *json, const struct size_plan *plan,
                        const struct size_result *result)
{
    struct mix_rows rows = result->found ? list_rows(plan, result, false) : (struct mix_rows){0};
    json_begin_object(json, "pools");
    EACH_IN (row, &rows.list)
        json_write_integer(json, row->pool->instance_type->name, row->node_count);
    json_end_object(json);
    json_begin_object(json, "zones");
    EACH_IN (row, &rows.list) {
        json_begin_object(json, row->pool->instance_type->name);
        EACH_IN (entry, &row->zones)
            json_write_integer(json, entry->zone, entry->node_count);
        json_end_object(json);
    }
    json_end_object(json);
    free_rows(&rows);
}

void size_write_nodes_json(struct json *json, const struct size_plan *plan,
                           const struct size_result *result)
{
    if (plan->over_instance_types)
        write_types(json, plan, result);
    else
        write_pools(json, result);
}
