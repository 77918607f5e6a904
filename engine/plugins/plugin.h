/* The scheduler plugin interface. A plugin is a `struct plugin` under its upstream name, and a line
 * in registry.h.
 *
 * Plugins process many nodes per call: a filter gets a span of up to 64 and returns masks, and a
 * score gets the whole batch and fills an array. Preemption, nominated pods and `explain` call the
 * same code with a span of one node. */
#pragma once

#include "engine/base/bitset.h"
#include "engine/base/string_buffer.h"
#include "engine/cluster/cluster.h"
#include "engine/plugins/filter_failure.h"
#include "engine/plugins/score_batch.h"

enum extension_point {
    POINT_PRE_ENQUEUE,
    POINT_QUEUE_SORT,
    POINT_PRE_FILTER,
    POINT_FILTER,
    POINT_POST_FILTER,
    POINT_PRE_SCORE,
    POINT_SCORE,
    POINT_RESERVE,
    POINT_PERMIT,
    POINT_PRE_BIND,
    POINT_BIND,
    POINT_POST_BIND,
    POINT_COUNT,
};

#define AT(point) (1U << POINT_##point)

/* Whether a retry on an unchanged cluster has the same result as the failed attempt. */
enum retry_policy {
    RETRY_CACHEABLE,
    RETRY_UNCACHEABLE,    /* a plugin reads state outside the cluster: run it on every retry */
    RETRY_TIME_DEPENDENT, /* likewise, and the run must not end before the retry */
};

/* One attempt to schedule one pod. */
struct cycle {
    struct cluster *cluster;
    struct pod *pod;
    struct arena arena;           /* reset at the start of the next cycle */
    struct string_buffer message; /* the reason for a plugin's rejection or error */
    bool failed;                  /* set by a filter, with `message`; aborts the attempt */
    bool may_skip_score;          /* the called plugin is enabled at PreScore */
    bool is_non_monotonic;        /* removing a pod from a node may make a filter reject it */
    bool reads_objects;           /* the result depends on objects other than nodes and pods */
    bool pre_filter_ran;          /* during PostFilter: the called plugin's PreFilter was reached */
    bool disable_shortcuts;       /* no cached scores, bounds or ranges may be used */
    enum retry_policy retry_policy;
    symbol_t unsupported_reason; /* see cycle_mark_unsupported */

    /* A pre_filter that sets `unnamed_node_reason` restricts the cycle to `node_names`; the other
     * nodes are rejected with that reason. */
    const struct reason *unnamed_node_reason;
    VECTOR(symbol_t) node_names;
};

/* For a plugin that ends `cycle` with an error: the pod cannot be simulated, for the reason in
 * cycle->message, and is not retried. */
static inline void cycle_mark_unsupported(struct cycle *cycle)
{
    cycle->unsupported_reason =
        intern_string(cycle->cluster->interner, string_buffer_get(&cycle->message));
}

/* The status of PostFilter, Reserve and PreBind. */
enum plugin_status {
    PLUGIN_SUCCESS,
    PLUGIN_UNSCHEDULABLE,
    PLUGIN_ERROR,
};

/* The output of PostFilter. It starts zeroed, and the plugins of a cycle share it. */
struct post_filter_result {
    bool overrides_nomination;   /* replace the pod's nomination by `nominated_node` */
    struct node *nominated_node; /* NULL clears the nomination */
    struct pod *const *victims;  /* to delete; valid until the next cycle */
    size_t victim_count;

    /* For the retry cache. */
    bool may_preempt;               /* a lower-priority pod on a node could change the result */
    uint64_t unschedulable_plugins; /* the filters that failed in the plugin's trials */
};

/* Gives PostFilter access to the filters; see engine/scheduler/framework/post_filter.h. */
struct framework_handle;

enum pre_filter_status {
    PRE_FILTER_SUCCESS,
    PRE_FILTER_SKIP,   /* the plugin's filter is not run for this pod */
    PRE_FILTER_REJECT, /* unschedulable and unresolvable; see cycle->message */
    PRE_FILTER_ERROR,
};

/* `scores` is zeroed before the call. */
enum score_status {
    SCORE_PER_NODE, /* 0 to 100 in each feasible lane */
    SCORE_UNIFORM,  /* scores[0] applies to all nodes */
    SCORE_SKIP,
    SCORE_ERROR, /* see cycle->message */
};

