/* Finds the cycles that may decide something, and the heads that take part in them. */
#pragma once

#include "engine/controllers/kueue/cycle.h"

/* A queue that takes part in the cycles. */
struct forecast_item {
    struct cluster_queue *queue;
    uint32_t cycle;     /* the one whose head the queue has */
    uint32_t due_cycle; /* the heads before it are known to fail */
    uint32_t end_cycle; /* it has a head before this one; unless `may_resume`, only then */
    bool is_advancing;  /* its heads are set aside when they have failed */
    bool may_resume;    /* one of those failures may take several cycles */
    bool is_entry;      /* its head is not known to fail in the current cycle */
    bool is_volatile;   /* any decision can make one of its failing heads viable */
    bool may_reserve;   /* that of `queue` */

    /* If `may_reserve`: lower bounds on the positions of its heads in the order of a cycle. */
    uint32_t nominal_cycle;  /* the heads before it borrow */
    int32_t borrowing_level; /* of a head that borrows */
    struct order_key min_key;
};

struct forecast_item_list {
    struct forecast_item **items;
    uint32_t count, capacity;
};

struct forecast {
    VECTOR(struct forecast_item) items;
    struct forecast_item_list watched;   /* the heads of all others fail until forecast_finish */
    struct forecast_item_list affecting; /* those whose failing heads can affect an entry */
    struct forecast_item_list due_items;
    bool has_fair_sharing;
    bool has_resuming_item;       /* otherwise no item `may_resume` */
    uint32_t cycle;               /* the current one, counted from forecast_start */
    struct entry_list preemptors; /* viable entries whose victims are all being evicted */
    struct entry_list viable;     /* the other viable entries */
    struct entry_list blockers;   /* failing entries that reserve quota before `first_viable` */
    struct entry *first_viable;
    bool needs_cycle; /* the order of the viable entries is not fixed */
    bool has_resuming_head;
    /* The last cycle decided nothing, nor will another with the same viable entries. */
    bool is_repeating;
};

/* Begins the cycles of the dirty trees. Until forecast_finish, a queue is up to date only if it is
 * an entry, or after forecast_advance_queue. */
void forecast_start(struct kueue *kueue);
void forecast_finish(struct forecast *forecast);

/* Goes to the next cycle that may decide something. Returns false if there is none. */
bool forecast_skip_cycles(struct kueue *kueue);

/* Call this after the entries have been requeued and the decisions applied. */
void forecast_end_cycle(struct forecast *forecast, bool has_decided);

/* Call this before the decisions of the current cycle change the usage. */
void forecast_prepare_decisions(struct forecast *forecast);

/* Sets aside the heads of `item` that fail before the current cycle. Call it on the usage with
 * which that cycle began. */
void forecast_advance_queue(const struct forecast *forecast, struct forecast_item *item);

static inline bool forecast_has_head(const struct forecast *forecast, struct forecast_item *item)
{
    if (forecast->cycle >= item->end_cycle && item->may_resume)
        forecast_advance_queue(forecast, item);
    return forecast->cycle < item->end_cycle;
}

/* Returns true if a head that is not an entry is set aside in the current cycle. */
bool forecast_has_advancing_head(const struct forecast *forecast);

/* Returns false if the head of `item` in `cycle`, whose key is not before `key`, comes after
 * `entry` without fair sharing. */
static inline bool forecast_key_may_precede(const struct forecast_item *item, uint32_t cycle,
                                            const struct order_key *key, const struct entry *entry)
{
    int32_t level = cycle < item->nominal_cycle ? item->borrowing_level : 0;
    if (level != entry->assignment.borrowing_level)
        return level < entry->assignment.borrowing_level;
    return order_key_compare(key, &entry->head.key) < 0;
}

/* Like forecast_head_may_precede, after it has tightened the bounds of `item`. */
bool forecast_locate_head(const struct forecast *forecast, struct forecast_item *item,
                          struct entry *entry);

/* Returns false if the failing head of `item`, which may reserve quota, is known not to precede
 * `entry`, or if their order is not fixed. Otherwise it has advanced the queue. */
static inline bool forecast_head_may_precede(const struct forecast *forecast,
                                             struct forecast_item *item, struct entry *entry)
{
    return (forecast->has_fair_sharing ||
            forecast_key_may_precede(item, forecast->cycle, &item->min_key, entry)) &&
           forecast_locate_head(forecast, item, entry);
}

void forecast_free(struct forecast *forecast);
