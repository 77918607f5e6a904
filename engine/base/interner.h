/* Interns strings and immutable structs: equal values get the same address, so == compares them and
 * the address can key a cache. Interned structs point only at other interned values.
 *
 * An interner may have a parent, which must not change while the child is open. Each run has a
 * child of the input's interner, so runs share the loaded input and nothing else. */
#pragma once

#include "engine/base/arena.h"

#include <stddef.h>

/* An interned string. An optional field is NULL when it is absent or empty. */
typedef const char *symbol_t;

/* An interned list. Unless its comment says otherwise, a field holds NULL for an empty one. */
#define LIST_OF(name, type)                                                                        \
    struct name {                                                                                  \
        size_t count;                                                                              \
        type items[];                                                                              \
    }

#define LIST_COUNT(list) ((list) ? (list)->count : 0)

/* Points `item` at each item of a list, which may be NULL. */
#define EACH(item, list)                                                                           \
    for (const __typeof__((list)->items[0]) *item = (list) ? (list)->items : NULL,                 \
                                            *item##_end = item ? item + (list)->count : NULL;      \
         item != item##_end; item++)

LIST_OF(symbols, symbol_t);

struct interner;

struct interner *interner_open(const struct interner *parent);
void interner_close(struct interner *interner);

/* Returns the arena for allocations that are not interned but live as long as `interner`. */
struct arena *interner_get_arena(struct interner *interner);

/* Makes the static `text` the symbol for its characters. They must not be interned yet. */
void intern_static_string(struct interner *interner, const char *text);

symbol_t intern_string(struct interner *interner, const char *text);
symbol_t intern_string_sized(struct interner *interner, const char *text, size_t length);

/* Interns `text` and returns its symbol, or returns NULL if it is interned already. */
symbol_t intern_new_string(struct interner *interner, const char *text);

/* Returns the symbol for `text`, or NULL if it was never interned. */
symbol_t interner_find_symbol(const struct interner *interner, const char *text);

/* Interns the `size` bytes at `value`, a struct without padding. */
const void *intern_struct(struct interner *interner, const void *value, size_t size);

/* These remove a value from the hash table of `interner`, unless it is the parent's. It stays
 * valid, but an equal value that is interned later gets another address. */
void interner_forget_symbol(struct interner *interner, symbol_t symbol);
void interner_forget_struct(struct interner *interner, const void *value, size_t size);

/* Interns a LIST_OF with `count` `items`. Returns NULL if `count` is 0. */
const void *intern_list(struct interner *interner, const void *items, size_t count,
                        size_t item_size);

#define INTERN_VECTOR(interner, vector)                                                            \
    intern_list(interner, (vector)->items, (vector)->count, VECTOR_ITEM_SIZE(vector))

/* Returns the empty list, for fields where an empty list differs from an absent one. */
const void *intern_empty_list(void);

/* Returns `list`, which may be NULL, with `item` appended. */
const void *intern_list_append(struct interner *interner, const void *list, const void *item,
                               size_t item_size);

/* Like intern_struct and intern_list, but with a fixed-size cache, so equal values usually, but not
 * always, share an address. For resource amounts, of which a trace has a million distinct ones. */
const void *intern_struct_cached(struct interner *interner, const void *value, size_t size);
const void *intern_list_cached(struct interner *interner, const void *items, size_t count,
                               size_t item_size);
