/* Internal declarations of the pod reader, some of which other kinds share. */
#pragma once

#include "sim/load/kinds/kinds.h"

extern const struct field affinity_fields[];
extern const struct field spread_constraint_fields[];
extern const struct field container_fields[];
extern const struct field requirements_fields[];
extern const struct field port_fields[];
extern const struct field pod_status_fields[];
extern const struct field pod_claim_fields[];
extern const struct field extended_claim_status_fields[];

/* const struct pod_claim_refs * */
field_reader read_pod_claims;
field_reader read_pod_claim_statuses;

/* const struct amounts *, restricted to the resources that a container may request. */
field_reader read_container_amounts;

/* const struct amounts *, for a node: any name except a misspelled standard one. */
field_reader read_node_amounts;

/* Kubernetes' restart policy names, NULL-terminated. */
extern const char *const restart_policy_names[];

/* symbol_t: an image reference, with ":latest" appended if it has no tag or digest. */
field_reader read_image;

/* Adds `feature` to those that the node of a pod with `rules` must declare. */
void require_node_feature(struct interner *interner, struct pod_rules *rules, const char *feature);

/* enum preemption_policy */
field_reader read_preemption_policy;

/* The `resources` field of a container or a pod. */
struct requirements {
    const struct amounts *requests, *limits;
};

/* struct requirements: validates requests against limits and applies no defaults. */
field_reader read_requirements;

/* int64_t: the weight of a preference. */
field_reader read_weight;

/* struct pod_rules, from `affinity`. */
field_reader read_affinity;

/* const struct spread_constraints * */
field_reader read_spread_constraints;

/* Returns a key that is in a matchLabelKeys list, in its labelSelector and in `labels`, or NULL. */
symbol_t find_duplicate_match_key(const struct pod_rules *rules, const struct labels *labels);

/* The pod fields that must be read together; each may be NULL. */
struct container_source {
    const struct value *containers, *init_containers; /* lists */
    const struct value *resources;
    const struct amounts *overhead;
    const struct value *status; /* of the pod */
    bool needs_defaults;        /* false for a pod from a cluster, which is already defaulted */
};

/* Also sets `images` and `ports` of `rules`. `rules->host_network` must be
 * set. */
const struct pod_resources *read_containers(struct reader *in, const struct container_source *from,
                                            struct pod_rules *rules);

/* Reads the pod-level resources into `resources`, whose `containers` must be set. */
void read_pod_level_resources(struct reader *in, const struct container_source *from,
                              struct pod_resources *resources);

/* Accumulates the host ports of one pod. */
struct port_list {
    struct host_port *items; /* has capacity for every port of the pod */
    size_t count;
    size_t conflict_start; /* first index checked for duplicates */
    bool host_network, needs_defaults;
};

/* struct port_list: appends the host ports among a container's `ports`. */
field_reader read_ports;
const struct host_ports *port_list_finish(struct interner *interner, struct port_list *ports);

/* Returns the requests of `container` according to the pod's `status`, or NULL if they equal its
 * spec. */
const struct amounts *read_status_requests(struct reader *in, const struct value *status,
                                           const struct container *container);

/* Returns the `status_totals` of a pod with `resources` and `status`. */
const struct amounts *read_status_totals(struct reader *in, const struct value *status,
                                         const struct pod_resources *resources);

/* Reads the history from the metadata and status of the Pod `root`. Returns NULL if it has none. */
const struct pod_history *read_pod_history(struct reader *in, const struct value *root);
