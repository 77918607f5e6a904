/* Which node groups share a scale-up. Upstream: processors/nodegroupset. */
#include "engine/autoscaling/cluster_autoscaler/internal.h"

#include <math.h>

#define MAX_ALLOCATABLE_DIFFERENCE 0.05
#define MAX_FREE_DIFFERENCE 0.05
#define MAX_MEMORY_CAPACITY_DIFFERENCE 0.015

/* The labels that upstream ignores: generic ones, then those of its AWS, GCE and Azure providers.
 */
static const char *const ignored_labels[] = {
    "kubernetes.io/hostname",
    "topology.kubernetes.io/zone",
    "topology.kubernetes.io/region",
    "failure-domain.beta.kubernetes.io/zone",
    "failure-domain.beta.kubernetes.io/region",
    "beta.kubernetes.io/fluentd-ds-ready",
    "kops.k8s.io/instancegroup",
    "alpha.eksctl.io/instance-id",
    "alpha.eksctl.io/nodegroup-name",
    "eks.amazonaws.com/nodegroup",
    "k8s.amazonaws.com/eniConfig",
    "lifecycle",
    "topology.ebs.csi.aws.com/zone",
    "topology.gke.io/zone",
    "agentpool",
    "kubernetes.azure.com/agentpool",
    "topology.disk.csi.azure.com/zone",
    "aksEngineVersion",
    "creationSource",
    "poolName",
    "resourceNameSuffix",
    "kubernetes.azure.com/consolidated-additional-properties",
    "kubernetes.azure.com/node-image-version",
};

static bool is_within_ratio(double a, double b, double ratio)
{
    return fabs(a - b) <= MAX(a, b) * ratio;
}

/* Returns true if each amount of `a` is in `b`, within `memory_ratio` or else `other_ratio`. */
static bool contains_similar_amounts(const struct amounts *a, const struct amounts *b,
                                     double memory_ratio, double other_ratio)
{
    EACH (amount, a)
        if (!is_within_ratio((double)amount->milli, (double)amounts_get(b, amount->name),
                             amount->name == resource_memory ? memory_ratio : other_ratio))
            return false;
    return true;
}

static bool is_label_ignored(const struct autoscaler *autoscaler, const struct node_pool *pool,
                             symbol_t key)
{
    for (size_t i = 0; i < COUNT_OF(ignored_labels); i++)
        if (strcmp(key, ignored_labels[i]) == 0)
            return true;
    /* The real nodes of a dump's group do not have LABEL_POOL. */
    return symbols_contain(autoscaler->settings->balancing_ignore_labels, key) ||
           (pool->group_label && strcmp(key, LABEL_POOL) == 0);
}

/* Returns true if `b` matches every resource and label of `a`. */
static bool contains_similar_template(struct scan *scan, struct group_state *a,
                                      struct group_state *b)
{
    struct node_state a_state = get_simulated_state(scan, a);
    struct node_state b_state = get_simulated_state(scan, b);
    if (!contains_similar_amounts(a_state.allocatable, b_state.allocatable,
                                  MAX_ALLOCATABLE_DIFFERENCE, MAX_ALLOCATABLE_DIFFERENCE) ||
        !contains_similar_amounts(get_pool_capacity(a->pool), get_pool_capacity(b->pool),
                                  MAX_MEMORY_CAPACITY_DIFFERENCE, 0))
        return false;
    EACH (label, a_state.labels)
        if (labels_get(b_state.labels, label->key) != label->value &&
            !is_label_ignored(scan->autoscaler, a->pool, label->key))
            return false;
    return true;
}

bool groups_are_similar(struct scan *scan, struct group_state *a, struct group_state *b)
{
    for (enum resource_slot slot = SLOT_CPU; slot <= SLOT_MEMORY; slot++)
        if (!is_within_ratio(a->template_free[slot], b->template_free[slot], MAX_FREE_DIFFERENCE))
            return false;
    return a->pool == b->pool ||
           (contains_similar_template(scan, a, b) && contains_similar_template(scan, b, a));
}
