/* Why an answer of `size` cannot do with fewer nodes. */
#pragma once

#include "sim/analysis/size/evaluator.h"
#include "sim/analysis/size/size.h"

/* Fills `size->cheaper_choices` by simulating `solution` with one step fewer in single pools. The
 * hard bounds of `evaluator` must be empty, or they would prevent the simulations. */
void size_list_cheaper_choices(struct size_result *size, struct evaluator *evaluator,
                               const struct pool_sizes *solution);
