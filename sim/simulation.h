/* The interface between sim/ and the engine. Commands, analyses and the public API open, advance
 * and inspect a simulation through this header. `struct run` (run_record.h) is the engine's
 * `struct simulation` plus the log of its decisions; the engine headers below are the ones that
 * callers may use on `run->simulation`. */
#pragma once

#include "engine/apiserver/nodes.h"
#include "engine/apiserver/pods.h"
#include "engine/apiserver/subresources.h"
#include "engine/autoscaling/decisions.h"
#include "engine/autoscaling/node_pools/node_pools.h"
#include "engine/autoscaling/node_simulator.h"
#include "engine/autoscaling/upgrade/downtime.h"
#include "engine/autoscaling/upgrade/node_upgrade.h"
#include "engine/cluster/dra/claims.h"
#include "engine/cluster/dra/selectors.h"
#include "engine/controllers/hpa/hpa.h"
#include "engine/controllers/workload/workloads.h"
#include "engine/plugins/args.h"
#include "engine/plugins/registry.h"
#include "engine/scheduler/framework/filter.h"
#include "engine/scheduler/inspect.h"
#include "engine/simulation/pod_clone.h"
#include "engine/simulation/recovery_proof.h"
#include "engine/simulation/replay.h"
#include "engine/simulation/reschedule.h"
#include "engine/simulation/simulation.h"
#include "engine/simulation/stream.h"
#include "sim/metrics/queue_workloads.h"
#include "sim/metrics/run_statistics.h"
#include "sim/store/store.h"
#include "sim/util/progress.h"

/* Processes events with time <= `until`, or all of them if `until` is NEVER. May be called again.
 * Updates and finally clears `progress` unless it is NULL. Fails if the input is invalid. */
bool run_advance(struct run *run, int64_t until, struct progress *progress, struct error *error);

/* Processes events up to and including the next scheduling attempt. Sets `*done` if the simulation
 * ended instead. */
bool run_step(struct run *run, bool *done, struct error *error);

/* Freezes the load (simulation_freeze) and runs until the scheduler and controllers are idle. */
bool run_freeze(struct run *run, struct error *error);

/* Adds the objects and Scenario events in the YAML or JSON `text`. On failure `run` is unchanged.
 */
bool run_apply_text(struct run *run, const char *text, struct error *error);
