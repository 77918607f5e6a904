/* One sync of a HorizontalPodAutoscaler. Upstream: podautoscaler/horizontal.go. */
#include "engine/base/prefetch.h"
#include "engine/controllers/hpa/internal.h"
#include "engine/controllers/hpa/replica_calculator.h"
#include "engine/model/request.h"

/* Within this period after its start, a pod's CPU sample counts only if the pod was Ready
 * throughout the sample's window. */
#define CPU_INITIALIZATION_PERIOD (5 * MINUTE)
#define METRIC_WINDOW (20 * SECOND)

struct sync {
    struct autoscaler *autoscaler;
    int64_t now;
    int32_t current_replicas;
    int64_t next_sample_change; /* when the state of a pod's sample changes by ageing */
};

/* A running pod that is not Ready has no share of the load, and so no metric. */
static enum pod_sample_state classify_pod(struct sync *sync, const struct pod *pod, bool is_cpu)
{
    if (pod->status != POD_RUNNING)
        return SAMPLE_UNREADY;
    int64_t initialized_at = time_add(pod->start_time, CPU_INITIALIZATION_PERIOD);
    if (is_cpu && initialized_at > sync->now) {
        int64_t usable_at = pod->ready ? pod_get_ready_time(pod) + METRIC_WINDOW : NEVER;
        if (usable_at > sync->now) {
            sync->next_sample_change =
                MIN(sync->next_sample_change, MIN(usable_at, initialized_at));
            return SAMPLE_UNREADY;
        }
    }
    return pod->ready ? SAMPLE_MEASURED : SAMPLE_MISSING;
}

static struct metric_sample take_sample(struct sync *sync, const struct metric_load *load)
{
    const struct scale_target *target = sync->autoscaler->target;
    const struct hpa_metric *metric = &load->metric;
    struct metric_sample sample = {.spec_replicas = sync->current_replicas,
                                   .ready_pods = target->ready_count,
                                   .value = load->value};
    bool is_cpu = hpa_metric_is_resource(metric) && metric->name == resource_cpu;
    const struct pod_resources *resources = NULL;
    int64_t request = 0;
    /* A sync is bound by memory latency. */
    EACH_IN (class, &target->matcher->classes)
        EACH_IN (pod, &(*class)->pods)
            prefetch_bytes(*pod, sizeof **pod);
    EACH_IN (class, &target->matcher->classes)
        EACH_IN (entry, &(*class)->pods) {
            const struct pod *pod = *entry;
            if (metric->target_type == TARGET_UTILIZATION && pod->spec.resources != resources) {
                resources = pod->spec.resources;
                request = get_metric_request(metric, resources);
                sample.lacks_request |= request == REQUEST_ABSENT;
            }
            if (pod->terminating)
                continue;
            enum pod_sample_state state = classify_pod(sync, pod, is_cpu);
            sample.status_replicas++;
            sample.pod_counts[state]++;
            sample.requests[state] += (double)request;
        }
    if (metric->source <= SOURCE_PODS && sample.pod_counts[SAMPLE_MEASURED] < sample.ready_pods)
        sample.value = load->value * sample.pod_counts[SAMPLE_MEASURED] / sample.ready_pods;
    return sample;
}

static const struct autoscaler *find_other_autoscaler(const struct autoscaler *self,
                                                      const struct matcher *matcher)
{
    const struct scale_target *target =
        map_get(&self->target->all->targets_by_matcher, matcher, NULL);
    for (; target; target = target->next_with_matcher)
        EACH_IN (other, &target->autoscalers)
            if (*other != self && (*other)->is_active)
                return *other;
    return NULL;
}

/* Returns another autoscaler that selects a pod of `self`, or NULL. */
static const struct autoscaler *find_conflict(const struct autoscaler *self)
{
    EACH_IN (class, &self->target->matcher->classes)
        EACH_IN (matcher, &(*class)->matchers) {
            const struct autoscaler *other =
                (*class)->pods.count ? find_other_autoscaler(self, *matcher) : NULL;
            if (other)
                return other;
        }
    return NULL;
}

static int32_t compute_proposal(struct sync *sync)
{
    struct autoscaler *self = sync->autoscaler;
    const struct autoscaler *conflict = find_conflict(self);
    if (conflict) {
        autoscaler_add_caveat(self, CAVEAT_NOT_EXERCISED,
                              "%s does not follow its load: the autoscaler %s also selects its "
                              "pods (AmbiguousSelector).",
                              conflict->object->meta.name);
        return PROPOSAL_FAILED;
    }
    struct proposals proposals = {0};
    EACH_IN (load, &self->loads) {
        struct metric_sample sample = take_sample(sync, load);
        if (sample.lacks_request)
            autoscaler_add_caveat(self, CAVEAT_NOT_EXERCISED,
                                  "The autoscaler of %s cannot compute a utilization: a container "
                                  "has no %s request.",
                                  load->metric.name);
        proposals_add(&proposals,
                      load->origin == LOAD_UNAVAILABLE
                          ? PROPOSAL_FAILED
                          : replica_calculator_propose(self->object, &load->metric, &sample));
    }
    return proposals_get_result(&proposals, sync->current_replicas);
}

static int32_t clamp_replicas(const struct hpa_object *hpa, int32_t replicas)
{
    return MIN(MAX(replicas, hpa->min_replicas), hpa->max_replicas);
}

static int32_t compute_desired_replicas(struct autoscaler *self, int32_t current)
{
    const struct hpa_object *hpa = self->object;
    if (clamp_replicas(hpa, current) != current)
        return current ? clamp_replicas(hpa, current) : 0;
    struct sync sync = {self, autoscaler_get_now(self), current, NEVER};
    int32_t proposal = self->last_proposal = compute_proposal(&sync);
    control_loop_wake(&self->sync_loop, sync.next_sample_change);
    if (proposal == PROPOSAL_FAILED)
        return current;
    int32_t desired = scaling_history_normalize(&self->history, hpa, sync.now, current, proposal);
    if (desired == current && clamp_replicas(hpa, proposal) != current)
        control_loop_wake(&self->sync_loop,
                          scaling_history_get_next_expiry(&self->history, hpa, sync.now));
    return desired;
}

void autoscaler_sync(struct autoscaler *self, int32_t current)
{
    int64_t now = autoscaler_get_now(self);
    /* The syncs that were skipped would have stored the last proposal again. */
    if (self->last_proposal != PROPOSAL_FAILED)
        scaling_history_add_recommendation(&self->history, now - HPA_SYNC_PERIOD,
                                           self->last_proposal);
    else if (!self->history.recommendations.count)
        scaling_history_add_recommendation(&self->history, now, current);
    self->last_proposal = PROPOSAL_FAILED;
    int32_t desired = compute_desired_replicas(self, current);
    if (desired != current)
        scaling_history_add_change(&self->history, self->object, now, desired - current);
    autoscaler_set_replicas(self, current, desired);
}
