#include "engine/base/order_tree.h"

#include "engine/base/prefetch.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_CHILD_COUNT = 16,
};

/* The children of a leaf are the items. */
struct order_node {
    uint32_t count;
    bool is_leaf;
    uint32_t sizes[MAX_CHILD_COUNT];
    struct order_key keys[MAX_CHILD_COUNT]; /* the first of each child */
    void *children[MAX_CHILD_COUNT];
    int64_t minima[]; /* at child * dimension_count + dimension */
};

static size_t get_node_size(const struct order_tree *tree)
{
    return sizeof(struct order_node) + sizeof(int64_t) * MAX_CHILD_COUNT * tree->dimension_count;
}

/* Returns `node`. It is rarely in the CPU's cache, and its arrays would miss one after another. */
static ALWAYS_INLINE struct order_node *prefetch_node(const struct order_tree *tree, void *node)
{
    prefetch_bytes(node, get_node_size(tree));
    return node;
}

static struct order_node *create_node(const struct order_tree *tree, bool is_leaf)
{
    struct order_node *node = memory_alloc_zeroed(1, get_node_size(tree));
    node->is_leaf = is_leaf;
    return node;
}

static int64_t *get_minima(const struct order_tree *tree, struct order_node *node, uint32_t index)
{
    return node->minima + (size_t)index * tree->dimension_count;
}

/* Moves the children of `source` from `source_index` on to `target_index`, where they end `target`.
 * The two nodes may be the same. */
static void move_children(const struct order_tree *tree, struct order_node *target,
                          uint32_t target_index, struct order_node *source, uint32_t source_index)
{
    uint32_t count = source->count - source_index;
    memmove(target->sizes + target_index, source->sizes + source_index,
            count * sizeof *source->sizes);
    memmove(target->keys + target_index, source->keys + source_index, count * sizeof *source->keys);
    memmove((void *)(target->children + target_index), (void *)(source->children + source_index),
            count * sizeof *source->children);
    memmove(get_minima(tree, target, target_index), get_minima(tree, source, source_index),
            sizeof *source->minima * count * tree->dimension_count);
    source->count = source_index;
    target->count = target_index + count;
}

/* Makes `child`, which is not empty, the child of `node` at `index`, and summarizes it. */
static void set_child(const struct order_tree *tree, struct order_node *node, uint32_t index,
                      struct order_node *child)
{
    uint32_t size = 0;
    for (uint32_t i = 0; i < child->count; i++)
        size += child->sizes[i];
    node->sizes[index] = size;
    node->keys[index] = child->keys[0];
    node->children[index] = child;
    for (uint32_t dimension = 0; dimension < tree->dimension_count; dimension++) {
        int64_t minimum = INT64_MAX;
        for (uint32_t i = 0; i < child->count; i++)
            minimum = MIN(minimum, get_minima(tree, child, i)[dimension]);
        get_minima(tree, node, index)[dimension] = minimum;
    }
}

