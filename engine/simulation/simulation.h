/* One run: the event loop, the cluster, the scheduler, the API server and the components. It does
 * no I/O, reads no wall clock, and reports to the observer of its options. */
#pragma once

#include "engine/apiserver/apiserver.h"
#include "engine/autoscaling/node_pools/node_pools.h"

/* `input` must outlive the simulation. No event is processed yet, not even those at time zero. */
struct simulation *simulation_open(const struct input *input,
                                   const struct simulation_options *options);

/* Accepts NULL. */
void simulation_close(struct simulation *simulation);

/* Running */

/* Processes events with time <= `until`; with NEVER, until only retries that would change nothing
 * are left. It may be called again. Returns false and fills `error` if the input proves invalid,
 * for example if the target of an event is nowhere in the run. */
bool simulation_run(struct simulation *simulation, int64_t until, struct error *error);

/* Like simulation_run, but returns after about `steps` steps. Sets `*done` if it reached the end.
 */
bool simulation_run_steps(struct simulation *simulation, int64_t until, int64_t steps, bool *done,
                          struct error *error);

/* Like simulation_run, but calls `on_progress`, unless it is NULL, every few thousand steps. */
typedef void simulation_progress_callback(void *context, const struct simulation *simulation);
bool simulation_run_with_progress(struct simulation *simulation, int64_t until,
                                  simulation_progress_callback *on_progress, void *context,
                                  struct error *error);

/* `callback` runs once all events with time <= `at` are processed, and returns the time of the next
 * checkpoint or NEVER. A checkpoint keeps the run alive, and does not count as its end. */
struct checkpoint {
    int64_t at;
    int64_t (*callback)(void *context);
    void *context;
};

void simulation_set_checkpoint(struct simulation *simulation, struct checkpoint checkpoint);

/* Changes between steps */

/* Each takes effect at its `at`, or now if that has passed, and must outlive the simulation. */
void simulation_add_object(struct simulation *simulation, const struct object *object);
void simulation_add_event(struct simulation *simulation, const struct scenario_event *event);

/* Freezes the load: drops the remaining input and every TIMER_PROGRESS, so that no pod or Job ends
 * by itself and no CronJob starts. The scheduler and the controllers continue, and objects and
 * events can still be added. */
void simulation_freeze(struct simulation *simulation);

/* Requeues the unbound `pod` with `spec`, bypassing admission and notifying no component. */
void simulation_replace_pod_spec(struct simulation *simulation, struct pod *pod,
                                 struct pod_spec spec);

/* Queries */

/* Returns the pool of `node`, or NULL unless it exists and belongs to one. */
const struct node_pool *simulation_get_node_pool(struct simulation *simulation,
                                                 const struct node *node);

/* Returns the usage of the node pool with index `pool` from time zero to `end`. */
struct pool_usage simulation_get_pool_usage(const struct simulation *simulation, size_t pool,
                                            int64_t end);

int64_t simulation_get_time(const struct simulation *simulation);

/* Returns the time of the last change other than a failed retry: the end of a run without `until`.
 */
int64_t simulation_get_last_change_time(const struct simulation *simulation);

struct apiserver *simulation_get_apiserver(const struct simulation *simulation);
const struct cluster *simulation_get_cluster(const struct simulation *simulation);
struct scheduler *simulation_get_scheduler(const struct simulation *simulation);
struct workloads *simulation_get_controllers(const struct simulation *simulation);

/* Every pod that has existed or was rejected, by `id`. One that was created with a node has no
 * `attempts`, and its `scheduled_at` is its creation time. */
size_t simulation_get_pod_count(const struct simulation *simulation);
struct pod *simulation_get_pod(const struct simulation *simulation, size_t id);

/* Returns the latest pod of that name, or NULL. */
struct pod *simulation_find_pod(struct simulation *simulation, symbol_t namespace, symbol_t name);

/* Returns the top-level owner of `pod`, such as its Deployment or CronJob; NULL for a bare pod. */
const struct owner *simulation_get_pod_workload(const struct simulation *simulation,
                                                const struct pod *pod);
