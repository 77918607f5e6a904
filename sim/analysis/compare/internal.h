/* The steps of compare_runs. Each reads both `runs` and fills its fields of `out`. */
#pragma once

#include "sim/analysis/compare/comparison.h"
#include "sim/store/rows.h"

void compare_workloads(struct database_reader runs[SIDE_COUNT], struct comparison *out);
void compare_queues(struct database_reader runs[SIDE_COUNT], struct comparison *out);
void find_divergence(struct database_reader runs[SIDE_COUNT], struct comparison *out);
