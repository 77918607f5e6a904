/* The output of `upgrade`. */
#pragma once

#include "sim/analysis/upgrade/upgrade.h"
#include "sim/format/answer/analysis_output.h"

/* Its result is a struct upgrade_result. */
extern const struct analysis_format upgrade_format;

/* Replaces the contents of `buffer` with `change` as an instruction, and returns them. */
const char *change_format(const struct change *change, struct string_buffer *buffer);
