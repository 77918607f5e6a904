#include "sim/metrics/running_percentile.h"

#include "sim/metrics/metrics.h"

static void move_first_entry(struct heap *source, struct heap *target)
{
    heap_push(target, (struct heap_entry){.first = -heap_peek(source)->first});
    heap_pop(source);
}

int64_t running_percentile_update(struct running_percentile *running, const int64_t *durations,
                                  size_t count, double percentile)
{
    for (size_t i = running->lower.count + running->upper.count; i < count; i++) {
        if (running->lower.count && durations[i] < -heap_peek(&running->lower)->first)
            heap_push(&running->lower, (struct heap_entry){.first = -durations[i]});
        else
            heap_push(&running->upper, (struct heap_entry){.first = durations[i]});
    }
    size_t rank = get_percentile_rank(count, percentile);
    while (running->lower.count > rank)
        move_first_entry(&running->lower, &running->upper);
    while (running->lower.count < rank)
        move_first_entry(&running->upper, &running->lower);
    return -heap_peek(&running->lower)->first;
}

void running_percentile_free(struct running_percentile *running)
{
    heap_free(&running->lower);
    heap_free(&running->upper);
}
