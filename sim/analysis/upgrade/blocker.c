#include "sim/analysis/upgrade/blocker.h"

#include "engine/model/admission_objects.h"

/* Allows for the scheduler's backoff and the drain's retry period, for each eviction. */
#define EVICTION_MARGIN (15 * SECOND)

struct timeout {
    struct simulation *simulation;
    struct apiserver *api;
    const struct node_replacement *replacement;
    struct blocker_list *list;
};

bool blocker_has_object(const struct blocker *blocker, const struct workload_ref *object)
{
    return blocker->object.namespace == object->namespace && blocker->object.name == object->name &&
           strcmp(blocker->object.kind, object->kind) == 0;
}

static bool is_listed(const struct blocker_list *list, const struct workload_ref *object)
{
    EACH_IN (blocker, &list->blockers)
        if (blocker_has_object(blocker, object))
            return true;
    return false;
}

static struct blocker make_blocker(const struct timeout *timeout, const struct pod *pod)
{
    const struct node_upgrade *upgrade = timeout->replacement->upgrade;
    struct workload_ref workload = workload_ref_from_pod(timeout->simulation, pod);
    return (struct blocker){.object = workload,
                            .node = pod->node->name,
                            .pod = pod_name(pod),
                            .workload = workload,
                            .estimated_drain_time = upgrade->request.strategy.drain_timeout};
}

static bool is_stuck_terminating(const struct pod *pod)
{
    return pod_is_stuck_terminating(pod) || !node_has_kubelet(pod->node);
}

static void add_terminating_pod(const struct timeout *timeout, const struct pod *pod)
{
    struct blocker blocker = make_blocker(timeout, pod);
    if (is_stuck_terminating(pod)) {
        blocker.object = (struct workload_ref){kind_descriptors[KIND_POD].name, pod_namespace(pod),
                                               pod_name(pod), true};
        blocker.symptoms = SYMPTOM_STUCK;
        blocker.reason = node_has_kubelet(pod->node)
                             ? "it is stuck terminating"
                             : "it cannot terminate, because its node is unreachable";
    } else {
        blocker.symptoms = SYMPTOM_SLOW;
        blocker.estimated_drain_time += pod_get_deletion_time(pod) - timeout->api->cluster->now;
        blocker.reason =
            apiserver_format_message(timeout->api, "it is still within its grace period of %.0fs",
                                     duration_to_seconds(pod->spec.rules->grace_period));
    }
    if (!is_listed(timeout->list, &blocker.object))
        VECTOR_PUSH(&timeout->list->blockers, blocker);
}

static bool is_in_transition(const struct pod *pod)
{
    if (pod->terminating)
        return !is_stuck_terminating(pod);
    return pod->status == POD_RUNNING && !pod->ready && pod_can_become_ready(pod);
}

/* Sets the symptoms that the pods of `budget` show, and returns one that is pending, or NULL. */
static const struct pod *inspect_budget_pods(const struct timeout *timeout,
                                             const struct budget_object *budget,
                                             struct blocker *blocker)
{
    struct pod_list list = {0};
    const struct pod *pending = NULL;
    apiserver_list_pods(timeout->api, budget->meta.namespace, budget->selector, &list);
    EACH_IN (entry, &list.pods) {
        const struct pod *pod = *entry;
        blocker->healthy_count += pod->ready && !pod->terminating;
        if (pod->status == POD_PENDING && pod->message)
            pending = pod;
        if (is_in_transition(pod))
            blocker->symptoms |= SYMPTOM_SLOW;
        if (pod->node != timeout->replacement->node)
            continue;
        if (!pod->ready && !pod->terminating && !budget->always_evict_unhealthy)
            blocker->symptoms |= SYMPTOM_UNHEALTHY;
        int64_t eviction_time = time_add(pod->spec.rules->grace_period,
                                         timeout->api->input->startup_time + EVICTION_MARGIN);
        blocker->estimated_drain_time = time_add(blocker->estimated_drain_time, eviction_time);
    }
    VECTOR_FREE(&list.pods);
    blocker->symptoms |= pending ? SYMPTOM_UNSCHEDULABLE : 0;
    return pending;
}

static bool lacks_spare_replica(const struct apiserver *api, const struct budget_object *budget,
                                const struct pod *pod)
{
    const struct owner *owner = pod->object->meta.owner;
    if (!owner || !kind_has_replicas(owner->kind) || !budget->min_available.given ||
        budget->min_available.percent)
        return false;
    struct scale scale = apiserver_get_scale(api, owner->kind, pod_namespace(pod), owner->name);
    return scale.workload && scale.replicas <= budget->min_available.value;
}

