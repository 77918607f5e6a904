/* A B-tree by falling priority, then timestamp. Each subtree has its size and the minimum of each
 * dimension of its items' values, so that a rank, and the first item within given bounds, take
 * logarithmic time. The nodes hold copies of the keys and values, so a search reads no item. */
#pragma once

#include "engine/base/memory.h"

#include <stdbool.h>
#include <stdint.h>

struct order_key {
    int64_t timestamp;
    int32_t priority;
    uint32_t sequence; /* unique; breaks ties */
};

/* Returns a negative number if `a` precedes `b`. */
static inline int order_key_compare(const struct order_key *a, const struct order_key *b)
{
    if (a->priority != b->priority)
        return COMPARE(b->priority, a->priority);
    return a->timestamp != b->timestamp ? COMPARE(a->timestamp, b->timestamp)
                                        : COMPARE(a->sequence, b->sequence);
}

/* A zeroed tree with its `dimension_count` is valid and empty. */
struct order_tree {
    struct order_node *root;
    uint32_t count, dimension_count;
};

/* In a result, `key` and `values` are valid until the tree changes. */
struct order_item {
    const struct order_key *key;
    const int64_t *values;
    void *data;
};

#define NO_RANK UINT32_MAX

void order_tree_insert(struct order_tree *tree, struct order_item item);

/* `tree` must have an item with `key`. */
void order_tree_remove(struct order_tree *tree, const struct order_key *key);
void order_tree_free(struct order_tree *tree);

/* Returns the number of items before `key`. */
uint32_t order_tree_get_rank(const struct order_tree *tree, const struct order_key *key);

/* Returns the item with `rank` items before it. `rank` must be below `tree->count`. */
struct order_item order_tree_select(const struct order_tree *tree, uint32_t rank);

/* It is called with keys that never decrease, and must also accept whatever has an earlier key and
 * is smaller in every dimension than something that it accepts. */
typedef bool order_filter(void *context, const struct order_key *key, const int64_t *values);

/* Returns the first rank from `from_rank` on whose item `filter` accepts, and sets `*found` to that
 * item; or returns NO_RANK. */
uint32_t order_tree_find(const struct order_tree *tree, uint32_t from_rank, order_filter *filter,
                         void *context, struct order_item *found);
