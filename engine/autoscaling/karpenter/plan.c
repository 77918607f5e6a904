#include "engine/autoscaling/karpenter/pod_attempt.h"
#include "engine/cluster/storage/storage.h"

#include <math.h>

struct planned_port {
    const struct host_port *port;
    struct planned_port *next;
};

void plan_free(struct plan *plan)
{
    VECTOR_FREE(&plan->candidates.list);
    VECTOR_FREE(&plan->queue.pods);
    VECTOR_FREE(&plan->claims);
    VECTOR_FREE(&plan->placements);
    VECTOR_FREE(&plan->unplaced.pods);
    arena_free(&plan->arena);
}

/* Usage */

static bool has_planned_port_conflict(const struct planned_usage *usage,
                                      const struct pod_shape *shape)
{
    for (const struct planned_port *used = usage->ports; used; used = used->next)
        if (ports_conflict(shape->rules->ports, used->port))
            return true;
    return false;
}

static void add_planned_port(struct plan *plan, struct planned_usage *usage,
                             const struct host_port *port)
{
    struct planned_port *entry = arena_alloc(&plan->arena, sizeof *entry);
    *entry = (struct planned_port){port, usage->ports};
    usage->ports = entry;
}

static void add_placement(struct pod_attempt *attempt, const struct topology_target *target,
                          struct host *host, struct planned_claim *claim)
{
    struct plan *plan = &attempt->karpenter->plan;
    const struct batch_pod *pod = &attempt->pod;
    shape_add_requests(pod->shape, target->usage->requested);
    EACH (port, pod->shape->rules->ports)
        add_planned_port(plan, target->usage, port);
    topology_record_pod(attempt->karpenter, pod, target);
    VECTOR_PUSH(&plan->placements, (struct placement){pod->pod, pod->origin, host, claim});
}

/* Existing nodes */

/* Returns the number of volumes that `pod` attaches to `host`, or -1 if they exceed a limit. */
static int count_new_volumes(struct storage *storage, const struct pod *pod,
                             const struct host *host)
{
    int count = 0;
    EACH (volume, pod->spec.volumes) {
        const struct claim *claim = storage_get_pod_claim(storage, pod, volume);
        const struct attachable *attachable =
            claim && claim->object ? volume_usage_get_claim_attachment(storage, claim).attachable
                                   : NULL;
        if (!attachable || node_counts_get(&attachable->users, host->node))
            continue;
        int32_t excess = volume_usage_get_excess(storage, attachable->driver)[host->node->id];
        if (excess + host->planned.volume_count + ++count > 0)
            return -1;
    }
    return count;
}

static bool fits_after_planned_pods(const struct host *host, const struct pod_shape *shape)
{
    for (uint32_t i = 0; i < shape->request_count; i++) {
        int slot = shape->requests[i].resource->slot;
        if (host->planned.requested[slot] + shape->requests[i].amount > host->free.items[slot])
            return false;
    }
    return !has_planned_port_conflict(&host->planned, shape);
}

static bool has_capacity(const struct plan *plan, const struct host *host,
                         const struct pod_shape *shape)
{
    return host->excluded_plan_id != plan->id &&
           (host->planned.plan_id != plan->id || fits_after_planned_pods(host, shape));
}

/* Returns the index of the first of the hosts of `shape` that may still have capacity for it. */
static uint32_t skip_full_hosts(const struct plan *plan, const struct pod_shape *shape)
{
    struct host_match *match = shape->match;
    if (match->plan_id != plan->id)
        match->full_host_count = 0;
    match->plan_id = plan->id;
    while (match->full_host_count < match->hosts.list.count &&
           !has_capacity(plan, match->hosts.list.items[match->full_host_count], shape))
        match->full_host_count++;
    return match->full_host_count;
}

static bool try_host(struct pod_attempt *attempt, struct host *host)
{
    struct karpenter *karpenter = attempt->karpenter;
    struct plan *plan = &karpenter->plan;
    if (!has_capacity(plan, host, attempt->pod.shape))
        return false;
    if (host->planned.plan_id != plan->id)
        host->planned = (struct planned_usage){
            plan->id, .requested = arena_alloc_zeroed(
                          &plan->arena, karpenter->hosts.resource_count * sizeof(double))};

    struct topology_target target = {.host = host, .usage = &host->planned};
    int volume_count =
        attempt->pod.has_volumes
            ? count_new_volumes(karpenter->api->cluster->storage, attempt->pod.pod, host)
            : 0;
    if (volume_count < 0 || topology_restrict(karpenter, attempt->groups, &attempt->pod, &target))
        return false;
    host->planned.volume_count += volume_count;
    add_placement(attempt, &target, host, NULL);
    return true;
}

