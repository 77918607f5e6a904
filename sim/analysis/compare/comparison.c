#include "sim/analysis/compare/internal.h"
#include "sim/metrics/common_span.h"
#include "sim/metrics/difference.h"
#include "sim/store/run_reader.h"

#include <math.h>

static void read_overviews(struct database_reader runs[SIDE_COUNT], struct comparison *out)
{
    double metrics[SIDE_COUNT][METRIC_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++) {
        run_reader_get_metrics(&runs[side], metrics[side]);
        out->versions[side] = run_version_read(&runs[side]);
        run_reader_get_caveats(&runs[side], &out->caveats[side]);
    }
    for (int side = 0; side < SIDE_COUNT; side++) {
        double until = rows_query_number(&runs[side], "SELECT until FROM run");
        out->is_truncated[side] =
            metrics[side][METRIC_DURATION] >= until && metrics[!side][METRIC_DURATION] >= until + 1;
        metrics_extend_to_duration(metrics[side], metrics[!side][METRIC_DURATION]);
        for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
            out->metrics[metric][side] = metrics[side][metric];
    }
}

bool comparison_is_change(const struct comparison *comparison, enum metric_unit unit,
                          const double values[SIDE_COUNT])
{
    double before = values[SIDE_A];
    double after = values[SIDE_B];
    return before != after && !(isnan(before) && isnan(after)) &&
           !difference_is_negligible(unit, difference_compute(before, after),
                                     comparison->metrics[METRIC_PEAK_NODES_USED][SIDE_B]);
}

/* A database of an earlier release lacks the later metrics, which is no difference. */
static void clear_unshared_metrics(struct database_reader *run, struct comparison *out)
{
    bool is_stored[METRIC_COUNT + 1] = {false};
    for (struct rows rows = rows_query(run, "SELECT name FROM metrics"); rows_next(&rows);)
        is_stored[metric_find(row_get_text(&rows, 0))] = true;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (!is_stored[metric])
            out->metrics[metric][SIDE_A] = out->metrics[metric][SIDE_B] = NAN;
}

bool compare_runs(sqlite3 *a, sqlite3 *b, struct comparison *out, struct error *error)
{
    *out = (struct comparison){.interner = interner_open(NULL)};
    struct database_reader runs[SIDE_COUNT] = {{.database = a, .error = error},
                                               {.database = b, .error = error}};
    read_overviews(runs, out);
    for (int side = 0; side < SIDE_COUNT; side++)
        clear_unshared_metrics(&runs[side], out);
    compare_workloads(runs, out);
    compare_queues(runs, out);
    find_divergence(runs, out);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        out->changed_metrics +=
            comparison_is_change(out, metric_infos[metric].unit, out->metrics[metric]);
    unsigned unshared_kinds =
        caveat_list_get_kinds(&out->caveats[SIDE_A]) ^ caveat_list_get_kinds(&out->caveats[SIDE_B]);
    out->differs = out->workloads.count || out->changed_metrics || unshared_kinds & PROBLEM_KINDS;
    return !runs[SIDE_A].failed && !runs[SIDE_B].failed;
}

void comparison_free(struct comparison *comparison)
{
    VECTOR_FREE(&comparison->queue_metrics);
    VECTOR_FREE(&comparison->workloads);
    VECTOR_FREE(&comparison->divergence.plugins);
    for (int side = 0; side < SIDE_COUNT; side++)
        caveat_list_free(&comparison->caveats[side]);
    interner_close(comparison->interner);
}
