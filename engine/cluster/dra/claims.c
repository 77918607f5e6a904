#include "engine/cluster/dra/claims.h"

#include "engine/cluster/dra/allocator.h"
#include "engine/cluster/transaction.h"

struct arena *claims_get_arena(const struct cluster *cluster)
{
    return cluster->transaction ? &cluster->transaction->arena
                                : interner_get_arena(cluster->interner);
}

struct resource_claim *claims_get_named(const struct cluster *cluster, symbol_t namespace,
                                        symbol_t name)
{
    struct resource_claim *claim = map_get(&cluster->dra->claims, namespace, name);
    if (!claim) {
        claim = ARENA_NEW(interner_get_arena(cluster->interner), struct resource_claim);
        claim->namespace = namespace;
        claim->name = name;
        map_put(&cluster->dra->claims, namespace, name, claim);
    }
    return claim;
}

/* Devices in use */

static void count_capacity(struct device_usage *usage, const struct amount *amount, int sign)
{
    EACH_IN (consumed, &usage->consumed_capacity) {
        if (consumed->name == amount->name) {
            consumed->milli =
                (int64_t)((uint64_t)consumed->milli + (uint64_t)(sign * amount->milli));
            return;
        }
    }
    VECTOR_PUSH(&usage->consumed_capacity, *amount);
}

static void count_allocation(struct cluster *cluster, const struct device_allocation *allocation,
                             int sign)
{
    EACH (device, allocation->devices) {
        if (device->has_admin_access)
            continue;
        const struct device_pool *pool = dra_get_pool(cluster, device->driver, device->pool);
        struct device_usage *usage = dra_get_usage(cluster, pool, device->device);
        *(device->is_shared ? &usage->share_count : &usage->exclusive_count) += sign;
        EACH (amount, device->consumed_capacity)
            count_capacity(usage, amount, sign);
        node_devices_invalidate(cluster, pool, DEVICE_CHANGE_USAGE);
    }
}

static void set_allocation(struct cluster *cluster, struct resource_claim *claim,
                           const struct device_allocation *allocation)
{
    if (claim->allocation == allocation)
        return;
    if (claim->allocation)
        count_allocation(cluster, claim->allocation, -1);
    claim->allocation = allocation;
    if (allocation)
        count_allocation(cluster, allocation, +1);
    cluster_bump_version(cluster);
}

/* Transactions */

struct saved_claim {
    struct resource_claim *claim;
    struct resource_claim state;
};

static void restore_claim(struct cluster *cluster, const void *data)
{
    const struct saved_claim *saved = data;
    set_allocation(cluster, saved->claim, saved->state.allocation);
    *saved->claim = saved->state;
}

void claims_log_state(struct cluster *cluster, struct resource_claim *claim)
{
    struct saved_claim saved = {claim, *claim};
    cluster_log_undo(cluster, restore_claim, &saved, sizeof saved);
}

/* Allocation and release */

/* An event without `after` reports that devices were freed. */
static void publish_claim_event(struct cluster *cluster, const struct resource_claim_object *after)
{
    cluster_publish_event(cluster, &(struct cluster_event){CLUSTER_EVENT_RESOURCE_CLAIM,
                                                           .after = after ? &after->meta : NULL});
}

static void clear_allocation(struct cluster *cluster, struct resource_claim *claim)
{
    set_allocation(cluster, claim, NULL);
    claim->reserving_pod = NULL;
    if (claim->is_deleting) {
        claim->spec = NULL;
        claim->is_deleting = false;
    }
}

void dra_deallocate_claim(struct cluster *cluster, struct resource_claim *claim)
{
    bool was_allocated = claim->allocation;
    claims_log_state(cluster, claim);
    clear_allocation(cluster, claim);
    if (was_allocated)
        publish_claim_event(cluster, NULL);
}

static void release_if_unused(struct cluster *cluster, struct resource_claim *claim)
{
    if (!dra_count_consumers(claim) && (claim->has_finalizer || claim->is_deleting))
        dra_deallocate_claim(cluster, claim);
}

static bool classes_exist(const struct dra *dra, const struct device_claim *spec)
{
    EACH (request, spec->requests)
        EACH (subrequest, request->subrequests)
            if (!dra_find_class(dra, subrequest->class_name))
                return false;
    return true;
}

bool dra_allocate_pod_claims(struct cluster *cluster, const struct pod *pod)
{
    struct allocator *allocator = cluster->dra->allocator;
    allocator->claims.count = 0;
    EACH (entry, dra_find_pod_claims(cluster->dra, pod)) {
        struct resource_claim *claim = *entry;
        if (!claim || claim->allocation)
            continue;
        if (!claim->spec || !classes_exist(cluster->dra, claim->spec))
            return false;
        VECTOR_PUSH(&allocator->claims, claim);
    }
    if (allocator->claims.count && allocator_search(allocator, pod->node) != ALLOCATION_SUCCESS)
        return false;
    for (uint32_t i = 0; i < allocator->claims.count; i++) {
        struct resource_claim *claim = allocator->claims.items[i];
        claims_log_state(cluster, claim);
        set_allocation(
            cluster, claim,
            allocator_build_allocation(allocator, i, pod->node, claims_get_arena(cluster)));
        claim->reserving_pod = pod;
        claim->has_finalizer = true;
    }
    return true;
}