enum permit_status {
    PERMIT_STATUS_SUCCESS,
    PERMIT_STATUS_WAIT,   /* until a request in cluster->permits, or the timeout */
    PERMIT_STATUS_REJECT, /* see cycle->message */
};

/* The argument of `lacks_capacity`. It caches the last insufficient request, which usually decides
 * the next query too and avoids a cache miss on `requests`. */
struct capacity_query {
    const struct pod_requests *requests;
    const struct resource *limiting_resource; /* or NULL */
    double amount;
};

/* The parts of a pod that determine a plugin's filter and score. Consecutive pods that agree in
 * those of all plugins can be batched; see engine/scheduler/batch.h. */
enum signature_part {
    SIGNATURE_EMPTY = 1 << 0, /* none */
    SIGNATURE_REQUESTS = 1 << 1,
    SIGNATURE_TOLERATIONS = 1 << 2,
    SIGNATURE_NODE_RULES = 1 << 3,
    SIGNATURE_PORTS = 1 << 4,
    SIGNATURE_IMAGES = 1 << 5,
    SIGNATURE_VOLUMES = 1 << 6,
    SIGNATURE_LABELS = 1 << 7,
    SIGNATURE_NODE_FEATURES = 1 << 8,
};

/* Every function is optional. `state` is `state_size` zeroed bytes for each profile that enables
 * the plugin; it also carries the results of pre_filter through the cycle. */
struct plugin {
    const char *name;
    unsigned points; /* the extension points that it implements upstream */
    size_t state_size;
    feature_gate_t gate; /* the default profile has the plugin only while this is on */

    /* `args` is the plugin's struct from args.h, with defaults filled in, or NULL. */
    void (*open)(void *state, const void *args, struct cluster *cluster);
    void (*close)(void *state);

    /* Returns false and fills `message` to gate `pod`. */
    bool (*pre_enqueue)(void *state, const struct pod *pod, struct string_buffer *message);

    /* Pods are dequeued by ascending rank, then in insertion order. */
    int64_t (*queue_rank)(void *state, const struct pod *pod);
    /* Optional: returns NULL, or the variable of the group of `pod` that replaces the low 32 bits
     * of its rank when it is about to be popped. Called again when the pod is updated. */
    const uint32_t *(*get_group_order)(void *state, const struct pod *pod);

    enum pre_filter_status (*pre_filter)(void *state, struct cycle *cycle);
    void (*filter)(void *state, struct cycle *cycle, struct span span,
                   struct filter_result *result);

    /* A faster form of a `filter` that cannot fail and has no `add_remove_pod`: removes the nodes
     * that it rejects from `run`, without reasons. */
    void (*filter_word_run)(void *state, struct cycle *cycle, struct word_run run);
    /* Optional with `filter_word_run`: the same as `filter` with reasons on each word of `run`. */
    void (*count_word_run_reasons)(void *state, struct cycle *cycle, struct word_run run,
                                   struct word_run_rejections *rejections);

    /* Appends to `failures` every rule that fails on `node`, which the filter has just rejected. */
    void (*explain)(void *state, struct cycle *cycle, const struct node *node,
                    struct filter_failures *failures);

    /* Simulates adding (`sign` +1) or removing (-1) `pod` on `node`. Until every such call is
     * reverted, filter is called only for `node`. */
    void (*add_remove_pod)(void *state, struct cycle *cycle, const struct pod *pod,
                           const struct node *node, int sign);

    /* Upstream's PreScore, Score and NormalizeScore in one. */
    enum score_status (*score)(void *state, struct cycle *cycle, const struct score_batch *batch,
                               int32_t *scores);

    /* A faster substitute for a `score` that would return SCORE_PER_NODE, and that does not depend
     * on other nodes: adds `weight` times an upper bound of each score, from 0 to 100 in every
     * lane, to `totals`. The bound should usually equal the score. Returns false, with `totals`
     * unchanged, if it has none.
     */
    bool (*add_score_bounds)(void *state, struct cycle *cycle, const struct score_batch *batch,
                             int16_t weight, int16_t *totals);

    /* Called in order after a cycle found no node, until one returns other than
     * PLUGIN_UNSCHEDULABLE. Cycles also run to refresh messages, so `post_filter` changes only the
     * cycle's state; `commit_post_filter` applies its side effects after a real attempt.
     * `describe_post_filter` appends the status message, and runs only if that is needed. */
    enum plugin_status (*post_filter)(void *state, struct cycle *cycle,
                                      const struct framework_handle *handle,
                                      struct post_filter_result *result);
    void (*describe_post_filter)(void *state, const struct cycle *cycle, struct string_buffer *out);
    void (*commit_post_filter)(void *state, const struct cycle *cycle);

