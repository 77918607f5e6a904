/* The scan for feasible nodes, 64 at a time. */
#include "engine/scheduler/framework/filter_internal.h"

enum {
    MIN_RUN_WORDS = 4,
};

/* Returns the feasible nodes of a 64-node `span`. */
static ALWAYS_INLINE uint64_t run_filters_on_word(struct filter_state *filtering,
                                                  struct filter_range filters, struct span span,
                                                  uint64_t nominated_mask)
{
    struct reason_histogram *reasons = filtering->feasible_count ? NULL : &filtering->reasons;
    uint64_t nodes = span.nodes;
    span.nodes &= ~nominated_mask;
    struct filter_result result =
        span.nodes ? run_filters(filtering, filters, span, reasons) : (struct filter_result){0};
    EACH_BIT (bit, nodes & nominated_mask) {
        const struct node *node = filtering->cycle.cluster->columns.nodes[span.first + bit];
        struct filter_result node_result = filter_check_node(filtering, node, reasons);
        result.rejected |= node_result.rejected << bit;
        result.unresolvable |= node_result.unresolvable << bit;
    }
    filtering->resolvable.items[span.first / WORD_BITS] |= result.rejected & ~result.unresolvable;
    return nodes & ~result.rejected;
}

/* Returns the nodes with nominated pods, which are filtered individually; NULL if none. */
static const uint64_t *get_nominated_node_set(struct filter_state *filtering)
{
    const struct cluster *cluster = filtering->cycle.cluster;
    if (!filtering->stateful_filters.list.count || !cluster->nominations.nodes.count)
        return NULL;
    CLEAR_SET(&filtering->nominated, bitset_word_count(cluster->node_count));
    EACH_IN (node, &cluster->nominations.nodes)
        if (node_exists(*node))
            bitset_set(filtering->nominated.items, (*node)->position);
    return filtering->nominated.items;
}

/* Removes the leading filters that have `filter_word_run` from `filters`, and returns them. */
static struct filter_range take_run_filters(struct filter_range *filters)
{
    struct filter_range taken = {filters->items, 0};
    for (; filters->count && (*filters->items)->plugin->filter_word_run &&
           !(*filters->items)->is_missing_pre_filter;
         filters->items++, filters->count--)
        taken.count++;
    return taken;
}

/* Fills filtering->accepted from `word`, for as many words as `needed_count` further feasible nodes
 * take at least, and for more as the scan gets longer. Returns the end of those words. */
static int accept_word_run(struct filter_state *filtering, struct filter_range filters, int word,
                           int needed_count)
{
    int word_count = bitset_word_count(filtering->cycle.cluster->node_count);
    int length = MAX(needed_count / WORD_BITS + 2, MIN_RUN_WORDS);
    length = MAX(length, filtering->evaluated_count / WORD_BITS / 2);
    struct word_run run = {filtering->accepted.items, word, MIN(word + length, word_count)};
    memset(run.nodes + word, 0xff, (size_t)(run.end - word) * sizeof *run.nodes);
    EACH_IN (instance, &filters)
        (*instance)->plugin->filter_word_run((*instance)->state, &filtering->cycle, run);
    return run.end;
}

/* Runs the filter of `instance` with reasons on the nodes of `run`, one word at a time. */
static void count_reasons_by_word(struct filter_state *filtering,
                                  const struct plugin_instance *instance, struct word_run run,
                                  struct word_run_rejections *rejections)
{
    for (int word = run.begin; word < run.end; word++) {
        struct filter_result result = {.histogram = rejections->histogram};
        if (run.nodes[word])
            instance->plugin->filter(instance->state, &filtering->cycle,
                                     (struct span){word * WORD_BITS, WORD_BITS, run.nodes[word]},
                                     &result);
        rejections->rejected[word] = result.rejected;
        rejections->unresolvable[word] = result.unresolvable;
    }
}

/* Counts the reasons of the nodes that are not in filtering->accepted, after a complete scan. */
VECTORISED static void count_run_filter_reasons(struct filter_state *filtering,
                                                struct filter_range filters)
{
    struct cycle *cycle = &filtering->cycle;
    int count = cycle->cluster->node_count;
    int word_count = bitset_word_count(count);
    size_t set_size = (size_t)word_count * sizeof(uint64_t);
    uint64_t *nodes = arena_alloc(&cycle->arena, set_size);
    uint64_t *restrict resolvable = filtering->resolvable.items;
    struct word_run_rejections rejections = {arena_alloc(&cycle->arena, set_size),
                                             arena_alloc(&cycle->arena, set_size),
                                             &filtering->reasons};
    for (int word = 0; word < word_count; word++)
        nodes[word] = ~filtering->accepted.items[word];
    nodes[word_count - 1] &= low_bit_mask(count - (word_count - 1) * WORD_BITS);
    struct word_run run = {nodes, 0, word_count};
    EACH_IN (each, &filters) {
        const struct plugin_instance *instance = *each;
        if (instance->plugin->count_word_run_reasons)
            instance->plugin->count_word_run_reasons(instance->state, cycle, run, &rejections);
        else
            count_reasons_by_word(filtering, instance, run, &rejections);
        uint64_t any_rejected = 0;
        for (int word = 0; word < word_count; word++) {
            any_rejected |= rejections.rejected[word];
            resolvable[word] |= rejections.rejected[word] & ~rejections.unresolvable[word];
            nodes[word] &= ~rejections.rejected[word];
        }
        filtering->unschedulable_plugins |= any_rejected ? instance->bit : 0;
    }
}

