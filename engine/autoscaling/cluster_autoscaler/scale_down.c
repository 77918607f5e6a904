/* Finds the unneeded nodes. The simulation is cumulative: the pods of an unneeded node stay on
 * their destinations and consume their budgets, and the node is no destination. Upstream:
 * core/scaledown/planner, core/scaledown/eligibility and simulator/cluster.go. */
#include "engine/autoscaling/cluster_autoscaler/devices.h"
#include "engine/autoscaling/cluster_autoscaler/internal.h"
#include "engine/autoscaling/pod_prefetch.h"
#include "engine/cluster/dra/claims.h"
#include "engine/cluster/dra/node_devices.h"

/* How long after its grace period a terminating pod no longer counts as utilization. */
#define LONG_TERMINATING_DELAY (30 * SECOND)

/* The sort key of a candidate: empty nodes sort first, then those that were unneeded, then the rest
 * in random order. */
#define KEY_HAS_PODS (UINT64_C(1) << 63)
#define KEY_WAS_NEEDED (UINT64_C(1) << 62)

struct planner {
    struct scan *scan;
    const struct resource *gpu;                /* its column, or NULL if there is none */
    struct node_reason keep_reason;            /* if it has a code, it applies to every node */
    VECTOR(struct node *) previously_unneeded; /* those that are candidates again */
    struct map disruption_counts;
    VECTOR(struct node *) removed_nodes; /* those that still count as a topology domain */
    struct pod_list unbinding_deferred;  /* moved pods that are still bound to removed nodes */
};

/* Eligibility */

/* Returns true if `pod` is stuck in termination, as on an unreachable node. */
static bool check_long_terminating(struct autoscaler *autoscaler, const struct pod *pod)
{
    if (!pod->terminating)
        return false;
    int64_t stuck_at = time_add(time_add(pod_get_deletion_time(pod), pod->spec.rules->grace_period),
                                LONG_TERMINATING_DELAY);
    if (stuck_at > autoscaler->api->cluster->now)
        request_scan(autoscaler, stuck_at);
    return stuck_at <= autoscaler->api->cluster->now;
}

static double compute_utilization(struct autoscaler *autoscaler, const struct node *node,
                                  const struct resource *resource)
{
    bool ignores_daemon_sets = autoscaler->settings->ignore_daemon_sets_utilization;
    double allocatable = resource->allocatable[node->position];
    double requested = resource->requested[node->position];
    if (ignores_daemon_sets || !node_has_kubelet(node))
        EACH_IN (pod, &node->pods) {
            bool is_ignored =
                ignores_daemon_sets && !pod_uses_node(*pod) && !pod_is_mirror((*pod)->object);
            if (is_ignored)
                allocatable -= pod_get_request(*pod, resource).requested;
            if (is_ignored || check_long_terminating(autoscaler, *pod))
                requested -= pod_get_request(*pod, resource).requested;
        }
    return allocatable > 0 ? requested / allocatable : 0;
}

/* `gpu` is the column of the GPU resource, or NULL if no pod has requested it yet. */
static bool is_underutilized(struct autoscaler *autoscaler, const struct node *node,
                             const struct resource *gpu)
{
    const struct autoscaler_settings *settings = autoscaler->settings;
    bool has_gpu = amounts_get(node->state.allocatable, autoscaler->gpu_resource) > 0;
    if (has_gpu && !gpu)
        return true;
    struct resource *const *resources = autoscaler->api->cluster->columns.resources.items;
    double utilization = has_gpu ? compute_utilization(autoscaler, node, gpu)
                                 : compute_device_utilization(autoscaler->api->cluster, node);
    if (!has_gpu && utilization < 0)
        utilization = MAX(compute_utilization(autoscaler, node, resources[SLOT_CPU]),
                          compute_utilization(autoscaler, node, resources[SLOT_MEMORY]));
    return utilization <= 0 || utilization < (has_gpu ? settings->gpu_utilization_threshold
                                                      : settings->utilization_threshold);
}

static struct node_reason check_eligibility(struct autoscaler *autoscaler, const struct node *node,
                                            const struct resource *gpu)
{
    if (!is_underutilized(autoscaler, node, gpu))
        return (struct node_reason){"NotUnderutilized",
                                    "its requests are at or above the utilization threshold", NULL};
    if (has_annotation(&node->object->meta, ANNOTATION_PREFIX "scale-down-disabled", "true"))
        return (struct node_reason){"ScaleDownDisabledAnnotation",
                                    "it has the annotation scale-down-disabled", NULL};
    struct node_group group = *node_pools_get_group(autoscaler->api, node);
    if (!is_above_min_size(autoscaler, group))
        return (struct node_reason){"NodeGroupMinSizeReached",
                                    "its node group is at its minimum size", NULL};
    if (get_group_state(autoscaler, group)->health == GROUP_IN_ZONE_OUTAGE)
        return (struct node_reason){"ZoneOutage", "every node of its zone is unreachable", NULL};
    if (!autoscaler->settings->scale_down_unready && !node_is_ready(node))
        return (struct node_reason){"ScaleDownUnreadyDisabled",
                                    "it is unready, and scaleDown.unreadyEnabled is false", NULL};
    return (struct node_reason){0};
}

