/* Quantities as values. isInteger() and asApproximateFloat() depend on how upstream represents a
 * quantity, which depends on how it was written: 1000m is not an integer there. */
#pragma once

#include "engine/cel/value.h"

/* Returns the quantity that the API server stores for `milli`. */
struct cel_value cel_create_quantity(int64_t milli);

/* Returns upstream's error for `text`, or NULL if it is a quantity. */
const char *cel_validate_quantity(const char *text);

/* Returns a quantity, or an error, which is fatal beyond the range or precision of an int64_t of
 * thousandths. */
struct cel_value cel_parse_quantity(struct cel_context *context, const char *text);
