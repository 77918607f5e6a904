/* The order in which admitted workloads are preempted. */
#pragma once

#include "engine/base/memory.h"

#include <stdbool.h>
#include <stdint.h>

struct victim_key {
    int64_t admitted_at;
    int32_t priority;
    uint32_t sequence; /* of the admission; unique */
    bool is_evicting;
};

/* Returns a negative number if `a` is preempted before `b`, when neither or both are in the
 * preemptor's queue. */
static inline int victim_key_compare(const struct victim_key *a, const struct victim_key *b)
{
    if (a->is_evicting != b->is_evicting)
        return a->is_evicting ? -1 : 1;
    if (a->priority != b->priority)
        return COMPARE(a->priority, b->priority);
    return a->admitted_at != b->admitted_at ? COMPARE(b->admitted_at, a->admitted_at)
                                            : COMPARE(b->sequence, a->sequence);
}
