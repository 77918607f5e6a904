#include "engine/plugins/gpu/fragmentation_table.h"

#include "engine/base/bitset.h"

#include <math.h>

/* In milli-GPUs. The rounding errors of both computations are below 1e-7. */
#define TOLERANCE 1e-5

enum {
    /* The score is constant for descents beyond this, until it rounds to MAX_SCORE. */
    MAX_INDEXED_DESCENT = 5 * WHOLE_GPU,
    MAX_DESCENT = 16 * WHOLE_GPU,
};

/* The milli-GPUs that the typical pods can use on a node with one model and one cpu level. */
struct usable_row {
    /* On one device, for pods with one device. Indexed from -WHOLE_GPU, with minus infinity below
     * 0, so that an allocation that does not fit needs no branch. */
    double *by_free;
    double by_idle_count[MAX_GPUS_PER_NODE + 1]; /* for pods with several devices */
};

static int compare_doubles(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

static void list_cpu_levels(struct fragmentation_table *table)
{
    EACH (pod, table->typical_pods)
        VECTOR_PUSH(&table->cpu_levels, (double)pod->cpu);
    VECTOR_SORT(&table->cpu_levels, compare_doubles);
    uint32_t count = 0;
    EACH_IN (cpu, &table->cpu_levels)
        if (!count || table->cpu_levels.items[count - 1] != *cpu)
            table->cpu_levels.items[count++] = *cpu;
    table->cpu_levels.count = count;
}

/* Inverts gpu_score_descent by bisection. */
static double find_min_descent(int32_t score)
{
    double low = -MAX_DESCENT;
    double high = MAX_DESCENT;
    while (high - low > TOLERANCE / 1000) {
        double middle = (low + high) / 2;
        *(gpu_score_descent(middle) >= score ? &high : &low) = middle;
    }
    return high;
}

/* Returns -1 unless all descents from `low` to `high`, widened by TOLERANCE, have one score. */
static int32_t search_score(const struct fragmentation_table *table, double low, double high)
{
    if (!(low > -MAX_DESCENT && high < MAX_DESCENT))
        return -1;
    int32_t score = 0;
    for (int32_t step = 64; step; step /= 2)
        if (score + step < MAX_SCORE && table->min_descents[score + step] < low - TOLERANCE)
            score += step;
    return high + TOLERANCE < table->min_descents[score + 1] ? score : -1;
}

void fragmentation_table_open(struct fragmentation_table *table,
                              const struct typical_pods *typical_pods)
{
    *table = (struct fragmentation_table){.typical_pods = typical_pods};
    EACH (pod, typical_pods)
        table->total_weight += pod->weight;
    list_cpu_levels(table);
    table->min_descents[0] = -INFINITY;
    for (int32_t score = 1; score <= MAX_SCORE; score++)
        table->min_descents[score] = find_min_descent(score);
    table->scores = arena_alloc(&table->arena, 2 * (size_t)MAX_INDEXED_DESCENT);
    for (int descent = -MAX_INDEXED_DESCENT; descent < MAX_INDEXED_DESCENT; descent++)
        table->scores[descent + MAX_INDEXED_DESCENT] =
            (int8_t)search_score(table, descent, descent + 1);
}

void fragmentation_table_close(struct fragmentation_table *table)
{
    VECTOR_FREE(&table->cpu_levels);
    map_free(&table->rows_by_model);
    arena_free(&table->arena);
}

/* Rows */

/* Returns the number of cpu levels that fit into `free_cpu`. */
static ALWAYS_INLINE uint32_t count_cpu_levels(const struct fragmentation_table *table,
                                               double free_cpu)
{
    uint32_t high = table->cpu_levels.count;
    uint32_t low = high && free_cpu >= table->cpu_levels.items[high - 1] ? high : 0;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (free_cpu >= table->cpu_levels.items[middle])
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void convert_weights_to_usable(double *weights, int count, int milli_per_index)
{
    double sum = 0;
    for (int index = 0; index < count; index++) {
        sum += weights[index];
        weights[index] = sum * index * milli_per_index;
    }
}

static struct usable_row *build_row(struct fragmentation_table *table, symbol_t model,
                                    double free_cpu)
{
    struct usable_row *row = ARENA_NEW(&table->arena, struct usable_row);
    double *padded = arena_alloc_zeroed(&table->arena, (2 * WHOLE_GPU + 1) * sizeof *padded);
    for (int index = 0; index < WHOLE_GPU; index++)
        padded[index] = -INFINITY;
    row->by_free = padded + WHOLE_GPU;
    EACH (pod, table->typical_pods) {
        if (!pod->gpu.count || free_cpu < (double)pod->cpu ||
            (pod->gpu.models && !symbols_contain(pod->gpu.models, model)))
            continue;
        if (pod->gpu.count == 1)
            row->by_free[pod->gpu.milli] += pod->weight;
        else
            row->by_idle_count[pod->gpu.count] += pod->weight;
    }
    convert_weights_to_usable(row->by_free, WHOLE_GPU + 1, 1);
    convert_weights_to_usable(row->by_idle_count, COUNT_OF(row->by_idle_count), WHOLE_GPU);
    return row;
}

static void select_model(struct fragmentation_table *table, symbol_t model)
{
    table->last_model = model;
    table->last_rows = map_get(&table->rows_by_model, model, NULL);
    if (table->last_rows)
        return;
    table->last_rows = arena_alloc_zeroed(&table->arena, ((size_t)table->cpu_levels.count + 1) *
                                                             sizeof(struct usable_row *));
    map_put(&table->rows_by_model, model, NULL, (void *)table->last_rows);
}

static ALWAYS_INLINE const struct usable_row *get_row(struct fragmentation_table *table,
                                                      symbol_t model, double free_cpu)
{
    if (!table->last_rows || table->last_model != model)
        select_model(table, model);
    struct usable_row **row = &table->last_rows[count_cpu_levels(table, free_cpu)];
    if (!*row)
        *row = build_row(table, model, free_cpu);
    return *row;
}

static double sum_usable(const struct usable_row *row, const struct devices *devices)
{
    double usable = row->by_idle_count[devices_count_fitting(devices, WHOLE_GPU)];
    for (int i = 0; i < devices->count; i++)
        usable += row->by_free[MAX(devices->free[i], 0)];
    return usable;
}

/* Descents */

/* The terms of the descent that are common to all allocations on one node. */
struct descent_terms {
    const struct usable_row *row; /* at the free cpu that the pod leaves */
    double base;                  /* what the pod's whole request changes */
    double idle_loss;             /* from allocating one of the idle devices */
};

static ALWAYS_INLINE struct descent_terms get_descent_terms(struct fragmentation_table *table,
                                                            const struct gpu_candidate *candidate)
{
    const struct devices *devices = candidate->devices;
    const struct usable_row *before = get_row(table, devices->model, candidate->free_cpu);
    struct descent_terms terms = {
        .row = get_row(table, devices->model, candidate->free_cpu - candidate->cpu),
        .base = table->total_weight * candidate->request->count * candidate->request->milli};
    if (terms.row != before)
        terms.base -= sum_usable(before, devices) - sum_usable(terms.row, devices);
    if (terms.row->by_idle_count[devices->count] > 0) {
        int idle_count = devices_count_fitting(devices, WHOLE_GPU);
        terms.idle_loss =
            terms.row->by_idle_count[idle_count] - terms.row->by_idle_count[MAX(idle_count - 1, 0)];
    }
    return terms;
}

/* Returns the usable capacity that is lost by allocating `milli` on a device with `free`, or
 * infinity if it does not fit. */
static ALWAYS_INLINE double get_loss(const struct usable_row *row, double idle_loss, int32_t free,
                                     int32_t milli)
{
    /* MAX(free, 0) would become a branch, which is unpredictable. */
    const double *usable = row->by_free + ((uint32_t)free & (((uint32_t)free >> 31) - 1));
    double loss = usable[0] - usable[-milli];
    return idle_loss > 0 && free == WHOLE_GPU ? loss + idle_loss : loss;
}

static ALWAYS_INLINE double get_min_loss(const struct usable_row *row, double idle_loss,
                                         const struct devices *devices, int32_t milli)
{
    double min_loss = INFINITY;
    for (int i = 0; i < devices->count; i++) {
        double loss = get_loss(row, idle_loss, devices->free[i], milli);
        min_loss = MIN(min_loss, loss);
    }
    return min_loss;
}

/* Returns minus infinity if the request does not fit. */
static ALWAYS_INLINE double get_steepest_descent(const struct descent_terms *terms,
                                                 const struct gpu_candidate *candidate)
{
    const struct devices *devices = candidate->devices;
    const struct gpu_request *request = candidate->request;
    if (request->count == 1) /* compiled separately without an idle loss */
        return terms->base -
               (terms->idle_loss > 0
                    ? get_min_loss(terms->row, terms->idle_loss, devices, request->milli)
                    : get_min_loss(terms->row, 0, devices, request->milli));
    int idle_count = devices_count_fitting(devices, WHOLE_GPU);
    if (idle_count < request->count)
        return -INFINITY;
    const struct usable_row *row = terms->row;
    return terms->base - request->count * row->by_free[WHOLE_GPU] -
           (row->by_idle_count[idle_count] - row->by_idle_count[idle_count - request->count]);
}

/* Returns -1 if `descent` is within TOLERANCE of another score, or out of range. */
static ALWAYS_INLINE int32_t find_score(const struct fragmentation_table *table, double descent)
{
    int32_t score = fabs(descent) < MAX_INDEXED_DESCENT - 1
                        ? table->scores[(int)(descent + MAX_INDEXED_DESCENT)]
                        : -1;
    return score >= 0 ? score : search_score(table, descent, descent);
}

int32_t fragmentation_table_score_node(struct fragmentation_table *table,
                                       const struct gpu_candidate *candidate)
{
    /* Nothing that fragmentation depends on changes, so there is no rounding error either. */
    if (!candidate->request->count &&
        (!candidate->devices->count ||
         count_cpu_levels(table, candidate->free_cpu) ==
             count_cpu_levels(table, candidate->free_cpu - candidate->cpu)))
        return gpu_score_descent(0);
    struct descent_terms terms = get_descent_terms(table, candidate);
    return find_score(table, get_steepest_descent(&terms, candidate));
}

uint64_t fragmentation_table_choose_devices(struct fragmentation_table *table,
                                            const struct gpu_candidate *candidate)
{
    const struct devices *devices = candidate->devices;
    const struct gpu_request *request = candidate->request;
    if (request->count != 1 || request->milli == WHOLE_GPU)
        return devices_select_best_fit(devices, request);
    struct descent_terms terms = get_descent_terms(table, candidate);
    int32_t best_score = -1;
    uint64_t chosen = 0;
    for (int i = 0; i < devices->count; i++) {
        if (devices->free[i] < request->milli)
            continue;
        int32_t score = find_score(table, terms.base - get_loss(terms.row, terms.idle_loss,
                                                                devices->free[i], request->milli));
        if (score < 0)
            return 0;
        if (score > best_score)
            chosen = bit_mask(i);
        best_score = MAX(best_score, score);
    }
    return chosen;
}
