/* A simulation and the log of what it reported, from which all results are computed. Logging needs
 * no file or thread, so a run survives a fork. sim/simulation.h opens and advances a run. */
#pragma once

#include "engine/model/caveat.h"
#include "engine/simulation/simulation.h"
#include "sim/load/load.h"

enum {
    NO_NODE = -1,
};

struct logged_attempt {
    int64_t seq, time;
    symbol_t message;
    uint32_t pod; /* pods and nodes are logged by id */
    int32_t node;
    int32_t evaluated_nodes, feasible_nodes;
};

struct logged_victim {
    int64_t seq;
    uint32_t pod;
    int32_t node;
};

struct logged_node_change {
    int64_t time;
    const struct node *node;
    const struct node_pool *pool;
    const struct amounts *allocatable;
    bool exists;
};

struct logged_event {
    int64_t time;
    const struct notice_kind *kind;
    const char *text;
};

/* A row that a component emitted with apiserver_emit_row. */
struct logged_row {
    int64_t time;
    const struct result_table *table;
    const union result_value *values; /* one per column of `table` */
};

struct run {
    const struct load *load;
    /* The source of options.config if that is set; initially load->configuration. */
    const struct configuration *configuration;
    struct simulation_options options;
    struct simulation *simulation;
    VECTOR(struct load *) applied_loads; /* from run_apply_text */

    /* Each sorted by time. */
    VECTOR(struct logged_attempt) attempts;
    VECTOR(struct logged_victim) victims;
    VECTOR(struct logged_node_change) node_changes;
    VECTOR(struct logged_event) events;
    VECTOR(struct logged_row) rows;
    size_t stuck_event_count;
    struct arena event_texts, row_values;

    /* Optional. Receives each attempt's scores, which are too large to log. */
    void (*scored)(void *context, const struct attempt *attempt);
    /* Optional. Called when `attempts` has several hundred entries; it and `rows` are then emptied.
     */
    void (*drain_log)(void *context);
    void *context; /* of both */
};

/* Opens `run->simulation` before time zero. `run` must not move, and `load` must outlive it. Every
 * callback of `options.observer` is called. */
void run_open(struct run *run, const struct load *load, struct simulation_options options);
void run_close(struct run *run);

/* Appends the caveats of `run` in its current state to `out`. */
void run_collect_caveats(const struct run *run, struct caveat_list *out);

/* Appends only those that arise during the simulation. Skips the pods below `first_pod_id`. */
void run_collect_runtime_caveats(const struct run *run, size_t first_pod_id,
                                 struct caveat_list *out);
