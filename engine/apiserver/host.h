/* How the simulation hosts the API server. Components do not include this. */
#pragma once

#include "engine/apiserver/apiserver.h"
#include "engine/apiserver/timer_queue.h"

/* The arguments must outlive the API server. */
struct apiserver *apiserver_open(const struct input *input,
                                 const struct simulation_options *options, struct cluster *cluster,
                                 struct scheduler *scheduler, struct timer_queue *timers);

/* Closes the components, in reverse order. */
void apiserver_close(struct apiserver *api);

/* Opens `component` and subscribes it after those added before. */
void apiserver_add_component(struct apiserver *api, const struct component *component);

/* Returns the number of enabled components. */
size_t apiserver_get_component_count(const struct apiserver *api);

/* Each calls that member of every component. */
void apiserver_start_components(struct apiserver *api);
void apiserver_notify_dump_loaded(struct apiserver *api);
void apiserver_reconcile_components(struct apiserver *api);
void apiserver_finish_components(struct apiserver *api);
bool apiserver_check_components(struct apiserver *api, struct error *error);

/* Returns true if apiserver_request_reconcile was called since the last reconciliation. */
bool apiserver_needs_reconcile(const struct apiserver *api);

/* Returns the error given to apiserver_fail. */
const struct error *apiserver_get_error(const struct apiserver *api);

/* These maintain struct activity. The first is called before each item of the input. */
void apiserver_record_input(struct apiserver *api);
void apiserver_record_first_attempt(struct apiserver *api, int64_t time);
void apiserver_set_pending_input(struct apiserver *api, bool has_pending_input);

/* Marks `pod`, which the scheduler has put on pod->node, as running. */
void apiserver_complete_binding(struct apiserver *api, struct pod *pod);
