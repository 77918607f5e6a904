/* Compares runs that must have the same result. */
#pragma once

#include "engine/base/random.h"
#include "engine/base/string_buffer.h"

#include <stdbool.h>

/* Fails with `seed` and the first line in which the texts differ. */
void assert_same_lines(const char *actual, const char *expected, uint64_t seed);

typedef void scenario_generator(struct string_buffer *yaml, struct random *random);

/* Runs `yaml`, and appends the result to `out`. */
typedef void scenario_runner(struct string_buffer *out, const char *yaml, uint64_t seed,
                             bool without_shortcuts);

/* Compares both modes of `run` on `seed_count` scenarios. Most results must contain
 * `expected_text`, which shows that the scenarios exercise the shortcut. */
void check_shortcuts(scenario_generator *generate, scenario_runner *run, uint64_t seed_count,
                     const char *expected_text);