/* Claims */

/* Leaves in `attempt->types` the types of `claim` that can also hold the pod. */
static enum rejection_kind filter_types(struct pod_attempt *attempt,
                                        const struct planned_claim *claim,
                                        const struct requirements *requirements)
{
    struct pool *pool = claim->options.pool;
    const struct pod_shape *shape = attempt->pod.shape;
    memcpy(attempt->types, claim->options.types, type_set_get_size(pool));
    if (!requirements || !type_set_intersect(pool, attempt->types, requirements->types))
        return REJECTION_REQUIREMENTS;
    for (uint32_t i = 0; i < shape->request_count; i++) {
        const struct shape_request *request = &shape->requests[i];
        attempt->scarce_resource = request->resource;
        if (!pool_filter_by_resource(pool, attempt->types, request->resource,
                                     claim->usage.requested[request->resource->slot] +
                                         request->amount))
            return REJECTION_RESOURCE;
    }
    return REJECTION_NONE;
}

enum rejection_kind pod_attempt_check_claim(struct pod_attempt *attempt,
                                            struct planned_claim *claim,
                                            struct topology_target *target)
{
    struct pool *pool = claim->options.pool;
    const struct pod_shape *shape = attempt->pod.shape;
    if (taints_find_any_untolerated(pool->object->template.taints, shape->rules->tolerations))
        return REJECTION_TAINT;
    if (shape->rules->ports && has_planned_port_conflict(&claim->usage, shape))
        return REJECTION_PORTS;
    *target = (struct topology_target){.pool = pool,
                                       .requirements = requirements_intersect(
                                           pool, claim->options.requirements, shape->requirements),
                                       .usage = &claim->usage};
    enum rejection_kind rejection = filter_types(attempt, claim, target->requirements);
    if (rejection)
        return rejection;
    attempt->violated_group =
        topology_restrict(attempt->karpenter, attempt->groups, &attempt->pod, target);
    if (attempt->violated_group ||
        !type_set_intersect(pool, attempt->types, target->requirements->types))
        return REJECTION_TOPOLOGY;
    attempt->unmet_minimum = pool_find_unmet_min_values(pool, attempt->types);
    return attempt->unmet_minimum ? REJECTION_MIN_VALUES : REJECTION_NONE;
}

static enum rejection_kind try_claim(struct pod_attempt *attempt, struct planned_claim *claim)
{
    struct topology_target target;
    enum rejection_kind rejection = pod_attempt_check_claim(attempt, claim, &target);
    if (rejection) {
        claim->rejected_shape = rejection < REJECTION_TOPOLOGY ? attempt->pod.shape : NULL;
        return rejection;
    }
    claim->options.requirements = target.requirements;
    memcpy(claim->options.types, attempt->types, type_set_get_size(claim->options.pool));
    claim->pod_count++;
    add_placement(attempt, &target, NULL, claim);
    return REJECTION_NONE;
}

/* Restores the order of the claims after the pod count of the one at `index` has changed. */
static void reorder_claim(struct plan *plan, uint32_t index)
{
    struct planned_claim **claims = plan->claims.items;
    struct planned_claim *claim = claims[index];
    for (; index + 1 < plan->claims.count && claims[index + 1]->pod_count < claim->pod_count;
         index++)
        claims[index] = claims[index + 1];
    for (; index && claims[index - 1]->pod_count > claim->pod_count; index--)
        claims[index] = claims[index - 1];
    claims[index] = claim;
}

