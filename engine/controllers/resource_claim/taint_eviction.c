#include "engine/controllers/resource_claim/taint_eviction.h"

#include "engine/cluster/dra/claims.h"

struct eviction_timer {
    struct timer timer;
    struct pod *pod;
};

static bool has_no_execute_taint(const struct object *object)
{
    if (!object)
        return false;
    if (object->kind == KIND_DEVICE_TAINT_RULE)
        return ((const struct device_taint_rule_object *)object)->taint.effect == EFFECT_NO_EXECUTE;
    const struct slice_devices *devices =
        ((const struct resource_slice_object *)object)->spec.devices;
    EACH (device, devices)
        EACH (taint, device->taints)
            if (taint->effect == EFFECT_NO_EXECUTE)
                return true;
    return false;
}

void taint_eviction_handle_object(struct taint_eviction *eviction, const struct object *after)
{
    eviction->has_seen_taint |= has_no_execute_taint(after);
    /* A new slice can also bring a device under a rule, or replace a tainted generation. */
    eviction->needs_sync |= eviction->has_seen_taint;
}

/* Returns how long `tolerations` tolerate `taint`. Only those that name NoExecute count. */
static int64_t get_tolerated_duration(const struct tolerations *tolerations,
                                      const struct taint *taint)
{
    int64_t shortest = NEVER;
    EACH (toleration, tolerations) {
        if (toleration->effect != EFFECT_NO_EXECUTE || !toleration_matches_taint(toleration, taint))
            continue;
        if (toleration->duration == NEVER)
            return NEVER;
        shortest = MIN(shortest, toleration->duration);
    }
    return shortest == NEVER ? 0 : shortest;
}

static int64_t get_newest_generation(const struct device_pool *pool)
{
    int64_t generation = INT64_MIN;
    EACH_IN (slice, &pool->members.slices)
        generation = MAX(generation, (*slice)->spec.generation);
    return generation;
}

/* Returns the taints of the device `name` in the newest generation of `pool`. */
static const struct taints *find_taints(const struct cluster *cluster,
                                        const struct device_pool *pool, symbol_t name)
{
    int64_t generation = get_newest_generation(pool);
    EACH_IN (slice, &pool->members.slices)
        EACH (device, (*slice)->spec.devices)
            if (device->name == name && (*slice)->spec.generation == generation)
                return dra_get_device_taints(cluster, pool, device);
    return NULL;
}

static int64_t get_eviction_time(const struct taint_eviction *eviction,
                                 const struct cluster *cluster,
                                 const struct allocated_device *device)
{
    const struct device_pool *pool = dra_get_pool(cluster, device->driver, device->pool);
    const struct taints *taints = find_taints(cluster, pool, device->device);
    int64_t earliest = NEVER;
    EACH (taint, taints) {
        if (taint->effect != EFFECT_NO_EXECUTE)
            continue;
        size_t added = map_get_index(&eviction->added_times,
                                     dra_get_usage(cluster, pool, device->device), taint->key);
        int64_t time = time_add(added == MAP_NO_INDEX ? cluster->now : (int64_t)added,
                                get_tolerated_duration(device->tolerations, taint));
        earliest = MIN(earliest, time);
    }
    return earliest;
}

static void evict_pod(struct apiserver *api, struct timer *timer)
{
    struct pod *pod = CONTAINER_OF(timer, struct eviction_timer, timer)->pod;
    if (!pod_has_ended(pod))
        apiserver_delete_pod(
            api, pod, POD_EVICTED, GRACE_PERIOD_DEFAULT,
            intern_string(api->interner, "Device Taint manager: deleting due to NoExecute taint"));
}

void taint_eviction_check_pod(struct taint_eviction *eviction, struct apiserver *api,
                              struct pod *pod)
{
    if (!eviction->has_seen_taint)
        return;
    int64_t earliest = NEVER;
    const struct pod_claims *claims = dra_find_pod_claims(api->cluster->dra, pod);
    EACH (claim, claims)
        EACH (device, (*claim && (*claim)->allocation ? (*claim)->allocation->devices : NULL)) {
            int64_t time = get_eviction_time(eviction, api->cluster, device);
            earliest = MIN(earliest, time);
        }
    struct eviction_timer *entry = map_get(&eviction->timers, pod, NULL);
    if (!entry && earliest == NEVER)
        return;
    if (!entry && !api->cluster->now && earliest > 0 && pod->object->meta.from_cluster)
        apiserver_add_caveat(api, CAVEAT_ASSUMED, NULL,
                             "tolerationSeconds for a NoExecute device taint counts from the start "
                             "of the run, not from its timeAdded, so pods are evicted late.");
    if (!entry) {
        entry = ARENA_NEW(interner_get_arena(api->interner), struct eviction_timer);
        *entry = (struct eviction_timer){{.fire = evict_pod}, pod};
        map_put(&eviction->timers, pod, NULL, entry);
    }
    /* A replacement that gets the tainted device is evicted in turn, indefinitely. It is evicted
     * after it has been bound for a second, so that simulated time advances. */
    bool is_new = pod->scheduled_at == api->cluster->now && !pod->object->node_name;
    timer_set_with_cause(api, &entry->timer, TIMER_REACTION,
                         is_new ? MAX(earliest, api->cluster->now + SECOND) : earliest,
                         is_new ? CAUSE_RECURRING : CAUSE_INHERITED);
}

/* Adds the NoExecute taints of `pool` to `times`, with their earlier times if they have them. */
static void record_added_times(const struct taint_eviction *eviction, const struct cluster *cluster,
                               const struct device_pool *pool, struct map *times)
{
    EACH_IN (slice, &pool->members.slices)
        EACH (device, (*slice)->spec.devices) {
            const struct taints *taints = dra_get_device_taints(cluster, pool, device);
            EACH (taint, taints) {
                if (taint->effect != EFFECT_NO_EXECUTE)
                    continue;
                const struct device_usage *usage = dra_get_usage(cluster, pool, device->name);
                size_t added = map_get_index(&eviction->added_times, usage, taint->key);
                map_put_index(times, usage, taint->key,
                              added == MAP_NO_INDEX ? (size_t)cluster->now : added);
            }
        }
}

void taint_eviction_sync(struct taint_eviction *eviction, struct apiserver *api)
{
    if (!eviction->needs_sync)
        return;
    eviction->needs_sync = false;
    struct map times = {0};
    EACH_ENTRY (entry, &api->cluster->dra->pools)
        record_added_times(eviction, api->cluster, entry->value, &times);
    map_free(&eviction->added_times);
    eviction->added_times = times;
    EACH_IN (node, &api->cluster->nodes)
        EACH_IN (pod, &(*node)->pods)
            if ((*pod)->status == POD_RUNNING)
                taint_eviction_check_pod(eviction, api, *pod);
}

void taint_eviction_free(struct taint_eviction *eviction)
{
    map_free(&eviction->added_times);
    map_free(&eviction->timers);
}