bool has_pods_to_move(const struct node *node)
{
    EACH_IN (pod, &node->pods)
        if (pod_uses_node(*pod) && !(*pod)->terminating)
            return true;
    return false;
}

/* Returns a signed key with the order of `sort_key`. */
static int64_t to_heap_key(uint64_t sort_key)
{
    return (int64_t)(sort_key ^ KEY_HAS_PODS);
}

static void queue_candidate(struct planner *planner, struct node *node, bool was_queued)
{
    struct autoscaler *autoscaler = planner->scan->autoscaler;
    struct node_record *record = get_node_record(autoscaler, node);
    uint64_t key = (has_pods_to_move(node) ? KEY_HAS_PODS : 0) |
                   (record->unneeded_since == NEVER ? KEY_WAS_NEEDED : 0) |
                   draw_for_name(autoscaler, node->name) >> 2;
    if (!was_queued || key != record->sort_key)
        heap_push(&autoscaler->candidate_queue,
                  (struct heap_entry){to_heap_key(key), .item = node});
    record->is_queued = true;
    record->sort_key = key;
    if (record->unneeded_since != NEVER)
        VECTOR_PUSH(&planner->previously_unneeded, node);
}

/* Keeps `node`, or makes it a candidate. Returns true if that verdict lasts until the node, its
 * pods or the verdict key change. */
static bool examine_node(struct planner *planner, struct node *node)
{
    struct autoscaler *autoscaler = planner->scan->autoscaler;
    const struct cluster *cluster = autoscaler->api->cluster;
    struct node_record *record = get_node_record(autoscaler, node);
    bool was_queued = record->is_queued;
    bool has_transient_pod = record->has_transient_pod;
    record->is_queued = record->has_transient_pod = false;
    if (!node_exists(node) || record->is_deleting || !node_pools_get_group(autoscaler->api, node))
        return true;
    struct node_reason reason = planner->keep_reason;
    if (!reason.code) {
        if (cluster->now < record->recheck_at) {
            request_scan(autoscaler, record->recheck_at);
            return record->awaits_recheck;
        }
        /* A boot ends at the time of a scan if bootTime is a multiple of scanInterval. A real scan
         * seldom falls between that and the binding of the pending pods. */
        if (node->id >= autoscaler->first_added_node_id && node->object->meta.at == cluster->now) {
            request_scan(autoscaler, cluster->now);
            return false;
        }
        reason = check_eligibility(autoscaler, node, planner->gpu);
    }
    if (reason.code) {
        set_unneeded_since(autoscaler, node, NEVER);
        report_keep_reason(autoscaler, node, reason);
    } else {
        queue_candidate(planner, node, was_queued);
    }
    /* Without a kubelet, the utilization depends on the time. */
    return !has_transient_pod && node_has_kubelet(node);
}

static void examine_dirty_nodes(struct planner *planner)
{
    struct autoscaler *autoscaler = planner->scan->autoscaler;
    struct node *const *nodes = autoscaler->api->cluster->nodes.items;
    for (uint32_t word = 0; word < autoscaler->dirty_nodes.words.count; word++)
        EACH_BIT (bit, autoscaler->dirty_nodes.words.items[word])
            if (examine_node(planner, nodes[(size_t)word * WORD_BITS + bit]))
                autoscaler->dirty_nodes.words.items[word] &= ~bit_mask((int)bit);
}

/* Returns a hash of what check_eligibility reads besides a node and its pods. */
static uint64_t compute_verdict_key(const struct autoscaler *autoscaler)
{
    const struct dra *dra = autoscaler->api->cluster->dra;
    uint64_t key = dra->pools.count ? (uint64_t)dra->last_generation : 0;
    EACH_IN (group, &autoscaler->groups)
        key = hash_mix(key + 1,
                       2 * (uint64_t)group->health + is_above_min_size(autoscaler, group->id));
    return key;
}

