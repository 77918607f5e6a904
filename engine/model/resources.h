/* Resource names, and lists of amounts such as requests, limits and allocatable. */
#pragma once

#include "engine/base/interner.h"

#include <stdbool.h>
#include <stdint.h>

struct amount {
    symbol_t name;
    int64_t milli;
};

/* Sorted by name. Shared, not interned: compare two with amounts_equal. */
LIST_OF(amounts, struct amount);

/* Sorts `items` in place and returns them as a list. The names must be distinct. */
const struct amounts *amounts_make(struct interner *interner, struct amount *items, size_t count);

/* Returns NULL if `name` is absent, which differs from an explicit 0. */
static inline const struct amount *amounts_find(const struct amounts *amounts, symbol_t name)
{
    EACH (amount, amounts)
        if (amount->name == name)
            return amount;
    return NULL;
}

/* Returns the amount of `name` in thousandths, or 0 if it is absent. */
static inline int64_t amounts_get(const struct amounts *amounts, symbol_t name)
{
    const struct amount *amount = amounts_find(amounts, name);
    return amount ? amount->milli : 0;
}

/* Returns `amounts` plus the entries of `defaults` whose names it lacks. */
const struct amounts *amounts_with_defaults(struct interner *interner,
                                            const struct amounts *amounts,
                                            const struct amounts *defaults);

bool amounts_equal(const struct amounts *a, const struct amounts *b);

/* Returns true for cpu, memory and ephemeral-storage. */
bool resource_is_compute(symbol_t name);

bool resource_is_huge_pages(const char *name);
bool resource_is_extended(const char *name);

/* Returns true if the scheduler tracks `name` in addition to cpu, memory, ephemeral-storage and
 * pods. */
bool resource_is_scalar(const char *name);

/* Converts `milli` to the scheduler's unit: millicores for cpu, whole units otherwise. */
int64_t resource_to_units(symbol_t name, int64_t milli);
