#include "engine/scheduler/framework/score.h"

#include "engine/base/prefetch.h"
#include "engine/scheduler/framework/top_lanes.h"

enum {
    /* Scoring this many adjacent nodes costs about as much as gathering one. */
    LANES_PER_GATHERED_NODE = 3,
    /* After this many winners with too high a bound, every node is scored exactly. */
    MAX_BOUND_MISSES = 3,
};

void score_state_free(struct score_state *scoring)
{
    VECTOR_FREE(&scoring->identity);
    VECTOR_FREE(&scoring->bit_indexes);
    VECTOR_FREE(&scoring->zeros);
    VECTOR_FREE(&scoring->scores);
}

static int round_up_to_lane_group(int lanes)
{
    return (lanes + LANE_GROUP - 1) & -LANE_GROUP;
}

static void extend_identity(struct score_state *scoring, int count)
{
    while ((int)scoring->identity.count < count)
        VECTOR_PUSH(&scoring->identity, (int32_t)scoring->identity.count);
}

static void fill_bit_indexes(struct score_state *scoring)
{
    VECTOR_RESERVE(&scoring->bit_indexes, (UINT8_MAX + 1) * CHAR_BIT);
    scoring->bit_indexes.count = (UINT8_MAX + 1) * CHAR_BIT;
    memset(scoring->bit_indexes.items, 0, scoring->bit_indexes.count * sizeof(int32_t));
    for (unsigned byte = 0; byte <= UINT8_MAX; byte++) {
        int32_t *indexes = scoring->bit_indexes.items + (size_t)byte * CHAR_BIT;
        EACH_BIT (bit, byte)
            *indexes++ = (int32_t)bit;
    }
}

/* Writes the positions of the set bits of `word`, which starts at position `first`, and returns
 * their count. Overwrites up to CHAR_BIT further entries of `position`. */
static ALWAYS_INLINE int list_positions(const int32_t *bit_indexes, uint64_t word, int first,
                                        int32_t *restrict position)
{
    typedef int32_t byte_lanes __attribute__((vector_size(CHAR_BIT * sizeof(int32_t))));
    int count = 0;
    for (int shift = 0; shift < WORD_BITS; shift += CHAR_BIT) {
        size_t byte = word >> shift & UINT8_MAX;
        byte_lanes lanes;
        memcpy(&lanes, bit_indexes + byte * CHAR_BIT, sizeof lanes);
        lanes += first + shift;
        memcpy(position + count, &lanes, sizeof lanes);
        count += count_set_bits(byte);
    }
    return count;
}

VECTORISED static void build_gathered_batch(const int32_t *bit_indexes, const uint64_t *feasible,
                                            int first, struct score_batch *batch)
{
    batch->lanes = round_up_to_lane_group(batch->node_count);
    int32_t *position =
        arena_alloc(batch->arena, (size_t)(batch->lanes + CHAR_BIT) * sizeof *position);
    int lane = 0;
    for (int word = first / WORD_BITS; lane < batch->node_count; word++)
        if (feasible[word])
            lane += list_positions(bit_indexes, feasible[word], word * WORD_BITS, position + lane);
    for (; lane < batch->lanes; lane++)
        position[lane] = position[0];
    batch->gathered = arena_alloc(batch->arena, sizeof *batch->gathered);
    batch->gathered->count = 0;
    batch->position = position;
}

static int find_first_feasible(const struct filter_state *filtering)
{
    int word = filtering->first_feasible_word;
    while (!filtering->feasible.items[word])
        word++;
    return word * WORD_BITS + __builtin_ctzll(filtering->feasible.items[word]);
}

static int find_last_feasible(const struct filter_state *filtering)
{
    int word = filtering->last_feasible_word;
    while (!filtering->feasible.items[word])
        word--;
    return (word + 1) * WORD_BITS - 1 - __builtin_clzll(filtering->feasible.items[word]);
}

static void build_batch(struct score_state *scoring, struct filter_state *filtering)
{
    int first = find_first_feasible(filtering) & -LANE_GROUP;
    struct score_batch *batch = &scoring->batch;
    *batch = (struct score_batch){
        .lanes = round_up_to_lane_group(find_last_feasible(filtering) + 1 - first),
        .node_count = filtering->feasible_count,
        .feasible_set = filtering->feasible.items,
        .arena = &filtering->cycle.arena,
    };
    extend_identity(scoring, first + batch->lanes);
    if (!scoring->bit_indexes.count)
        fill_bit_indexes(scoring);
    batch->contiguous =
        batch->lanes <= LANES_PER_GATHERED_NODE * round_up_to_lane_group(batch->node_count);
    if (batch->contiguous)
        batch->position = scoring->identity.items + first;
    else
        build_gathered_batch(scoring->bit_indexes.items, filtering->feasible.items, first, batch);
}

