/* The unschedulable pods of one bucket, by the matcher that `get_hint_matcher` returns for them.
 * Without it, every binding is offered to every pod that waits for a spread constraint. */
#pragma once

#include "engine/scheduler/queue/queue.h"

/* Stale once `pod` has left the bucket in which it had `sequence`. */
struct hint_entry {
    const struct pod *pod;
    int64_t sequence;
};

struct hint_entries {
    VECTOR(struct hint_entry) list;
};

/* A zeroed index is empty. */
struct hint_index {
    struct map by_matcher;                  /* owns its struct hint_entries values */
    const struct plugin_instance *instance; /* which gave the matchers */
    int64_t end_sequence;                   /* the pods with a lower sequence are indexed */
};

/* Leaves `index` empty. */
void hint_index_free(struct hint_index *index);

/* Adds the pods that have entered `bucket` since the last call to its index, under the matchers
 * that `instance` returns for them. */
void hint_index_update(struct queue *queue, struct bucket *bucket,
                       const struct plugin_instance *instance);

/* Returns the entries under `matcher`, which may be NULL, or NULL if it never had any. */
const struct hint_entries *hint_index_find(const struct queue *queue, struct bucket *bucket,
                                           const struct matcher *matcher);

/* Returns the queue's entry for the pod of `entry`, which may be a block, or NULL if it is stale.
 */
struct queued_pod *hint_entry_resolve(const struct queue *queue, const struct bucket *bucket,
                                      struct hint_entry entry);
