/* Tracks the budgets and their pods. */
#include "engine/controllers/disruption/disruption.h"

#include "engine/controllers/disruption/budget.h"

static int32_t get_disruptions_allowed(void *state, const struct budget *budget)
{
    const struct disruption_controller *controller = state;
    return budget_get_status(controller->api, budget).allowed;
}

static int32_t get_shortfall(void *state, const struct budget *budget)
{
    const struct disruption_controller *controller = state;
    struct budget_status status = budget_get_status(controller->api, budget);
    return MAX(status.desired - status.healthy, 0);
}

static symbol_t get_eviction_refusal(void *state, const struct pod *pod)
{
    const struct disruption_controller *controller = state;
    struct budget *only = NULL;
    EACH_IN (matcher, &pod->class->matchers) {
        EACH_IN (budget, &(*matcher)->budgets) {
            if (only)
                return apiserver_format_message(
                    controller->api,
                    "This pod has more than one PodDisruptionBudget, which the eviction "
                    "subresource does not support: %s and %s",
                    only->object->meta.name, (*budget)->object->meta.name);
            only = *budget;
        }
    }
    return only ? budget_get_refusal(controller->api, only, pod) : NULL;
}

/* The pod index lacks completed and failed pods, whose owners a budget counts too. */
static void count_finished_pod(struct apiserver *api, struct budget *budget, const struct pod *pod,
                               int sign)
{
    if (!budget->object || !selector_matches(budget->object->selector, pod->labels))
        return;
    budget_count_pod(api, budget, pod, sign);
    apiserver_record_budget_change(api, budget, pod);
    apiserver_invalidate_scheduling(api);
}

static void track_finished_pods(struct disruption_controller *controller, struct budget *budget)
{
    symbol_t namespace = budget->object->meta.namespace;
    budget->next_in_namespace = map_get(&controller->by_namespace, namespace, NULL);
    map_put(&controller->by_namespace, namespace, NULL, budget);
    EACH_IN (pod, &apiserver_get_pods(controller->api)->pods)
        if (pod_has_ended(*pod) && pod_exists(*pod) && pod_namespace(*pod) == namespace)
            count_finished_pod(controller->api, budget, *pod, +1);
}

static void add_budget(struct disruption_controller *controller, const struct budget_object *object)
{
    struct apiserver *api = controller->api;
    struct budget *budget = ARENA_NEW(interner_get_arena(api->interner), struct budget);
    budget->object = object;
    VECTOR_PUSH(&controller->budgets, budget);
    map_put(&controller->by_object, object, NULL, budget);
    const struct matcher *matcher =
        apiserver_add_budget(api, budget, object->meta.namespace, object->selector);
    EACH_IN (class, &matcher->classes)
        EACH_IN (pod, &(*class)->pods)
            budget_count_pod(api, budget, *pod, +1);
    if (budget_needs_replicas(object))
        track_finished_pods(controller, budget);
}

static void replace_budget(struct disruption_controller *controller,
                           const struct budget_object *before, const struct budget_object *after)
{
    struct budget *budget = before ? map_get(&controller->by_object, before, NULL) : NULL;
    if (budget) {
        apiserver_remove_budget(controller->api, budget, before->meta.namespace, before->selector);
        map_remove(&controller->by_object, before, NULL);
        budget->object = NULL;
    }
    if (after && after->selector)
        add_budget(controller, after);
    apiserver_invalidate_scheduling(controller->api);
}

/* Other kinds affect a status too, such as a workload through its replicas. */
static void on_object(void *state, const struct object *before, const struct object *after)
{
    struct disruption_controller *controller = state;
    if ((after ? after : before)->kind == KIND_DISRUPTION_BUDGET)
        replace_budget(controller, (const struct budget_object *)before,
                       (const struct budget_object *)after);
    apiserver_bump_eviction_version(controller->api);
}

