/* The variable `device`. */
#pragma once

#include "engine/cel/cel.h"
#include "engine/cel/value.h"

/* Returns a map with the fields of `device`, whose attributes and capacities are maps by domain
 * and then by name. */
struct cel_value cel_create_device(struct cel_context *context, const struct cel_device *device);