/* Returns the index of the last child whose first key is not after `key`, or 0. */
static uint32_t find_child(const struct order_node *node, const struct order_key *key)
{
    uint32_t low = 0;
    for (uint32_t high = node->count; low + 1 < high;) {
        uint32_t middle = (low + high) / 2;
        if (order_key_compare(&node->keys[middle], key) <= 0)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* Returns the number of items of `leaf` before `key`. */
static uint32_t get_leaf_rank(const struct order_node *leaf, const struct order_key *key)
{
    uint32_t index = find_child(leaf, key);
    return index + (leaf->count && order_key_compare(&leaf->keys[index], key) < 0);
}

/* Insertion */

/* Halves the child at `index`. `node` must not be full. */
static void split_child(const struct order_tree *tree, struct order_node *node, uint32_t index)
{
    struct order_node *left = node->children[index];
    struct order_node *right = create_node(tree, left->is_leaf);
    move_children(tree, right, 0, left, left->count / 2);
    move_children(tree, node, index + 2, node, index + 1);
    set_child(tree, node, index, left);
    set_child(tree, node, index + 1, right);
}

/* `node` must not be full, and may become so. */
static void insert_item(const struct order_tree *tree, struct order_node *node,
                        const struct order_item *item)
{
    if (node->is_leaf) {
        uint32_t index = get_leaf_rank(node, item->key);
        move_children(tree, node, index + 1, node, index);
        node->sizes[index] = 1;
        node->keys[index] = *item->key;
        node->children[index] = item->data;
        for (uint32_t dimension = 0; dimension < tree->dimension_count; dimension++)
            get_minima(tree, node, index)[dimension] = item->values[dimension];
        return;
    }
    uint32_t index = find_child(node, item->key);
    struct order_node *child = prefetch_node(tree, node->children[index]);
    insert_item(tree, child, item);
    if (child->count == MAX_CHILD_COUNT) {
        split_child(tree, node, index);
        return;
    }
    int64_t *minima = get_minima(tree, node, index);
    node->sizes[index]++;
    node->keys[index] = child->keys[0];
    for (uint32_t dimension = 0; dimension < tree->dimension_count; dimension++)
        minima[dimension] = MIN(minima[dimension], item->values[dimension]);
}

void order_tree_insert(struct order_tree *tree, struct order_item item)
{
    if (!tree->root)
        tree->root = create_node(tree, true);
    insert_item(tree, tree->root, &item);
    tree->count++;
    if (tree->root->count == MAX_CHILD_COUNT) {
        struct order_node *root = create_node(tree, false);
        root->children[root->count++] = tree->root;
        split_child(tree, root, 0);
        tree->root = root;
    }
}

/* Removal */

/* Merges the child at `index` into the one before it if the result is at most three quarters full.
 */
static void merge_if_sparse(const struct order_tree *tree, struct order_node *node, uint32_t index)
{
    if (!index || index >= node->count)
        return;
    struct order_node *left = node->children[index - 1];
    struct order_node *right = node->children[index];
    if (4 * (left->count + right->count) > 3 * MAX_CHILD_COUNT)
        return;
    move_children(tree, left, left->count, right, 0);
    free(right);
    move_children(tree, node, index, node, index + 1);
    set_child(tree, node, index - 1, left);
}

static void remove_item(const struct order_tree *tree, struct order_node *node,
                        const struct order_key *key)
{
    uint32_t index = find_child(node, key);
    if (!node->is_leaf) {
        struct order_node *child = prefetch_node(tree, node->children[index]);
        remove_item(tree, child, key);
        if (child->count) {
            set_child(tree, node, index, child);
            merge_if_sparse(tree, node, MAX(index, 1));
            return;
        }
        free(child);
    }
    move_children(tree, node, index, node, index + 1);
}

void order_tree_remove(struct order_tree *tree, const struct order_key *key)
{
    remove_item(tree, tree->root, key);
    tree->count--;
    while (!tree->root->is_leaf && tree->root->count == 1) {
        struct order_node *root = tree->root;
        tree->root = root->children[0];
        free(root);
    }
}

static void free_subtree(struct order_node *node)
{
    for (uint32_t i = 0; node && !node->is_leaf && i < node->count; i++)
        free_subtree(node->children[i]);
    free(node);
}

void order_tree_free(struct order_tree *tree)
{
    free_subtree(tree->root);
    tree->root = NULL;
    tree->count = 0;
}

/* Queries */

uint32_t order_tree_get_rank(const struct order_tree *tree, const struct order_key *key)
{
    uint32_t rank = 0;
    const struct order_node *node = tree->root;
    while (node && !node->is_leaf) {
        uint32_t index = find_child(node, key);
        for (uint32_t i = 0; i < index; i++)
            rank += node->sizes[i];
        node = node->children[index];
    }
    return node ? rank + get_leaf_rank(node, key) : 0;
}

static struct order_item get_item(const struct order_tree *tree, struct order_node *leaf,
                                  uint32_t index)
{
    return (struct order_item){&leaf->keys[index], get_minima(tree, leaf, index),
                               leaf->children[index]};
}

struct order_item order_tree_select(const struct order_tree *tree, uint32_t rank)
{
    struct order_node *node = tree->root;
    while (!node->is_leaf) {
        uint32_t index = 0;
        while (rank >= node->sizes[index])
            rank -= node->sizes[index++];
        node = node->children[index];
    }
    return get_item(tree, node, rank);
}

struct order_search {
    const struct order_tree *tree;
    uint32_t from_rank;
    order_filter *filter;
    void *context;
    struct order_item *found;
};

/* `rank` is that of the first item of `node`. */
static uint32_t find_rank(const struct order_search *search, struct order_node *node, uint32_t rank)
{
    for (uint32_t i = 0; i < node->count; rank += node->sizes[i++]) {
        if (rank + node->sizes[i] <= search->from_rank ||
            !search->filter(search->context, &node->keys[i], get_minima(search->tree, node, i)))
            continue;
        if (node->is_leaf) {
            *search->found = get_item(search->tree, node, i);
            return rank;
        }
        uint32_t found_rank =
            find_rank(search, prefetch_node(search->tree, node->children[i]), rank);
        if (found_rank != NO_RANK)
            return found_rank;
    }
    return NO_RANK;
}

uint32_t order_tree_find(const struct order_tree *tree, uint32_t from_rank, order_filter *filter,
                         void *context, struct order_item *found)
{
    struct order_search search = {tree, from_rank, filter, context, found};
    return from_rank < tree->count ? find_rank(&search, prefetch_node(tree, tree->root), 0)
                                   : NO_RANK;
}
