/* RE2 patterns, matched by PCRE2 without backtracking. Syntax that the two read differently is
 * rewritten or unsupported. */
#pragma once

#include "engine/cel/cel.h"

struct cel_regex;

/* Compiles `pattern` into `*regex`, which lives in `arena`. `error` is as for cel_compile. */
enum cel_status cel_regex_compile(struct arena *arena, const char *pattern,
                                  const struct cel_regex **regex, struct error *error);

/* Tests whether `regex` matches anywhere in `text`. CEL_ERROR means that it exceeded a limit. */
enum cel_result cel_regex_match(const struct cel_regex *regex, const char *text);