/* Updates the candidate queue, and leaves only destinations in the ring of the scan. */
static void update_candidates(struct planner *planner)
{
    struct scan *scan = planner->scan;
    struct autoscaler *autoscaler = scan->autoscaler;
    planner->gpu = map_get(&autoscaler->api->cluster->columns.resources_by_name,
                           autoscaler->gpu_resource, NULL);
    set_verdict_key(autoscaler, compute_verdict_key(autoscaler));
    process_due_rechecks(autoscaler);
    examine_dirty_nodes(planner);
    scan->ring.nodes.count = scan->existing_count;
    EACH_IN (deletion, &autoscaler->deletions)
        if (node_exists((*deletion)->node))
            *get_ring_entry(scan, (*deletion)->node) = NULL;
}

/* Returns false if no candidate is left. The node is examined again in the next scan. */
static bool pop_candidate(struct autoscaler *autoscaler, struct unneeded_node *out)
{
    for (const struct heap_entry *first; (first = heap_peek(&autoscaler->candidate_queue));) {
        struct heap_entry entry = *first;
        heap_pop(&autoscaler->candidate_queue);
        struct node_record *record = get_node_record(autoscaler, entry.item);
        if (!record->is_queued || to_heap_key(record->sort_key) != entry.first)
            continue;
        record->is_queued = false;
        mark_node_dirty(autoscaler, entry.item);
        *out = (struct unneeded_node){.node = entry.item,
                                      .is_empty = !(record->sort_key & KEY_HAS_PODS),
                                      .sort_key = record->sort_key};
        return true;
    }
    return false;
}

void keep_all_nodes(struct scan *scan, struct node_reason reason)
{
    scan->autoscaler->unneeded_count = 0;
    set_verdict_key(scan->autoscaler, hash_string(reason.code));
    examine_dirty_nodes(&(struct planner){.scan = scan, .keep_reason = reason});
}

/* A node whose drain would wait for a budget sorts last. */
static int compare_candidates(const void *left, const void *right)
{
    const struct unneeded_node *a = left;
    const struct unneeded_node *b = right;
    return a->exceeds_budget != b->exceeds_budget ? COMPARE(a->exceeds_budget, b->exceeds_budget)
                                                  : COMPARE(a->sort_key, b->sort_key);
}

/* Simulation */

static bool has_hard_spread(const struct scheduler *scheduler, const struct pod_list *list)
{
    EACH_IN (pod, &list->pods)
        if (scheduler_has_hard_spread(scheduler, *pod))
            return true;
    return false;
}

/* Returns true if a pod of `list`, spread constraints aside, may depend on pods of other
 * nodes or restrict them. */
static bool has_cross_node_constraint(const struct cluster *cluster, const struct pod_list *list)
{
    EACH_IN (pod, &list->pods) {
        const struct pod_rules *rules = (*pod)->spec.rules;
        if (rules->terms[TERMS_REQUIRED_AFFINITY] || rules->terms[TERMS_REQUIRED_ANTI_AFFINITY] ||
            (*pod)->spec.volumes || dra_pod_uses_devices(cluster, *pod) ||
            labels_get((*pod)->labels, label_pod_group))
            return true;
    }
    return false;
}

static void unbind_pods(struct scan *scan, const struct pod_list *list)
{
    EACH_IN (pod, &list->pods)
        cluster_transaction_unbind_pod(&scan->simulator.transaction, *pod);
}

/* Without labels, a removed node is no domain of a spread constraint. */
static void remove_labels(struct scan *scan, struct node *node)
{
    struct node_state state = node->state;
    state.labels = NULL;
    cluster_transaction_update_node(&scan->simulator.transaction, node, state);
}

/* Moves the pods of `candidate` to other nodes, and sets its `exceeds_budget`. If one does not fit,
 * changes nothing and returns it. */
static const struct pod *move_pods(struct planner *planner, struct unneeded_node *candidate)
{
    struct scan *scan = planner->scan;
    struct node *node = candidate->node;
    struct cluster_transaction *transaction = &scan->simulator.transaction;
    struct pod_list list = {0};
    EACH_IN (pod, &node->pods)
        if (pod_uses_node(*pod) && !(*pod)->terminating)
            VECTOR_PUSH(&list.pods, *pod);
    bool needs_domains = has_hard_spread(scan->autoscaler->api->scheduler, &list);
    while (needs_domains && planner->removed_nodes.count)
        remove_labels(scan, planner->removed_nodes.items[--planner->removed_nodes.count]);
    /* A removed node is no destination, so only such constraints count its pods. */
    bool defers_unbinding = uses_shortcuts(scan->autoscaler) && !needs_domains &&
                            !has_cross_node_constraint(scan->autoscaler->api->cluster, &list);
    if (!defers_unbinding) {
        unbind_pods(scan, &planner->unbinding_deferred);
        planner->unbinding_deferred.pods.count = 0;
    }
    uint32_t savepoint = cluster_transaction_savepoint(transaction);
    if (needs_domains)
        remove_labels(scan, node);
    if (!defers_unbinding)
        unbind_pods(scan, &list);
    scan->ring.next_index =
        (uint32_t)(draw_for_name(scan->autoscaler, node->name) % scan->ring.nodes.count);
    const struct pod *unplaced = NULL;
    EACH_IN (pod, &list.pods)
        if (!unplaced &&
            !place_with_hint(scan, *pod, &scan->autoscaler->removal_hints, &scan->ring))
            unplaced = *pod;
    if (unplaced)
        cluster_transaction_rollback_to(transaction, savepoint);
    else
        EACH_IN (pod, &list.pods) {
            candidate->exceeds_budget |=
                count_disruptions(scan->autoscaler->api, *pod, &planner->disruption_counts);
            if (defers_unbinding)
                VECTOR_PUSH(&planner->unbinding_deferred.pods, *pod);
        }
    VECTOR_FREE(&list.pods);
    return unplaced;
}

