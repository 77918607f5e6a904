/* The subscribed components, and the calls to them. */
#include "engine/apiserver/admission/admission.h"
#include "engine/apiserver/internal.h"

static_assert(KIND_COUNT <= 64, "component.kinds needs one bit for each kind");

void apiserver_add_component(struct apiserver *api, const struct component *component)
{
    struct server *server = get_server(api);
    struct subscriber subscriber = {component, component->open(api)};
    if (!subscriber.state)
        return;
    VECTOR_PUSH(&server->components.list, subscriber);
    for (int event = 0; event < POD_EVENT_COUNT; event++)
        if (component->pod_events & WATCH(event))
            VECTOR_PUSH(&server->pod_watchers[event].list, subscriber);
    if (component->count_pod)
        VECTOR_PUSH(&server->pod_counters.list, subscriber);
    if (component->mutate_pod)
        VECTOR_PUSH(&server->pod_mutators.list, subscriber);
    if (component->on_job)
        VECTOR_PUSH(&server->job_watchers.list, subscriber);
    if (component->reconcile)
        VECTOR_PUSH(&server->reconcilers.list, subscriber);
}

void watch_close_components(struct apiserver *api)
{
    struct server *server = get_server(api);
    while (server->components.list.count) {
        struct subscriber *last = &server->components.list.items[server->components.list.count - 1];
        if (last->component->close)
            last->component->close(last->state);
        server->components.list.count--;
    }
    VECTOR_FREE(&server->components.list);
    for (int event = 0; event < POD_EVENT_COUNT; event++)
        VECTOR_FREE(&server->pod_watchers[event].list);
    VECTOR_FREE(&server->pod_counters.list);
    VECTOR_FREE(&server->pod_mutators.list);
    VECTOR_FREE(&server->job_watchers.list);
    VECTOR_FREE(&server->reconcilers.list);
}

void *apiserver_get_component(const struct apiserver *api, const struct component *component)
{
    EACH_IN (subscriber, &get_server(api)->components.list)
        if (subscriber->component == component)
            return subscriber->state;
    return NULL;
}

size_t apiserver_get_component_count(const struct apiserver *api)
{
    return get_server(api)->components.list.count;
}

/* Notifications */

void watch_notify_object(struct apiserver *api, const struct object *before,
                         const struct object *after)
{
    enum kind kind = (after ? after : before)->kind;
    EACH_IN (subscriber, &get_server(api)->components.list)
        if (subscriber->component->kinds & WATCH(kind))
            subscriber->component->on_object(subscriber->state, before, after);
}

void watch_notify_pod(struct apiserver *api, struct pod *pod, enum pod_event event)
{
    apiserver_record_change(api);
    EACH_IN (subscriber, &get_server(api)->pod_watchers[event].list)
        subscriber->component->on_pod(subscriber->state, pod, event);
}

void watch_notify_node(struct apiserver *api, struct node *node, enum node_event event,
                       const struct node_state *before)
{
    apiserver_record_change(api);
    EACH_IN (subscriber, &get_server(api)->components.list)
        if (subscriber->component->on_node)
            subscriber->component->on_node(subscriber->state, node, event, before);
}

void apiserver_notify_job(struct apiserver *api, struct job_handle *job,
                          const struct workload_object *object, enum job_event event)
{
    EACH_IN (subscriber, &get_server(api)->job_watchers.list)
        subscriber->component->on_job(subscriber->state, job, object, event);
}

void watch_mutate_pod(struct apiserver *api, struct pod *pod)
{
    EACH_IN (subscriber, &get_server(api)->pod_mutators.list)
        subscriber->component->mutate_pod(subscriber->state, pod);
}

void watch_count_pod(struct apiserver *api, const struct pod *pod, int sign)
{
    EACH_IN (subscriber, &get_server(api)->pod_counters.list)
        subscriber->component->count_pod(subscriber->state, pod, sign);
}

symbol_t watch_admit_prebound(struct apiserver *api, const struct pod *pod, const struct node *node)
{
    symbol_t rejection = NULL;
    EACH_IN (subscriber, &get_server(api)->components.list)
        if (!rejection && subscriber->component->admit_prebound)
            rejection = subscriber->component->admit_prebound(subscriber->state, pod, node);
    return rejection;
}

/* Calls from the event loop */

void apiserver_start_components(struct apiserver *api)
{
    EACH_IN (subscriber, &get_server(api)->components.list)
        if (subscriber->component->start)
            subscriber->component->start(subscriber->state);
}

void apiserver_notify_dump_loaded(struct apiserver *api)
{
    EACH_IN (subscriber, &get_server(api)->components.list)
        if (subscriber->component->on_dump_loaded)
            subscriber->component->on_dump_loaded(subscriber->state);
}

void apiserver_request_reconcile(struct apiserver *api)
{
    get_server(api)->needs_reconcile = true;
}

bool apiserver_needs_reconcile(const struct apiserver *api)
{
    return get_server(api)->needs_reconcile;
}

void apiserver_reconcile_components(struct apiserver *api)
{
    EACH_IN (subscriber, &get_server(api)->reconcilers.list)
        subscriber->component->reconcile(subscriber->state);
    get_server(api)->needs_reconcile = false;
}

void apiserver_finish_components(struct apiserver *api)
{
    EACH_IN (subscriber, &get_server(api)->components.list)
        if (subscriber->component->finish)
            subscriber->component->finish(subscriber->state);
}

bool apiserver_check_components(struct apiserver *api, struct error *error)
{
    EACH_IN (subscriber, &get_server(api)->components.list) {
        const struct component *component = subscriber->component;
        struct error cause;
        if (component->check && !component->check(subscriber->state, &cause))
            return error_set(error, "%s: %s", component->name, cause.text);
    }
    return admission_check(api, error);
}
