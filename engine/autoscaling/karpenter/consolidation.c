#include "engine/autoscaling/karpenter/consolidation.h"

#include <math.h>

enum {
    MIN_SPOT_TO_SPOT_TYPES = 15,
};

/* Candidates */

/* With a terminationGracePeriod, pods cannot prevent the replacement of a drifted node. */
static bool overrides_pods(const struct host *host, enum disruption_reason reason)
{
    return reason == REASON_DRIFTED && host->settings.termination_grace_period != NEVER;
}

static enum node_blocker find_reason_blocker(const struct host *host, enum disruption_reason reason)
{
    const struct karpenter_pool_object *pool = host->pool->object;
    if (reason == REASON_DRIFTED)
        return host->drifted_since == NEVER ? BLOCKER_NOT_DRIFTED : BLOCKER_NONE;
    if (pool->consolidate_after == NEVER)
        return BLOCKER_DISABLED;
    if (reason == REASON_EMPTY)
        return host->reschedulable.pods.count ? BLOCKER_NOT_EMPTY : BLOCKER_NONE;
    if (!pool->consolidates_underutilized)
        return BLOCKER_ONLY_WHEN_EMPTY;
    return host->type < 0 ? BLOCKER_UNKNOWN_TYPE : BLOCKER_NONE;
}

enum node_blocker host_find_blocker(const struct host *host, enum disruption_reason reason,
                                    int64_t now, int64_t *end_time)
{
    if (host->is_deleting || !host->is_initialized)
        return host->is_deleting ? BLOCKER_DELETING : BLOCKER_NOT_INITIALIZED;
    enum node_blocker blocker = find_reason_blocker(host, reason);
    if (blocker)
        return blocker;
    if (host->is_protected)
        return BLOCKER_PROTECTED_NODE;
    if (host->protected_pod && !overrides_pods(host, reason))
        return BLOCKER_PROTECTED_POD;
    int64_t consolidatable_at =
        reason == REASON_DRIFTED
            ? 0
            : time_add(host->last_pod_event, host->pool->object->consolidate_after);
    int64_t time = MAX(consolidatable_at, host->nominated_until);
    if (time <= now)
        return BLOCKER_NONE;
    *end_time = MIN(*end_time, time);
    return consolidatable_at > now ? BLOCKER_RECENT_POD_EVENT : BLOCKER_NOMINATED;
}

const struct pod *host_find_unevictable_pod(const struct karpenter *karpenter,
                                            const struct host *host, enum disruption_reason reason,
                                            struct string_buffer *message)
{
    if (overrides_pods(host, reason) ||
        !apiserver_list_objects(karpenter->api, KIND_DISRUPTION_BUDGET)->entries.count)
        return NULL;
    EACH_IN (pod, &host->node->pods) {
        if ((*pod)->terminating || !pod_has_budget(*pod) || pod_is_mirror((*pod)->object) ||
            tolerations_find_match((*pod)->spec.rules->tolerations, &karpenter->disrupted_taint))
            continue;
        symbol_t refusal = apiserver_get_eviction_refusal(karpenter->api, *pod);
        if (refusal && message)
            string_buffer_append(message, refusal);
        if (refusal)
            return *pod;
    }
    return NULL;
}

static bool is_budget_active(const struct apiserver *api, const struct node_budget *budget,
                             int64_t *change_time)
{
    if (!budget->schedule)
        return true;
    int64_t now = api->input->epoch + api->cluster->now / SECOND;
    int64_t duration = budget->duration / SECOND;
    /* The earliest start that is recent enough to be active, or else the next one. */
    int64_t start = cron_find_next_time(budget->schedule, now - duration);
    if (start != NEVER)
        *change_time =
            MIN(*change_time,
                apiserver_to_simulated_time(api, start <= now ? start + duration : start));
    return start <= now;
}

int pool_get_allowed_disruptions(const struct pool *pool, enum disruption_reason reason,
                                 int64_t *change_time)
{
    int64_t allowed = INT32_MAX;
    EACH (budget, pool->object->budgets)
        if ((!budget->reasons || budget->reasons & 1U << reason) &&
            is_budget_active(pool->api, budget, change_time))
            allowed =
                MIN(allowed, count_or_percent_round_up(budget->nodes, pool->initialized_count));
    return (int)MAX(allowed - pool->disrupted_count, 0);
}

/* Evaluation */

static enum consolidation_result get_plan_result(const struct plan *plan)
{
    EACH_IN (pod, &plan->unplaced.pods)
        if (pod->origin != ORIGIN_PENDING)
            return CONSOLIDATION_UNPLACED_POD;
    EACH_IN (placement, &plan->placements)
        if (placement->origin == ORIGIN_CANDIDATE && placement->host &&
            !placement->host->is_initialized)
            return CONSOLIDATION_UNINITIALIZED_NODE;
    if (plan->claims.count > 1)
        return CONSOLIDATION_SEVERAL_CLAIMS;
    return plan->claims.count ? CONSOLIDATION_REPLACE : CONSOLIDATION_DELETE;
}