/* Returns the index of the set bit of `word` that has `rank` set bits below it. */
static ALWAYS_INLINE int find_bit_by_rank(uint64_t word, int rank)
{
    int index = 0;
    for (int width = WORD_BITS / 2; width; width /= 2)
        index += width & -(count_set_bits(word & (bit_mask(index + width) - 1)) <= rank);
    return index;
}

/* Repeats the filters on `span`, in which one has failed, node by node. Upstream does not see an
 * error after feasible node `remaining` + 1. Returns the feasible nodes up to that one. */
static uint64_t rerun_filters_in_order(struct filter_state *filtering, struct span span,
                                       int remaining)
{
    struct cycle *cycle = &filtering->cycle;
    uint64_t feasible = 0;
    cycle->failed = false;
    cycle->unsupported_reason = NULL;
    string_buffer_clear(&cycle->message);
    EACH_BIT (bit, span.nodes) {
        const struct node *node = cycle->cluster->columns.nodes[span.first + bit];
        if (count_set_bits(feasible) <= remaining &&
            !filter_check_node(filtering, node, NULL).rejected)
            feasible |= bit_mask((int)bit);
    }
    return feasible;
}

/* Takes the accepted nodes of the words from `word` to before `end` as feasible, while their count
 * stays within `limit`. Returns the number of nodes evaluated. */
static ALWAYS_INLINE int take_accepted_words(struct filter_state *filtering, int word, int end,
                                             int limit)
{
    const uint64_t *accepted = filtering->accepted.items;
    uint64_t *feasible = filtering->feasible.items;
    int feasible_count = filtering->feasible_count;
    int first_word = word;
    for (; word < end && feasible_count + count_set_bits(accepted[word]) <= limit; word++) {
        feasible_count += count_set_bits(accepted[word]);
        feasible[word] = accepted[word];
    }
    filtering->feasible_count = feasible_count;
    return (word - first_word) * WORD_BITS;
}

/* Runs `leading_filters` and then `filters`. Upstream's scan stops at feasible node `limit` + 1,
 * and does not count it. */
VECTORISED static void scan_nodes(struct filter_state *filtering,
                                  struct filter_range leading_filters, struct filter_range filters,
                                  int limit)
{
    const uint64_t *nominated_mask = get_nominated_node_set(filtering);
    int count = filtering->cycle.cluster->node_count;
    int accepted_end = 0;
    for (int position = filtering->scan_start; filtering->evaluated_count < count;) {
        int word = (int)((unsigned)position / WORD_BITS);
        int offset = position - word * WORD_BITS;
        int length =
            MIN(WORD_BITS - offset, MIN(count - position, count - filtering->evaluated_count));
        int remaining = limit - filtering->feasible_count;
        if (word >= accepted_end || !position)
            accepted_end = accept_word_run(filtering, leading_filters, word, remaining);
        uint64_t feasible = low_bit_mask(length) << offset & filtering->accepted.items[word];
        if (filters.count) {
            struct span span = {position - offset, WORD_BITS, feasible};
            bool had_failed = filtering->cycle.failed;
            feasible = run_filters_on_word(filtering, filters, span,
                                           nominated_mask ? nominated_mask[word] : 0);
            if (filtering->cycle.failed && !had_failed && count_set_bits(span.nodes) > remaining)
                feasible = rerun_filters_in_order(filtering, span, remaining);
        }
        if (count_set_bits(feasible) > remaining) {
            int stop = find_bit_by_rank(feasible, remaining);
            filtering->feasible.items[word] |= feasible & low_bit_mask(stop);
            filtering->feasible_count = limit;
            filtering->evaluated_count += stop - offset;
            return;
        }
        filtering->feasible.items[word] |= feasible;
        filtering->feasible_count += count_set_bits(feasible);
        if (!filters.count) {
            int end = position + MIN(count - position, count - filtering->evaluated_count);
            length +=
                take_accepted_words(filtering, word + 1, MIN(accepted_end, end / WORD_BITS), limit);
        }
        filtering->evaluated_count += length;
        position = position + length == count ? 0 : position + length;
    }
}

/* The leading filters run first without reasons, which are needed only if no node is feasible. */
void node_scan_run(struct filter_state *filtering, int start, int limit)
{
    int count = filtering->cycle.cluster->node_count;
    struct filter_range filters = get_all_filters(filtering);
    struct filter_range leading_filters = {0};
    if (!filtering->cycle.disable_shortcuts && !filtering->cycle.failed)
        leading_filters = take_run_filters(&filters);
    VECTOR_RESERVE(&filtering->accepted, bitset_word_count(count));
    filtering->scan_start = start % count;
    scan_nodes(filtering, leading_filters, filters, limit);
    int end = filtering->scan_start + filtering->evaluated_count;
    if (end <= count) {
        filtering->first_feasible_word = filtering->scan_start / WORD_BITS;
        filtering->last_feasible_word = (end - 1) / WORD_BITS;
    }
    if (leading_filters.count && !filtering->feasible_count && !filtering->cycle.failed)
        count_run_filter_reasons(filtering, leading_filters);
}
