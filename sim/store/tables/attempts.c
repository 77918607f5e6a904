/* The scheduling attempts and preemption victims. */
#include "sim/store/tables.h"
#include "sim/util/embed.h"

static void write_attempts(struct tables *tables, int64_t open_time)
{
    (void)open_time;
    struct inserter *rows = tables_get_log_inserter(tables, "attempt_rows");
    EACH_IN (attempt, &tables->run->attempts)
        INSERT(rows, cell_rowid(rows, attempt->seq), cell_integer(attempt->time),
               cell_integer(attempt->pod), cell_nullable_integer(attempt->node, NO_NODE),
               cell_integer(attempt->evaluated_nodes), cell_integer(attempt->feasible_nodes),
               tables_intern_text(tables, attempt->message));
}

static void write_victims(struct tables *tables)
{
    struct inserter rows = {&tables->writer, .table = "victim_rows"};
    EACH_IN (victim, &tables->run->victims)
        INSERT(&rows, cell_integer(victim->seq), cell_integer(victim->pod),
               cell_integer(victim->node));
    inserter_finish(&rows);
}

EMBED(attempts_schema, "sim/store/tables/attempts.sql");

const struct table_group tables_attempts = {attempts_schema, .write = write_victims,
                                            .write_log = write_attempts};
