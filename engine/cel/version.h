/* Semantic versions, kept as text. Upstream: github.com/blang/semver. */
#pragma once

#include "engine/cel/value.h"

/* Returns a version or upstream's error. `normalize` allows "v1", "1.2" and leading zeros. */
struct cel_value cel_parse_version(struct cel_context *context, const char *text, bool normalize);

/* Returns -1, 0 or 1 for the precedence of the valid versions `a` and `b`. */
int cel_compare_versions(const char *a, const char *b);

/* Returns the major, minor or patch number of the valid `version`, for `index` 0, 1 or 2. */
uint64_t cel_get_version_number(const char *version, size_t index);