static void count_pod(void *state, const struct pod *pod, int sign)
{
    struct disruption_controller *controller = state;
    if (!controller->budgets.count)
        return;
    EACH_IN (matcher, &pod->class->matchers) {
        EACH_IN (budget, &(*matcher)->budgets) {
            budget_count_pod(controller->api, *budget, pod, sign);
            apiserver_record_budget_change(controller->api, *budget, pod);
        }
    }
}

/* A pod that had finished in the input has no class. */
static void count_finished_pod_in_budgets(struct disruption_controller *controller,
                                          const struct pod *pod, int sign)
{
    if (!pod->class) {
        struct budget *budget = map_get(&controller->by_namespace, pod_namespace(pod), NULL);
        for (; budget; budget = budget->next_in_namespace)
            count_finished_pod(controller->api, budget, pod, sign);
        return;
    }
    EACH_IN (matcher, &pod->class->matchers)
        EACH_IN (budget, &(*matcher)->budgets)
            if (budget_needs_replicas((*budget)->object))
                count_finished_pod(controller->api, *budget, pod, sign);
}

static void on_pod(void *state, struct pod *pod, enum pod_event event)
{
    struct disruption_controller *controller = state;
    if (!controller->budgets.count)
        return;
    /* Readiness affects scheduling only through the budgets that preemption reads. */
    if (event == POD_EVENT_READINESS) {
        if (pod_has_budget(pod))
            apiserver_invalidate_scheduling(controller->api);
        return;
    }
    if (event == POD_EVENT_SUBMITTED ? !pod_had_finished(pod->object) || !pod_exists(pod)
                                     : event == POD_EVENT_ENDED && !pod_exists(pod))
        return;
    count_finished_pod_in_budgets(controller, pod, event == POD_EVENT_PURGED ? -1 : +1);
}

static bool check_budgets(void *state, struct error *error)
{
    const struct disruption_controller *controller = state;
    EACH_IN (budget, &controller->budgets) {
        const struct budget_object *object = (*budget)->object;
        int32_t healthy = 0;
        if (!object)
            continue;
        EACH_IN (pod, &apiserver_get_pods(controller->api)->pods)
            healthy += is_pod_healthy(*pod) && pod_namespace(*pod) == object->meta.namespace &&
                       selector_matches(object->selector, (*pod)->labels);
        if (healthy != (*budget)->healthy)
            return error_set(error, "budget %s counts %d healthy pods, not %d", object->meta.name,
                             (*budget)->healthy, healthy);
        struct budget_status cached = budget_get_status(controller->api, *budget);
        struct budget_status expected = budget_compute_status(controller->api, *budget);
        if (memcmp(&cached, &expected, sizeof cached) != 0)
            return error_set(error, "budget %s has a stale status", object->meta.name);
    }
    return true;
}

static void *open_controller(struct apiserver *api)
{
    struct disruption_controller *controller =
        ARENA_NEW(interner_get_arena(api->interner), struct disruption_controller);
    controller->api = api;
    apiserver_set_budget_provider(api, (struct budget_provider){
                                           .state = controller,
                                           .get_disruptions_allowed = get_disruptions_allowed,
                                           .get_shortfall = get_shortfall,
                                           .get_eviction_refusal = get_eviction_refusal,
                                       });
    return controller;
}

static void close_controller(void *state)
{
    struct disruption_controller *controller = state;
    EACH_IN (budget, &controller->budgets)
        VECTOR_FREE(&(*budget)->owners);
    VECTOR_FREE(&controller->budgets);
    map_free(&controller->by_object);
    map_free(&controller->by_namespace);
    map_free(&controller->unscalable_owners);
}

const struct component disruption_component = {
    .name = "disruption",
    .open = open_controller,
    .close = close_controller,
    .kinds = WATCH_ALL,
    .on_object = on_object,
    .pod_events = WATCH(POD_EVENT_READINESS) | WATCH(POD_EVENT_SUBMITTED) | WATCH(POD_EVENT_ENDED) |
                  WATCH(POD_EVENT_PURGED),
    .on_pod = on_pod,
    .on_dump_loaded = budgets_restore_dumped_statuses,
    .count_pod = count_pod,
    .check = check_budgets,
};
