/* Taints, drains and deletes the unneeded nodes. Upstream: core/scaledown/actuation. */
#include "engine/autoscaling/cluster_autoscaler/internal.h"

#define MAX_POD_EVICTION_TIME (2 * MINUTE)
#define MAX_GRACEFUL_TERMINATION (10 * MINUTE)

static void finish_deletion(struct deletion *deletion)
{
    struct autoscaler *autoscaler = deletion->autoscaler;
    timer_cancel(&deletion->timer);
    VECTOR_REMOVE(&autoscaler->deletions, deletion);
    struct node_record *record = get_node_record(autoscaler, deletion->node);
    *record = (struct node_record){.has_candidate_taint = record->has_candidate_taint};
    set_unneeded_since(autoscaler, deletion->node, NEVER);
    mark_node_dirty(autoscaler, deletion->node);
    request_scan(autoscaler, autoscaler->api->cluster->now);
}

static void delete_node(struct deletion *deletion)
{
    struct apiserver *api = deletion->autoscaler->api;
    const struct node *node = deletion->node;
    uint32_t pool = node_pools_get_group(api, node)->pool;
    finish_deletion(deletion);
    deletion->autoscaler->has_more_to_remove = true;
    apiserver_report(api, &notice_scale_down, "node %s is removed, leaving pool %s with %d",
                     node->name, api->input->node_pools.items[pool].name,
                     node_pools_get_pool_size(api, pool) - 1);
    apiserver_delete_object(api, &node->object->meta);
}

static void abort_deletion(struct deletion *deletion)
{
    struct autoscaler *autoscaler = deletion->autoscaler;
    finish_deletion(deletion);
    apiserver_set_node_taint(autoscaler->api, deletion->node, autoscaler->deletion_taint, false);
    mark_unremovable(autoscaler, deletion->node,
                     (struct node_reason){"ScaleDownFailed", "its drain did not complete", NULL});
}

/* Ends `deletion` if its node is gone, or its drain is complete or has failed. */
static void poll_deletion(struct deletion *deletion)
{
    struct apiserver *api = deletion->autoscaler->api;
    if (!node_exists(deletion->node) || !node_pools_get_group(api, deletion->node)) {
        finish_deletion(deletion);
        return;
    }
    if (!deletion->removal.node)
        return;
    enum removal_status status = node_removal_poll(api, &deletion->removal);
    if (status == REMOVAL_ABORTED)
        abort_deletion(deletion);
    else if (status == REMOVAL_DRAINED || api->cluster->now >= deletion->force_at)
        delete_node(deletion);
}

void poll_deletions(struct autoscaler *autoscaler)
{
    for (uint32_t index = autoscaler->deletions.count; index-- > 0;)
        poll_deletion(autoscaler->deletions.items[index]);
}

/* Fires after the delay that follows the taint, and then at each deadline of the drain. */
static void on_deletion_timer(struct apiserver *api, struct timer *timer)
{
    struct deletion *deletion = CONTAINER_OF(timer, struct deletion, timer);
    if (deletion->removal.node) {
        timer_set(api, timer, TIMER_REACTION, deletion->force_at);
    } else if (node_exists(deletion->node) && node_pools_get_group(api, deletion->node)) {
        /* Without a kubelet, terminating pods stay until their node is deleted. */
        if (node_has_kubelet(deletion->node) ? node_is_empty(deletion->node)
                                             : !has_pods_to_move(deletion->node)) {
            delete_node(deletion);
            apiserver_request_reconcile(api);
            return;
        }
        deletion->removal = node_removal_start(api, deletion->node, MAX_POD_EVICTION_TIME);
        deletion->force_at = time_add(api->cluster->now, MAX_GRACEFUL_TERMINATION);
        timer_set(api, timer, TIMER_REACTION, deletion->removal.deadline);
    }
    poll_deletion(deletion);
    apiserver_request_reconcile(api);
}

static struct node_reason get_removal_reason(const struct unneeded_node *unneeded)
{
    if (!node_is_ready(unneeded->node))
        return (struct node_reason){"Unready", "it was unready and unneeded", NULL};
    if (unneeded->is_empty)
        return (struct node_reason){"Empty", "it was unneeded, and has no pods to move", NULL};
    return (struct node_reason){
        "Underutilized",
        "it was unneeded: below the utilization threshold, with pods that fit on other nodes",
        NULL};
}

