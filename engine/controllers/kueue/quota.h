/* The tree of Cohorts and ClusterQueues, and its arithmetic. Amounts are in the scheduler's units:
 * millicores for cpu, whole units otherwise. Upstream: cache/scheduler/resource_node.go and
 * fair_sharing.go. */
#pragma once

#include "engine/base/vector.h"
#include "engine/controllers/kueue/pointer_heap.h"
#include "engine/controllers/kueue/victim_key.h"
#include "engine/model/kueue.h"

/* Amounts are capped at this, so that sums over a tree do not overflow. */
#define MAX_AMOUNT (INT64_C(1) << 53)

/* The share of a node that borrows all that its parent can lend. */
#define SHARE_SCALE 1000.0

/* A flavor and a resource. Every node of a tree has a cell for each of the tree's slots. */
struct quota_slot {
    symbol_t flavor, resource;
    uint32_t resource_index; /* among the tree's distinct resources */
    uint64_t related_slots;  /* see borrowed_usage_relate_slots */
};

struct quota_cell {
    int64_t usage;   /* of a cohort: the part of its children's that exceeds their `local` */
    int64_t subtree; /* `nominal` plus what the children lend */
    int64_t local;   /* the part of `subtree` that is not lent */
    int64_t borrowing_limit, lending_limit; /* or QUOTA_UNLIMITED */
    int64_t nominal;
    int64_t potential;   /* what is available if nothing is used */
    bool is_defined;     /* the node or a descendant has a quota for the slot */
    uint32_t sample_end; /* of a queue: 1 + the index of its last sample in the log, or 0 */
};

struct slot_usage {
    int64_t amount;
    uint32_t slot;
    bool needs_preemption;
};

/* Has at most one item for each slot. */
struct usage {
    struct slot_usage *items;
    uint32_t count, capacity;
};

/* A dominant resource share. */
struct share {
    double value;     /* divided by the weight, unless that is 0 */
    bool is_infinite; /* the node borrows, and its weight is 0 */
};

/* How an entry ranks at a node under fair sharing: the state of the node with it admitted. */
struct share_rank {
    struct share share;
    bool borrows;
};

/* A node that victims can come from. Borrowers are ordered by falling share, then by victim. */
struct borrower {
    struct quota_node *node;
    struct share share;
    struct victim_key first_victim;
    struct share max_final_share; /* an upper bound on `share` after the removal of one workload */
};

/* How much a node of `weight` can borrow and still preempt in a sibling. */
struct fair_allowance {
    double weight; /* negative if `amount` is stale */
    int64_t amount;
};

struct borrower_list {
    struct borrower *items;
    uint32_t count, capacity;
};

struct priority_sum {
    int64_t amount;
    int32_t priority;
};

struct priority_sums {
    struct priority_sum *items; /* by rising priority; none has the amount 0 */
    uint32_t count, capacity;
};

/* The state of a node in one pass of fair_preemption.c. */
struct fair_pass_state {
    uint64_t pass_id; /* the other members are stale unless this is the current pass */
    bool is_pruned, contains_preemptor;
    struct borrower position;  /* in `heap` of the parent; never later than the true one */
    struct pointer_heap heap;  /* the children that the pass has reached */
    uint32_t next_child_index; /* in `borrowing_children` */
};

struct quota_node {
    struct quota_node *parent;
    struct quota_cell *cells;
    struct quota_tree *tree;
    symbol_t name;
    const struct quota_spec *spec;        /* NULL for a cohort without an object */
    VECTOR(struct quota_node *) children; /* first the cohorts, then the queues */
    double weight;
    double *lendable; /* `potential` summed by resource */
    int32_t height;   /* 0 for a queue */
    uint32_t depth;   /* 0 for the root */
    uint32_t index;   /* in `children` of the parent */
    bool is_queue;
    bool is_active; /* an inactive queue counts toward its cohort, but takes no part in cycles */

    bool has_share;
    struct share share;

    /* For headroom.c, in a cohort. */
    uint64_t headroom_version;
    int64_t *headroom;
    float *headroom_levels;
    struct fair_allowance *allowances; /* a cache by slot, for one weight each */
    double max_preemptor_share;        /* see borrowers_find_max_preemptor_share */

    /* For borrowers.c, under fair sharing. */
    struct borrower_list borrowing_children;
    struct borrower listed_in_parent;

    /* For borrowed_usage.c. */
    uint64_t borrowed_slots;              /* a mask; 0 in the root */
    struct priority_sums *borrowed_usage; /* of a cohort, by slot */

    /* For tournament.c: the first entry of the subtree, and how it ranks in the parent. */
    bool has_winner;
    struct entry *winner;
    struct share_rank winner_rank;

    struct fair_pass_state pass;
};

struct quota_tree {
    struct quota_node *root;
    VECTOR(struct quota_slot) slots;
    uint32_t resource_count;
    int64_t *scratch; /* by resource; zero between uses */
    VECTOR(struct cluster_queue *) queues;
    uint64_t version; /* changes with the admitted workloads; never 0 */
    /* The `version` of the last change that was not the start of an eviction. */
    uint64_t usage_version;
    struct retry_timer *retry_timer;
    uint64_t change_count; /* see livelock_record_change */
    VECTOR(struct workload *) parked;
    VECTOR(struct cluster_queue *) listed_queues; /* a superset of those that have a head */
    bool is_dirty;                                /* its heads must be evaluated */
    bool is_settled; /* another cycle would repeat the last one, which decided nothing */