enum rejection_kind pod_attempt_open_claim(struct pod_attempt *attempt, struct pool *pool,
                                           struct planned_claim *claim)
{
    struct plan *plan = &attempt->karpenter->plan;
    if (!pool->requirements || !type_set_count(pool, pool->requirements->types))
        return REJECTION_NO_TYPES;
    *claim = (struct planned_claim){
        .options = {pool, pool->requirements,
                    arena_copy(&plan->arena, pool->requirements->types, type_set_get_size(pool))},
        .usage.requested = arena_copy(&plan->arena, pool->daemon_requests.items,
                                      pool->daemon_requests.count * sizeof(double)),
        .first_pod = attempt->pod.pod,
    };
    EACH_IN (port, &pool->daemon_ports)
        add_planned_port(plan, &claim->usage, port);
    for (uint32_t slot = SLOT_EPHEMERAL_STORAGE; slot < pool->daemon_requests.count; slot++) {
        attempt->scarce_resource = pool->api->cluster->columns.resources.items[slot];
        if (claim->usage.requested[slot] > 0 &&
            !pool_filter_by_resource(pool, claim->options.types, attempt->scarce_resource,
                                     claim->usage.requested[slot]))
            return REJECTION_RESOURCE;
    }
    return REJECTION_NONE;
}

static bool try_new_claim(struct pod_attempt *attempt, struct pool *pool)
{
    struct plan *plan = &attempt->karpenter->plan;
    struct planned_claim *claim = arena_alloc(&plan->arena, sizeof *claim);
    if (pod_attempt_open_claim(attempt, pool, claim))
        return false;
    pool_filter_by_limits(pool, claim->options.types);
    if (try_claim(attempt, claim))
        return false;
    pool_reserve_limits(pool, claim->options.types);
    VECTOR_PUSH(&plan->claims, claim);
    reorder_claim(plan, plan->claims.count - 1);
    return true;
}

/* Pods */

static bool try_all_targets(struct pod_attempt *attempt)
{
    struct karpenter *karpenter = attempt->karpenter;
    struct plan *plan = &karpenter->plan;
    struct pod_shape *shape = attempt->pod.shape;
    attempt->groups = topology_list_groups(karpenter, &attempt->pod);
    hosts_update_shape(&karpenter->hosts, shape);
    for (uint32_t i = skip_full_hosts(plan, shape); i < shape->match->hosts.list.count; i++)
        if (try_host(attempt, shape->match->hosts.list.items[i]))
            return true;
    for (uint32_t i = 0; i < plan->claims.count; i++)
        if (plan->claims.items[i]->rejected_shape != shape &&
            !try_claim(attempt, plan->claims.items[i])) {
            reorder_claim(plan, i);
            return true;
        }
    EACH_IN (pool, &karpenter->pools)
        if (try_new_claim(attempt, *pool))
            return true;
    return false;
}

bool pod_attempt_relax(struct pod_attempt *attempt)
{
    struct karpenter *karpenter = attempt->karpenter;
    struct pod_shape *relaxed = shape_relax(&karpenter->shapes, attempt->pod.shape);
    if (!relaxed)
        return false;
    attempt->pod.shape = relaxed;
    attempt->pod.groups = topology_get_group_list(karpenter, &attempt->pod);
    return true;
}

static bool place_pod(struct pod_attempt *attempt, const struct batch_pod *pod)
{
    attempt->pod = *pod;
    if (pod->shape->rules->resource_claims)
        return false;
    do {
        if (try_all_targets(attempt))
            return true;
    } while (pod_attempt_relax(attempt));
    return false;
}

struct pod_attempt pod_attempt_begin(struct karpenter *karpenter)
{
    int word_count = bitset_word_count((int)karpenter->api->input->instance_types.types.count);
    return (struct pod_attempt){
        karpenter,
        .types = arena_alloc(&karpenter->plan.arena, (size_t)word_count * sizeof(uint64_t))};
}

/* Returns true if the last placement exceeds a limit of `attempt`. */
static bool exceeds_limits(struct pod_attempt *attempt)
{
    const struct plan *plan = &attempt->karpenter->plan;
    const struct placement *placement = &plan->placements.items[plan->placements.count - 1];
    if (attempt->price == INFINITY || plan->claims.count > attempt->max_claim_count)
        return plan->claims.count > attempt->max_claim_count;
    if (placement->host)
        return placement->origin == ORIGIN_CANDIDATE && !placement->host->is_initialized;
    return !pool_filter_by_price(placement->claim->options.pool, attempt->types, attempt->price);
}

/* Tries each pod of `queue` and of `pods` once, and lists those that stay unplaced.
 * Returns true if a pod was placed after another had failed. */
