/* A moved or cancelled timer leaves its entry in the heap, which is skipped when it is reached. */
#include "engine/apiserver/internal.h"
#include "engine/base/prefetch.h"

static void arm_timer(struct timer_queue *queue, struct timer *timer, enum timer_class class,
                      int64_t at, bool recurring)
{
    timer->class = (uint8_t) class;
    if (timer->armed && timer->at == at && timer->recurring == recurring)
        return;
    timer->at = at;
    timer->armed = at != NEVER;
    timer->recurring = recurring;
    if (timer->armed)
        heap_push(&queue->heaps[recurring],
                  (struct heap_entry){at, queue->sequence++, (intptr_t)timer->subject, timer});
}

void timer_set_with_cause(struct apiserver *api, struct timer *timer, enum timer_class class,
                          int64_t at, enum cause cause)
{
    struct timer_queue *queue = get_server(api)->timers;
    if (cause == CAUSE_INHERITED)
        cause = queue->cause;
    timer->reaction_at = NEVER;
    arm_timer(queue, timer, class, MAX(at, api->cluster->now),
              class == TIMER_PERIODIC || cause == CAUSE_RECURRING);
}

void timer_set(struct apiserver *api, struct timer *timer, enum timer_class class, int64_t at)
{
    timer_set_with_cause(api, timer, class, at, CAUSE_INHERITED);
}

void timer_set_if_idle(struct apiserver *api, struct timer *timer, int64_t at)
{
    if (!timer->armed || (timer->recurring && get_server(api)->timers->cause != CAUSE_RECURRING))
        timer_set(api, timer, TIMER_REACTION, at);
}

void timer_set_earliest(struct apiserver *api, struct timer *timer, int64_t progress_at,
                        int64_t reaction_at, enum cause cause)
{
    reaction_at = MAX(reaction_at, api->cluster->now);
    if (progress_at <= reaction_at && !get_server(api)->timers->frozen)
        timer_set_with_cause(api, timer, TIMER_PROGRESS, progress_at, cause);
    else
        timer_set_with_cause(api, timer, TIMER_REACTION, reaction_at, cause);
    timer->reaction_at = reaction_at;
}

static void on_periodic_timer(struct apiserver *api, struct timer *timer)
{
    struct periodic_timer *periodic = CONTAINER_OF(timer, struct periodic_timer, timer);
    periodic->last_tick = api->cluster->now;
    periodic->tick(api, periodic);
}

void periodic_timer_wake(struct apiserver *api, struct periodic_timer *timer, int64_t at,
                         int64_t wait_until)
{
    if (at == NEVER)
        return;
    at = MAX(at, MAX(api->cluster->now, timer->last_tick + 1));
    at = time_add(at, (timer->period - at % timer->period) % timer->period);
    timer->timer.fire = on_periodic_timer;
    timer_set_with_cause(api, &timer->timer, at <= wait_until ? TIMER_REACTION : TIMER_PERIODIC, at,
                         CAUSE_FINITE);
}

int64_t timer_queue_get_next_time(struct timer_queue *queue, bool recurring)
{
    struct heap *heap = &queue->heaps[recurring];
    for (const struct heap_entry *entry; (entry = heap_peek(heap));) {
        struct timer *timer = entry->item;
        if (!timer->armed || timer->at != entry->first || timer->recurring != recurring)
            heap_pop(heap);
        else if (queue->frozen && timer->class == TIMER_PROGRESS)
            arm_timer(queue, timer, TIMER_REACTION, timer->reaction_at, recurring);
        else
            return timer->at;
    }
    return NEVER;
}

/* The sequence number decides every tie, so the third key is free to hold the subject. */
static const struct pod *get_subject(const struct heap_entry *entry)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): arm_timer converted it from a pointer
    return entry ? (const struct pod *)entry->third : NULL;
}

/* Most timers are the kubelet's, and end a pod that is no longer in the cache. Its pointer chains
 * are prefetched one link at a time: the pod two timers ahead, what it points to one timer ahead,
 * and the lists that contain it last. */
void timer_queue_fire_next(struct timer_queue *queue, struct apiserver *api, bool recurring)
{
    struct heap *heap = &queue->heaps[recurring];
    struct timer *timer = heap_peek(heap)->item;
    heap_pop(heap);
    const struct heap_entry *second = heap_peek_second(heap);
    if (get_subject(second)) {
        prefetch_bytes(second->item, 2 * sizeof *timer);
        prefetch_bytes(get_subject(second), sizeof(struct pod_record));
    }
    const struct pod *next = get_subject(heap_peek(heap));
    if (next) {
        prefetch_bytes(&next->object->meta, sizeof next->object->meta);
        prefetch_bytes(next->requests, 2 * (size_t)CACHE_LINE);
        prefetch_bytes(next->class, sizeof *next->class);
        prefetch_bytes(next->node, sizeof *next->node);
    }
    timer->armed = false;
    timer->fire(api, timer);
    if (next && next->status == POD_RUNNING) {
        prefetch_bytes((const void *)next->node->pods.items, 2 * (size_t)CACHE_LINE);
        __builtin_prefetch((const void *)&next->class->pods.items[next->class_index]);
        if (node_exists(next->node))
            columns_prefetch_row(&api->cluster->columns, next->node->position);
    }
}

void timer_queue_free(struct timer_queue *queue)
{
    heap_free(&queue->heaps[false]);
    heap_free(&queue->heaps[true]);
}
