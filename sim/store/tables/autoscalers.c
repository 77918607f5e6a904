/* The statistics of each pod autoscaler. */
#include "engine/controllers/hpa/hpa.h"
#include "sim/store/tables.h"
#include "sim/util/embed.h"

static const char *const load_origin_names[] = {
    [LOAD_UNAVAILABLE] = "unavailable",
    [LOAD_IMPLIED] = "implied",
    [LOAD_DUMPED] = "dump",
    [LOAD_SCENARIO] = "scenario",
};

static void write_autoscalers(struct tables *tables)
{
    struct hpa_statistics_list list = {0};
    hpa_list_statistics(simulation_get_apiserver(tables->run->simulation), tables->statistics->end,
                        &list);
    struct inserter rows = {&tables->writer, .table = "autoscalers"};
    EACH_IN (entry, &list.entries) {
        const struct hpa_object *hpa = entry->hpa;
        INSERT(&rows, cell_text(hpa->meta.namespace), cell_text(hpa->meta.name),
               cell_text(kind_descriptors[hpa->meta.kind].name), cell_text(hpa->target_name),
               cell_text(kind_descriptors[hpa->target_kind].name),
               cell_text(load_origin_names[entry->load_origin]),
               cell_integer(hpa_get_min_replicas(hpa)), cell_integer(hpa->max_replicas),
               cell_integer(entry->initial_replicas), cell_integer(entry->lowest_replicas),
               cell_integer(entry->highest_replicas), cell_integer(entry->final_replicas),
               cell_integer(entry->needed_replicas),
               cell_real(duration_to_seconds(entry->limited_time)),
               cell_real(duration_to_seconds(entry->unserved_time)),
               cell_integer(entry->is_unserved));
    }
    inserter_finish(&rows);
    VECTOR_FREE(&list.entries);
}

EMBED(autoscalers_schema, "sim/store/tables/autoscalers.sql");

const struct table_group tables_autoscalers = {autoscalers_schema, .write = write_autoscalers};
