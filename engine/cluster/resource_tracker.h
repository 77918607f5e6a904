/* A resource tracker maintains what placed pods use of a resource that is not a plain amount, such
 * as volumes or devices. The cluster calls every tracker of the registry, and none by name.
 *
 * To add the tracker NAME, define `struct NAME` and `NAME_tracker` in one file, and add a line to
 * RESOURCE_TRACKERS. Its state is then cluster->NAME. */
#pragma once

#include "engine/base/error.h"

struct cluster;
struct pod;

struct resource_tracker {
    /* Allocate and free the tracker's member of `cluster`. */
    void (*open)(struct cluster *cluster);
    void (*close)(struct cluster *cluster);

    /* Called after `pod` was added to or removed from pod->node. A rollback calls the opposite
     * function; any state that this does not restore must be logged with cluster_log_undo. Those
     * entries run after the opposite call. */
    void (*add_pod)(struct cluster *cluster, const struct pod *pod);
    void (*remove_pod)(struct cluster *cluster, const struct pod *pod);

    /* Recomputes the state and returns false, with `error`, on a mismatch. Slow; for tests. */
    bool (*check)(struct cluster *cluster, struct error *error);
};

#define RESOURCE_TRACKERS(X)                                                                       \
    X(storage)                                                                                     \
    X(gpus)                                                                                        \
    X(dra)

#define DECLARE_TRACKER(name) extern const struct resource_tracker name##_tracker;
RESOURCE_TRACKERS(DECLARE_TRACKER)
#undef DECLARE_TRACKER

/* Internal to engine/cluster: each calls that function of every tracker, in registry order. */
void resource_trackers_open(struct cluster *cluster);
void resource_trackers_close(struct cluster *cluster);
void resource_trackers_add_pod(struct cluster *cluster, const struct pod *pod);
void resource_trackers_remove_pod(struct cluster *cluster, const struct pod *pod);
bool resource_trackers_check(struct cluster *cluster, struct error *error);