    /* Each of these indexes is maintained only if a queue reads it. */
    bool lists_borrowing_queues, lists_borrowing_children, sums_borrowed_usage;
    struct borrower_list borrowing_queues; /* without shares */
};

static inline int64_t amount_multiply(int64_t amount, int64_t factor)
{
    int64_t product;
    return __builtin_mul_overflow(amount, factor, &product) || product > MAX_AMOUNT ? MAX_AMOUNT
                                                                                    : product;
}

static inline int64_t cell_get_local_available(const struct quota_cell *cell)
{
    return MAX(cell->local - cell->usage, 0);
}

/* Returns what `node` could use in addition, which is negative if it is overcommitted. */
static inline int64_t quota_get_available(const struct quota_node *node, uint32_t slot)
{
    int64_t local_sum = 0;
    int64_t available = INT64_MAX;
    for (; node->parent; node = node->parent) {
        const struct quota_cell *cell = &node->cells[slot];
        if (cell->borrowing_limit != QUOTA_UNLIMITED)
            available =
                MIN(available, local_sum + cell->subtree + cell->borrowing_limit - cell->usage);
        local_sum += cell_get_local_available(cell);
    }
    return MIN(available, local_sum + node->cells[slot].subtree - node->cells[slot].usage);
}

/* Returns the part of a `change` to the usage of `cell` that reaches the parent. */
static inline int64_t cell_get_parent_change(const struct quota_cell *cell, int64_t change)
{
    return MAX(cell->usage + change - cell->local, 0) - MAX(cell->usage - cell->local, 0);
}

/* Returns the usage of `slot` that `node` would have after a `change` in its descendant `queue`. */
static inline int64_t quota_predict_usage(const struct quota_node *node,
                                          const struct quota_node *queue, uint32_t slot,
                                          int64_t change)
{
    for (; queue != node; queue = queue->parent)
        change = cell_get_parent_change(&queue->cells[slot], change);
    return node->cells[slot].usage + change;
}

/* Returns the item of `slot`, or NULL. */
static inline struct slot_usage *usage_find(const struct usage *usage, uint32_t slot)
{
    EACH_IN (item, usage)
        if (item->slot == slot)
            return item;
    return NULL;
}

static inline void usage_add(struct usage *usage, uint32_t slot, int64_t amount,
                             bool needs_preemption)
{
    struct slot_usage *item = usage_find(usage, slot);
    if (item) {
        item->amount += amount;
        item->needs_preemption |= needs_preemption;
    } else {
        VECTOR_PUSH(usage, (struct slot_usage){amount, slot, needs_preemption});
    }
}

/* Returns the index of the slot in `tree`, or -1. */
int32_t quota_find_slot(const struct quota_tree *tree, symbol_t flavor, symbol_t resource);

/* Derives the slots and cells of `tree` from the specs of its nodes, with no usage. */
void quota_build_tree(struct quota_tree *tree, struct arena *arena);

/* Adds (`sign` +1) or subtracts (-1) `usage` at `node`. */
void quota_apply_usage(struct quota_node *node, const struct usage *usage, int sign);

bool quota_fits(const struct quota_node *node, const struct usage *usage);

/* Returns true if `node` exceeds its subtree quota in a slot of `usage` that needs preemption. */
static inline bool quota_borrows_needed_slot(const struct quota_node *node,
                                             const struct usage *usage)
{
    EACH_IN (item, usage)
        if (item->needs_preemption &&
            node->cells[item->slot].usage > node->cells[item->slot].subtree)
            return true;
    return false;
}

/* Slots 64 apart share a bit, so a mask is a superset. */
static inline uint64_t quota_get_slot_bit(uint32_t slot)
{
    return UINT64_C(1) << (slot % 64);
}

/* Returns the mask of the slots in which `node` exceeds its subtree quota, or 0 if it is inactive.
 */
uint64_t quota_find_borrowed_slots(const struct quota_node *node);

struct borrowing {
    int32_t level;       /* the height of the lowest node whose quota holds the amount */
    bool is_reclaimable; /* there is such a node, and it is not the root */
};

struct borrowing quota_get_borrowing(const struct quota_node *queue, uint32_t slot, int64_t amount);

/* Returns the share for `borrowed` of `lendable`, before the division by the weight. */
static inline double compute_share_ratio(double borrowed, double lendable)
{
    return borrowed * SHARE_SCALE / lendable;
}

/* Returns the share that `node` would have after quota_apply_usage(`queue`, `usage`, `sign`). */
struct share quota_predict_share(const struct quota_node *node, const struct quota_node *queue,
                                 const struct usage *usage, int sign);

static inline struct share quota_get_share(struct quota_node *node)
{
    if (!node->has_share)
        node->share = quota_predict_share(node, node, &(struct usage){0}, +1);
    node->has_share = true;
    return node->share;
}

/* Returns false if the removal of any one workload lowers the share of `borrower`. */
static inline bool borrower_may_keep_share(const struct borrower *borrower)
{
    return borrower->max_final_share.value == borrower->share.value;
}

static inline int share_compare(struct share a, struct share b)
{
    return a.is_infinite != b.is_infinite ? COMPARE(a.is_infinite, b.is_infinite)
                                          : COMPARE(a.value, b.value);
}
