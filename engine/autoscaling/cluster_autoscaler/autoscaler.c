/* Upstream scans at every interval. Here a scan is skipped if nothing has changed since the last
 * one and no delay has expired, because its result would be the same. The option
 * without_controller_shortcuts runs every scan.
 *
 * A change at exactly the time of a scan is a race upstream. Here that scan sees the change if the
 * change is what woke the loop; if the scan was already scheduled, it may be left to the next. */
#include "engine/autoscaling/cluster_autoscaler/autoscaler.h"

#include "engine/autoscaling/cluster_autoscaler/devices.h"
#include "engine/autoscaling/cluster_autoscaler/internal.h"

enum {
    /* Scale-up and scale-down can oscillate, which must not keep a run alive. */
    MAX_IDLE_SCALE_UPS = 100,
};

/* Ends the transaction of `scan`. */
static void scale_node_groups(struct scan *scan)
{
    struct autoscaler *autoscaler = scan->autoscaler;
    find_pending_pods(scan);
    plan_scale_up(scan);
    if (autoscaler->settings->scale_down)
        plan_scale_down(scan);
    else
        keep_all_nodes(
            scan, (struct node_reason){"ScaleDownDisabled", "scaleDown.enabled is false", NULL});
    node_simulator_end(&scan->simulator);
    if (scan->new_nodes.count) {
        execute_scale_up(scan);
        if (++autoscaler->idle_scale_up_count == MAX_IDLE_SCALE_UPS)
            apiserver_report(autoscaler->api, &notice_stuck,
                             "autoscaler did not converge after %d scale-ups", MAX_IDLE_SCALE_UPS);
    }
    if (autoscaler->settings->scale_down)
        execute_scale_down(scan);
}

static void run_scan(struct apiserver *api, struct periodic_timer *timer)
{
    struct autoscaler *autoscaler = CONTAINER_OF(timer, struct autoscaler, scan_timer);
    autoscaler->due_at = NEVER;
    autoscaler->has_more_to_remove = false;
    if (apiserver_get_activity(api)->has_pending_input)
        autoscaler->idle_scale_up_count = 0;
    resume_deletions(autoscaler);
    update_templates(autoscaler);
    struct scan scan;
    begin_scan(&scan, autoscaler);
    if (update_health(&scan)) {
        scale_node_groups(&scan);
    } else {
        report_halted_pods(&scan);
        keep_all_nodes(&scan, (struct node_reason){"ClusterUnhealthy", HALTED_MESSAGE, NULL});
        node_simulator_end(&scan.simulator);
    }
    free_scan(&scan);
    autoscaler->seen_version = api->cluster->version;
    autoscaler->seen_first_attempts = apiserver_get_activity(api)->first_attempt_count;
}

/* Returns the time of the last scan that a run without an end time waits for: the longest that the
 * latest progress can take to cause a node removal. */
static int64_t get_scan_horizon(const struct autoscaler *autoscaler)
{
    const struct autoscaler_settings *settings = autoscaler->settings;
    if (autoscaler->idle_scale_up_count >= MAX_IDLE_SCALE_UPS)
        return -1;
    if (autoscaler->has_more_to_remove || autoscaler->deletions.count)
        return NEVER;
    int64_t max_delay = settings->recheck_timeout +
                        MAX(settings->unneeded_time, settings->delay_after_add) +
                        settings->delay_after_delete;
    if (autoscaler->unready_count)
        max_delay += settings->unready_time;
    int64_t horizon = time_add(autoscaler->last_progress_time, max_delay);
    for (int scan_count = 0; scan_count < 3; scan_count++)
        horizon = time_add(horizon, settings->scan_interval);
    return horizon;
}

