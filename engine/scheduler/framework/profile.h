/* An instantiated profile: its plugins with their state, listed by extension point. */
#pragma once

#include "engine/scheduler/config.h"

struct plugin_instance {
    const struct plugin *plugin;
    void *state;
    const void *args;
    uint64_t bit;    /* its bit in a set of the profile's plugins */
    unsigned points; /* the extension points at which it is enabled */
    int64_t weight;
    symbol_t wait_message; /* of a pod that waits for it at Permit; NULL until the first one */
    bool is_active;        /* it has no pre_filter, or that ran in this cycle and did not skip */
    bool is_missing_pre_filter; /* see `needs_pre_filter` */
};

struct plugin_instances {
    VECTOR(struct plugin_instance *) list;
};

struct profile {
    const struct profile_config *config;
    struct plugin_instances all;
    struct plugin_instances at[POINT_COUNT];
    /* The plugins whose pre_filter runs: the PreFilter list, then the rest of the Filter list. */
    struct plugin_instances pre_filters;
    struct plugin_instances filters; /* those of the Filter list that have a `filter` */
    /* The first filter with `lacks_capacity`, or NULL. */
    const struct plugin_instance *capacity_filter;
    /* The PreFilter plugin with `reads_own_state`, or NULL. */
    const struct plugin_instance *uncacheable_pre_filter;
    bool has_small_weights; /* the total score of a node is from 0 to INT16_MAX */
    bool may_gate_again;    /* PreEnqueue may reject a pod that it once accepted */
};

void profile_open(struct profile *profile, const struct profile_config *config,
                  struct cluster *cluster);
void profile_close(struct profile *profile);

/* Returns NULL if `profile` does not enable `plugin` at any point. */
struct plugin_instance *profile_find_instance(const struct profile *profile,
                                              const struct plugin *plugin);

struct event_masks {
    unsigned unconditional, hinted;
};

/* Returns the event kinds that may requeue a pod rejected by `unschedulable_plugins`. */
struct event_masks profile_get_event_masks(const struct profile *profile,
                                           uint64_t unschedulable_plugins);

/* Returns true if one of `unschedulable_plugins` requeues `pod` for `event`. */
bool profile_should_requeue(const struct profile *profile, uint64_t unschedulable_plugins,
                            struct cluster *cluster, const struct pod *pod,
                            const struct cluster_event *event);

/* Runs Reserve for the cycle's pod, which is assumed on `node`. On failure, sets `*failed_plugin`
 * and cycle->message, and the caller must run Unreserve. */
enum plugin_status profile_run_reserve(const struct profile *profile, struct cycle *cycle,
                                       struct node *node,
                                       const struct plugin_instance **failed_plugin);

/* Runs Unreserve for `pod`, which is still on its node. */
void profile_run_unreserve(const struct profile *profile, const struct pod *pod);

/* Runs PreBind for `pod`. On failure, replaces `message`, and the caller must run Unreserve. */
enum plugin_status profile_run_pre_bind(const struct profile *profile, const struct pod *pod,
                                        struct string_buffer *message);
