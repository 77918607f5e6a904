/* The node tables. */
#include "engine/cluster/cluster.h"
#include "sim/metrics/grouping.h"
#include "sim/metrics/node_cost.h"
#include "sim/store/tables.h"
#include "sim/util/embed.h"

#include <math.h>

/* Uses kubectl's syntax: "key=value:NoSchedule,other:NoExecute". */
static void describe_taints(struct string_buffer *out, const struct taints *taints)
{
    EACH (taint, taints)
        string_buffer_printf(out, "%s%s%s%s:%s", taint == taints->items ? "" : ",", taint->key,
                             taint->value ? "=" : "", taint->value ? taint->value : "",
                             taint_effect_names[taint->effect]);
}

static struct cell take_scratch(struct tables *tables, struct inserter *rows)
{
    struct cell cell = cell_copy(rows, string_buffer_get(&tables->scratch),
                                 string_buffer_length(&tables->scratch));
    string_buffer_clear(&tables->scratch);
    return cell;
}

static void write_node(struct tables *tables, struct inserter *rows, const struct node *node)
{
    const struct node_usage *usage = &tables->statistics->nodes[node->id];
    const struct allocation *allocations =
        run_statistics_get_allocations(tables->statistics, node->id);
    string_buffer_clear(&tables->scratch);
    tables_describe_labels(tables, node->state.labels);
    struct cell labels = take_scratch(tables, rows);
    describe_taints(&tables->scratch, node->state.taints);
    double cost = node_get_hourly_cost(&tables->run->load->input, node, usage->pool);
    symbol_t instance_type = labels_get_instance_type(node->state.labels);
    enum capacity_type capacity_type = labels_get_capacity_type(node->state.labels);
    bool has_capacity_type = instance_type || capacity_type != CAPACITY_ON_DEMAND;
    INSERT(rows, cell_rowid(rows, node->id), cell_text(node->name), cell_text(node_get_zone(node)),
           cell_text(node_get_pool_name(node, usage->pool)), cell_real(cost > 0 ? cost : NAN),
           cell_nullable_integer(usage->created_at, NEVER),
           cell_nullable_integer(usage->deleted_at, NEVER), cell_integer(node->state.unschedulable),
           labels, take_scratch(tables, rows), cell_integer(usage->workload_pod_count > 0),
           cell_amount(allocations[SLOT_PODS].requested),
           cell_amount(allocations[SLOT_PODS].allocatable),
           cell_amount(allocations[SLOT_CPU].requested),
           cell_amount(allocations[SLOT_CPU].allocatable),
           cell_amount(allocations[SLOT_MEMORY].requested),
           cell_amount(allocations[SLOT_MEMORY].allocatable), cell_amount(usage->peak_cpu),
           cell_amount(usage->peak_memory), cell_text(instance_type),
           cell_text(has_capacity_type ? capacity_type_names[capacity_type] : NULL));
}

static void write_other_resources(const struct run_statistics *statistics, struct inserter *rows,
                                  int32_t id)
{
    const struct allocation *allocations = run_statistics_get_allocations(statistics, id);
    for (uint32_t slot = BASIC_RESOURCES; slot < statistics->resources.count; slot++)
        if (statistics->nodes[id].exists &&
            (allocations[slot].allocatable > 0 || allocations[slot].requested > 0))
            INSERT(rows, cell_integer(id), cell_integer(slot),
                   cell_amount(allocations[slot].requested),
                   cell_amount(allocations[slot].allocatable));
}

static void write_changes(struct tables *tables, size_t node_count)
{
    struct inserter rows = {&tables->writer, .table = "node_change_rows"};
    bool *exists = memory_alloc_zeroed(node_count + 1, sizeof *exists);
    EACH_IN (change, &tables->run->node_changes) {
        int32_t id = change->node->id;
        const char *change_name = exists[id] ? "updated" : "added";
        INSERT(&rows, cell_integer(change->time), cell_integer(id),
               cell_text(change->exists ? change_name : "deleted"));
        exists[id] = change->exists;
    }
    free(exists);
    inserter_finish(&rows);
}

static void write_pool_templates(struct tables *tables)
{
    struct inserter rows = {&tables->writer, .table = "pool_template_rows"};
    EACH_IN (pool, &tables->run->load->input.node_pools) {
        const struct labels *labels = pool->template->state.labels;
        INSERT(&rows, cell_text(pool->name), cell_text(labels_get_instance_type(labels)),
               cell_text(capacity_type_names[labels_get_capacity_type(labels)]));
    }
    inserter_finish(&rows);
}

static void write_nodes(struct tables *tables)
{
    const struct cluster *cluster = simulation_get_cluster(tables->run->simulation);
    struct inserter rows = {&tables->writer, .table = "node_rows"};
    struct inserter resources = {&tables->writer, .table = "node_resource_rows"};
    EACH_IN (node, &cluster->nodes) {
        if ((*node)->simulated)
            continue;
        write_node(tables, &rows, *node);
        write_other_resources(tables->statistics, &resources, (*node)->id);
    }
    inserter_finish(&rows);
    inserter_finish(&resources);
    write_changes(tables, cluster->nodes.count);
    write_pool_templates(tables);
}

EMBED(nodes_schema, "sim/store/tables/nodes.sql");

const struct table_group tables_nodes = {nodes_schema, .write = write_nodes};
