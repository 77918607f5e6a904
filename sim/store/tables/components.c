/* Writes the rows that components emitted. components.sql declares their tables. */
#include "sim/store/tables.h"
#include "sim/util/embed.h"

static struct cell convert_value(enum result_type type, union result_value value)
{
    if (type == RESULT_TEXT)
        return cell_text(value.text);
    return type == RESULT_INTEGER ? cell_integer(value.integer) : cell_real(value.real);
}

static void write_component_rows(struct tables *tables, int64_t open_time)
{
    (void)open_time;
    VECTOR(struct cell) cells = {0};
    struct inserter *rows = NULL;
    EACH_IN (row, &tables->run->rows) {
        const struct result_table *table = row->table;
        if (!rows || rows->table != table->name)
            rows = tables_get_log_inserter(tables, table->name);
        cells.count = 0;
        VECTOR_PUSH(&cells, cell_real(duration_to_seconds(row->time)));
        for (size_t i = 0; i < table->column_count; i++)
            VECTOR_PUSH(&cells, convert_value(table->columns[i].type, row->values[i]));
        inserter_add_row(rows, cells.items, cells.count);
    }
    VECTOR_FREE(&cells);
}

EMBED(components_schema, "sim/store/tables/components.sql");

const struct table_group tables_components = {components_schema, .write_log = write_component_rows};
