/* Finds the device attributes on which the result of a program can depend. */
#pragma once

#include "engine/cel/cel.h"

/* Adds to `*names` the name, without its domain, of each attribute that `program` reads. Returns
 * false if they are not all literals, so that `program` may read any attribute. */
bool cel_collect_attribute_names(const struct cel_program *program, struct interner *interner,
                                 const struct symbols **names);