static bool place_pods(struct pod_attempt *attempt, const struct batch *queue,
                       const struct batch *pods)
{
    struct plan *plan = &attempt->karpenter->plan;
    struct batch_merge merge = {.first = queue, .second = pods};
    bool should_retry = false;
    const struct batch_pod *failed = NULL; /* since the last placement */
    plan->unplaced.pods.count = 0;
    for (const struct batch_pod *pod; (pod = batch_merge_next(&merge));) {
        bool is_repeat = failed && pod->shape == failed->shape && !pod->has_volumes &&
                         pod->class == failed->class;
        if (is_repeat || !place_pod(attempt, pod)) {
            VECTOR_PUSH(&plan->unplaced.pods, *pod);
            failed = pod;
            continue;
        }
        attempt->is_stopped = exceeds_limits(attempt);
        if (attempt->is_stopped) {
            plan->unplaced.pods.count = 0;
            return false;
        }
        should_retry |= plan->unplaced.pods.count > 0;
        failed = NULL;
    }
    return should_retry;
}

static void set_remaining_limits(struct karpenter *karpenter, struct host *const *candidates,
                                 size_t candidate_count)
{
    EACH_IN (pool, &karpenter->pools) {
        const struct amounts *limits = (*pool)->object->limits;
        for (size_t i = 0; i < LIST_COUNT(limits); i++)
            (*pool)->remaining[i] = (double)limits->items[i].milli - (*pool)->usage[i];
    }
    for (size_t i = 0; i < candidate_count; i++)
        host_add_capacity(candidates[i], candidates[i]->pool->remaining);
}

/* Empties the plan. */
static void reset_plan(struct karpenter *karpenter, struct host *const *candidates,
                       size_t candidate_count)
{
    struct plan *plan = &karpenter->plan;
    plan->id++;
    plan->candidates.list.count = plan->claims.count = 0;
    plan->placements.count = 0;
    arena_reset(&plan->arena);
    for (size_t i = 0; i < candidate_count; i++) {
        candidates[i]->excluded_plan_id = plan->id;
        VECTOR_PUSH(&plan->candidates.list, candidates[i]);
        EACH_IN (groups, &candidates[i]->group_lists)
            topology_add_candidate_groups(karpenter, *groups);
    }
    set_remaining_limits(karpenter, candidates, candidate_count);
}

/* Returns the pods of the plan's candidates, sorted. */
static const struct batch *list_candidate_pods(struct plan *plan)
{
    if (plan->candidates.list.count == 1)
        return &plan->candidates.list.items[0]->reschedulable;
    plan->queue.pods.count = 0;
    EACH_IN (host, &plan->candidates.list)
        EACH_IN (pod, &(*host)->reschedulable.pods)
            VECTOR_PUSH(&plan->queue.pods, *pod);
    batch_sort(&plan->queue);
    return &plan->queue;
}

/* Returns false if planning stopped at `max_claim_count` or at `price`. */
static bool place_all_pods(struct karpenter *karpenter, const struct batch *pods,
                           uint32_t max_claim_count, double price)
{
    static const struct batch no_pods;
    struct plan *plan = &karpenter->plan;
    struct pod_attempt attempt = pod_attempt_begin(karpenter);
    attempt.max_claim_count = max_claim_count;
    attempt.price = price;
    bool should_retry = place_pods(&attempt, list_candidate_pods(plan), pods);
    while (should_retry) {
        struct batch unplaced = plan->unplaced;
        plan->unplaced = plan->queue;
        plan->queue = unplaced;
        should_retry = place_pods(&attempt, &plan->queue, &no_pods);
    }
    return !attempt.is_stopped;
}

void plan_compute(struct karpenter *karpenter, const struct batch *pods,
                  struct host *const *candidates, size_t candidate_count, uint32_t max_claim_count)
{
    reset_plan(karpenter, candidates, candidate_count);
    place_all_pods(karpenter, pods, max_claim_count, INFINITY);
}

bool plan_try_consolidation(struct karpenter *karpenter, const struct batch *pods,
                            struct host *const *candidates, size_t candidate_count, double price)
{
    reset_plan(karpenter, candidates, candidate_count);
    return place_all_pods(karpenter, pods, 1, price);
}