enum consolidation_result consolidation_plan(struct karpenter *karpenter, const struct batch *pods,
                                             struct host *const *hosts, size_t count,
                                             enum disruption_reason reason)
{
    plan_compute(karpenter, pods, hosts, count, reason == REASON_DRIFTED ? UINT32_MAX : 1);
    return get_plan_result(&karpenter->plan);
}

static double sum_prices(struct host *const *hosts, size_t count)
{
    double price = 0;
    for (size_t i = 0; i < count; i++)
        price += hosts[i]->price;
    return price;
}

static enum consolidation_result keep_cheaper_types(struct launch_options *options, double price)
{
    EACH_TYPE(type, options->pool, options->types)
    if (options->requirements->worst_prices[type] >= price)
        type_set_remove(options->types, type);
    if (!type_set_count(options->pool, options->types))
        return CONSOLIDATION_NOT_CHEAPER;
    return pool_find_unmet_min_values(options->pool, options->types) ? CONSOLIDATION_MIN_VALUES
                                                                     : CONSOLIDATION_REPLACE;
}

/* Returns the requirements of `options` limited to spot, or NULL if they allow no spot offering. */
static const struct requirements *require_spot(const struct karpenter *karpenter,
                                               const struct launch_options *options)
{
    const struct requirements *spot =
        requirements_intersect(options->pool, options->requirements, karpenter->spot_selector);
    return spot && type_sets_overlap(options->pool, spot->types, options->types) ? spot : NULL;
}

/* Several nodes are not replaced by one of their own types at no saving over deleting the others.
 */
static double get_same_type_price(const struct launch_options *options, struct host *const *hosts,
                                  size_t count)
{
    double price = INFINITY;
    for (size_t i = 0; i < count; i++)
        if (bitset_test(options->types, hosts[i]->type))
            price = fmin(price, hosts[i]->price);
    return price;
}

static enum consolidation_result check_replacement(const struct karpenter *karpenter,
                                                   struct launch_options *options,
                                                   struct host *const *hosts, size_t count)
{
    bool are_all_spot = true;
    for (size_t i = 0; i < count; i++)
        are_all_spot &= hosts[i]->is_spot;
    const struct requirements *spot = require_spot(karpenter, options);
    bool is_spot_to_spot = are_all_spot && spot;
    if (is_spot_to_spot && !karpenter->settings->spot_to_spot_consolidation)
        return CONSOLIDATION_SPOT_DISABLED;
    if (spot) {
        options->requirements = spot;
        type_set_intersect(options->pool, options->types, spot->types);
    }
    enum consolidation_result result = keep_cheaper_types(options, sum_prices(hosts, count));
    if (result != CONSOLIDATION_REPLACE)
        return result;
    if (count > 1)
        return keep_cheaper_types(options, get_same_type_price(options, hosts, count));
    return is_spot_to_spot && type_set_count(options->pool, options->types) < MIN_SPOT_TO_SPOT_TYPES
               ? CONSOLIDATION_FEW_SPOT_TYPES
               : CONSOLIDATION_REPLACE;
}

/* The current plan must be complete, and for `hosts`. */
static enum consolidation_result evaluate_plan(const struct karpenter *karpenter,
                                               struct host *const *hosts, size_t count)
{
    enum consolidation_result result = get_plan_result(&karpenter->plan);
    return result == CONSOLIDATION_REPLACE
               ? check_replacement(karpenter, &karpenter->plan.claims.items[0]->options, hosts,
                                   count)
               : result;
}

enum consolidation_result consolidation_evaluate(struct karpenter *karpenter,
                                                 const struct batch *pods,
                                                 struct host *const *hosts, size_t count)
{
    plan_compute(karpenter, pods, hosts, count, 1);
    return evaluate_plan(karpenter, hosts, count);
}

/* Shortcuts */

enum {
    BOUNDED_RESOURCE_COUNT = SLOT_MEMORY + 1,
    MAX_PRECEDING_PODS = 256, /* of a batch; more are unlikely to leave capacity on one host */
};

static void find_destinations(struct karpenter *karpenter, struct pod_shape *shape)
{
    const struct host **destinations = shape->destinations;
    destinations[0] = destinations[1] = NULL;
    shape->destination_log_position = hosts_get_log_end(&karpenter->hosts);
    for (; shape && !destinations[1]; shape = shape_relax(&karpenter->shapes, shape)) {
        hosts_update_shape(&karpenter->hosts, shape);
        for (uint32_t i = 0; i < shape->match->hosts.list.count && i < 2; i++) {
            const struct host *host = shape->match->hosts.list.items[i];
            if (host->is_initialized && host != destinations[0])
                destinations[destinations[0] != NULL] = host;
        }
    }
}

static bool has_only_bounded_constraints(const struct pod_shape *shape)
{
    for (int terms = 0; terms < TERM_LIST_COUNT; terms++)
        if (shape->rules->terms[terms])
            return false;
    return !shape->rules->spread && !shape->rules->ports &&
           shape->request_count == BOUNDED_RESOURCE_COUNT;
}

