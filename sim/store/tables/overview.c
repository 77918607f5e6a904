/* The tables about the run as a whole: its parameters, metrics and timeline. */
#include "sim/load/parser/emit.h"
#include "sim/store/tables.h"
#include "sim/util/embed.h"
#include "sim/util/version.h"

#include <math.h>

static struct cell cell_seconds(int64_t time)
{
    return cell_real(time == NEVER ? NAN : duration_to_seconds(time));
}

static void write_run_parameters(struct tables *tables)
{
    const struct run *run = tables->run;
    const struct input *input = &run->load->input;
    struct interner *interner = interner_open(input->interner);
    struct string_buffer text = {0};
    emit_yaml(&text, configuration_to_tree(interner, run->configuration, CONFIG_V1, NULL),
              EMIT_INDENTED);
    struct inserter rows = {&tables->writer, .table = "run"};
    struct string_buffer version = {0};
    kubernetes_version_format(run->load->version->version, &version);
    INSERT(
        &rows, cell_text(SCHEDSIM_VERSION), cell_text(string_buffer_get(&version)),
        cell_integer((int64_t)run->options.scheduler.seed),
        cell_text(
            tie_break_names[scheduler_resolve_tie_break(&run->options.scheduler, input->features)]),
        cell_integer(run->options.reschedule), cell_seconds(tables->statistics->until),
        cell_seconds(input->cycle_time), cell_seconds(input->startup_time),
        cell_text(string_buffer_get(&text)));
    inserter_finish(&rows);
    string_buffer_free(&version);
    interner_close(interner);
    string_buffer_free(&text);
}

static void write_metrics(struct tables *tables)
{
    struct inserter rows = {&tables->writer, .table = "metrics"};
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        const struct metric_info *info = &metric_infos[metric];
        INSERT(&rows, cell_text(info->name), cell_real(tables->statistics->metrics[metric]),
               cell_text(metric_unit_names[info->unit]), cell_text(info->description));
    }
    inserter_finish(&rows);

    rows.table = "statuses";
    for (int status = 0; status < POD_STATUS_COUNT; status++)
        INSERT(&rows, cell_integer(status), cell_text(pod_status_names[status]),
               cell_integer((int64_t)tables->statistics->statuses[status]));
    inserter_finish(&rows);
}

/* Converts cpu to cores; other resources keep the scheduler's units. */
static struct cell cell_quantity(const struct resource_usage *usage, double amount)
{
    return cell_real(usage->name == resource_cpu ? amount / 1e3 : amount);
}

/* Excludes resources that have a column only because a plugin's args name them. */
static bool is_resource_reported(const struct run_statistics *statistics, uint32_t slot)
{
    const struct resource_usage *usage = &statistics->resources.items[slot];
    return slot < BASIC_RESOURCES || usage->total.allocatable > 0 || usage->typical.pod_count > 0 ||
           usage->peak_share > 0 || usage->total.requested > 0;
}

static void write_resources(struct tables *tables)
{
    const struct run_statistics *statistics = tables->statistics;
    struct inserter totals = {&tables->writer, .table = "resources"};
    struct inserter steps = {&tables->writer, .table = "allocation"};
    for (uint32_t slot = 0; slot < statistics->resources.count; slot++) {
        const struct resource_usage *usage = &statistics->resources.items[slot];
        if (!is_resource_reported(statistics, slot))
            continue;
        INSERT(&totals, cell_integer(slot), cell_text(usage->name),
               cell_quantity(usage, usage->total.requested),
               cell_quantity(usage, usage->total.allocatable), cell_real(usage->peak_share),
               cell_quantity(usage, usage->stranded), cell_quantity(usage, usage->typical.amount));
        for (uint32_t i = 0; i < statistics->samples.count; i++) {
            struct allocation allocation =
                statistics->sample_allocations.items[i * statistics->resources.count + slot];
            INSERT(&steps, cell_seconds(statistics->samples.items[i].time), cell_text(usage->name),
                   cell_quantity(usage, allocation.requested),
                   cell_quantity(usage, allocation.allocatable));
        }
    }
    inserter_finish(&totals);
    inserter_finish(&steps);
}

static void write_pools(struct tables *tables)
{
    const struct input *input = &tables->run->load->input;
    struct inserter rows = {&tables->writer, .table = "pools"};
    for (size_t i = 0; i < input->node_pools.count; i++) {
        struct pool_usage usage =
            simulation_get_pool_usage(tables->run->simulation, i, tables->statistics->end);
        INSERT(&rows, cell_text(input->node_pools.items[i].name), cell_integer(usage.nodes),
               cell_integer(usage.max_nodes), cell_real(usage.node_hours),
               cell_real(input->node_pools.items[i].hourly_cost), cell_real(usage.cost));
    }
    inserter_finish(&rows);
}

static void write_timeline(struct tables *tables)
{
    struct inserter rows = {&tables->writer, .table = "timeline"};
    EACH_IN (sample, &tables->statistics->samples)
        INSERT(&rows, cell_seconds(sample->time), cell_integer(sample->nodes),
               cell_integer(sample->nodes_used), cell_integer(sample->bound),
               cell_integer(sample->waiting), cell_integer(sample->peak_waiting));
    inserter_finish(&rows);

    rows.table = "events";
    EACH_IN (event, &tables->run->events)
        INSERT(&rows, cell_seconds(event->time), cell_text(event->kind->name),
               cell_text(event->text));
    inserter_finish(&rows);
}

static void write_overview(struct tables *tables)
{
    write_run_parameters(tables);
    write_metrics(tables);
    write_resources(tables);
    write_pools(tables);
    write_timeline(tables);
}

EMBED(overview_schema, "sim/store/tables/overview.sql");

const struct table_group tables_overview = {overview_schema, .write = write_overview};
