/* Timers in simulated time. A timer declares its class; the event loop alone decides from it
 * whether the timer fires while the load is frozen, and whether a run waits for it. */
#pragma once

#include "engine/base/duration.h"

#include <stdbool.h>

struct apiserver;
struct pod;

enum timer_class {
    TIMER_PROGRESS, /* the load advances: a pod or a Job ends. Dropped while the load is frozen */
    TIMER_REACTION, /* the control plane responds to a change */
    TIMER_PERIODIC, /* a control loop or an endless retry. It never keeps a run alive */
};

/* Why a timer is set or a pod is created. A run without an end time does not wait for the
 * consequences of something that recurs indefinitely. */
enum cause {
    CAUSE_INHERITED, /* that of the event being dispatched */
    CAUSE_FINITE,
    CAUSE_RECURRING,
};

/* Embed a zeroed timer, set `fire`, and find the owner with CONTAINER_OF. Once armed it must last
 * as long as the simulation, so allocate it in the interner's arena or in the component's state.
 * The fields after `subject` are read-only. */
struct timer {
    void (*fire)(struct apiserver *api, struct timer *timer);
    const struct pod *subject; /* optional: a pod that `fire` may end, which is prefetched */
    int64_t at;
    int64_t reaction_at; /* see timer_set_earliest */
    uint8_t class;
    bool armed;
    bool recurring; /* it is periodic, or its cause recurs */
};

/* Arms or moves `timer`; `at` NEVER cancels it. Timers fire before the input of their instant, in
 * the order in which they were set, recurring ones last. One set for the past fires at the current
 * time, never from within this call. */
void timer_set(struct apiserver *api, struct timer *timer, enum timer_class class, int64_t at);
void timer_set_with_cause(struct apiserver *api, struct timer *timer, enum timer_class class,
                          int64_t at, enum cause cause);

/* Arms a TIMER_REACTION unless `timer` is armed already. A finite cause replaces a recurring one.
 */
void timer_set_if_idle(struct apiserver *api, struct timer *timer, int64_t at);

/* Arms `timer` for the earlier of a TIMER_PROGRESS and a TIMER_REACTION deadline, the first on a
 * tie. The callback finds in `timer->class` which one expired. */
void timer_set_earliest(struct apiserver *api, struct timer *timer, int64_t progress_at,
                        int64_t reaction_at, enum cause cause);

static inline void timer_cancel(struct timer *timer)
{
    timer->armed = false;
}

/* A control loop that ticks at positive multiples of `period`, and sleeps until it is woken. Set
 * `tick` and `period` in a zeroed one. */
struct periodic_timer {
    void (*tick)(struct apiserver *api, struct periodic_timer *timer);
    int64_t period;
    int64_t last_tick;
    struct timer timer;
};

/* Requests the first tick at or after `at` that has not fired, instead of any requested before;
 * `at` NEVER changes nothing. A run waits for the tick only if it is due by `wait_until`. */
void periodic_timer_wake(struct apiserver *api, struct periodic_timer *timer, int64_t at,
                         int64_t wait_until);
