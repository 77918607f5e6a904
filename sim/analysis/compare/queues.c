/* Compares the metrics of each of Kueue's queues. */
#include "engine/base/map.h"
#include "sim/analysis/compare/internal.h"
#include "sim/metrics/queue_metrics.h"

#include <math.h>

static void read_queue(const struct rows *rows, int side, struct map *indexes,
                       struct comparison *out)
{
    for (enum queue_metric metric = 0; metric < QUEUE_METRIC_COUNT; metric++) {
        symbol_t name = queue_metric_make_name(out->interner, row_get_text(rows, 0), metric);
        size_t index = map_get_index(indexes, name, NULL);
        if (index == MAP_NO_INDEX) {
            index = out->queue_metrics.count;
            map_put_index(indexes, name, NULL, index);
            VECTOR_PUSH(
                &out->queue_metrics,
                (struct queue_metric_pair){name, queue_metric_infos[metric].unit, {NAN, NAN}});
        }
        VECTOR_AT(&out->queue_metrics, index).values[side] = row_get_number(rows, 1 + (int)metric);
    }
}

void compare_queues(struct database_reader runs[SIDE_COUNT], struct comparison *out)
{
    /* A database of an earlier release lacks the table, which is no difference. */
    if (!rows_has_column(&runs[SIDE_A], "queues", "name") ||
        !rows_has_column(&runs[SIDE_B], "queues", "name"))
        return;
    struct map indexes = {0};
    for (int side = 0; side < SIDE_COUNT; side++)
        for (struct rows rows = rows_query(&runs[side], "SELECT * FROM queues"); rows_next(&rows);)
            read_queue(&rows, side, &indexes, out);
    map_free(&indexes);
    EACH_IN (pair, &out->queue_metrics)
        out->changed_metrics += comparison_is_change(out, pair->unit, pair->values);
}
