#include "engine/simulation/recovery_proof.h"

#include "engine/apiserver/admission/admission.h"
#include "engine/controllers/hpa/hpa.h"
#include "engine/controllers/kueue/kueue.h"
#include "engine/controllers/workload/workloads.h"
#include "engine/scheduler/placement_guarantee.h"
#include "engine/simulation/device_observer.h"
#include "engine/simulation/internal.h"

static const struct taint unreachable_no_schedule = {taint_key_unreachable,
                                                     .effect = EFFECT_NO_SCHEDULE};
static const struct taint unreachable_no_execute = {taint_key_unreachable,
                                                    .effect = EFFECT_NO_EXECUTE};

/* Conditions on the cluster */

extern const struct component volume_component, disruption_component, drain_component,
    node_lifecycle_component, resource_quota_component, kubelet_component, mirror_pods_component,
    pod_resize_component, dump_status_component, node_upgrade_component, downtime_component,
    node_observer_component, input_queue_component, resource_claim_component;

/* The components whose reactions the proof covers. Any other one that is enabled prevents it. */
static const struct component *const covered_components[] = {
    &hpa_component,
    &workloads_component,
    &volume_component,
    &resource_claim_component,
    &disruption_component,
    &drain_component,
    &node_lifecycle_component,
    &resource_quota_component,
    &kubelet_component,
    &mirror_pods_component,
    &pod_resize_component,
    &node_pools_component,
    &dump_status_component,
    &node_upgrade_component,
    &downtime_component,
    &device_observer_component,
    &node_observer_component,
    &input_queue_component,
};

/* The component is enabled in every run. */
static bool is_kueue_unused(const struct apiserver *api)
{
    return apiserver_get_component(api, &kueue_component) && !kueue_get_log(api)->workloads.count &&
           !apiserver_list_objects(api, KIND_CLUSTER_QUEUE)->entries.count;
}

static bool has_only_covered_components(const struct apiserver *api)
{
    size_t covered_count = is_kueue_unused(api);
    for (size_t i = 0; i < COUNT_OF(covered_components); i++)
        covered_count += apiserver_get_component(api, covered_components[i]) != NULL;
    return covered_count == apiserver_get_component_count(api);
}

/* The node lifecycle controller slows or stops its evictions if too few nodes count as healthy. */
static bool has_only_ordinary_nodes(const struct simulation *simulation)
{
    symbol_t exclusion_label = intern_string(simulation->interner, LABEL_EXCLUDE_DISRUPTION);
    struct map hostnames = {0};
    EACH_IN (entry, &simulation->cluster->nodes) {
        const struct node *node = *entry;
        if (node_exists(node) && node_is_ready(node) && node_has_kubelet(node) &&
            !labels_get(node->state.labels, exclusion_label))
            map_put(&hostnames, labels_get(node->state.labels, label_hostname), NULL, *entry);
    }
    bool are_all_ordinary = hostnames.count == (size_t)simulation->cluster->node_count;
    map_free(&hostnames);
    return are_all_ordinary;
}

static bool is_idle(struct simulation *simulation)
{
    EACH_IN (pod, &apiserver_get_pods(simulation->api)->pods)
        if ((*pod)->status < POD_RUNNING)
            return false;
    return timer_queue_get_next_time(&simulation->timers, false) == NEVER &&
           timer_queue_get_next_time(&simulation->timers, true) == NEVER;
}

void recovery_prover_open(struct recovery_prover *prover, struct simulation *simulation)
{
    *prover = (struct recovery_prover){.simulation = simulation};
    prover->is_applicable = !simulation->options.scheduler.disable_shortcuts &&
                            has_only_covered_components(simulation->api) && is_idle(simulation) &&
                            has_only_ordinary_nodes(simulation);
}

void recovery_prover_close(struct recovery_prover *prover)
{
    map_free(&prover->node_counts);
}

/* Conditions on a workload */

/* An unreachable node keeps its pods, which a quota may go on charging. */
static bool has_quota(const struct apiserver *api, symbol_t namespace)
{
    EACH_IN (entry, &apiserver_list_objects(api, KIND_RESOURCE_QUOTA)->entries)
        if ((*entry)->object->namespace == namespace)
            return true;
    return false;
}

/* Returns true if a pod with `tolerations` avoids the failed node, and no other node evicts it. */
static bool stays_on_healthy_node(const struct tolerations *tolerations)
{
    EACH (toleration, tolerations)
        if (toleration->duration != NEVER && toleration->key != taint_key_unreachable &&
            toleration->key != taint_key_not_ready)
            return false;
    return !tolerations_find_match(tolerations, &unreachable_no_schedule);
}

static int count_replacement_nodes(struct apiserver *api, const struct workload_object *workload)
{
    const struct pod_object *sample = apiserver_get_sample_pod(api, &workload->meta);
    struct pod pod = {.object = sample, .labels = sample->meta.labels, .spec = sample->spec};
    if (sample->node_name || pod_health_is_failing(sample->health) ||
        has_quota(api, sample->meta.namespace) || admission_admit_pod(api, sample, &pod.spec) ||
        !stays_on_healthy_node(pod.spec.rules->tolerations))
        return 0;
    struct cluster_transaction transaction;
    apiserver_begin_transaction(api, &transaction);
    struct pod *placeholder = cluster_transaction_add_pod(&transaction, &pod);
    int node_count = hpa_counts_pod(api, placeholder)
                         ? 0
                         : scheduler_count_guaranteed_nodes(api->scheduler, placeholder);
    cluster_transaction_rollback(&transaction);
    return node_count;
}

/* The result is unlimited for a steady DaemonSet, whose pod needs no replacement. */
static size_t get_replacement_node_count(struct recovery_prover *prover, const struct pod *pod,
                                         const struct workload_object *workload)
{
    struct apiserver *api = prover->simulation->api;
    size_t count = map_get_index(&prover->node_counts, workload, NULL);
    if (count == MAP_NO_INDEX) {
        if (!workloads_is_steady(api, pod))
            count = 0;
        else
            count = pod_uses_node(pod) ? (size_t)count_replacement_nodes(api, workload) : INT32_MAX;
        map_put_index(&prover->node_counts, workload, NULL, count);
    }
    return count;
}

/* Conditions on a pod */

static bool is_evicted_when_unreachable(const struct pod *pod)
{
    const struct toleration *toleration =
        tolerations_find_match(pod->spec.rules->tolerations, &unreachable_no_execute);
    return !toleration || toleration->duration != NEVER;
}

static bool check_pod(struct recovery_prover *prover, const struct pod *pod)
{
    struct apiserver *api = prover->simulation->api;
    const struct workload_object *workload = apiserver_get_pod_controller(api, pod);
    if (!workload || pod->status != POD_RUNNING || hpa_counts_pod(api, pod))
        return false;
    /* The count may include the failed node, and each other replacement may fill one more. */
    return is_evicted_when_unreachable(pod) == pod_uses_node(pod) &&
           get_replacement_node_count(prover, pod, workload) > pod->node->pods.count;
}

bool recovery_prover_check_node(struct recovery_prover *prover, const struct node *node)
{
    if (!prover->is_applicable)
        return false;
    EACH_IN (pod, &node->pods)
        if (!pod_is_mirror((*pod)->object) && !check_pod(prover, *pod))
            return false;
    return true;
}
