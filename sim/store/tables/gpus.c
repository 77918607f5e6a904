/* The shared-GPU tables. They are empty if the run has no shared GPUs. */
#include "engine/base/bitset.h"
#include "sim/metrics/gpu_usage.h"
#include "sim/store/tables.h"
#include "sim/util/embed.h"

#define AMOUNT_CELLS(amounts)                                                                      \
    cell_integer((amounts)->capacity / WHOLE_GPU),                                                 \
        cell_real((double)(amounts)->allocated / WHOLE_GPU),                                       \
        cell_real((amounts)->fragmented / WHOLE_GPU)

static void write_devices(struct tables *tables)
{
    const struct simulation *simulation = tables->run->simulation;
    struct inserter rows = {&tables->writer, .table = "pod_gpu_rows"};
    for (size_t id = 0, count = simulation_get_pod_count(simulation); id < count; id++) {
        const struct pod *pod = simulation_get_pod(simulation, id);
        EACH_BIT (device, pod->scheduled_at == NEVER
                              ? 0
                              : gpus_get_pod_devices(simulation_get_cluster(simulation), pod))
            INSERT(&rows, cell_integer(pod->id), cell_integer((int64_t)device),
                   cell_integer(pod->spec.rules->gpu->milli));
    }
    inserter_finish(&rows);
}

static void write_gpus(struct tables *tables)
{
    const struct gpu_usage *usage = tables->statistics->gpus;
    if (!usage)
        return;
    write_devices(tables);

    struct inserter rows = {&tables->writer, .table = "node_gpus"};
    struct node *const *nodes = simulation_get_cluster(tables->run->simulation)->nodes.items;
    EACH_IN (node, &usage->nodes)
        if (node->devices.count)
            INSERT(&rows, cell_text(nodes[node - usage->nodes.items]->name),
                   cell_text(node->devices.model), AMOUNT_CELLS(&node->amounts));
    inserter_finish(&rows);

    rows.table = "gpu_timeline";
    for (uint32_t i = 0; i < usage->samples.count; i++)
        INSERT(&rows, cell_real(duration_to_seconds(tables->statistics->samples.items[i].time)),
               AMOUNT_CELLS(&usage->samples.items[i]));
    inserter_finish(&rows);
}

EMBED(gpus_schema, "sim/store/tables/gpus.sql");

const struct table_group tables_gpus = {gpus_schema, .write = write_gpus};
