#include "tests/support/differential.h"

#include "tests/support/fixture.h"

#include <stdio.h>

void assert_same_lines(const char *actual, const char *expected, uint64_t seed)
{
    size_t line_start = 0;
    for (size_t i = 0; actual[i] || expected[i]; i++) {
        if (actual[i] != expected[i])
            fail_msg("seed %d: got\n%.300s\nexpected\n%.300s", (int)seed, actual + line_start,
                     expected + line_start);
        line_start = actual[i] == '\n' ? i + 1 : line_start;
    }
}

void check_shortcuts(scenario_generator *generate, scenario_runner *run, uint64_t seed_count,
                     const char *expected_text)
{
    uint64_t exercised_count = 0;
    for (uint64_t seed = 0; seed < seed_count; seed++) {
        struct random random = {hash_mix(seed, 1)};
        struct string_buffer yaml = {0}, actual = {0}, expected = {0};
        generate(&yaml, &random);
        run(&actual, string_buffer_get(&yaml), seed, false);
        run(&expected, string_buffer_get(&yaml), seed, true);
        if (strcmp(string_buffer_get(&actual), string_buffer_get(&expected)) != 0)
            (void)fputs(string_buffer_get(&yaml), stderr);
        assert_same_lines(string_buffer_get(&actual), string_buffer_get(&expected), seed);
        exercised_count += strstr(string_buffer_get(&actual), expected_text) != NULL;
        string_buffer_free(&yaml);
        string_buffer_free(&actual);
        string_buffer_free(&expected);
    }
    assert_in_range(exercised_count, seed_count / 2, seed_count);
}
