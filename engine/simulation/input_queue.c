#include "engine/simulation/input_queue.h"

#include "engine/apiserver/apply.h"
#include "engine/apiserver/host.h"
#include "engine/base/prefetch.h"
#include "engine/model/recorded.h"
#include "engine/simulation/event_dispatch.h"
#include "engine/simulation/reschedule.h"
#include "engine/simulation/stream.h"

extern const struct component input_queue_component;

struct input_queue {
    struct apiserver *api;
    /* Most of the input is pods, so they are kept in a sorted array instead of the heap. */
    VECTOR(const struct pod_object *) pods;
    uint32_t next_pod;
    struct heap other_items;
    int64_t sequence;
    struct map successors;   /* by terminating pod: the manifest that waits for its name */
    struct map replacements; /* by namespace and name: the pod to create if that one is preempted */
    struct event_targets targets;
};

/* The order within an instant. The input's dumped pods precede STAGE_DUMP_LOADED, and its other
 * pods STAGE_POD. */
enum stage {
    STAGE_OBJECT,
    STAGE_START,
    STAGE_DUMP_LOADED,
    STAGE_POD,
    STAGE_STREAM,
    STAGE_EVENT,
};

static void push_item(struct input_queue *queue, int64_t at, enum stage stage, const void *item)
{
    heap_push(&queue->other_items, (struct heap_entry){MAX(at, queue->api->cluster->now), stage,
                                                       queue->sequence++, (void *)item});
    apiserver_set_pending_input(queue->api, input_queue_get_next_time(queue) != NEVER);
}

void input_queue_add_object(struct input_queue *queue, const struct object *object)
{
    VECTOR_PUSH(&queue->targets.added_objects, object);
    push_item(queue, object->at, object->kind == KIND_POD ? STAGE_POD : STAGE_OBJECT, object);
}

void input_queue_add_event(struct input_queue *queue, const struct scenario_event *event)
{
    push_item(queue, event->at, STAGE_EVENT, event);
}

/* Returns the sort key of `pod` within its instant. At time zero the snapshot precedes the
 * manifests: first its bound pods, then its pending ones by creation time. */
static int64_t get_arrival_rank(const struct pod_object *pod)
{
    if (pod->meta.at > 0 || !pod->meta.from_cluster)
        return INT64_MAX;
    if (pod->node_name)
        return INT64_MIN;
    return pod->history ? pod->history->created : 0;
}

struct arrival {
    int64_t at, rank;
    size_t position;
    const struct pod_object *pod;
};

static struct arrival make_arrival(const struct pod_object *pod, size_t position)
{
    return (struct arrival){pod->meta.at, get_arrival_rank(pod), position, pod};
}

static int compare_arrivals(const void *left, const void *right)
{
    const struct arrival *a = left;
    const struct arrival *b = right;
    if (a->at != b->at)
        return COMPARE(a->at, b->at);
    return a->rank != b->rank ? COMPARE(a->rank, b->rank) : COMPARE(a->position, b->position);
}

static void sort_pods(struct input_queue *queue)
{
    size_t count = queue->pods.count;
    struct arrival *arrivals = memory_resize(NULL, count, sizeof *arrivals);
    for (size_t i = 0; i < count; i++)
        arrivals[i] = make_arrival(queue->pods.items[i], i);
    sort_array(arrivals, count, sizeof *arrivals, compare_arrivals);
    for (size_t i = 0; i < count; i++)
        queue->pods.items[i] = arrivals[i].pod;
    free(arrivals);
}

static void add_input_objects(struct input_queue *queue)
{
    struct arrival last = {.at = INT64_MIN};
    bool sorted = true;
    EACH_IN (object, &queue->api->input->objects) {
        if ((*object)->kind != KIND_POD) {
            push_item(queue, (*object)->at, STAGE_OBJECT, *object);
            continue;
        }
        const struct pod_object *pod = (const struct pod_object *)*object;
        if (queue->api->options->reschedule)
            pod = reschedule_unbind_pod(queue->api, pod);
        struct arrival arrival = make_arrival(pod, queue->pods.count);
        sorted &= compare_arrivals(&last, &arrival) < 0;
        last = arrival;
        VECTOR_PUSH(&queue->pods, pod);
    }
    if (!sorted)
        sort_pods(queue);
}

