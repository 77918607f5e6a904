/* Batches the unschedulable pods and launches the claims of their plan. Upstream plans again every
 * ten seconds while a pod is pending; here that is skipped until the cluster changes. */
#include "engine/autoscaling/karpenter/internal.h"

#define RETRIGGER_PERIOD (10 * SECOND)

enum {
    /* The scheduler may never put a pod on the nodes that are launched for it, which must not keep
     * a run alive. */
    MAX_AWAITED_LAUNCHES = 20,
};

/* Pods */

static bool is_provisionable(const struct apiserver *api, const struct pod *pod)
{
    return pod->status == POD_PENDING && pod->attempts && !pod->node &&
           !scheduler_is_pod_nominated(api->scheduler, pod) && !pod_find_ignore_reason(api, pod);
}

/* Returns true if a PodDisruptionBudget of `pod` never allows an eviction. */
static bool has_fully_blocking_budget(const struct apiserver *api, const struct pod *pod)
{
    if (!pod_has_budget(pod))
        return false;
    EACH_IN (entry, &apiserver_list_objects(api, KIND_DISRUPTION_BUDGET)->entries) {
        const struct budget_object *budget = (const void *)(*entry)->object;
        bool is_blocking = (budget->max_unavailable.given && !budget->max_unavailable.value) ||
                           (budget->min_available.percent && budget->min_available.value == 100);
        if (is_blocking && (*entry)->exists && budget->meta.namespace == pod_namespace(pod) &&
            selector_matches(budget->selector, pod->labels))
            return true;
    }
    return false;
}

void provisioner_list_pods(struct karpenter *karpenter, struct batch *out)
{
    const struct apiserver *api = karpenter->api;
    out->pods.count = 0;
    UNBOUND_PODS_UPDATE(&karpenter->provisioner.unbound_pods, api);
    EACH_IN (entry, &karpenter->provisioner.unbound_pods.entries)
        if (is_provisionable(api, entry->pod))
            VECTOR_PUSH(&out->pods, batch_pod_make(karpenter, entry->pod, ORIGIN_PENDING));
    EACH_IN (host, &karpenter->hosts.deleting.list)
        EACH_IN (pod, &(*host)->reschedulable.pods)
            if (!object_forbids_disruption(&pod->pod->object->meta) &&
                !has_fully_blocking_budget(api, pod->pod)) {
                VECTOR_PUSH(&out->pods, *pod);
                out->pods.items[out->pods.count - 1].origin = ORIGIN_DELETING;
            }
    batch_sort(out);
    topology_set_batch(karpenter, out);
}

void provisioner_nominate_hosts(struct karpenter *karpenter)
{
    int64_t window = MAX(2 * karpenter->settings->batch_max_duration, RETRIGGER_PERIOD);
    EACH_IN (placement, &karpenter->plan.placements)
        if (placement->host)
            placement->host->nominated_until = time_add(karpenter_get_time(karpenter), window);
}

/* Batches */

static int compare_pod_ids(const void *pod, const void *entry)
{
    return COMPARE(((const struct pod *)pod)->id, ((const struct unbound_pod *)entry)->pod->id);
}

struct unbound_pod *provisioner_find_pod(const struct provisioner *provisioner,
                                         const struct pod *pod)
{
    return bsearch(pod, provisioner->unbound_pods.entries.items,
                   provisioner->unbound_pods.entries.count, sizeof(struct unbound_pod),
                   compare_pod_ids);
}

/* Counts the launch for the pod of `placement`. Returns true if a run waits for that pod. */
static bool count_launch(struct provisioner *provisioner, const struct placement *placement)
{
    if (placement->origin != ORIGIN_PENDING)
        return !pod_is_recurring(placement->pod);
    struct unbound_pod *entry = provisioner_find_pod(provisioner, placement->pod);
    entry->launch_count += placement->claim != NULL;
    return !pod_is_recurring(placement->pod) && entry->launch_count <= MAX_AWAITED_LAUNCHES;
}

