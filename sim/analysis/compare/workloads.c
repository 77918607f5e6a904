/* Pods are compared per workload because controllers generate random pod names. */
#include "engine/model/workload.h"
#include "sim/analysis/compare/internal.h"
#include "sim/load/suggestion.h"
#include "sim/metrics/counters.h"

#include <math.h>

const struct metric_info workload_metric_infos[WORKLOAD_METRIC_COUNT] = {
    [WORKLOAD_PODS] = {"pods", UNIT_COUNT, "pods that existed or were refused"},
    [WORKLOAD_PENDING] = {"pending", UNIT_COUNT, "pods left without a node"},
    [WORKLOAD_PLACED] = {"placed", UNIT_COUNT, "pods that have had a node"},
    [WORKLOAD_RUNNING] = {"running", UNIT_COUNT, "pods running at the end"},
    [WORKLOAD_PREEMPTED] = {"preempted", UNIT_COUNT, "pods that ended as victims"},
    [WORKLOAD_WAIT_MAX] = {"wait_max", UNIT_SECONDS, "longest wait for a node"},
    [WORKLOAD_PER_NODE] = {"most_per_node", UNIT_COUNT, "most running replicas on one node"},
    [WORKLOAD_PER_ZONE] = {"most_per_zone", UNIT_COUNT, "most running replicas in one zone"},
};

#define PODS_QUERY                                                                                 \
    "SELECT coalesce(workload_kind, 'Pod'), namespace, coalesce(workload, name), status, node, "   \
    "zone, coalesce(wait, iif(attempts AND node IS NULL, ended_at - created_at, NULL)), message "  \
    "FROM pods"

/* A suspended Job has no pods, so it is missing from PODS_QUERY. The first three columns match. */
#define HELD_JOBS_QUERY                                                                            \
    "SELECT kind, namespace, name, pods FROM queue_workloads WHERE kind NOT IN ('Pod', 'pod "      \
    "group') "                                                                                     \
    "AND status IN ('queued', 'backoff', 'deactivated')"

enum column {
    KIND,
    NAMESPACE,
    NAME,
    STATUS,
    NODE,
    ZONE,
    WAIT,
    MESSAGE
};

struct workload_index {
    struct interner *interner;
    struct arena arena;
    struct map by_name;
    VECTOR(struct workload_change *) workloads;
    struct string_buffer name;
    struct counters replicas; /* by metric and node or zone */
};

static struct workload_change *get_or_add_workload(struct workload_index *index,
                                                   const struct rows *rows)
{
    string_buffer_clear(&index->name);
    string_buffer_append(&index->name, row_get_text(rows, KIND));
    string_buffer_append(&index->name, " ");
    string_buffer_append(&index->name, row_get_text(rows, NAMESPACE));
    string_buffer_append(&index->name, "/");
    string_buffer_append(&index->name, row_get_text(rows, NAME));
    symbol_t name = intern_string(index->interner, string_buffer_get(&index->name));
    struct workload_change *workload = map_get(&index->by_name, name, NULL);
    if (!workload) {
        workload = ARENA_NEW(&index->arena, struct workload_change);
        workload->name = name;
        map_put(&index->by_name, name, NULL, workload);
        VECTOR_PUSH(&index->workloads, workload);
    }
    return workload;
}

static void count_replica(struct workload_index *index, double *max, symbol_t domain)
{
    if (domain)
        *max = fmax(*max, (double)++*counters_get(&index->replicas, max, domain));
}

