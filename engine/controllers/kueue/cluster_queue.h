/* A ClusterQueue with its admitted and pending workloads. */
#pragma once

#include "engine/controllers/kueue/thresholds.h"

struct queue_group {
    const struct resource_group *spec;
    uint32_t first_resource, resource_count, flavor_count;
    uint32_t first_slot; /* the index of `slots` in those of the queue */
    uint32_t *slots;     /* at flavor * resource_count + resource */
};

/* The enqueued workloads that request the same resources and accept the same flavors. */
struct workload_class {
    /* With their minimum requests, by the queue's resource. See class_get_members. */
    struct order_tree members;
    struct cluster_queue *queue;
    const uint64_t *eligible_flavors;
    uint32_t requested_groups; /* a mask */
    bool is_infeasible;
    bool is_rigid; /* one pod set without partial admission, so its minimum requests are exact */
    /* A failure may take several cycles, one for each flavor. */
    bool may_resume, has_several_sets;
};

struct admitted_item {
    struct victim_key key;
    struct workload *workload;
    struct usage usage; /* a view of that of `workload`, which is rarely in the CPU's cache */
};

struct admitted_list {
    struct admitted_item *items;
    uint32_t count, capacity;
};

/* A position in the admitted workloads of a queue, during the search for victims. */
struct victim_cursor {
    uint32_t remaining_count;

    /* Without fair sharing. */
    struct quota_node *common_ancestor;
    bool has_advantage; /* the preemptor fits the quota below `common_ancestor` */

    /* With fair sharing. */
    uint64_t search_id;                         /* the cursor is stale in any other search */
    const struct admitted_item *first_rejected; /* by the first strategy */
};

enum {
    OWN_USAGE_CACHE_SIZE = 6,
};

/* The usage of the admitted workloads of a queue that each of `keys` may preempt. */
struct own_usage_cache {
    int64_t *rows;
    uint32_t count;
    struct order_key keys[OWN_USAGE_CACHE_SIZE];
};

#define NO_SLOT_INDEX UINT32_MAX

/* The members that each retry reads come first. */
struct cluster_queue {
    /* Upstream keeps a heap, and a set of inadmissible workloads. Here `pending` has both in queue
     * order: the first `set_aside_count` are inadmissible, unless they are in `early` too. Its
     * values are the minimum requests, followed by the index in `classes`. */
    struct order_tree pending;
    struct workload_list early; /* the first in queue order is last */
    struct workload *sticky;    /* it has preempted, so it is first; not in `pending` */
    uint32_t set_aside_count;
    bool is_sticky_set_aside;
    bool is_strict_fifo;
    bool may_reserve; /* a failing head can withhold quota from other queues */
    bool is_listed;   /* it is in `listed_queues` of its tree or in the forecast, or inactive */
    bool resumes;     /* the search for flavors starts at `entry.first_flavors` */
    bool has_resuming_class;
    bool may_mix_flavors; /* a class has several pod sets, which can differ in a group's flavor */
    uint32_t multi_set_count; /* of the ordered pending workloads with several pod sets */

    struct order_key first_key; /* of `pending`, unless that is empty */

    uint64_t entry_version; /* of the tree; 0 invalidates `entry` */

    /* For candidates.c. */
    bool has_nominal_rank;
    bool depends_on_borrowers; /* its bounds can grow with the usage of another queue */
    uint32_t nominal_rank;     /* the workloads before it must borrow */
    struct thresholds thresholds;
    struct pending_item candidate; /* the last search result, unless its rank is NO_RANK */

    const struct cluster_queue_object *object;
    struct kueue *kueue;
    struct queue_group *groups;
    uint32_t group_count, slot_count;
    uint32_t *slots; /* of all groups */
    VECTOR(symbol_t) resources;
    VECTOR(struct workload_class *) classes;
    struct quota_node node;

    uint32_t *slot_indexes; /* by slot: its index in `slots`, or NO_SLOT_INDEX */
    bool has_cohort_cycle;
    bool is_deleted;               /* it lasts until it has no admitted workload */
    struct admitted_list admitted; /* the first victim is last */
    struct victim_cursor cursor;
    struct borrower listed_in_tree;
    struct bounds *bounds; /* the last ones that were computed */
    struct own_usage_cache own_usage;
    int64_t *sticky_requests;            /* the minimum of `sticky`, by resource */
    struct thresholds sticky_thresholds; /* has a step if `sticky` was not within its bounds */
    struct entry entry;
};

/* `amounts` are by the resource of the queue of `group`. */
static inline bool amounts_request_group(const int64_t *amounts, const struct queue_group *group)
{
    for (uint32_t r = 0; r < group->resource_count; r++)
        if (amounts[group->first_resource + r] != NOT_REQUESTED)
            return true;
    return false;
}

/* The only class of a queue has no tree of its own. */
static inline const struct order_tree *class_get_members(const struct workload_class *class)
{
    return class->queue->classes.count == 1 ? &class->queue->pending : &class->members;
}

static inline struct cluster_queue *as_queue(const struct quota_node *node)
{
    return CONTAINER_OF(node, struct cluster_queue, node);
}

static inline bool queue_can_reclaim(const struct cluster_queue *queue)
{
    return queue->node.parent && queue->object->reclaim_within_cohort != VICTIMS_NEVER;
}

static inline bool queue_can_preempt(const struct cluster_queue *queue)
{
    return queue->object->within_queue != VICTIMS_NEVER || queue_can_reclaim(queue);
}

