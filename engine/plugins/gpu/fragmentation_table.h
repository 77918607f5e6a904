/* A shortcut for FGD: finds the steepest descent from lookup tables, in time that does not depend
 * on the number of typical pods.
 *
 * Fragmentation is the free capacity minus what the typical pods can use, and the usable part is a
 * sum over devices. Summing in that order rounds differently from gpu_compute_fragmentation, so a
 * result that rounding could change is declined, and the caller computes it exactly. */
#pragma once

#include "engine/base/map.h"
#include "engine/plugins/gpu/gpu_policies.h"
#include "engine/plugins/score_batch.h"

struct fragmentation_table {
    const struct typical_pods *typical_pods;
    double total_weight;
    VECTOR(double) cpu_levels; /* the distinct requests of the typical pods, ascending */
    struct map rows_by_model;
    symbol_t last_model;
    struct usable_row **last_rows; /* of `last_model`; NULL before the first use */
    struct arena arena;
    double min_descents[MAX_SCORE + 1]; /* by score */
    int8_t *scores;                     /* by whole descent; -1 where the fraction decides */
};

void fragmentation_table_open(struct fragmentation_table *table,
                              const struct typical_pods *typical_pods);
void fragmentation_table_close(struct fragmentation_table *table);

/* Returns the highest cpu request of the typical pods. */
static inline double fragmentation_table_get_max_cpu(const struct fragmentation_table *table)
{
    return table->cpu_levels.count ? table->cpu_levels.items[table->cpu_levels.count - 1] : 0;
}

/* These return what gpu_policy_score_node and gpu_policy_choose_devices would under GPU_FGD, or -1
 * and 0 if they decline. */
int32_t fragmentation_table_score_node(struct fragmentation_table *table,
                                       const struct gpu_candidate *candidate);
uint64_t fragmentation_table_choose_devices(struct fragmentation_table *table,
                                            const struct gpu_candidate *candidate);
