/* Records, at the end of a run, what keeps each managed node and why each pending pod has none.
 * Only caches change. */
#include "engine/autoscaling/decisions.h"
#include "engine/autoscaling/karpenter/consolidation.h"

static void describe_blocker(const struct host *host, enum node_blocker blocker,
                             int64_t remaining_time, struct string_buffer *out)
{
    static const char *const messages[] = {
        [BLOCKER_NOT_INITIALIZED] = "the node is not initialized",
        [BLOCKER_DELETING] = "the node is marked for deletion",
        [BLOCKER_PROTECTED_NODE] = ("the node has the annotation " ANNOTATION_DO_NOT_DISRUPT),
        [BLOCKER_PROTECTED_POD] = ("a pod has the annotation " ANNOTATION_DO_NOT_DISRUPT),
        [BLOCKER_DISABLED] = "its NodePool has consolidateAfter: Never",
        [BLOCKER_ONLY_WHEN_EMPTY] =
            "it has pods, and its NodePool has consolidationPolicy: WhenEmpty",
        [BLOCKER_UNKNOWN_TYPE] = "its instance type is not in instanceTypes",
        [BLOCKER_NOMINATED] = "the node is nominated for a pending pod, for another ",
        [BLOCKER_RECENT_POD_EVENT] = "its pods changed within consolidateAfter, which ends in ",
    };
    string_buffer_append(out, messages[blocker]);
    const struct pod *pod = host->protected_pod;
    if (blocker == BLOCKER_PROTECTED_POD || (blocker == BLOCKER_DELETING && pod))
        string_buffer_printf(out, "%s %s/%s",
                             blocker == BLOCKER_DELETING ? ", and waits for pod" : ":",
                             pod_namespace(pod), pod_name(pod));
    if (blocker >= BLOCKER_NOMINATED)
        duration_format(out, (remaining_time + SECOND - 1) / SECOND * SECOND);
}

static void describe_claim(const struct karpenter *karpenter, const struct planned_claim *claim,
                           struct string_buffer *out)
{
    const struct pool *pool = claim->options.pool;
    const struct pool_offering *offering = lifecycle_choose_offering(karpenter, &claim->options, 0);
    string_buffer_printf(out, "a new %s %s node of NodePool %s",
                         capacity_type_names[offering->capacity_type],
                         pool->types[offering->type].name, pool_get_name(pool));
}

static void describe_unplaced_pod(struct karpenter *karpenter, struct string_buffer *out)
{
    EACH_IN (pod, &karpenter->plan.unplaced.pods) {
        if (pod->origin == ORIGIN_PENDING)
            continue;
        string_buffer_printf(out, "pod %s/%s would fit on no other node: ", pod_namespace(pod->pod),
                             pod_name(pod->pod));
        plan_describe_rejections(karpenter, *pod, out);
        return;
    }
}

/* Returns the code of the reason. */
static const char *describe_evaluation(struct karpenter *karpenter, const struct batch *pods,
                                       struct host *host, enum disruption_reason reason,
                                       struct string_buffer *out)
{
    static const char *const messages[] = {
        [CONSOLIDATION_DELETE] = "it can be deleted, because its pods fit on other nodes",
        [CONSOLIDATION_REPLACE] = "it can be replaced by ",
        [CONSOLIDATION_UNPLACED_POD] = "",
        [CONSOLIDATION_UNINITIALIZED_NODE] = "a pod would move to a node that is not initialized",
        [CONSOLIDATION_SEVERAL_CLAIMS] = "its pods would need more than one new node",
        [CONSOLIDATION_NOT_CHEAPER] =
            "its pods do not fit on other nodes, nor on a cheaper new one",
        [CONSOLIDATION_SPOT_DISABLED] =
            "its pods do not fit on other nodes, and SpotToSpotConsolidation is disabled",
        [CONSOLIDATION_FEW_SPOT_TYPES] =
            "SpotToSpotConsolidation requires 15 cheaper instance types",
        [CONSOLIDATION_MIN_VALUES] = "the cheaper instance types do not satisfy minValues",
    };

    enum consolidation_result result = reason == REASON_DRIFTED
                                           ? consolidation_plan(karpenter, pods, &host, 1, reason)
                                           : consolidation_evaluate(karpenter, pods, &host, 1);
    if (reason == REASON_DRIFTED && result == CONSOLIDATION_SEVERAL_CLAIMS)
        string_buffer_printf(out, "it can be replaced by %u new nodes",
                             karpenter->plan.claims.count);
    else if (result == CONSOLIDATION_NOT_CHEAPER && host->price == 0)
        string_buffer_append(out, "its pods do not fit on other nodes, and it has no price");
    else
        string_buffer_append(out, messages[result]);
    if (result == CONSOLIDATION_REPLACE)
        describe_claim(karpenter, karpenter->plan.claims.items[0], out);
    else if (result == CONSOLIDATION_UNPLACED_POD)
        describe_unplaced_pod(karpenter, out);
    bool is_possible = result <= CONSOLIDATION_REPLACE ||
                       (reason == REASON_DRIFTED && result == CONSOLIDATION_SEVERAL_CLAIMS);
    return is_possible ? "DisruptionPending" : "Unconsolidatable";
}