static inline enum score_status run_plugin(const struct plugin_instance *instance,
                                           struct cycle *cycle, const struct score_batch *batch,
                                           int32_t *scores)
{
    const struct plugin *plugin = instance->plugin;
    cycle->may_skip_score = instance->points & AT(PRE_SCORE);
    if (plugin->needs_pre_score && !cycle->may_skip_score) {
        string_buffer_printf(&cycle->message,
                             "running Score plugins: plugin \"%s\" failed with: error reading "
                             "\"PreScore%s\" from cycleState: not found",
                             plugin->name, plugin->name);
        return SCORE_ERROR;
    }
    enum score_status status =
        plugin->score ? plugin->score(instance->state, cycle, batch, scores) : SCORE_SKIP;
    if (status == SCORE_ERROR)
        string_buffer_prepend(&cycle->message, "running PreScore plugin \"%s\": ", plugin->name);
    return status;
}

/* Makes scoring->zeros all zero, with an entry for each lane. */
static void clear_zeros(struct score_state *scoring)
{
    if (scoring->has_dirty_zeros)
        scoring->zeros.count = 0;
    scoring->has_dirty_zeros = false;
    uint32_t lanes = (uint32_t)scoring->batch.lanes;
    if (scoring->zeros.count >= lanes)
        return;
    VECTOR_RESERVE(&scoring->zeros, lanes);
    memset(scoring->zeros.items, 0, lanes * sizeof *scoring->zeros.items);
    scoring->zeros.count = lanes;
}

/* Fills scoring->columns, and returns false after an error. Unless `bounds` is NULL, plugins may
 * add upper bounds to it in place of their scores. */
static bool run_plugins(struct score_state *scoring, struct filter_state *filtering,
                        int16_t *bounds)
{
    const struct score_batch *batch = &scoring->batch;
    const struct plugin_instances *instances = &filtering->profile->at[POINT_SCORE];
    struct score_column *columns =
        arena_alloc(batch->arena, instances->list.count * sizeof *columns);
    int32_t *uniform_scores =
        arena_alloc(batch->arena, instances->list.count * sizeof *uniform_scores);
    int count = 0;
    clear_zeros(scoring);
    int32_t *scores = scoring->zeros.items;
    EACH_IN (each, &instances->list) {
        const struct plugin_instance *instance = *each;
        if (bounds && instance->plugin->add_score_bounds &&
            instance->plugin->add_score_bounds(instance->state, &filtering->cycle, batch,
                                               (int16_t)instance->weight, bounds)) {
            columns[count++] = (struct score_column){.instance = instance};
            continue;
        }
        if (!scores)
            scores = score_batch_alloc_zeroed(batch, sizeof *scores);
        enum score_status status = run_plugin(instance, &filtering->cycle, batch, scores);
        if (status == SCORE_SKIP)
            continue;
        if (status == SCORE_UNIFORM) {
            uniform_scores[count] = scores[0];
            scores[0] = 0;
            columns[count] = (struct score_column){instance, &uniform_scores[count], true};
            count++;
            continue;
        }
        scoring->has_dirty_zeros = true;
        if (status == SCORE_ERROR)
            return false;
        columns[count++] = (struct score_column){instance, scores, false};
        scores = NULL;
    }
    scoring->columns = columns;
    scoring->column_count = count;
    return true;
}

static void record_scores(struct score_state *scoring, const struct columns *nodes,
                          const struct score_batch *batch, const struct score_column *columns,
                          int count)
{
    for (int lane = 0; lane < batch->lanes; lane++) {
        for (int i = 0; i < count && score_batch_is_feasible(batch, lane); i++) {
            const struct plugin_instance *instance = columns[i].instance;
            int64_t score = instance->weight * columns[i].scores[columns[i].is_uniform ? 0 : lane];
            VECTOR_PUSH(&scoring->scores, (struct node_score){nodes->nodes[batch->position[lane]],
                                                              instance->plugin->name, score});
        }
    }
}