static void add_budget(const struct timeout *timeout, const struct pod *pod,
                       const struct budget_object *budget, symbol_t redundant_budget)
{
    struct apiserver *api = timeout->api;
    struct blocker blocker = make_blocker(timeout, pod);
    blocker.object = (struct workload_ref){kind_descriptors[KIND_DISRUPTION_BUDGET].name,
                                           budget->meta.namespace, budget->meta.name, false};
    if (is_listed(timeout->list, &blocker.object))
        return;
    blocker.is_budget = true;
    blocker.redundant_budget = redundant_budget;
    blocker.min_available = budget->min_available.value;
    blocker.symptoms = (redundant_budget ? SYMPTOM_OVERLAP : 0) |
                       (lacks_spare_replica(api, budget, pod) ? SYMPTOM_NO_SPARE_REPLICA : 0);
    const struct pod *pending = inspect_budget_pods(timeout, budget, &blocker);
    struct string_buffer reason = {0};
    symbol_t refusal = apiserver_get_eviction_refusal(api, pod);
    string_buffer_append(
        &reason, refusal ? refusal : "the budget allows its eviction only after the timeout");
    if (!refusal) {
        blocker.symptoms |= SYMPTOM_SLOW;
    } else if (pending && !redundant_budget) {
        string_buffer_printf(&reason, "; %s is pending: %s", pod_name(pending), pending->message);
    }
    blocker.reason = intern_string(api->interner, string_buffer_get(&reason));
    string_buffer_free(&reason);
    VECTOR_PUSH(&timeout->list->blockers, blocker);
    if (pod->object->duration != NEVER)
        apiserver_add_caveat(api, CAVEAT_ASSUMED, pod_name(pod),
                             "Pod %s/%s does not finish during the upgrade, although it has a "
                             "duration; its completion would unblock the drain.",
                             pod_namespace(pod), pod_name(pod));
}

/* Among several budgets of `pod`, all but the one with the most specific selector are redundant. */
static void add_budgets(const struct timeout *timeout, const struct pod *pod)
{
    VECTOR(const struct budget_object *) budgets = {0};
    EACH_IN (entry, &apiserver_list_objects(timeout->api, KIND_DISRUPTION_BUDGET)->entries) {
        const struct budget_object *budget = (const struct budget_object *)(*entry)->object;
        if (!(*entry)->exists || budget->meta.namespace != pod_namespace(pod) ||
            !selector_matches(budget->selector, pod->labels))
            continue;
        bool is_most_specific =
            budgets.count && budget->selector->count > budgets.items[0]->selector->count;
        uint32_t index = is_most_specific ? 0 : budgets.count;
        VECTOR_INSERT(&budgets, index, budget);
    }
    for (uint32_t i = 0; i < budgets.count; i++)
        add_budget(timeout, pod, budgets.items[i],
                   budgets.count > 1 ? budgets.items[MAX(i, 1U)]->meta.name : NULL);
    VECTOR_FREE(&budgets);
}

void blocker_list_add_timeout(struct blocker_list *list, struct simulation *simulation,
                              const struct node_replacement *replacement)
{
    struct timeout timeout = {simulation, simulation_get_apiserver(simulation), replacement, list};
    EACH_IN (pod, &replacement->remaining.pods)
        if ((*pod)->terminating)
            add_terminating_pod(&timeout, *pod);
        else
            add_budgets(&timeout, *pod);
}

void blocker_transfer(struct result_channel *channel, struct blocker *blocker)
{
    workload_ref_transfer(channel, &blocker->object);
    channel_transfer_bool(channel, &blocker->is_budget);
    channel_transfer_symbol(channel, &blocker->node);
    channel_transfer_symbol(channel, &blocker->pod);
    channel_transfer_symbol(channel, &blocker->reason);
    workload_ref_transfer(channel, &blocker->workload);
    CHANNEL_TRANSFER_INTEGER(channel, &blocker->symptoms);
    channel_transfer_symbol(channel, &blocker->redundant_budget);
    CHANNEL_TRANSFER_INTEGER(channel, &blocker->min_available);
    CHANNEL_TRANSFER_INTEGER(channel, &blocker->healthy_count);
    CHANNEL_TRANSFER_INTEGER(channel, &blocker->estimated_drain_time);
}
