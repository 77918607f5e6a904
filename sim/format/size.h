/* The output of `size`. */
#pragma once

#include "sim/analysis/size/plan.h"
#include "sim/format/answer/analysis_output.h"

/* Its result is a struct size_plan. */
extern const struct analysis_format size_format;
