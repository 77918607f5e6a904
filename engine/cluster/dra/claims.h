/* The state of ResourceClaims. A claim's consumers are the placed pods that refer to it. When the
 * last one leaves its node, the claim is deallocated at once, in a transaction too. */
#pragma once

#include "engine/base/error.h"
#include "engine/cluster/dra/dra.h"

/* There is one record for each name that an object or a pod has used, and one for each claim that
 * is generated for a pod. */
struct resource_claim {
    symbol_t namespace, name;
    const struct resource_claim_object *object; /* NULL for a generated claim */
    const struct device_claim *spec;            /* NULL if the claim does not exist */
    const struct device_allocation *allocation;
    const struct pod *reserving_pod; /* it made `allocation`, and has not passed PreBind */
    int32_t consumer_count;
    int32_t unknown_consumer_count; /* entries of reservedFor that are not pods of the run */
    bool is_generated, is_deleting, has_finalizer;
};

/* One claim for each entry of spec.resourceClaims, followed by the claim for the pod's extended
 * resources if it has one. An item is NULL if the pod's status says that it needs no claim. */
struct pod_claims {
    size_t count;
    struct resource_claim *items[];
};

static inline int32_t dra_count_consumers(const struct resource_claim *claim)
{
    return claim->consumer_count + claim->unknown_consumer_count;
}

/* Returns true if `pod` has resource claims, or requests an extended resource of a DeviceClass. */
bool dra_pod_uses_devices(const struct cluster *cluster, const struct pod *pod);

/* Returns the claims of `pod`, after generating those whose template exists. A transaction's
 * placeholder gets its own generated claims. */
const struct pod_claims *dra_resolve_pod_claims(struct cluster *cluster, const struct pod *pod);

/* Returns the claims that were resolved for `pod`, or NULL. */
static inline const struct pod_claims *dra_find_pod_claims(const struct dra *dra,
                                                           const struct pod *pod)
{
    return pod->id < dra->claims_by_pod.count ? dra->claims_by_pod.items[pod->id] : NULL;
}

/* Allocates the unallocated claims of `pod` on pod->node. Returns false if that is impossible. In
 * a transaction, putting a pod on a node does this. */
bool dra_allocate_pod_claims(struct cluster *cluster, const struct pod *pod);

/* Completes the allocations that dra_allocate_pod_claims made for `pod`. */
void dra_confirm_pod_claims(struct cluster *cluster, const struct pod *pod);

/* Clears the allocation of `claim`. */
void dra_deallocate_claim(struct cluster *cluster, struct resource_claim *claim);

/* Sets the `unknown_consumer_count` of the claim `object`, and releases it if it has no consumer.
 */
void dra_set_unknown_consumers(struct cluster *cluster, const struct object *object, int32_t count);

/* Internal to engine/cluster/dra. */

/* `after` is NULL for a deletion. */
void claims_set_object(struct cluster *cluster, const struct object *key,
                       const struct resource_claim_object *after);
void claims_add_consumer(struct cluster *cluster, const struct pod *pod);
void claims_remove_consumer(struct cluster *cluster, const struct pod *pod);
bool claims_check(struct cluster *cluster, struct error *error);

/* Returns the arena for state that a rollback discards, if a transaction is open. */
struct arena *claims_get_arena(const struct cluster *cluster);
struct resource_claim *claims_get_named(const struct cluster *cluster, symbol_t namespace,
                                        symbol_t name);

/* Makes a rollback restore the current state of `claim`. */
void claims_log_state(struct cluster *cluster, struct resource_claim *claim);