/* Returns true if `queue->entry` is the nomination of its head on the current state of its tree. */
static inline bool queue_has_current_entry(const struct cluster_queue *queue)
{
    const struct quota_tree *tree = queue->node.tree;
    return queue->entry_version >=
           (queue->entry.depends_on_victim_order ? tree->version : tree->usage_version);
}

/* admitted.c */

/* These keep the usage of `workload->queue` equal to that of its admitted workloads. Remove a
 * workload before changing its state or its counts. */
void admitted_add(struct workload *workload);
void admitted_remove(struct workload *workload);

/* Sets the state of the admitted `workload` to KUEUE_EVICTING. */
void admitted_start_eviction(struct workload *workload);

/* borrowed_usage.c */

/* Makes the tree of `queue` sum its borrowed usage. Relates the slots that one pod set of `queue`
 * can need together: a node that borrows one of them can lose usage of all. */
void borrowed_usage_relate_slots(const struct cluster_queue *queue);

/* Call this after the usage of `workload` has been added (`sign` +1) or subtracted (-1). */
void borrowed_usage_update(const struct workload *workload, int sign);

/* Returns an upper bound on the usage of `slot`, up to `max_priority`, that a workload of `queue`
 * with one pod set can preempt in other queues while it borrows. */
int64_t borrowed_usage_get(const struct cluster_queue *queue, uint32_t slot, int64_t max_priority);

/* borrowers.c */

/* Updates the lists of borrowers after a change to the admitted workloads of `queue`. Unless it
 * `has_new_usage`, only their order has changed. */
void borrowers_update(struct cluster_queue *queue, bool has_new_usage);

/* Returns the highest share with which a child of `cohort` may preempt in a sibling: the highest
 * one of a child if a victim can leave it unchanged, and otherwise the next double below. Returns
 * DBL_MAX for an infinite share. */
double borrowers_find_max_preemptor_share(const struct quota_node *cohort);

/* Returns the lowest priority that is admitted in a borrowing queue, or INT64_MAX. */
int64_t borrowers_get_min_priority(const struct quota_tree *tree);

/* Among borrowers with one share, the last cohort is first and the queues are last. */
static inline struct victim_key cohort_get_victim_key(const struct quota_node *cohort)
{
    return (struct victim_key){INT64_MAX, INT32_MIN, cohort->index, true};
}

/* pending.c */

/* The pod sets of `workload` must be bound to `queue`. */
void pending_add(struct cluster_queue *queue, struct workload *workload);
void pending_remove(struct workload *workload);

/* Returns the first workload that is not set aside, or NULL. */
struct workload *pending_get_head(const struct cluster_queue *queue);

/* `queue` must have a head. The result is valid until its pending workloads change. */
struct pending_item pending_describe_head(const struct cluster_queue *queue);
bool pending_is_set_aside(const struct workload *workload);

/* Sets the next `count` heads aside, or all if there are fewer. */
void pending_set_heads_aside(struct cluster_queue *queue, uint32_t count);

/* Discards the evaluation of the head, and the position of its search for flavors. */
void pending_invalidate_entry(struct cluster_queue *queue);
void pending_make_sticky(struct workload *workload);

/* Makes the inadmissible workloads of all queues of `tree` eligible again. */
void pending_retry_all(struct quota_tree *tree);

static inline bool pending_has_sticky_head(const struct cluster_queue *queue)
{
    return queue->sticky && !queue->is_sticky_set_aside;
}

static inline bool pending_has_individual_head(const struct cluster_queue *queue)
{
    return queue->early.count || pending_has_sticky_head(queue);
}

/* Returns the number of workloads in `pending` from `set_aside_count` on. */
static inline uint32_t pending_count_remaining(const struct cluster_queue *queue)
{
    return queue->pending.count - queue->set_aside_count;
}

/* Returns the number of workloads from `set_aside_count` up to `rank`; or NO_RANK if that is. */
static inline uint32_t pending_count_heads_before(const struct cluster_queue *queue, uint32_t rank)
{
    return rank == NO_RANK ? NO_RANK : rank - queue->set_aside_count;
}

/* Returns the number of workloads that are not set aside. */
static inline uint32_t pending_count_heads(const struct cluster_queue *queue)
{
    return pending_count_remaining(queue) + queue->early.count + pending_has_sticky_head(queue);
}

static inline bool pending_has_head(const struct cluster_queue *queue)
{
    return pending_count_heads(queue);
}

/* candidates.c */

/* Returns a rank in `pending`, or NO_RANK, such that no workload from `set_aside_count` up to it is
 * within its bounds. In a StrictFIFO queue only the head counts. */
uint32_t candidates_find_rank(struct cluster_queue *queue);

/* Returns how many of the next heads of `queue` are known to fail, or NO_RANK if all are. The head
 * of a StrictFIFO queue counts only if it fails in the same way in each cycle. */
uint32_t candidates_count_failures(struct cluster_queue *queue);

/* Like candidates_count_failures, from the thresholds alone and so possibly lower. */
uint32_t candidates_count_known_failures(const struct cluster_queue *queue);

/* Returns how many of the next heads of `queue`, which are known to fail, do so in one cycle each;
 * or NO_RANK if all do. */
uint32_t candidates_count_single_failures(struct cluster_queue *queue);

/* Returns how many of the next heads of `queue` have a borrowing level above 0 in any assignment,
 * or NO_RANK if all do. */
uint32_t candidates_count_borrowing_heads(struct cluster_queue *queue);

/* Discards what candidates.c derives from the pending and admitted workloads of `queue` alone. */
static inline void candidates_invalidate(struct cluster_queue *queue)
{
    queue->has_nominal_rank = false;
    queue->thresholds.step_count = queue->sticky_thresholds.step_count = 0;
}