static void enqueue_stream(struct input_queue *queue, struct stream_cursor *cursor)
{
    if (cursor->next_at != NEVER)
        push_item(queue, cursor->next_at, STAGE_STREAM, cursor);
}

static void *open_queue(struct apiserver *api)
{
    struct input_queue *queue = memory_alloc_zeroed(1, sizeof *queue);
    queue->api = api;
    const struct input *input = queue->api->input;
    add_input_objects(queue);
    push_item(queue, 0, STAGE_START, NULL);
    push_item(queue, 0, STAGE_DUMP_LOADED, NULL);
    for (size_t i = 0; i < input->streams.count; i++) {
        const struct stream *stream = input->streams.items[i];
        struct stream_cursor *cursor =
            ARENA_NEW(interner_get_arena(queue->api->interner), struct stream_cursor);
        *cursor = stream_start(stream, queue->api->options->scheduler.seed);
        enqueue_stream(queue, cursor);
    }
    EACH_IN (event, &input->events)
        input_queue_add_event(queue, event);
    return queue;
}

void input_queue_clear(struct input_queue *queue)
{
    queue->next_pod = queue->pods.count;
    while (heap_peek(&queue->other_items))
        heap_pop(&queue->other_items);
    apiserver_set_pending_input(queue->api, false);
}

static void close_queue(void *state)
{
    struct input_queue *queue = state;
    VECTOR_FREE(&queue->pods);
    event_targets_free(&queue->targets);
    heap_free(&queue->other_items);
    map_free(&queue->successors);
    map_free(&queue->replacements);
    free(queue);
}

static int64_t get_next_pod_time(const struct input_queue *queue)
{
    return queue->next_pod < queue->pods.count ? queue->pods.items[queue->next_pod]->meta.at
                                               : NEVER;
}

int64_t input_queue_get_next_time(const struct input_queue *queue)
{
    const struct heap_entry *other = heap_peek(&queue->other_items);
    int64_t pod = get_next_pod_time(queue);
    return other ? MIN(other->first, pod) : pod;
}

/* Submits `object`, whose name may be in use. A dumped pod implies that the earlier pod of that
 * name was deleted. A manifest updates a live pod, and waits for a terminating one. */
static void apply_pod(struct input_queue *queue, const struct pod_object *object)
{
    struct pod *existing =
        apiserver_find_pod(queue->api, object->meta.namespace, object->meta.name);
    if (existing && !pod_has_ended(existing) && !object->meta.from_cluster) {
        if (existing->terminating)
            map_put(&queue->successors, existing, NULL, (void *)object);
        else
            apiserver_apply_pod(queue->api, existing, object);
        return;
    }
    if (existing) {
        map_remove(&queue->successors, existing, NULL);
        apiserver_delete_pod(queue->api, existing, POD_DELETED, 0, NULL);
    }
    apiserver_submit_pod(queue->api, object);
}

static void release_successor(struct input_queue *queue, const struct pod *pod)
{
    const struct pod_object *successor = map_get(&queue->successors, pod, NULL);
    if (successor) {
        map_remove(&queue->successors, pod, NULL);
        push_item(queue, 0, STAGE_POD, successor);
    }
}

/* Defers `object` and returns true if it replaced a victim in the recording that this run has not
 * preempted. */
static bool defer_replacement(struct input_queue *queue, const struct pod_object *object)
{
    symbol_t name = object_get_annotation(&object->meta, ANNOTATION_REPLACES);
    const struct pod *victim =
        name ? apiserver_find_pod(queue->api, object->meta.namespace, name) : NULL;
    if (!name || (victim && victim->final_status == POD_PREEMPTED))
        return false;
    map_put(&queue->replacements, object->meta.namespace, name, (void *)object);
    return true;
}

