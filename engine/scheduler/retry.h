/* Attempts whose failure is known without a cycle; see retry_cache.h and shared_failures.h. */
#pragma once

#include "engine/scheduler/queue/queued_pod.h"

struct scheduler;

/* Makes the attempt of the popped `queued` if its failure is cached, and returns NULL. For a block,
 * makes those of its pods that start before `end`. Otherwise returns the entry of the pod that
 * needs a cycle. */
struct queued_pod *retry_from_cache(struct scheduler *scheduler, struct queued_pod *queued,
                                    int64_t end);