static enum disruption_reason get_applicable_reason(const struct host *host)
{
    if (host->drifted_since != NEVER)
        return REASON_DRIFTED;
    return host->reschedulable.pods.count ? REASON_UNDERUTILIZED : REASON_EMPTY;
}

/* Returns the code of the reason. */
static const char *describe_host(struct karpenter *karpenter, const struct batch *pods,
                                 struct host *host, struct string_buffer *out)
{
    int64_t now = karpenter_get_time(karpenter);
    enum disruption_reason reason = get_applicable_reason(host);
    int64_t end_time = NEVER;
    enum node_blocker blocker = host_find_blocker(host, reason, now, &end_time);
    if (reason == REASON_DRIFTED)
        string_buffer_printf(out, "it has drifted, because %s; ", host->drift_cause);
    if (blocker) {
        describe_blocker(host, blocker, end_time - now, out);
        return "DisruptionBlocked";
    }
    struct string_buffer cause = {0};
    const struct pod *pod = host_find_unevictable_pod(karpenter, host, reason, &cause);
    if (pod)
        string_buffer_printf(out, "pod %s/%s cannot be evicted: %s", pod_namespace(pod),
                             pod_name(pod), string_buffer_get(&cause));
    string_buffer_free(&cause);
    if (pod)
        return "DisruptionBlocked";
    if (pool_get_allowed_disruptions(host->pool, reason, &end_time))
        return describe_evaluation(karpenter, pods, host, reason, out);
    string_buffer_printf(out, "the budgets of NodePool %s allow no disruption for the reason %s",
                         pool_get_name(host->pool), disruption_reason_names[reason]);
    return "DisruptionBlocked";
}

/* Records `decision` with the text of `message`, unless that is `*last_message`. Clears `message`.
 */
static void record_if_changed(struct apiserver *api, struct node_decision decision,
                              struct string_buffer *message, symbol_t *last_message)
{
    decision.autoscaler = AUTOSCALER_NAME;
    decision.message = intern_string(api->interner, string_buffer_get(message));
    if (decision.message != *last_message)
        record_node_decision(api, &decision);
    *last_message = decision.message;
    string_buffer_clear(message);
}

static void record_pod(struct karpenter *karpenter, const struct pod *pod, const char *reason,
                       struct string_buffer *message)
{
    symbol_t path =
        apiserver_format_message(karpenter->api, "%s/%s", pod_namespace(pod), pod_name(pod));
    record_if_changed(karpenter->api,
                      (struct node_decision){.action = "no-pool", .pod = path, .reason = reason},
                      message, &provisioner_find_pod(&karpenter->provisioner, pod)->message);
}

static void record_pending_pods(struct karpenter *karpenter, const struct batch *pods,
                                struct string_buffer *message)
{
    EACH_IN (entry, &karpenter->provisioner.unbound_pods.entries) {
        const char *cause = pod_find_ignore_reason(karpenter->api, entry->pod);
        if (entry->pod->status != POD_PENDING || !cause)
            continue;
        string_buffer_printf(message, "Karpenter ignores the pod, because %s", cause);
        record_pod(karpenter, entry->pod, "Ignored", message);
        if (entry->pod->spec.rules->resource_claims)
            apiserver_add_caveat(
                karpenter->api, CAVEAT_ASSUMED, NULL,
                "Karpenter adds no node for pods with resource claims, as in version 1.9 with its "
                "default --ignore-dra-requests. They wait for devices on existing nodes. "
                "That includes pods whose containers have no resources.claims, which the real "
                "Karpenter "
                "treats as ordinary pods.");
    }
    plan_compute(karpenter, pods, NULL, 0, UINT32_MAX);
    EACH_IN (pod, &karpenter->plan.unplaced.pods) {
        if (pod->origin != ORIGIN_PENDING)
            continue;
        plan_describe_rejections(karpenter, *pod, message);
        record_pod(karpenter, pod->pod, "FailedScheduling", message);
    }
    EACH_IN (placement, &karpenter->plan.placements) {
        if (placement->origin != ORIGIN_PENDING)
            continue;
        string_buffer_append(message, "Karpenter expects the pod to run on ");
        if (placement->claim)
            describe_claim(karpenter, placement->claim, message);
        else
            string_buffer_printf(
                message, "node %s%s", placement->host->node->name,
                placement->host->is_initialized ? "" : ", which is not initialized yet");
        record_pod(karpenter, placement->pod, "Nominated", message);
    }
}

void diagnosis_record_state(struct karpenter *karpenter)
{
    struct batch pods = {0};
    struct string_buffer message = {0};
    hosts_refresh(karpenter);
    provisioner_list_pods(karpenter, &pods);
    record_pending_pods(karpenter, &pods, &message);
    EACH_IN (entry, &karpenter->hosts.all.list) {
        struct host *host = *entry;
        if (!host->pool)
            continue;
        struct node_decision decision = {.action = "keep",
                                         .node = host->node->name,
                                         .pool = pool_get_name(host->pool),
                                         .reason = describe_host(karpenter, &pods, host, &message)};
        record_if_changed(karpenter->api, decision, &message, &host->keep_message);
    }
    string_buffer_free(&message);
    VECTOR_FREE(&pods.pods);
}
