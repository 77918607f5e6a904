/* The output of `fit`. */
#pragma once

#include "sim/analysis/fit/fit.h"
#include "sim/format/answer/analysis_output.h"

/* Its result is a struct fit_result. */
extern const struct analysis_format fit_format;