void dra_confirm_pod_claims(struct cluster *cluster, const struct pod *pod)
{
    EACH (entry, dra_find_pod_claims(cluster->dra, pod)) {
        struct resource_claim *claim = *entry;
        if (!claim)
            continue;
        claims_log_state(cluster, claim);
        claim->reserving_pod = NULL;
        if (claim->object)
            publish_claim_event(cluster, claim->object);
    }
}

/* Consumers */

void claims_add_consumer(struct cluster *cluster, const struct pod *pod)
{
    if (!dra_pod_uses_devices(cluster, pod) || dra_is_rolling_back(cluster))
        return;
    const struct pod_claims *claims = dra_resolve_pod_claims(cluster, pod);
    EACH (claim, claims) {
        if (*claim) {
            claims_log_state(cluster, *claim);
            (*claim)->consumer_count++;
        }
    }
    if (cluster->transaction)
        dra_allocate_pod_claims(cluster, pod);
}

void claims_remove_consumer(struct cluster *cluster, const struct pod *pod)
{
    const struct pod_claims *claims = dra_find_pod_claims(cluster->dra, pod);
    if (!claims || dra_is_rolling_back(cluster))
        return;
    EACH (entry, claims) {
        struct resource_claim *claim = *entry;
        if (!claim)
            continue;
        claims_log_state(cluster, claim);
        claim->consumer_count--;
        /* An assumed pod is not in reservedFor yet, and Unreserve raises no event. */
        if (pod->scheduled_at != NEVER)
            release_if_unused(cluster, claim);
        else if (claim->reserving_pod && !claim->consumer_count)
            clear_allocation(cluster, claim);
    }
}

/* Objects */

void dra_set_unknown_consumers(struct cluster *cluster, const struct object *object, int32_t count)
{
    struct resource_claim *claim = claims_get_named(cluster, object->namespace, object->name);
    claim->unknown_consumer_count = count;
    release_if_unused(cluster, claim);
}

void claims_set_object(struct cluster *cluster, const struct object *key,
                       const struct resource_claim_object *after)
{
    struct resource_claim *claim = claims_get_named(cluster, key->namespace, key->name);
    claims_log_state(cluster, claim);
    cluster_bump_version(cluster);
    if (after) {
        claim->object = after;
        claim->spec = after->spec;
        /* A manifest without a status keeps the live one, and so does a recording's update. */
        if (after->allocation && !(claim->allocation && claim->consumer_count)) {
            set_allocation(cluster, claim, after->allocation);
            claim->has_finalizer = after->has_finalizer;
            claim->unknown_consumer_count = (int32_t)LIST_COUNT(after->reserved_for);
        }
    }
    claim->is_deleting = !after || after->meta.deleting;
    if (!claim->is_deleting) {
        publish_claim_event(cluster, after);
        return;
    }
    cluster->may_gate_again = true;
    if (!claim->allocation || !dra_count_consumers(claim))
        dra_deallocate_claim(cluster, claim);
}

/* Checks */

/* Adds `sign` to the counts that the live state of `claim` accounts for. */
static void count_claim(struct cluster *cluster, const struct resource_claim *claim, int sign)
{
    if (claim->allocation)
        count_allocation(cluster, claim->allocation, sign);
}

static void count_all_claims(struct cluster *cluster, int sign)
{
    EACH_ENTRY (entry, &cluster->dra->claims)
        count_claim(cluster, entry->value, sign);
    EACH_IN (node, &cluster->nodes)
        EACH_IN (pod, &(*node)->pods)
            EACH (claim, dra_find_pod_claims(cluster->dra, *pod)) {
                if (!*claim)
                    continue;
                (*claim)->consumer_count += sign;
                if ((*claim)->is_generated)
                    count_claim(cluster, *claim, sign);
            }
}

/* Subtracts what the claims and the placed pods account for, which must leave zeros. */
bool claims_check(struct cluster *cluster, struct error *error)
{
    const char *inconsistent = NULL;
    count_all_claims(cluster, -1);
    EACH_ENTRY (entry, &cluster->dra->claims)
        if (((const struct resource_claim *)entry->value)->consumer_count)
            inconsistent = entry->b;
    EACH_ENTRY (entry, &cluster->dra->usages) {
        const struct device_usage *usage = entry->value;
        if (device_usage_is_allocated(usage))
            inconsistent = entry->b;
        EACH_IN (consumed, &usage->consumed_capacity)
            if (consumed->milli)
                inconsistent = entry->b;
    }
    count_all_claims(cluster, +1);
    return !inconsistent || error_set(error, "%s: inconsistent device allocation", inconsistent);
}