    /* Called once the pod is assumed on `node`, unless pre_filter skipped. A failure fills
     * cycle->message. A plugin with `reserve` must have `unreserve`. */
    enum plugin_status (*reserve)(void *state, struct cycle *cycle, struct node *node);

    /* Called in reverse order if Reserve, Permit or PreBind fails, while `pod` is still on its
     * node. Other cycles may have run since, and `reserve` may not have been called for `pod`.
     * Also called when a cluster transaction that ran Reserve is rolled back. */
    void (*unreserve)(void *state, const struct pod *pod);

    /* Called after Reserve. Sets `*timeout` with PERMIT_STATUS_WAIT. */
    enum permit_status (*permit)(void *state, struct cycle *cycle, int64_t *timeout);

    /* Called after Permit has allowed `pod`; other cycles may have run since Reserve. A failure
     * fills `message`, and the pod is retried after its backoff. */
    enum plugin_status (*pre_bind)(void *state, const struct pod *pod,
                                   struct string_buffer *message);

    /* Returns why a pod with `rules` cannot be simulated, or NULL. Called for every registered
     * plugin; `is_enabled` tells whether the pod's profile enables its filter. */
    const char *(*get_unsupported_reason)(const struct pod_rules *rules, bool is_enabled);

    /* Called for every cluster event, before `queueing_hint`. */
    void (*on_event)(void *state, const struct cluster_event *event);

    /* `queueing_hint` returns whether an event of a kind in `events_to_register` may make `pod`,
     * which this plugin rejected, schedulable; the default is true. As upstream, registering node
     * additions but not taint changes requeues on every taint change. */
    unsigned events_to_register;
    unsigned unconditional_events; /* further kinds, which requeue without a hint */
    bool (*queueing_hint)(void *state, struct cluster *cluster, const struct pod *pod,
                          const struct cluster_event *event);
    /* Optional: a pod that `queueing_hint` declined is not offered later events for which this
     * returns the same non-zero value. */
    uint64_t (*get_hint_version)(const void *state, const struct cluster_event *event);
    /* An optional shortcut. Returns true only if `queueing_hint` would for every pod. */
    bool (*hint_accepts_all_pods)(const void *state, const struct cluster *cluster,
                                  const struct cluster_event *event);
    /* Optional: returns NULL, or a matcher such that `queueing_hint` declines `pod` for the binding
     * or deletion of every pod that it does not match, until `pod` is updated. */
    const struct matcher *(*get_hint_matcher)(void *state, struct cluster *cluster,
                                              const struct pod *pod);

    /* Returns true if the filter rejects the pod at all `count` (at most 64) `positions`. Only for
     * a filter that depends on other pods solely through the `free` columns, and so has no
     * `add_remove_pod`. It runs without pre_filter, which makes the retries of a backlog cheap. */
    bool (*lacks_capacity)(void *state, struct capacity_query *query, const int32_t *positions,
                           int count);
    /* Required with `lacks_capacity`: returns true if the filter compares `request` with the `free`
     * column. */
    bool (*checks_request)(const void *state, const struct resource_request *request);

    /* The set of enum signature_part; `sign_pod` replaces it if that depends on the pod or the
     * args. 0 means that the pod cannot be batched. */
    unsigned signature;
    unsigned (*sign_pod)(const void *args, const struct pod *pod);

    /* A node's score depends on which other nodes are feasible. */
    bool normalizes_scores;
    /* The filter reads only the pod and the node's own state, never other pods. */
    bool ignores_pods;
    /* Whether pre_filter returns PRE_FILTER_SKIP depends only on the pod's spec. */
    bool skip_is_static;
    /* pre_filter may set a `retry_policy` other than RETRY_CACHEABLE. It may then run without the
     * other plugins, and twice in an attempt. Only one plugin of a profile can have this. */
    bool reads_own_state;
    /* `open` reads the typical pods of the input from the cluster's GPU tracker. */
    bool needs_typical_pods;
    /* pre_enqueue never rejects a pod that it has once accepted. */
    bool pre_enqueue_is_monotonic;
    /* Upstream fails an attempt if a profile enables the plugin at Filter without PreFilter, or at
     * Score without PreScore. */
    bool needs_pre_filter, needs_pre_score;
};
