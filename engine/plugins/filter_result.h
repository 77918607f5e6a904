/* The input and output of a filter call. Reasons are counted, and formatted only if the pod
 * fails. */
#pragma once

#include "engine/base/bitset.h"
#include "engine/base/vector.h"

/* Bit i represents the node at position first + i. A span lies within one word of a node set. */
struct span {
    int first;
    int count;      /* 64, or 1 */
    uint64_t nodes; /* the nodes to evaluate; the others are rejected or absent */
};

static inline struct span span_from_position(int position)
{
    return (struct span){position, 1, 1};
}

/* Returns the nodes of `span` that are not in `set`; a NULL set contains all nodes. */
static inline uint64_t span_exclude_set(struct span span, const uint64_t *set)
{
    return set ? span.nodes & ~(set[span.first / WORD_BITS] >> span.first % WORD_BITS) : 0;
}

/* The words of the node set `nodes` from index `begin` to before `end`. */
struct word_run {
    uint64_t *nodes;
    int begin, end;
};

/* Removes the nodes that are not in `set` from `run`; a NULL set contains all nodes. */
static inline void word_run_intersect(struct word_run run, const uint64_t *set)
{
    if (!set)
        return;
    uint64_t *restrict nodes = run.nodes;
    for (int word = run.begin; word < run.end; word++)
        nodes[word] &= set[word];
}

/* Compared by address, so a reason must be static or outlive the cycle. */
struct reason {
    const char *text;
    bool unresolvable; /* evicting pods cannot help, so preemption skips the node */
};

struct reason_count {
    const struct reason *reason;
    int node_count;
};

struct reason_histogram {
    VECTOR(struct reason_count) counts;
};

struct filter_result {
    uint64_t rejected, unresolvable;
    struct reason_histogram *histogram; /* NULL if reasons and `unresolvable` are not needed */
};

/* The results of a filter for each word of a run. */
struct word_run_rejections {
    uint64_t *rejected, *unresolvable;
    struct reason_histogram *histogram;
};

static inline void reason_histogram_add(struct reason_histogram *histogram,
                                        const struct reason *reason, int node_count)
{
    EACH_IN (entry, &histogram->counts) {
        if (entry->reason == reason) {
            entry->node_count += node_count;
            return;
        }
    }
    VECTOR_PUSH(&histogram->counts, (struct reason_count){reason, node_count});
}

/* Rejects `nodes`, a subset of the span, with `reason`. A node rejected twice counts under both
 * reasons; a filter that stops at its first failure masks out `result->rejected`, which contains
 * only its own rejections. */
static inline void filter_result_reject(struct filter_result *result, const struct reason *reason,
                                        uint64_t nodes)
{
    if (!nodes)
        return;
    result->rejected |= nodes;
    if (reason->unresolvable)
        result->unresolvable |= nodes;
    if (result->histogram)
        reason_histogram_add(result->histogram, reason, count_set_bits(nodes));
}