static void launch_claims(struct karpenter *karpenter, enum cause cause)
{
    struct string_buffer detail = {0};
    EACH_IN (entry, &karpenter->plan.claims) {
        const struct planned_claim *claim = *entry;
        string_buffer_clear(&detail);
        string_buffer_printf(&detail, "for pod %s/%s", pod_namespace(claim->first_pod),
                             pod_name(claim->first_pod));
        if (claim->pod_count > 1)
            string_buffer_printf(&detail, " and %d more", claim->pod_count - 1);
        lifecycle_launch_node(karpenter, &claim->options, cause, "Pending",
                              string_buffer_get(&detail));
    }
    string_buffer_free(&detail);
}

static void run_batch(struct apiserver *api, struct timer *timer)
{
    struct karpenter *karpenter = CONTAINER_OF(timer, struct karpenter, provisioner.timer);
    struct provisioner *provisioner = &karpenter->provisioner;
    struct batch batch = {0};
    hosts_refresh(karpenter);
    provisioner_list_pods(karpenter, &batch);
    provisioner->last_batch_time = api->cluster->now;
    provisioner->window_start = NEVER;
    provisioner->seen_version = api->cluster->version + karpenter->hosts.version;
    provisioner->has_pods = batch.pods.count || scheduler_get_pending_count(api->scheduler);
    provisioner->has_finite_pod = false;
    plan_compute(karpenter, &batch, NULL, 0, UINT32_MAX);
    bool is_launch_awaited = false;
    EACH_IN (placement, &karpenter->plan.placements) {
        bool is_awaited = count_launch(provisioner, placement);
        provisioner->has_finite_pod |= is_awaited;
        is_launch_awaited |= is_awaited && placement->claim;
    }
    EACH_IN (pod, &karpenter->plan.unplaced.pods)
        provisioner->has_finite_pod |= !pod_is_recurring(pod->pod);
    provisioner_nominate_hosts(karpenter);
    launch_claims(karpenter, is_launch_awaited ? CAUSE_FINITE : CAUSE_RECURRING);
    VECTOR_FREE(&batch.pods);
}

void provisioner_open(struct provisioner *provisioner)
{
    provisioner->timer.fire = run_batch;
    provisioner->window_start = NEVER;
}

void provisioner_trigger(struct karpenter *karpenter)
{
    struct provisioner *provisioner = &karpenter->provisioner;
    const struct karpenter_settings *settings = karpenter->settings;
    int64_t now = karpenter_get_time(karpenter);
    provisioner->window_start = MIN(provisioner->window_start, now);
    timer_set_with_cause(karpenter->api, &provisioner->timer, TIMER_REACTION,
                         MIN(time_add(now, settings->batch_idle_duration),
                             time_add(provisioner->window_start, settings->batch_max_duration)),
                         CAUSE_FINITE);
}

void provisioner_reconcile(struct karpenter *karpenter)
{
    struct apiserver *api = karpenter->api;
    struct provisioner *provisioner = &karpenter->provisioner;
    int64_t failure_count =
        apiserver_get_activity(api)->first_attempt_count - provisioner->first_bind_count;
    if (failure_count > provisioner->seen_failure_count)
        provisioner_trigger(karpenter);
    provisioner->seen_failure_count = failure_count;
    if (provisioner->timer.armed || !provisioner->has_pods ||
        provisioner->seen_version == api->cluster->version + karpenter->hosts.version)
        return;
    int64_t elapsed = api->cluster->now - provisioner->last_batch_time;
    timer_set_with_cause(api, &provisioner->timer, TIMER_REACTION,
                         time_add(api->cluster->now, RETRIGGER_PERIOD - elapsed % RETRIGGER_PERIOD),
                         provisioner->has_finite_pod ? CAUSE_FINITE : CAUSE_RECURRING);
}
