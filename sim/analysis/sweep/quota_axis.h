/* The axis "clusterqueue/NAME/[FLAVOR/]RESOURCE[/FIELD]", and the same for "cohort/". */
#pragma once

#include "sim/analysis/sweep/matrix.h"

/* Sets the target of `axis` from `path`, the part of its name after the kind. */
bool quota_axis_resolve(const struct input *input, enum kind kind, const char *path,
                        struct axis *axis, struct error *error);

/* Appends the quantity `text` to the values of `axis`. */
bool quota_axis_add_quantity(struct axis *axis, symbol_t text, struct error *error);