static void start_deletion(struct autoscaler *autoscaler, struct node *node, bool needs_drain,
                           struct node_reason reason)
{
    struct apiserver *api = autoscaler->api;
    struct deletion *deletion = ARENA_NEW(interner_get_arena(api->interner), struct deletion);
    *deletion = (struct deletion){.autoscaler = autoscaler,
                                  .node = node,
                                  .needs_drain = needs_drain,
                                  .timer.fire = on_deletion_timer};
    VECTOR_PUSH(&autoscaler->deletions, deletion);
    get_node_record(autoscaler, node)->is_deleting = true;
    mark_node_dirty(autoscaler, node);
    record_node_decision(api, &(struct node_decision){
                                  .autoscaler = AUTOSCALER_NAME,
                                  .action = "remove",
                                  .node = node->name,
                                  .pool = node_pools_get_pool(api, node)->name,
                                  .reason = reason.code,
                                  .message = reason.text,
                              });
    apiserver_set_node_taint(api, node, autoscaler->deletion_taint, true);
    timer_set(api, &deletion->timer, TIMER_REACTION,
              time_add(api->cluster->now, autoscaler->settings->delete_delay_after_taint));
    request_scan(autoscaler, api->cluster->now);
}

void resume_deletions(struct autoscaler *autoscaler)
{
    if (!autoscaler->has_new_tainted_node)
        return;
    autoscaler->has_new_tainted_node = false;
    EACH_IN (node, &autoscaler->api->cluster->nodes)
        if (node_exists(*node) && node_pools_get_group(autoscaler->api, *node) &&
            node_has_taint(*node, autoscaler->deletion_taint.key, EFFECT_ANY) &&
            !get_node_record(autoscaler, *node)->is_deleting)
            start_deletion(autoscaler, *node, has_pods_to_move(*node),
                           (struct node_reason){
                               "Deleting", "the input shows that its removal has begun", NULL});
}

static bool has_deletion_budget(const struct autoscaler *autoscaler, bool needs_drain)
{
    int32_t drain_count = 0;
    EACH_IN (deletion, &autoscaler->deletions)
        drain_count += (*deletion)->needs_drain;
    return (int32_t)autoscaler->deletions.count <
               autoscaler->settings->max_scale_down_parallelism &&
           (!needs_drain || drain_count < autoscaler->settings->max_drain_parallelism);
}

static void start_due_deletions(struct scan *scan)
{
    struct autoscaler *autoscaler = scan->autoscaler;
    const struct autoscaler_settings *settings = autoscaler->settings;
    int64_t now = autoscaler->api->cluster->now;
    int64_t allowed_at = autoscaler->scale_down_allowed_at;
    EACH_IN (unneeded, &scan->unneeded_nodes) {
        int64_t since = get_node_record(autoscaler, unneeded->node)->unneeded_since;
        bool is_ready = node_is_ready(unneeded->node);
        int64_t delay = is_ready ? settings->unneeded_time : settings->unready_time;
        int64_t due_at = MAX(time_add(since, delay), allowed_at);
        if (due_at > now)
            request_scan(autoscaler, due_at);
        if (due_at <= now && !scan->has_only_new_pods &&
            has_deletion_budget(autoscaler, !unneeded->is_empty) &&
            is_above_min_size(autoscaler, *node_pools_get_group(autoscaler->api, unneeded->node))) {
            start_deletion(autoscaler, unneeded->node, !unneeded->is_empty,
                           get_removal_reason(unneeded));
            autoscaler->scale_down_allowed_at = time_add(now, settings->delay_after_delete);
        } else {
            report_keep_reason(
                autoscaler, unneeded->node,
                (struct node_reason){is_ready ? "NotUnneededLongEnough" : "NotUnreadyLongEnough",
                                     "it is unneeded, and waits for the scale-down "
                                     "delays or for other deletions",
                                     NULL});
        }
    }
}

/* Adds the PreferNoSchedule taint to unneeded nodes if `present`, or else removes it from needed
 * ones. Each change decrements `*remaining_count`. */
static void update_soft_taints(struct autoscaler *autoscaler, bool present,
                               int32_t *remaining_count)
{
    struct apiserver *api = autoscaler->api;
    for (uint32_t word = 0; word < autoscaler->taint_updates.words.count; word++)
        EACH_BIT (bit, autoscaler->taint_updates.words.items[word]) {
            if (*remaining_count <= 0)
                return;
            uint32_t id = word * WORD_BITS + (uint32_t)bit;
            const struct node_record *record = &autoscaler->node_records.items[id];
            struct node *node = api->cluster->nodes.items[id];
            bool is_unneeded = record->unneeded_since != NEVER;
            bool needs_update = is_unneeded != record->has_candidate_taint && !record->is_deleting;
            if (needs_update && is_unneeded != present)
                continue;
            if (needs_update && node_exists(node) && node_pools_get_group(api, node)) {
                apiserver_set_node_taint(api, node, autoscaler->candidate_taint, present);
                request_scan(autoscaler, api->cluster->now);
                --*remaining_count;
            }
            autoscaler->taint_updates.words.items[word] &= ~bit_mask((int)bit);
        }
}

void execute_scale_down(struct scan *scan)
{
    start_due_deletions(scan);
    int32_t remaining_count = scan->autoscaler->settings->max_bulk_soft_taint_count;
    update_soft_taints(scan->autoscaler, false, &remaining_count);
    update_soft_taints(scan->autoscaler, true, &remaining_count);
}
