/* Evicts the pods that use a device with a NoExecute taint which their claim does not tolerate.
 *
 * Upstream: pkg/controller/devicetainteviction. */
#pragma once

#include "engine/apiserver/apiserver.h"
#include "engine/base/map.h"

/* A zeroed one is ready. */
struct taint_eviction {
    struct map added_times; /* (device usage, taint key) -> when the taint appeared */
    struct map timers;      /* by pod */
    bool has_seen_taint, needs_sync;
};

/* Records the change of a ResourceSlice or a DeviceTaintRule. `after` is NULL for a deletion. */
void taint_eviction_handle_object(struct taint_eviction *eviction, const struct object *after);

/* Sets or cancels the eviction timer of the bound `pod`. */
void taint_eviction_check_pod(struct taint_eviction *eviction, struct apiserver *api,
                              struct pod *pod);

/* Checks every pod if a taint may have changed. */
void taint_eviction_sync(struct taint_eviction *eviction, struct apiserver *api);
void taint_eviction_free(struct taint_eviction *eviction);
