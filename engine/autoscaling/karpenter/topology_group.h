/* The domains of a topology group and their counts of bound pods, which are cached across plans.
 * Private to topology.c. */
#pragma once

#include "engine/autoscaling/karpenter/internal.h"

enum group_type {
    GROUP_SPREAD,
    GROUP_AFFINITY,
    GROUP_ANTI_AFFINITY,
    GROUP_INVERSE, /* counts the pods whose required anti-affinity selects those of `matcher` */
};

NO_PADDING_BEGIN
/* Interned. The node filter is empty unless the type is GROUP_SPREAD. */
struct group_spec {
    struct matcher *matcher;
    symbol_t key;
    const struct labels *node_selector;
    const struct node_selector *required_nodes;
    const struct selector *claim_filter; /* those two, as requirements */
    const struct tolerations *tolerations;
    enum group_type type;
    int32_t max_skew, min_domains;
    int32_t honors_taints;
};
NO_PADDING_END

struct domain {
    symbol_t value;
    const struct selector *selector; /* requires `value` */
    uint64_t hash;
    int32_t bound_count; /* on the nodes that are not being deleted */
    int32_t count;       /* in the current plan */
};

struct topology_group {
    const struct group_spec *spec;
    struct topology_group *next;      /* with the same matcher */
    const struct node_counts *source; /* NULL if no pod was ever counted */
    const struct topology *topology;  /* NULL if the key is the hostname, which has no `domains` */
    VECTOR(struct domain) domains;
    uint32_t pool_domain_count; /* the first of `domains` are those of the pools */
    int32_t bound_total, total;
    uint64_t nodes_version, version;
    uint64_t plan_id;                     /* of the last plan that activated the group */
    uint64_t batch_id, candidate_plan_id; /* of the last batch and plan with a pod that has it */
};

/* The pods of `group` that a plan has put on one host or claim. */
struct planned_count {
    const struct topology_group *group;
    struct planned_count *next;
    int32_t count;
};

struct topology_group *topology_get_group(struct karpenter *karpenter,
                                          const struct group_spec *spec);

/* Resets the counts of `group` to the bound pods that the current plan does not move, unless the
 * plan already uses `group`. */
void topology_activate_group(struct karpenter *karpenter, struct topology_group *group);

/* Returns the domain `value` of `group`, and adds it if it is new. */
struct domain *topology_get_domain(struct karpenter *karpenter, struct topology_group *group,
                                   symbol_t value);

/* Returns NULL if `node` is in no domain of `group`. */
struct domain *topology_find_node_domain(const struct topology_group *group,
                                         const struct node *node);

/* Returns true if `node` passes the node filter of `group`. */
bool topology_group_counts_node(const struct topology_group *group, const struct node *node);
