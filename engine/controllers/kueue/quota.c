#include "engine/controllers/kueue/quota.h"

/* Building */

int32_t quota_find_slot(const struct quota_tree *tree, symbol_t flavor, symbol_t resource)
{
    EACH_IN (slot, &tree->slots)
        if (slot->flavor == flavor && slot->resource == resource)
            return (int32_t)(slot - tree->slots.items);
    return -1;
}

static void add_slot(struct quota_tree *tree, symbol_t flavor, symbol_t resource)
{
    struct quota_slot added = {flavor, resource, .resource_index = tree->resource_count};
    EACH_IN (slot, &tree->slots) {
        if (slot->resource == resource && slot->flavor == flavor)
            return;
        if (slot->resource == resource)
            added.resource_index = slot->resource_index;
    }
    tree->resource_count += added.resource_index == tree->resource_count;
    VECTOR_PUSH(&tree->slots, added);
}

static void collect_slots(struct quota_tree *tree, struct quota_node *node)
{
    const struct resource_groups *groups = node->spec ? node->spec->groups : NULL;
    node->tree = tree;
    node->depth = node->parent ? node->parent->depth + 1 : 0;
    EACH (group, groups)
        EACH (flavor, group->flavors)
            EACH (quota, flavor->resources)
                add_slot(tree, flavor->name, quota->name);
    EACH_IN (child, &node->children)
        collect_slots(tree, *child);
}

static int64_t convert_limit(symbol_t resource, int64_t milli)
{
    return milli == QUOTA_UNLIMITED ? milli : MIN(resource_to_units(resource, milli), MAX_AMOUNT);
}

static void set_quotas(struct quota_node *node)
{
    const struct resource_groups *groups = node->spec ? node->spec->groups : NULL;
    for (uint32_t slot = 0; slot < node->tree->slots.count; slot++)
        node->cells[slot] = (struct quota_cell){.borrowing_limit = QUOTA_UNLIMITED,
                                                .lending_limit = QUOTA_UNLIMITED};
    EACH (group, groups)
        EACH (flavor, group->flavors)
            EACH (quota, flavor->resources)
                node->cells[quota_find_slot(node->tree, flavor->name, quota->name)] =
                    (struct quota_cell){
                        .nominal = convert_limit(quota->name, quota->nominal),
                        .borrowing_limit = convert_limit(quota->name, quota->borrowing_limit),
                        .lending_limit = convert_limit(quota->name, quota->lending_limit),
                        .is_defined = true,
                    };
}

static void compute_subtree_quotas(struct quota_node *node, struct arena *arena)
{
    uint32_t slot_count = node->tree->slots.count;
    node->cells = arena_alloc(arena, slot_count * sizeof *node->cells);
    node->weight = node->spec ? node->spec->weight : 1;
    set_quotas(node);
    EACH_IN (child, &node->children) {
        compute_subtree_quotas(*child, arena);
        if ((*child)->is_active)
            node->height = MAX(node->height, (*child)->height + 1);
    }
    for (uint32_t slot = 0; slot < slot_count; slot++) {
        struct quota_cell *cell = &node->cells[slot];
        cell->subtree = cell->nominal;
        EACH_IN (child, &node->children) {
            const struct quota_cell *part = &(*child)->cells[slot];
            cell->subtree = MIN(cell->subtree + part->subtree - part->local, 64 * MAX_AMOUNT);
            cell->is_defined |= part->is_defined;
        }
        if (cell->lending_limit != QUOTA_UNLIMITED)
            cell->local = MAX(cell->subtree - cell->lending_limit, 0);
    }
}

static void compute_potentials(struct quota_node *node, struct arena *arena)
{
    const struct quota_tree *tree = node->tree;
    node->lendable = arena_alloc_zeroed(arena, tree->resource_count * sizeof *node->lendable);
    for (uint32_t slot = 0; slot < tree->slots.count; slot++) {
        node->cells[slot].potential = quota_get_available(node, slot);
        node->lendable[tree->slots.items[slot].resource_index] +=
            (double)node->cells[slot].potential;
    }
    EACH_IN (child, &node->children)
        compute_potentials(*child, arena);
}

void quota_build_tree(struct quota_tree *tree, struct arena *arena)
{
    collect_slots(tree, tree->root);
    tree->scratch = arena_alloc_zeroed(arena, tree->resource_count * sizeof *tree->scratch);
    compute_subtree_quotas(tree->root, arena);
    compute_potentials(tree->root, arena);
}

/* Usage */

void quota_apply_usage(struct quota_node *node, const struct usage *usage, int sign)
{
    EACH_IN (item, usage) {
        int64_t change = sign * item->amount;
        for (struct quota_node *holder = node; holder && change; holder = holder->parent) {
            struct quota_cell *cell = &holder->cells[item->slot];
            int64_t parent_change = cell_get_parent_change(cell, change);
            cell->usage += change;
            change = parent_change;
            holder->has_share = false;
        }
    }
}

bool quota_fits(const struct quota_node *node, const struct usage *usage)
{
    EACH_IN (item, usage)
        if (item->amount && item->amount > quota_get_available(node, item->slot))
            return false;
    return true;
}

uint64_t quota_find_borrowed_slots(const struct quota_node *node)
{
    uint64_t mask = 0;
    for (uint32_t slot = 0; node->is_active && slot < node->tree->slots.count; slot++)
        if (node->cells[slot].usage > node->cells[slot].subtree)
            mask |= quota_get_slot_bit(slot);
    return mask;
}

struct borrowing quota_get_borrowing(const struct quota_node *queue, uint32_t slot, int64_t amount)
{
    for (const struct quota_node *node = queue;; node = node->parent) {
        const struct quota_cell *cell = &node->cells[slot];
        if (!node->parent || cell->usage + amount <= cell->subtree)
            return (struct borrowing){node->height, node->parent != NULL};
        amount -= cell_get_local_available(cell);
    }
}

/* Fair sharing */

static int64_t get_borrowed_amount(const struct quota_cell *cell, int64_t usage)
{
    return MAX(usage - cell->subtree, 0) * cell->is_defined;
}

struct share quota_predict_share(const struct quota_node *node, const struct quota_node *queue,
                                 const struct usage *usage, int sign)
{
    const struct quota_tree *tree = node->tree;
    const struct quota_slot *slots = tree->slots.items;
    const struct quota_cell *cells = node->cells;
    int64_t *borrowed = tree->scratch;
    if (!node->parent)
        return (struct share){0};
    for (uint32_t slot = 0; slot < tree->slots.count; slot++)
        borrowed[slots[slot].resource_index] +=
            get_borrowed_amount(&cells[slot], cells[slot].usage);
    EACH_IN (item, usage) {
        const struct quota_cell *cell = &cells[item->slot];
        int64_t predicted = quota_predict_usage(node, queue, item->slot, sign * item->amount);
        borrowed[slots[item->slot].resource_index] +=
            get_borrowed_amount(cell, predicted) - get_borrowed_amount(cell, cell->usage);
    }
    double ratio = 0;
    for (uint32_t resource = 0; resource < tree->resource_count; resource++) {
        double lendable = node->parent->lendable[resource];
        if (lendable > 0)
            ratio = MAX(ratio, compute_share_ratio((double)borrowed[resource], lendable));
        borrowed[resource] = 0;
    }
    if (node->weight == 0)
        return (struct share){ratio, ratio > 0};
    return (struct share){ratio / node->weight, false};
}
