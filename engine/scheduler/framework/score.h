/* The second half of a cycle: scores the feasible nodes and selects one.
 *
 * Upstream: prioritizeNodes and selectHost in schedule_one.go. */
#pragma once

#include "engine/scheduler/framework/filter.h"
#include "engine/scheduler/scheduler.h"

/* One plugin's scores. */
struct score_column {
    const struct plugin_instance *instance;
    const int32_t *scores; /* NULL while only their upper bounds are known */
    bool is_uniform;
};

struct score_state {
    /* The result of the last score_run_plugins; valid until the next cycle. */
    struct score_batch batch;
    struct score_column *columns;
    int column_count;

    VECTOR(int32_t) identity;    /* 0, 1, 2, ...: the positions of a contiguous batch */
    VECTOR(int32_t) bit_indexes; /* CHAR_BIT entries for each byte: the indexes of its set bits */
    /* The output array of the first plugin that scores by node. Most plugins skip a pod, so it is
     * cleared only if `has_dirty_zeros`. */
    VECTOR(int32_t) zeros;
    bool has_dirty_zeros;
    VECTOR(struct node_score) scores;
};

/* How to break ties between nodes. */
struct tie_rule {
    symbol_t recorded_node; /* wins any tie that it is part of */
    enum tie_break tie_break;
    uint32_t random_value;
};

/* Among tied nodes, the highest priority wins. A random priority depends on the node's name and not
 * on the other tied nodes, so a what-if run leaves most ties unchanged. */
static ALWAYS_INLINE uint32_t get_tie_priority(enum tie_break tie_break, uint32_t random_value,
                                               uint32_t column)
{
    uint32_t mixed = (column ^ random_value) * 0x9e3779b1U;
    mixed = (mixed ^ mixed >> 15) * 0x85ebca6bU;
    return tie_break == TIE_BREAK_FIRST ? ~column : mixed;
}

/* Returns the column that get_tie_priority reads. */
static inline const int32_t *get_tie_column(const struct columns *columns, enum tie_break tie_break)
{
    return tie_break == TIE_BREAK_FIRST ? columns->creation_order : columns->name_hash;
}

/* Scores the feasible nodes of `filtering`. Returns false if a plugin fails; cycle.message is then
 * the complete error. */
bool score_run_plugins(struct score_state *scoring, struct filter_state *filtering);

/* What score_select_node leaves in its score_state. */
enum score_detail {
    SCORE_DETAIL_NONE,
    SCORE_DETAIL_COLUMNS,
    SCORE_DETAIL_NODE_SCORES, /* `columns` and `scores` */
};

/* Returns the best feasible node of `filtering`, or NULL if a plugin fails; cycle.message is then
 * the complete error. */
struct node *score_select_node(struct score_state *scoring, struct filter_state *filtering,
                               struct tie_rule tie_rule, enum score_detail detail);

void score_state_free(struct score_state *scoring);
