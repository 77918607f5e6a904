/* Why the run used its Kubernetes version, and the feature gates that were in effect. */
#include "sim/store/tables.h"
#include "sim/util/embed.h"

static void write_version(struct tables *tables)
{
    const struct version_choice *choice = tables->run->load->version;
    struct inserter rows = {&tables->writer, .table = "version_source"};
    INSERT(&rows, cell_text(version_source_names[choice->source]),
           cell_text(version_source_descriptions[choice->source]));
    inserter_finish(&rows);

    rows.table = "feature_gates";
    for (feature_gate_t gate = 1; gate <= FEATURE_GATE_COUNT; gate++)
        INSERT(&rows, cell_text(feature_gate_get_name(gate)),
               cell_integer(features_is_enabled(&choice->features, gate)),
               cell_integer(choice->override_sources[gate - 1] != VERSION_DEFAULT));
    inserter_finish(&rows);
}

EMBED(version_schema, "sim/store/tables/version.sql");

const struct table_group tables_version = {version_schema, .write = write_version};
