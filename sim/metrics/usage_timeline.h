/* Replays a run's pod and node changes in time order to compute the time-dependent statistics. The
 * engine does no such accounting, so a run without statistics does not pay for it. */
#pragma once

#include "sim/metrics/run_statistics.h"

/* Fills the node and timeline fields of `statistics`, whose `end`, `pod_usages` and `resources`
 * must be set. */
void usage_timeline_measure(struct run_statistics *statistics, const struct run *run);

/* The same replay, kept open while the run advances. It keeps no samples. */

enum replayed_state {
    REPLAYED_NOTHING,
    REPLAYED_CREATION,
    REPLAYED_BINDING,
    REPLAYED_END,
};

/* The replay is valid until `run` has more than `node_capacity` nodes, or a pod is resized. */
struct replay *usage_timeline_open(struct run_statistics *statistics, const struct run *run,
                                   uint32_t node_capacity);
void usage_timeline_close(struct replay *replay); /* `replay` may be NULL */

/* Queues what has happened to `pod` since `state`, and returns its new state. */
enum replayed_state usage_timeline_add_pod(struct replay *replay, const struct pod *pod,
                                           enum replayed_state state);

/* Makes usage_timeline_recount_stranded cover the past too. Call it before the first change. */
void usage_timeline_keep_history(struct replay *replay);

/* Call after the typical pod has changed. */
void usage_timeline_recount_stranded(struct replay *replay);

/* Applies the queued steps and the node changes of `run`. Call before the run advances. */
void usage_timeline_apply_changes(struct replay *replay, const struct run *run);

/* Returns a shallow copy of the statistics, with the metrics of a run that ends at `end`. */
struct run_statistics usage_timeline_peek(const struct replay *replay, int64_t end);