static void count_pod(struct workload_index *index, const struct rows *rows, int side)
{
    struct workload_change *workload = get_or_add_workload(index, rows);
    double(*values)[SIDE_COUNT] = workload->values;
    const char *status = row_get_text(rows, STATUS);
    bool running = strcmp(status, "running") == 0;
    bool placed = *row_get_text(rows, NODE);
    bool pending =
        !placed && word_list_contains(status, "pending gated ignored unsupported rejected");
    values[WORKLOAD_PODS][side]++;
    values[WORKLOAD_PENDING][side] += pending;
    values[WORKLOAD_PLACED][side] += placed;
    values[WORKLOAD_RUNNING][side] += running;
    values[WORKLOAD_PREEMPTED][side] += strcmp(status, "preempted") == 0;
    values[WORKLOAD_WAIT_MAX][side] =
        pending ? INFINITY : fmax(values[WORKLOAD_WAIT_MAX][side], row_get_number(rows, WAIT));
    if (pending && !workload->cause[side])
        workload->cause[side] = row_get_symbol(rows, MESSAGE, index->interner);
    if (running && kind_has_replicas(kind_parse(row_get_text(rows, KIND)))) {
        count_replica(index, &values[WORKLOAD_PER_NODE][side],
                      row_get_symbol(rows, NODE, index->interner));
        count_replica(index, &values[WORKLOAD_PER_ZONE][side],
                      row_get_symbol(rows, ZONE, index->interner));
    }
}

/* Counts the pods of the Jobs that Kueue holds at the end of `run` as pending. */
static void count_held_jobs(struct workload_index *index, struct database_reader *run, int side)
{
    if (!rows_has_column(run, "queue_workloads", "pods"))
        return;
    for (struct rows rows = rows_query(run, HELD_JOBS_QUERY); rows_next(&rows);) {
        struct workload_change *workload = get_or_add_workload(index, &rows);
        workload->values[WORKLOAD_PENDING][side] += row_get_number(&rows, NAME + 1);
        workload->values[WORKLOAD_WAIT_MAX][side] = INFINITY;
        workload->cause[side] = intern_string(index->interner, "not admitted by Kueue");
    }
}

static double get_change(const struct workload_change *workload, enum workload_metric metric)
{
    const double *values = workload->values[metric];
    return values[SIDE_A] == values[SIDE_B] ? 0 : values[SIDE_B] - values[SIDE_A];
}

/* Returns TREND_COUNT if `workload` is unchanged. */
static enum workload_trend classify_trend(const struct comparison *comparison,
                                          const struct workload_change *workload)
{
    if (get_change(workload, WORKLOAD_PENDING) > 0)
        return TREND_NEWLY_PENDING;
    if (get_change(workload, WORKLOAD_PENDING) < 0 && get_change(workload, WORKLOAD_PLACED) > 0)
        return TREND_NEWLY_PLACED;
    for (enum workload_metric metric = 0; metric < WORKLOAD_METRIC_COUNT; metric++)
        if (comparison_is_change(comparison, workload_metric_infos[metric].unit,
                                 workload->values[metric]))
            return TREND_OTHER;
    return TREND_COUNT;
}

static int compare_by_significance(const void *left, const void *right)
{
    const struct workload_change *a = left;
    const struct workload_change *b = right;
    static const enum workload_metric keys[] = {WORKLOAD_PENDING, WORKLOAD_PREEMPTED,
                                                WORKLOAD_PER_NODE, WORKLOAD_WAIT_MAX};
    int order = COMPARE(a->trend, b->trend);
    for (size_t i = 0; i < COUNT_OF(keys) && !order; i++)
        order = COMPARE(fabs(get_change(b, keys[i])), fabs(get_change(a, keys[i])));
    return order ? order : strcmp(a->name, b->name);
}

void compare_workloads(struct database_reader runs[SIDE_COUNT], struct comparison *out)
{
    struct workload_index index = {.interner = out->interner};
    for (int side = 0; side < SIDE_COUNT; side++) {
        for (struct rows rows = rows_query(&runs[side], PODS_QUERY); rows_next(&rows);)
            count_pod(&index, &rows, side);
        count_held_jobs(&index, &runs[side], side);
    }
    EACH_IN (workload, &index.workloads) {
        (*workload)->trend = classify_trend(out, *workload);
        if ((*workload)->trend == TREND_COUNT)
            continue;
        out->trends[(*workload)->trend]++;
        VECTOR_PUSH(&out->workloads, **workload);
    }
    VECTOR_SORT(&out->workloads, compare_by_significance);
    arena_free(&index.arena);
    map_free(&index.by_name);
    VECTOR_FREE(&index.workloads);
    string_buffer_free(&index.name);
    counters_free(&index.replicas);
}
