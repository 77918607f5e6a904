#include "engine/base/gather.h"

#include "engine/base/compiler.h"

#include <string.h>

VECTORISED void gather_doubles(double *restrict out, const double *column, const int32_t *indexes,
                               size_t count)
{
    for (size_t i = 0; i < count; i++)
        out[i] = column[indexes[i]];
}

VECTORISED void gather_integers(int32_t *restrict out, const int32_t *column,
                                const int32_t *indexes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        out[i] = column[indexes[i]];
}

void gather_shorts(uint16_t *restrict out, const uint16_t *column, const int32_t *indexes,
                   size_t count)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        out[i] = column[indexes[i]];
}

VECTORISED void gather_from_table(int32_t *restrict out, const int32_t *table, size_t table_size,
                                  const int32_t *indexes, size_t count)
{
#if __has_builtin(__builtin_shuffle)
    typedef int32_t int32x8 __attribute__((vector_size(8 * sizeof(int32_t))));
    int32x8 halves[2] = {0};
    if (table_size * sizeof *table <= sizeof halves) {
        memcpy(halves, table, table_size * sizeof *table);
        for (size_t i = 0; i < count; i += 8) {
            int32x8 lanes;
            memcpy(&lanes, indexes + i, sizeof lanes);
            lanes = __builtin_shuffle(halves[0], halves[1], lanes);
            memcpy(out + i, &lanes, sizeof lanes);
        }
        return;
    }
#endif
    (void)table_size;
    gather_integers(out, table, indexes, count);
}
