#include "engine/scheduler/queue_order.h"

#include "engine/scheduler/internal.h"

void scheduler_backdate_pod(struct scheduler *scheduler, const struct pod *pod)
{
    scheduler->queue.backdated_pod = pod;
}