static void schedule_scan(void *state)
{
    struct autoscaler *autoscaler = state;
    struct apiserver *api = autoscaler->api;
    poll_deletions(autoscaler);
    const struct activity *activity = apiserver_get_activity(api);
    if (autoscaler->seen_progress_count != activity->progress_count)
        autoscaler->last_progress_time = MAX(autoscaler->last_progress_time, api->cluster->now);
    autoscaler->seen_progress_count = activity->progress_count;
    bool needs_scan = autoscaler->seen_version != api->cluster->version ||
                      autoscaler->seen_first_attempts != activity->first_attempt_count ||
                      !uses_shortcuts(autoscaler);
    periodic_timer_wake(api, &autoscaler->scan_timer,
                        needs_scan ? api->cluster->now : autoscaler->due_at,
                        get_scan_horizon(autoscaler));
}

static void on_node(void *state, struct node *node, enum node_event event,
                    const struct node_state *before)
{
    (void)before;
    struct autoscaler *autoscaler = state;
    struct node_record *record = get_node_record(autoscaler, node);
    mark_node_dirty(autoscaler, node);
    node_id_set_add(&autoscaler->taint_updates, (uint32_t)node->id);
    record->has_candidate_taint = node_has_taint(node, autoscaler->candidate_taint.key, EFFECT_ANY);
    autoscaler->are_all_ready &= node_is_ready(node);
    autoscaler->existing.is_current &= event == NODE_EVENT_UPDATED;
    if (event != NODE_EVENT_ADDED)
        return;
    if (autoscaler->last_node_added_time != autoscaler->api->cluster->now)
        autoscaler->first_added_node_id = node->id;
    autoscaler->last_node_added_time = autoscaler->api->cluster->now;
    autoscaler->has_new_tainted_node |=
        node_has_taint(node, autoscaler->deletion_taint.key, EFFECT_ANY);
}

static void on_pod(void *state, struct pod *pod, enum pod_event event)
{
    (void)event;
    if (pod->node)
        mark_node_dirty(state, pod->node);
}

static void *open_autoscaler(struct apiserver *api)
{
    const struct autoscaler_settings *settings = &api->input->autoscaler;
    if (!settings->enabled || api->options->without_autoscaler)
        return NULL;
    struct autoscaler *autoscaler = ARENA_NEW(interner_get_arena(api->interner), struct autoscaler);
    *autoscaler = (struct autoscaler){
        .api = api,
        .settings = settings,
        .scan_timer = {.tick = run_scan, .period = settings->scan_interval},
        .gpu_resource = intern_string(api->interner, "nvidia.com/gpu"),
        .candidate_taint = {.key = intern_string(api->interner,
                                                 "DeletionCandidateOfClusterAutoscaler"),
                            .effect = EFFECT_PREFER_NO_SCHEDULE},
        .deletion_taint = {.key = intern_string(api->interner, "ToBeDeletedByClusterAutoscaler"),
                           .effect = EFFECT_NO_SCHEDULE},
    };
    open_groups(autoscaler);
    return autoscaler;
}

static void close_autoscaler(void *state)
{
    struct autoscaler *autoscaler = state;
    VECTOR_FREE(&autoscaler->unbound_pods.entries);
    VECTOR_FREE(&autoscaler->existing.nodes);
    VECTOR_FREE(&autoscaler->existing.ids);
    VECTOR_FREE(&autoscaler->existing.indexes);
    VECTOR_FREE(&autoscaler->node_records);
    VECTOR_FREE(&autoscaler->dirty_nodes.words);
    VECTOR_FREE(&autoscaler->taint_updates.words);
    heap_free(&autoscaler->recheck_queue);
    heap_free(&autoscaler->candidate_queue);
    VECTOR_FREE(&autoscaler->deletions);
    map_free(&autoscaler->pending_hints.previous);
    map_free(&autoscaler->removal_hints.previous);
    close_groups(autoscaler);
}

const struct component autoscaler_component = {
    .name = "cluster-autoscaler",
    .open = open_autoscaler,
    .close = close_autoscaler,
    .pod_events = WATCH(POD_EVENT_PREBOUND) | WATCH(POD_EVENT_BOUND) | WATCH(POD_EVENT_UPDATED) |
                  WATCH(POD_EVENT_TERMINATING) | WATCH(POD_EVENT_ENDED),
    .on_pod = on_pod,
    .on_node = on_node,
    .reconcile = schedule_scan,
    .list_caveats = list_device_caveats,
};
