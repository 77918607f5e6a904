/* The shell command that reproduces one run of a test. */
#pragma once

#include "sim/analysis/expect/test_run.h"

/* Appends the flags for the input and the simulation in `options`, each after a space. */
void repro_command_format_flags(const struct test_run_options *options, struct string_buffer *out);

/* Appends the line "repeat with: schedsim run `path` --seed `seed`", with flags for `options`. */
void repro_command_format(const struct test_run_options *options, const char *path, uint64_t seed,
                          struct string_buffer *out);
