/* The steps that the commands for analyses share. */
#pragma once

#include "sim/analysis/baseline.h"
#include "sim/cli/commands/command.h"
#include "sim/format/answer/analysis_output.h"

typedef enum exit_status analysis_function(const struct invocation *invocation,
                                           const struct analysis_options *options,
                                           struct error *error);

/* Loads the operands from index `first_operand` on, and calls `analyze` with the shared flags. */
enum exit_status invocation_run_analysis(const struct invocation *invocation, size_t first_operand,
                                         analysis_function *analyze, struct error *error);

/* Saves `output` if -o was given, and then prints it as text or JSON. */
bool invocation_write_analysis(const struct invocation *invocation,
                               const struct analysis_options *options,
                               const struct analysis_output *output, struct error *error);