/* Returns true if an uninitialized host can take a pod of `shape`, even after all of `pods` that
 * may be planned before it. `shape->match` must be up to date. */
static bool fits_booting_host(const struct pod_shape *shape, const struct batch *pods)
{
    if (!has_only_bounded_constraints(shape))
        return false;
    double requests[BOUNDED_RESOURCE_COUNT];
    for (int slot = 0; slot < BOUNDED_RESOURCE_COUNT; slot++)
        requests[slot] = shape->requests[slot].amount;
    for (uint32_t i = 0; i < pods->pods.count && batch_pod_may_precede(&pods->pods.items[i], shape);
         i++) {
        if (i == MAX_PRECEDING_PODS)
            return false;
        for (int slot = 0; slot < BOUNDED_RESOURCE_COUNT; slot++)
            requests[slot] += pods->pods.items[i].shape->requests[slot].amount;
    }
    const struct host_list *hosts = &shape->match->hosts;
    for (uint32_t i = hosts->list.count; i-- && !hosts->list.items[i]->is_initialized;) {
        bool fits = true;
        for (int slot = 0; slot < BOUNDED_RESOURCE_COUNT; slot++)
            fits &= requests[slot] <= hosts->list.items[i]->free.items[slot];
        if (fits)
            return true;
    }
    return false;
}

/* Returns true if no initialized node but `host` can take a pod of `shape`, even after relaxation.
 */
static bool needs_new_node(struct karpenter *karpenter, const struct batch *pods,
                           struct pod_shape *shape, const struct host *host)
{
    if (shape->destination_log_position != hosts_get_log_end(&karpenter->hosts) ||
        shape->destination_batch_id != karpenter->topology.batch_id) {
        find_destinations(karpenter, shape);
        shape->fits_booting_host = fits_booting_host(shape, pods);
        shape->destination_batch_id = karpenter->topology.batch_id;
    }
    return !shape->destinations[1] && (!shape->destinations[0] || shape->destinations[0] == host);
}

static bool has_cheaper_type(struct pool *pool, const double *requests, double price)
{
    if (!pool->requirements)
        return false;
    uint64_t *types =
        memcpy(pool->scratch_types, pool->requirements->types, type_set_get_size(pool));
    bool is_any_left = pool_filter_by_price(pool, types, price);
    for (int slot = 0; is_any_left && slot < BOUNDED_RESOURCE_COUNT; slot++)
        is_any_left =
            pool_filter_by_resource(pool, types, pool->api->cluster->columns.resources.items[slot],
                                    requests[slot] + pool->daemon_requests.items[slot]);
    return is_any_left;
}

static bool has_cheaper_pool(struct karpenter *karpenter, const double *requests, double price)
{
    EACH_IN (pool, &karpenter->pools)
        if (has_cheaper_type(*pool, requests, price))
            return true;
    return false;
}

/* The pods that fit on no initialized node must all fit on one new node that is cheaper, and a plan
 * would put none of them on a node that is still booting. */
static bool is_plausible(struct karpenter *karpenter, const struct batch *pods,
                         struct host *const *hosts, size_t count)
{
    double requests[BOUNDED_RESOURCE_COUNT] = {0};
    for (size_t i = 0; i < count; i++)
        EACH_IN (run, &hosts[i]->shapes) {
            if (!needs_new_node(karpenter, pods, run->shape, hosts[i]))
                continue;
            if (run->shape->fits_booting_host && !run->has_volumes &&
                !karpenter->topology.has_anti_affinity)
                return false;
            for (int slot = 0; slot < BOUNDED_RESOURCE_COUNT; slot++)
                requests[slot] += run->pod_count * run->shape->requests[slot].amount;
        }
    if (requests[SLOT_PODS] == 0)
        return true;
    if (count > 1)
        return has_cheaper_pool(karpenter, requests, sum_prices(hosts, count));
    struct replacement_bound *bound = &hosts[0]->bound;
    bool is_known = true;
    for (int slot = 0; slot < BOUNDED_RESOURCE_COUNT; slot++) {
        is_known &= bound->requests[slot] == requests[slot];
        bound->requests[slot] = requests[slot];
    }
    if (!is_known)
        bound->has_cheaper_type = has_cheaper_pool(karpenter, requests, hosts[0]->price);
    return bound->has_cheaper_type;
}

bool consolidation_is_possible(struct karpenter *karpenter, const struct batch *pods,
                               struct host *const *hosts, size_t count)
{
    if (karpenter->api->options->without_controller_shortcuts)
        return consolidation_evaluate(karpenter, pods, hosts, count) <= CONSOLIDATION_REPLACE;
    return is_plausible(karpenter, pods, hosts, count) &&
           plan_try_consolidation(karpenter, pods, hosts, count, sum_prices(hosts, count)) &&
           evaluate_plan(karpenter, hosts, count) <= CONSOLIDATION_REPLACE;
}