static bool simulate_removal(struct planner *planner, struct unneeded_node *candidate)
{
    struct scan *scan = planner->scan;
    struct node *node = candidate->node;
    struct node **destination = get_ring_entry(scan, node);
    *destination = NULL;
    for (int link = 0; !candidate->is_empty && link < POD_LINK_COUNT; link++)
        EACH_IN (pod, &node->pods)
            prefetch_pod_link(*pod, link);
    struct node_reason reason = find_blocking_pod(scan, node, &planner->disruption_counts);
    const struct pod *unplaced = reason.code ? NULL : move_pods(planner, candidate);
    if (unplaced)
        reason = (struct node_reason){"NoPlaceToMovePods", "fits on no other node that stays",
                                      unplaced->object};
    if (reason.code) {
        *destination = node;
        mark_unremovable(scan->autoscaler, node, reason);
        return false;
    }
    VECTOR_PUSH(&planner->removed_nodes, node);
    return true;
}

/* Upstream simulates only as many nodes as it could delete within the unneeded time, and lets that
 * set grow gradually. */
static uint32_t get_unneeded_limit(const struct autoscaler *autoscaler)
{
    const struct autoscaler_settings *settings = autoscaler->settings;
    int64_t parallelism = settings->max_scale_down_parallelism;
    int64_t scan_count = MAX(settings->unneeded_time / settings->scan_interval, 1);
    return (uint32_t)MIN(autoscaler->unneeded_count + 2 * parallelism,
                         parallelism * (scan_count + 1));
}

/* Starts, continues or resets the unneeded time of the candidate `node`. */
static void update_unneeded_time(struct autoscaler *autoscaler, const struct node *node,
                                 bool is_unneeded)
{
    int64_t now = autoscaler->api->cluster->now;
    const struct node_record *record = get_node_record(autoscaler, node);
    if (is_unneeded == (record->unneeded_since != NEVER))
        return;
    set_unneeded_since(autoscaler, node, is_unneeded ? now : NEVER);
    mark_node_dirty(autoscaler, node);
    request_scan(autoscaler, now);
}

void plan_scale_down(struct scan *scan)
{
    struct autoscaler *autoscaler = scan->autoscaler;
    int64_t now = autoscaler->api->cluster->now;
    struct planner planner = {.scan = scan};
    update_candidates(&planner);
    uint32_t limit = get_unneeded_limit(autoscaler);
    bool exceeds_budget = false;
    struct unneeded_node candidate;
    while (scan->unneeded_nodes.count < limit && pop_candidate(autoscaler, &candidate)) {
        if (simulate_removal(&planner, &candidate)) {
            update_unneeded_time(autoscaler, candidate.node, true);
            exceeds_budget |= candidate.exceeds_budget;
            VECTOR_PUSH(&scan->unneeded_nodes, candidate);
        } else {
            request_scan(autoscaler, now);
        }
    }
    EACH_IN (node, &planner.previously_unneeded)
        if (get_node_record(autoscaler, *node)->is_queued)
            update_unneeded_time(autoscaler, *node, false);
    if (scan->unneeded_nodes.count != autoscaler->unneeded_count)
        request_scan(autoscaler, now);
    autoscaler->unneeded_count = scan->unneeded_nodes.count;
    if (exceeds_budget)
        VECTOR_SORT(&scan->unneeded_nodes, compare_candidates);
    rotate_hints(autoscaler, &autoscaler->removal_hints);
    map_free(&planner.disruption_counts);
    VECTOR_FREE(&planner.previously_unneeded);
    VECTOR_FREE(&planner.removed_nodes);
    VECTOR_FREE(&planner.unbinding_deferred.pods);
}
