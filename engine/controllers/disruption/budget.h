/* Internals shared by the files of the disruption controller. */
#pragma once

#include "engine/apiserver/apiserver.h"
#include "engine/model/admission_objects.h"

/* The pods that match a budget and have the same owner. */
struct owner_pods {
    const struct owner *owner;
    int32_t pod_count;                      /* including completed and failed pods */
    int32_t active_count, max_active_count; /* non-terminating pods: current and peak */
};

struct budget_status {
    int32_t healthy, desired, allowed;
};

/* Valid until a pod of the budget or the scale version changes. */
struct status_cache {
    bool is_valid;
    uint64_t scale_version;
    struct budget_status status;
    symbol_t refusal; /* NULL until an eviction is refused */
};

struct budget {
    const struct budget_object *object; /* NULL after deletion */
    int32_t healthy;
    VECTOR(struct owner_pods) owners; /* maintained only if budget_needs_replicas() */
    int32_t expected_offset; /* corrects the estimated replicas of owners that the input lacks */
    bool always_fails;       /* the dumped sync failure has no cause in the input */
    struct status_cache cache;
    struct budget *next_in_namespace;
};

struct disruption_controller {
    struct apiserver *api;
    VECTOR(struct budget *) budgets; /* including deleted ones */
    struct map by_object;
    struct map by_namespace; /* chains of the budgets for which budget_needs_replicas() holds */
    struct map unscalable_owners; /* by namespace and owner, as dumped sync failures show */
};

static inline bool is_pod_healthy(const struct pod *pod)
{
    return pod->ready && !pod->terminating;
}

static inline bool budget_needs_replicas(const struct budget_object *object)
{
    return object->max_unavailable.given || object->min_available.percent;
}

/* budget.c */

/* `sign` is +1 to add `pod` to the counts of `budget`, or -1 to remove it. */
void budget_count_pod(const struct apiserver *api, struct budget *budget, const struct pod *pod,
                      int sign);

struct scale budget_get_owner_scale(const struct apiserver *api, const struct budget *budget,
                                    const struct owner_pods *owned);

/* Returns the owner of a pod of `budget` that has no scale subresource, or NULL. */
const struct owner *budget_find_unscalable_owner(const struct apiserver *api,
                                                 const struct budget *budget);

/* Returns the sum of the replicas of the distinct workloads of the pods of `budget`. An owner that
 * is missing from the input counts with its peak number of pods. */
int64_t budget_get_expected_pod_count(const struct apiserver *api, const struct budget *budget);

struct budget_status budget_compute_status(const struct apiserver *api,
                                           const struct budget *budget);

/* Returns the result of budget_compute_status, from the cache if that is valid. */
struct budget_status budget_get_status(const struct apiserver *api, const struct budget *budget);

/* Returns the error message of an eviction of `pod`, or NULL if `budget` allows it. */
symbol_t budget_get_refusal(const struct apiserver *api, struct budget *budget,
                            const struct pod *pod);

/* dumped_status.c */

/* `state` is the controller. */
void budgets_restore_dumped_statuses(void *state);
