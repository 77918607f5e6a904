/* How one plugin's args are read, defaulted, checked and written. To give a plugin args, define an
 * args_type beside these and add it to the table in plugin_config.c. */
#pragma once

#include "sim/load/config/readers.h"
#include "sim/load/config/versions.h"

struct args_type {
    const char *plugin;
    size_t size;                /* of the struct that the plugin receives */
    const void *defaults;       /* initial value of that struct; NULL for zeroes */
    const struct field *fields; /* beginning with ARGS_FIELDS */

    /* Optional: fills in the other defaults and checks the fields against each other. `given` is
     * NULL if there were no args. */
    void (*finish)(struct reader *in, const struct value *given, void *args);

    /* Adds the fields to the open map. */
    void (*write)(struct config_writer *out, const struct value *given, const void *args);

    /* Upstream validates them only when it builds the plugin: while the plugin is disabled, the
     * checks made with reader_invalid pass. */
    bool checked_only_if_enabled;
};

#define ARGS_FIELDS ACCEPTED("apiVersion kind")

/* args_resources.c */
field_reader read_shape; /* const struct shape * */
extern const struct args_type node_resources_fit_args_type;
extern const struct args_type balanced_allocation_args_type;

/* args_placement.c */
extern const struct args_type node_affinity_args_type;
extern const struct args_type pod_topology_spread_args_type;
extern const struct args_type inter_pod_affinity_args_type;

/* args_limits.c */
extern const struct args_type default_preemption_args_type;
extern const struct args_type volume_binding_args_type;
extern const struct args_type dynamic_resources_args_type;

/* args_batch.c */
extern const struct args_type gpu_share_args_type;
extern const struct args_type coscheduling_args_type;