bool score_run_plugins(struct score_state *scoring, struct filter_state *filtering)
{
    build_batch(scoring, filtering);
    return run_plugins(scoring, filtering, NULL);
}

/* Returns the exact total of `lane`, without uniform scores. */
static int64_t compute_total(const struct score_state *scoring, struct cycle *cycle, int lane)
{
    int position = scoring->batch.position[lane];
    struct score_batch group = scoring->batch;
    group.lanes = LANE_GROUP;
    group.position = scoring->identity.items + (position & -LANE_GROUP);
    group.mask = NULL;
    group.contiguous = true;
    int64_t total = 0;
    for (int i = 0; i < scoring->column_count; i++) {
        const struct score_column *column = &scoring->columns[i];
        if (column->scores) {
            total += column->is_uniform ? 0 : column->instance->weight * column->scores[lane];
            continue;
        }
        int32_t scores[LANE_GROUP] = {0};
        run_plugin(column->instance, cycle, &group, scores);
        total += column->instance->weight * scores[(unsigned)position % LANE_GROUP];
    }
    return total;
}

static void replace_bounds_by_scores(struct score_state *scoring, struct cycle *cycle)
{
    for (int i = 0; i < scoring->column_count; i++) {
        struct score_column *column = &scoring->columns[i];
        if (column->scores)
            continue;
        int32_t *scores = score_batch_alloc_zeroed(&scoring->batch, sizeof *scores);
        run_plugin(column->instance, cycle, &scoring->batch, scores);
        column->scores = scores;
    }
}

/* Ranks the nodes by the upper `bounds` of their totals. If the winner's total equals its bound, no
 * other node can exceed it, and it has already won the tie with any that may equal it. Returns NULL
 * after MAX_BOUND_MISSES. */
static struct node *select_by_bounds(const struct score_state *scoring,
                                     struct filter_state *filtering, struct tie_rule tie_rule,
                                     int16_t *bounds)
{
    const struct columns *nodes = &filtering->cycle.cluster->columns;
    top_lanes_add_columns(scoring, bounds);
    for (int miss_count = 0; miss_count < MAX_BOUND_MISSES; miss_count++) {
        int lane = top_lanes_select(&scoring->batch, bounds, filtering, tie_rule);
        columns_prefetch_row(nodes, scoring->batch.position[lane]);
        struct node *node = nodes->nodes[scoring->batch.position[lane]];
        prefetch_bytes(node, sizeof *node);
        int64_t total = compute_total(scoring, &filtering->cycle, lane);
        if (total == bounds[lane])
            return node;
        bounds[lane] = (int16_t)total;
    }
    return NULL;
}

static struct node *select_by_scores(const struct score_state *scoring,
                                     const struct filter_state *filtering, struct tie_rule tie_rule)
{
    int16_t *totals = top_lanes_create_totals(&scoring->batch);
    if (filtering->profile->has_small_weights && !filtering->cycle.disable_shortcuts)
        top_lanes_add_columns(scoring, totals);
    else
        top_lanes_mark_highest(scoring, totals);
    int lane = top_lanes_select(&scoring->batch, totals, filtering, tie_rule);
    return filtering->cycle.cluster->columns.nodes[scoring->batch.position[lane]];
}

struct node *score_select_node(struct score_state *scoring, struct filter_state *filtering,
                               struct tie_rule tie_rule, enum score_detail detail)
{
    struct cycle *cycle = &filtering->cycle;
    const struct columns *nodes = &cycle->cluster->columns;
    scoring->scores.count = 0;
    if (filtering->feasible_count == 1)
        return nodes->nodes[find_first_feasible(filtering)];

    build_batch(scoring, filtering);
    bool uses_bounds = detail == SCORE_DETAIL_NONE && !cycle->disable_shortcuts &&
                       filtering->profile->has_small_weights;
    int16_t *bounds = uses_bounds ? top_lanes_create_totals(&scoring->batch) : NULL;
    if (!run_plugins(scoring, filtering, bounds))
        return NULL;
    if (detail == SCORE_DETAIL_NODE_SCORES)
        record_scores(scoring, nodes, &scoring->batch, scoring->columns, scoring->column_count);
    struct node *node = bounds ? select_by_bounds(scoring, filtering, tie_rule, bounds) : NULL;
    if (node)
        return node;
    replace_bounds_by_scores(scoring, cycle);
    return select_by_scores(scoring, filtering, tie_rule);
}
