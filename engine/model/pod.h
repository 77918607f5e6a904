/* A pod as the input or a controller's template describes it. It consists of a few pointers to
 * shared structs, which keeps memory use low and lets all pods that share a struct reuse results
 * computed for it. */
#pragma once

#include "engine/model/object.h"
#include "engine/model/resources.h"
#include "engine/model/selector.h"
#include "engine/model/taint.h"
#include "engine/model/well_known_names.h"

enum container_role {
    CONTAINER_REGULAR,
    CONTAINER_INIT,
    CONTAINER_SIDECAR, /* an init container with restartPolicy Always */
};

enum restart_policy {
    RESTART_ALWAYS,
    RESTART_ON_FAILURE,
    RESTART_NEVER,
};

enum preemption_policy {
    PREEMPTION_UNSET, /* until admission; it then acts as PREEMPT_LOWER_PRIORITY */
    PREEMPT_LOWER_PRIORITY,
    PREEMPT_NEVER,
};

NO_PADDING_BEGIN
struct container {
    symbol_t name;
    const struct amounts *requests, *limits;
    /* The requests reported in the status during a resize; NULL if equal to `requests`. */
    const struct amounts *status_requests;
    enum container_role role;
    int32_t unused;
};

/* Init containers come first, in declaration order. Shared, not interned. */
LIST_OF(containers, struct container);

/* Shared, not interned. */
struct pod_resources {
    const struct containers *containers;
    const struct amounts *requests, *limits; /* pod-level resources */
    const struct amounts *overhead;
    /* Totals from the status during a resize, which replace those of the fields above. */
    const struct amounts *status_totals;
    /* The pod-level amounts as written, if their defaults depend on LimitRanges. */
    const struct amounts *given_requests, *given_limits;
};

/* A host port of a regular or sidecar container, with defaults applied. */
struct host_port {
    symbol_t address, protocol;
    int64_t port;
};

LIST_OF(host_ports, struct host_port);

/* A term of pod affinity or anti-affinity. */
struct pod_term {
    const struct selector *selector;
    const struct symbols *namespaces;
    const struct selector *namespace_selector;
    symbol_t topology_key;
    /* Admission merges these into `selector`; the scheduler does not read them. */
    const struct symbols *match_label_keys, *mismatch_label_keys;
    int64_t weight; /* 0 in a required term */
};

LIST_OF(pod_terms, struct pod_term);

enum term_list {
    TERMS_REQUIRED_AFFINITY,
    TERMS_REQUIRED_ANTI_AFFINITY,
    TERMS_PREFERRED_AFFINITY,
    TERMS_PREFERRED_ANTI_AFFINITY,
    TERM_LIST_COUNT,
};

struct spread_constraint {
    const struct selector *selector;
    symbol_t topology_key;
    const struct symbols *match_label_keys;
    int32_t max_skew;
    int32_t min_domains;  /* 0 if unset */
    bool soft;            /* ScheduleAnyway */
    bool ignore_affinity; /* nodeAffinityPolicy Ignore */
    bool honor_taints;    /* nodeTaintsPolicy Honor */
    char unused[5];
};

LIST_OF(spread_constraints, struct spread_constraint);

/* An entry of spec.resourceClaims, or of status.resourceClaimStatuses. */
struct pod_claim_ref {
    symbol_t name, claim_name, template_name;
};

LIST_OF(pod_claim_refs, struct pod_claim_ref);

/* The spec fields that replicas share, except resources and volumes. Interned. */
struct pod_rules {
    symbol_t scheduler_name; /* never NULL */
    symbol_t priority_class, runtime_class;
    const struct symbols *gates;
    const struct labels *node_selector;
    const struct node_selector *required_nodes;
    const struct node_preferences *preferred_nodes;
    const struct tolerations *tolerations;
    const struct pod_terms *terms[TERM_LIST_COUNT];
    const struct spread_constraints *spread;
    const struct host_ports *ports;
    const struct symbols *images;        /* one per container; ":latest" is appended if untagged */
    const struct symbols *image_volumes; /* their references, tagged like `images` */
    const struct symbols *node_features; /* those that its node must declare */
    const struct gpu_request *gpu;       /* parsed from annotations; see gpu.h */
    const struct pod_claim_refs *resource_claims;
    int64_t grace_period;
    int64_t active_deadline; /* NEVER if unset */
    int32_t priority;
    enum preemption_policy preemption_policy;
    enum restart_policy restart_policy;
    bool has_priority; /* spec.priority is set */
    bool host_network;
    bool has_local_storage; /* a hostPath or emptyDir on disk, not annotated as safe to evict */
    char unused;
};

struct pod_spec {
    const struct pod_rules *rules;
    const struct pod_resources *resources;
    const struct pod_volumes *volumes; /* scheduling-related volumes only; see storage.h */
};
NO_PADDING_END

enum pod_phase {
    PHASE_PENDING,
    PHASE_RUNNING,
    PHASE_SUCCEEDED,
    PHASE_FAILED,
    PHASE_UNKNOWN,
};

/* What a pod's containers do once it is bound. */
enum pod_health {
    HEALTH_UNSET, /* healthy, unless a dump shows otherwise */
    HEALTH_HEALTHY,
    HEALTH_NEVER_READY,
    HEALTH_CRASH_LOOP,   /* never Ready, and never completes */
    HEALTH_NEVER_STARTS, /* the same, and its phase stays Pending */
};

static inline bool pod_health_is_failing(enum pod_health health)
{
    return health >= HEALTH_NEVER_READY;
}

/* The pod's status in the input. Times are Unix seconds, 0 if absent. */
struct pod_history {
    int64_t created, started, finished;
    int64_t ready_since, unready_since;
    int64_t deletion_deadline;
    symbol_t nominated_node;
    const struct pod_claim_refs *claim_statuses;
    symbol_t extended_claim; /* the claim for its extended resources */
    enum pod_phase phase;
    enum pod_health health; /* what the container statuses show */
    int32_t restarts;
    bool unschedulable; /* the scheduler has tried it and failed */
    bool spec_updated;  /* since its creation, as by a resize */
    bool not_ready;     /* the Ready condition is present and not True */
    bool preempted;     /* has a DisruptionTarget condition set by the scheduler */
    bool evicted;       /* has one set by the eviction API or the taint eviction controller */
};

struct pod_object {
    struct object meta;
    struct pod_spec spec;
    symbol_t node_name;
    symbol_t recorded_node;
    int64_t duration; /* NEVER if it runs until deleted */
    enum pod_health health;
    int32_t completion_index;          /* for deferred_labels.h */
    const struct pod_history *history; /* NULL if the input has no status */
};

/* Returns true if the node with `name` and `labels` matches the nodeSelector and the required node
 * affinity of `rules`. */
static inline bool pod_rules_accept_node(const struct pod_rules *rules, symbol_t name,
                                         const struct labels *labels)
{
    return labels_contain(labels, rules->node_selector) &&
           node_selector_matches(rules->required_nodes, name, labels);
}

static inline bool host_ports_conflict(const struct host_port *a, const struct host_port *b)
{
    return a->port == b->port && a->protocol == b->protocol &&
           (a->address == b->address || a->address == address_any || b->address == address_any);
}