static void release_replacement(struct input_queue *queue, const struct pod *pod)
{
    struct map *replacements = &queue->replacements;
    const struct pod_object *replacement = map_get(replacements, pod_namespace(pod), pod_name(pod));
    if (replacement) {
        map_remove(replacements, pod_namespace(pod), pod_name(pod));
        push_item(queue, 0, STAGE_POD, replacement);
    }
}

static void dispatch_item(struct input_queue *queue, enum stage stage, void *item)
{
    switch (stage) {
    case STAGE_OBJECT:
        apiserver_apply_object(queue->api, item);
        break;
    case STAGE_START:
        apiserver_start_components(queue->api);
        break;
    case STAGE_DUMP_LOADED:
        apiserver_notify_dump_loaded(queue->api);
        break;
    case STAGE_POD:
        apply_pod(queue, item);
        break;
    case STAGE_STREAM:
        apiserver_submit_pod(queue->api, stream_next_pod(item, queue->api->interner));
        enqueue_stream(queue, item);
        break;
    case STAGE_EVENT:
        event_dispatch(queue->api, &queue->targets, item);
        break;
    }
}

static bool precedes_next_pod(const struct input_queue *queue, const struct heap_entry *item)
{
    int64_t pod_time = get_next_pod_time(queue);
    if (item->first != pod_time)
        return item->first < pod_time;
    if (item->second == STAGE_DUMP_LOADED)
        return !queue->pods.items[queue->next_pod]->meta.from_cluster;
    return item->second < STAGE_POD;
}

/* Prefetches the pointer chains of the next pods, each one link further than the pod after it. */
static ALWAYS_INLINE void prefetch_next_pods(const struct input_queue *queue)
{
    if (queue->pods.count - queue->next_pod < 4)
        return;
    const struct pod_object *const *pods = queue->pods.items + queue->next_pod;
    prefetch_bytes(pods[3], sizeof *pods[3]);
    prefetch_bytes(pods[2]->spec.resources, sizeof *pods[2]->spec.resources);
    __builtin_prefetch(pods[2]->meta.labels);
    prefetch_bytes(pods[1]->spec.resources->containers, CACHE_LINE);
    EACH (container, pods[0]->spec.resources->containers)
        prefetch_bytes(container->requests, CACHE_LINE);
}

static void dispatch_next(struct input_queue *queue)
{
    const struct heap_entry *other = heap_peek(&queue->other_items);
    if (other && precedes_next_pod(queue, other)) {
        struct heap_entry entry = *other;
        heap_pop(&queue->other_items);
        dispatch_item(queue, (enum stage)entry.second, entry.item);
        return;
    }
    const struct pod_object *pod = queue->pods.items[queue->next_pod++];
    prefetch_next_pods(queue);
    if (defer_replacement(queue, pod))
        return;
    if (queue->api->input->pod_names_distinct)
        apiserver_submit_pod(queue->api, pod);
    else
        apply_pod(queue, pod);
}

void input_queue_dispatch_next(struct input_queue *queue)
{
    apiserver_record_input(queue->api);
    dispatch_next(queue);
    if (input_queue_get_next_time(queue) == NEVER)
        apiserver_set_pending_input(queue->api, false);
}

static void on_pod(void *state, struct pod *pod, enum pod_event event)
{
    if (event == POD_EVENT_ENDED)
        release_successor(state, pod);
    else
        release_replacement(state, pod);
}

static void check_event_targets(void *state)
{
    struct input_queue *queue = state;
    event_targets_check_unmatched(queue->api, &queue->targets);
}

struct input_queue *input_queue_get(const struct apiserver *api)
{
    return apiserver_get_component(api, &input_queue_component);
}

const struct component input_queue_component = {
    .name = "input queue",
    .open = open_queue,
    .close = close_queue,
    .pod_events = WATCH(POD_EVENT_ENDED) | WATCH(POD_EVENT_PREEMPTED),
    .on_pod = on_pod,
    .finish = check_event_targets,
};
