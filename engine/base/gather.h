/* out[i] = column[indexes[i]], for i below `count`. */
#pragma once

#include <stddef.h>
#include <stdint.h>

void gather_doubles(double *restrict out, const double *column, const int32_t *indexes,
                    size_t count);
void gather_integers(int32_t *restrict out, const int32_t *column, const int32_t *indexes,
                     size_t count);
void gather_shorts(uint16_t *restrict out, const uint16_t *column, const int32_t *indexes,
                   size_t count);

/* gather_integers for a `table` of `table_size` entries; faster if that fits in two vectors.
 * `count` must be a multiple of 8. */
void gather_from_table(int32_t *restrict out, const int32_t *table, size_t table_size,
                       const int32_t *indexes, size_t count);
