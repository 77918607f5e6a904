/* The state that the parts of the Karpenter component share. */
#pragma once

#include "engine/autoscaling/karpenter/hosts.h"
#include "engine/autoscaling/karpenter/plan.h"
#include "engine/autoscaling/unbound_pods.h"

#define AUTOSCALER_NAME "karpenter"

/* How long a node is not disrupted after a plan has put a pod on it. */
#define NOMINATION_WINDOW (20 * SECOND)

/* A pod that was never bound. */
struct unbound_pod {
    struct pod *pod;
    int launch_count; /* of nodes that were launched for it */
    symbol_t message; /* the last reason that was recorded */
};

struct provisioner {
    struct timer timer;
    int64_t window_start, last_batch_time;
    int64_t first_bind_count, seen_failure_count; /* of pods' first attempts */
    uint64_t seen_version;                        /* of the cluster, at the last batch */
    bool has_pods, has_finite_pod;                /* in the last batch */
    UNBOUND_PODS(struct unbound_pod) unbound_pods;
};

enum disruption_method {
    METHOD_EMPTINESS,
    METHOD_DRIFT,
    METHOD_MULTI_NODE,
    METHOD_SINGLE_NODE,
    METHOD_COUNT,
};

/* A decision to remove `hosts` once the `replacements` are initialized. */
struct command {
    enum disruption_method method;
    struct host_list hosts, replacements;

    /* The replacement of a consolidation, until it is launched; `pool` is NULL for none. */
    struct launch_options options;
    uint64_t pools_version;
};

struct disruptor {
    struct timer timer;
    bool is_busy; /* the timer is set for a validation, or for the pass after a command */
    int64_t last_pass_time;
    int64_t recheck_time; /* when a pass is needed even if nothing changes */
    uint64_t seen_version, seen_eviction_version;
    bool waits_for_eviction_budget;
    /* When each method last found nothing: the version of the hosts, and the time. */
    uint64_t consolidated_versions[METHOD_COUNT];
    int64_t consolidated_times[METHOD_COUNT];

    struct command proposal; /* being validated, if it has hosts */
    VECTOR(struct command) commands;
    struct host_list candidates; /* for `listed_reason`, as of `listed_time` and `listed_version` */
    enum disruption_reason listed_reason;
    int64_t listed_time;
    uint64_t listed_version;

    int64_t last_progress_time, seen_progress_count;
    int64_t idle_command_count; /* since the load last changed */
};

/* A spot offering that was reclaimed lately. */
struct unavailable_offering {
    symbol_t type, zone;
    int64_t until;
};

struct karpenter {
    struct apiserver *api;
    const struct karpenter_settings *settings;
    symbol_t pool_key, initialized_key;
    struct taint disrupted_taint;
    const struct selector *spot_selector;

    VECTOR(struct pool *) pools; /* by descending weight, then descending name */
    struct map first_versions;   /* of NodePools and EC2NodeClasses, by descriptor and name */
    struct map node_claims;      /* by node name */
    uint64_t pools_version;
    bool are_pools_stale;

    struct host_table hosts;
    struct shape_cache shapes;
    struct topology_cache topology;
    struct plan plan;
    struct provisioner provisioner;
    struct disruptor disruptor;

    struct timer lifecycle_timer;
    bool needs_adoption, has_launched_fleet_spot;
    bool has_drifted_node; /* as of the last adoption */
    uint64_t launch_count;
    VECTOR(struct unavailable_offering) unavailable_offerings;
};

/* Returns NULL if the component is disabled. */
struct karpenter *karpenter_get(const struct apiserver *api);

static inline int64_t karpenter_get_time(const struct karpenter *karpenter)
{
    return karpenter->api->cluster->now;
}

/* provisioner.c */

void provisioner_open(struct provisioner *provisioner);
void provisioner_reconcile(struct karpenter *karpenter);

/* Opens or extends the batching window. */
void provisioner_trigger(struct karpenter *karpenter);

/* Replaces `out` with the pending pods and those that must leave nodes that are being deleted,
 * sorted. Plans must use the latest such batch. */
void provisioner_list_pods(struct karpenter *karpenter, struct batch *out);

/* `pod` must have been pending at the last provisioner_list_pods. */
struct unbound_pod *provisioner_find_pod(const struct provisioner *provisioner,
                                         const struct pod *pod);

/* Nominates the hosts on which the current plan put pods. */
void provisioner_nominate_hosts(struct karpenter *karpenter);

/* lifecycle.c */

void lifecycle_open(struct karpenter *karpenter);

/* Makes the lifecycle timer fire at this instant, to adopt, drain and delete nodes. */
void lifecycle_request_sync(struct karpenter *karpenter);

/* Adopts the nodes of the input that belong to a pool, and detects drift, if either is due. */
void lifecycle_adopt_nodes(struct karpenter *karpenter);

/* Returns the cheapest offering of `options`; `draw` breaks ties. */
const struct pool_offering *lifecycle_choose_offering(const struct karpenter *karpenter,
                                                      const struct launch_options *options,
                                                      uint64_t draw);

/* Creates a node, which is initialized after the boot time. `reason` and `detail` are recorded. */
struct host *lifecycle_launch_node(struct karpenter *karpenter,
                                   const struct launch_options *options, enum cause cause,
                                   const char *reason, const char *detail);

/* Sets whether `host` is marked for deletion, and its taint. */
void lifecycle_mark_deleting(struct karpenter *karpenter, struct host *host, bool is_deleting);

/* Drains and deletes `host`, unless that is in progress. `reason` and `detail` are recorded. */
void lifecycle_terminate_node(struct karpenter *karpenter, struct host *host, const char *reason,
                              const char *detail);

/* disruption.c */

void disruption_open(struct disruptor *disruptor);
void disruption_close(struct disruptor *disruptor);
void disruption_reconcile(struct karpenter *karpenter);

/* Terminates the nodes of the commands whose replacements are initialized. */
void disruption_advance_commands(struct karpenter *karpenter);

/* Returns true if disruption has gone on for so long without a change in load that a run without
 * an end time no longer waits for it. */
bool disruption_is_oscillating(const struct karpenter *karpenter);

/* diagnosis.c */

/* Records the "keep" and "no-pool" decisions that have changed since the last call. */
void diagnosis_record_state(struct karpenter *karpenter);
