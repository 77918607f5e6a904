#include "engine/simulation/pod_recreation.h"

#include "engine/apiserver/recorded_pods.h"
#include "engine/base/random.h"
#include "engine/model/generated_name.h"

extern const struct component pod_recreation_component;

struct pod_recreation {
    struct apiserver *api;
    VECTOR(struct pod *) evicted; /* not recreated yet */
    struct map successors;        /* by evicted pod: its successor, or itself if it has none yet */
    uint64_t generated_name_count;
};

static void *open_recreation(struct apiserver *api)
{
    if (!api->input->recorded)
        return NULL;
    struct pod_recreation *recreation = memory_alloc_zeroed(1, sizeof *recreation);
    recreation->api = api;
    return recreation;
}

static void close_recreation(void *state)
{
    struct pod_recreation *recreation = state;
    VECTOR_FREE(&recreation->evicted);
    map_free(&recreation->successors);
    free(recreation);
}

static void on_pod(void *state, struct pod *pod, enum pod_event event)
{
    (void)event;
    struct pod_recreation *recreation = state;
    if (!recorded_pod_needs_replacement(recreation->api, pod))
        return;
    if (!map_get(&recreation->successors, pod, NULL)) {
        map_put(&recreation->successors, pod, NULL, pod);
        VECTOR_PUSH(&recreation->evicted, pod);
    }
    apiserver_request_reconcile(recreation->api);
}

/* Every name in the input and the run is interned, so a string that is not interned is unused. */
static symbol_t generate_name(struct pod_recreation *recreation, const struct owner *owner)
{
    struct apiserver *api = recreation->api;
    symbol_t prefix = apiserver_format_message(api, "%s-", owner->name);
    char name[GENERATED_NAME_SIZE];
    do
        generated_name_format(name, prefix,
                              hash_mix(hash_string(prefix), recreation->generated_name_count++));
    while (interner_find_symbol(api->interner, name));
    return intern_string(api->interner, name);
}

static void create_successor(struct pod_recreation *recreation, const struct pod *pod,
                             symbol_t name)
{
    struct apiserver *api = recreation->api;
    struct pod_object *object = ARENA_NEW(interner_get_arena(api->interner), struct pod_object);
    *object = (struct pod_object){
        .meta = pod->object->meta, .spec = pod->spec, .duration = pod->object->duration};
    object->meta.name = name;
    object->meta.labels = pod->labels;
    object->meta.at = api->cluster->now;
    apiserver_submit_pod(api, object);
    map_put(&recreation->successors, pod, NULL, apiserver_find_pod(api, pod_namespace(pod), name));
}

/* A StatefulSet reuses the name, so it waits until `pod` has ended. Returns false while it does. */
static bool try_recreate(struct pod_recreation *recreation, const struct pod *pod)
{
    const struct owner *owner = pod->object->meta.owner;
    if (owner->kind != KIND_STATEFUL_SET)
        create_successor(recreation, pod, generate_name(recreation, owner));
    else if (!pod_has_ended(pod))
        return false;
    else if (apiserver_find_pod(recreation->api, pod_namespace(pod), pod_name(pod)) == pod)
        create_successor(recreation, pod, pod_name(pod));
    return true;
}

static void recreate_evicted_pods(void *state)
{
    struct pod_recreation *recreation = state;
    uint32_t waiting_count = 0;
    for (uint32_t index = 0; index < recreation->evicted.count; index++) {
        struct pod *pod = recreation->evicted.items[index];
        if (!try_recreate(recreation, pod))
            recreation->evicted.items[waiting_count++] = pod;
    }
    recreation->evicted.count = waiting_count;
}

struct pod *pod_recreation_get_latest(const struct apiserver *api, struct pod *pod)
{
    const struct pod_recreation *recreation =
        apiserver_get_component(api, &pod_recreation_component);
    struct pod *successor;
    while (recreation && (successor = map_get(&recreation->successors, pod, NULL)) &&
           successor != pod)
        pod = successor;
    return pod;
}

void pod_recreation_cancel(const struct apiserver *api, const struct pod *pod)
{
    struct pod_recreation *recreation = apiserver_get_component(api, &pod_recreation_component);
    if (recreation)
        VECTOR_REMOVE(&recreation->evicted, pod);
}

const struct component pod_recreation_component = {
    .name = "pod recreation",
    .open = open_recreation,
    .close = close_recreation,
    .pod_events = WATCH(POD_EVENT_TERMINATING) | WATCH(POD_EVENT_ENDED),
    .on_pod = on_pod,
    .reconcile = recreate_evicted_pods,
};
