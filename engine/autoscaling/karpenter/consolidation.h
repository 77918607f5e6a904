/* Which nodes may be disrupted, and whether a set of them can be removed or replaced. Upstream:
 * disruption/types.go, helpers.go and consolidation.go. The hosts must be refreshed. */
#pragma once

#include "engine/autoscaling/karpenter/internal.h"

/* What keeps a node from being a candidate, apart from its pods' budgets and its pool's. */
enum node_blocker {
    BLOCKER_NONE,
    BLOCKER_NOT_INITIALIZED,
    BLOCKER_DELETING,
    BLOCKER_PROTECTED_NODE,
    BLOCKER_PROTECTED_POD,
    BLOCKER_NOT_DRIFTED,
    BLOCKER_NOT_EMPTY,
    BLOCKER_DISABLED,
    BLOCKER_ONLY_WHEN_EMPTY,
    BLOCKER_UNKNOWN_TYPE,
    BLOCKER_NOMINATED,
    BLOCKER_RECENT_POD_EVENT,
};

/* Returns what keeps the managed `host` from being disrupted for `reason` at `now`. If time alone
 * ends that, lowers `*end_time` to the time at which it does. */
enum node_blocker host_find_blocker(const struct host *host, enum disruption_reason reason,
                                    int64_t now, int64_t *end_time);

/* Returns a pod of `host` whose PodDisruptionBudgets prevent a disruption for `reason`, or NULL.
 * Appends the cause to `message`, which may be NULL. */
const struct pod *host_find_unevictable_pod(const struct karpenter *karpenter,
                                            const struct host *host, enum disruption_reason reason,
                                            struct string_buffer *message);

/* Returns how many more nodes of `pool` may be disrupted for `reason`. Lowers `*change_time` to the
 * next time at which a schedule changes that. */
int pool_get_allowed_disruptions(const struct pool *pool, enum disruption_reason reason,
                                 int64_t *change_time);

enum consolidation_result {
    CONSOLIDATION_DELETE,
    CONSOLIDATION_REPLACE, /* with the only claim of the plan, whose options are narrowed */
    CONSOLIDATION_UNPLACED_POD,
    CONSOLIDATION_UNINITIALIZED_NODE,
    CONSOLIDATION_SEVERAL_CLAIMS,
    CONSOLIDATION_NOT_CHEAPER,
    CONSOLIDATION_SPOT_DISABLED,
    CONSOLIDATION_FEW_SPOT_TYPES,
    CONSOLIDATION_MIN_VALUES,
};

/* Plans for `pods` and for those of the `count` `hosts`, without comparing prices. Returns one of
 * the first five results. Only for REASON_DRIFTED is a plan with several claims complete. */
enum consolidation_result consolidation_plan(struct karpenter *karpenter, const struct batch *pods,
                                             struct host *const *hosts, size_t count,
                                             enum disruption_reason reason);

/* The same, but a replacement must be cheaper than `hosts`. */
enum consolidation_result consolidation_evaluate(struct karpenter *karpenter,
                                                 const struct batch *pods,
                                                 struct host *const *hosts, size_t count);

/* Returns true if consolidation_evaluate would delete or replace `hosts`; the current plan is then
 * the same. Much faster otherwise. */
bool consolidation_is_possible(struct karpenter *karpenter, const struct batch *pods,
                               struct host *const *hosts, size_t count);
