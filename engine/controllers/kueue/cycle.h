/* A scheduling cycle: the entries, their flavor assignments, and the search for victims. */
#pragma once

#include "engine/controllers/kueue/workload.h"

enum assignment_mode {
    MODE_NO_FIT,
    MODE_PREEMPT,
    MODE_FIT,
};

struct flavor_indexes {
    uint8_t items[MAX_POD_SETS][MAX_RESOURCE_GROUPS];
};

struct assignment {
    enum assignment_mode mode;
    int32_t borrowing_level;
    bool has_untried_flavors;
    struct usage usage;
    struct flavor_indexes flavors;
    struct flavor_indexes next_flavors; /* where a retry resumes */
    bool is_partial;
    int32_t counts[MAX_POD_SETS]; /* if `is_partial` */
};

struct victim {
    struct workload *workload;
    struct quota_node *node; /* of its queue */
    struct usage usage;      /* a view of that of `workload` */
    const char *reason;
};

struct victims {
    struct victim *items;
    uint32_t count, capacity;
};

enum entry_outcome {
    OUTCOME_FAILED,  /* it fits neither now nor after a preemption */
    OUTCOME_SKIPPED, /* it could have, but for an earlier entry */
    OUTCOME_ADMITTED,
    OUTCOME_PREEMPTING,
};

/* What the indexes of a queue hold of a pending workload, which is rarely in the CPU's cache. */
struct pending_item {
    struct order_key key;
    uint32_t rank; /* in `pending` of the queue */
    struct workload *workload;
    const struct workload_class *class; /* NULL if it is not known */
    const int64_t *requests;            /* with `class`: the minimum, by the queue's resource */
};

/* The head of a queue in a cycle. */
struct entry {
    struct pending_item head;
    struct cluster_queue *queue;
    enum entry_outcome outcome;
    bool has_rank;                /* for tournament.c: `rank` is valid */
    bool is_waiting;              /* for its turn in the cycle */
    bool depends_on_victim_order; /* its nomination has searched for victims */
    struct victims victims;
    struct usage reserved; /* what it withholds from later entries if it fails */
    struct share_rank rank;
    struct assignment assignment;
    uint32_t resume_count;
    struct flavor_indexes first_flavors;
};

struct entry_list {
    struct entry **items;
    uint32_t count, capacity;
};

/* Returns true if `entry` fits, now or after the preemption of its victims. */
static inline bool entry_is_viable(const struct entry *entry)
{
    return entry->assignment.mode == MODE_FIT || entry->victims.count;
}

static inline void victims_apply_usage(const struct victims *victims, int sign)
{
    EACH_IN (victim, victims)
        quota_apply_usage(victim->node, &victim->usage, sign);
}

/* assignment.c */

/* Returns the number of pods of the pod set at `index` of `workload` in `assignment`. */
static inline int32_t assignment_get_count(const struct assignment *assignment,
                                           const struct workload *workload, uint32_t index)
{
    return assignment->is_partial ? assignment->counts[index]
                                  : pod_set_get_count(&workload->sets[index]);
}

/* Sets the assignment and the victims of `entry`. */
void entry_nominate(struct entry *entry);

/* tournament.c */

/* Orders the waiting entries below `root` by fair sharing: call the first before a cycle, and the
 * second for each next entry, which is NULL at the end. */
void tournament_start(struct quota_node *root);
struct entry *tournament_pop_entry(struct quota_node *root);

/* Returns true if `a` is processed before `b`, whose queue has the same parent. */
bool tournament_entry_precedes(struct entry *a, struct entry *b);

/* Returns false if no borrowing head of `queue` precedes `entry` of a queue with the same parent.
 */
bool tournament_borrower_may_precede(struct cluster_queue *queue, struct entry *entry);

/* cycle.c */

/* Returns the entry of the head of `queue`, nominated on the current usage. */
struct entry *queue_evaluate_head(struct cluster_queue *queue);

/* Returns true if the viable `entry` fits the current usage without its victims. */
bool entry_fits(const struct entry *entry);
bool entry_has_new_victims(const struct entry *entry);

/* Returns true if no other entry affects the order of the heads of `a` and `b`, which
 * entry_precedes needs. */
bool queues_have_fixed_order(const struct cluster_queue *a, const struct cluster_queue *b);
bool entry_precedes(struct entry *a, struct entry *b);

/* From least to most. */
enum cycle_effect {
    EFFECT_NONE,
    EFFECT_NEXT_FLAVOR, /* a head will be evaluated from another flavor */
    EFFECT_PROGRESS,
};

/* Prepares the queue of `entry` for the cycle after the one that gave `entry` its outcome. */
enum cycle_effect entry_requeue(struct entry *entry);

/* Returns true if the last cycle, which decided nothing, would skip the viable `entry` too. */
bool cycle_would_skip_entry(const struct kueue *kueue, struct entry *entry);

/* Returns false if blockAdmission delays a decision. As upstream, that admission and the rest of
 * its cycle take effect later without another evaluation. */
bool cycle_apply_decisions(struct kueue *kueue);

/* Runs cycles on the dirty trees until nothing changes, or blockAdmission stops them. */
void cycles_run(struct kueue *kueue);
