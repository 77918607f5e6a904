/* Labels and other string-to-string maps, interned and sorted by key. */
#pragma once

#include "engine/base/interner.h"

#include <stdbool.h>

struct label {
    symbol_t key;
    symbol_t value; /* never NULL: a label with an empty value is still present */
};

LIST_OF(labels, struct label);

/* Returns the value of `key`, or NULL if it is absent. */
static inline symbol_t labels_get(const struct labels *labels, symbol_t key)
{
    EACH (label, labels)
        if (label->key == key)
            return label->value;
    return NULL;
}

/* Sorts `items` in place and interns them. The keys must be distinct. */
const struct labels *labels_make(struct interner *interner, struct label *items, size_t count);

/* Returns `labels` with `key` set to `value`, or with `key` removed if `value` is NULL. */
const struct labels *labels_with(struct interner *interner, const struct labels *labels,
                                 symbol_t key, symbol_t value);

/* The same for each of the `count` `changes`, whose keys must be distinct. */
const struct labels *labels_with_all(struct interner *interner, const struct labels *labels,
                                     const struct label *changes, size_t count);

/* Returns true if `labels` contains every pair in `required`. */
bool labels_contain(const struct labels *labels, const struct labels *required);

bool symbols_contain(const struct symbols *symbols, symbol_t target);
