/* Topology spread and pod affinity as Karpenter plans them. It differs from the scheduler: the node
 * may not exist yet, so a rule narrows the domains of a claim, and preferences are required until
 * they are relaxed. Upstream: provisioning/scheduling/topology.go and topologygroup.go. */
#pragma once

#include "engine/autoscaling/karpenter/hosts.h"
#include "engine/autoscaling/karpenter/requirements.h"

/* The pods that one rule selects, counted by domain. */
struct topology_group;

/* The groups that constrain a pod. */
struct topology_groups {
    struct topology_group **items;
    uint32_t count;
};

/* The groups of the pods with one class and one set of rules. */
struct group_list {
    struct topology_groups own;
    struct topology_groups inverse; /* those through which the pods repel others */
};

/* A zeroed cache is empty. */
struct topology_cache {
    struct map groups;     /* by specification */
    struct map by_matcher; /* the first of a chain of groups */
    struct map lists;      /* by pod class and rules */
    VECTOR(struct topology_group *) all_groups;
    struct arena arena;
    uint64_t batch_id;
    bool has_anti_affinity; /* some pod has had a required term; clearing keeps it */
};

/* A host, or a claim of `pool` with `requirements`. */
struct topology_target {
    const struct host *host;
    struct pool *pool;
    const struct requirements *requirements;
    struct planned_usage *usage;
};

void topology_cache_clear(struct topology_cache *cache);

/* Returns the value for `pod->groups`, which is valid until the cache is cleared. */
const struct group_list *topology_get_group_list(struct karpenter *karpenter,
                                                 const struct batch_pod *pod);

/* Makes every plan until the next call count pods for the rules of `pods`. */
void topology_set_batch(struct karpenter *karpenter, const struct batch *pods);

/* Makes the current plan count pods for `groups` too. Call it before a pod is placed. */
void topology_add_candidate_groups(struct karpenter *karpenter, const struct group_list *groups);

/* Returns the groups of the rules of `pod`, and of other pods' anti-affinity that selects it. They
 * are valid until the next plan. */
struct topology_groups topology_list_groups(struct karpenter *karpenter,
                                            const struct batch_pod *pod);

/* Returns the first of `groups` that keeps `pod` from `target`, or NULL. For a claim, it also
 * narrows `target->requirements` to the allowed domains. */
const struct topology_group *topology_restrict(struct karpenter *karpenter,
                                               struct topology_groups groups,
                                               const struct batch_pod *pod,
                                               struct topology_target *target);

/* Counts `pod` as placed on `target`. */
void topology_record_pod(struct karpenter *karpenter, const struct batch_pod *pod,
                         const struct topology_target *target);

/* Appends the type and the key of `group`. */
void topology_describe_group(const struct topology_group *group, struct string_buffer *out);
