/* The changes of a `patch` event. Omitted fields keep their live values.
 *
 * Nodes, pods and namespaces may be created during the run and have few mutable fields, so their
 * patches are applied to the live object; label changes are in the event itself. For every other
 * kind the loader has already merged the patch into each target. */
#pragma once

#include "engine/base/error.h"
#include "engine/model/node.h"
#include "engine/model/pod.h"

LIST_OF(object_versions, const struct object *);

struct node_patch {
    const struct taints *taints;
    const struct amounts *allocatable; /* merged into the live amounts */
    const struct symbols *removed_resources;
    bool unschedulable;
    bool has_taints, has_unschedulable;
};

struct pod_patch {
    const struct symbols *gates;
    const struct tolerations *tolerations; /* added to the live ones */
    const struct labels *node_selector;    /* merged into the live one */
    struct pod_resources
        resized; /* requests and limits to merge: pod-level, and by container name */
    bool has_gates;
};

struct patch {
    /* The patched targets, each applied like a manifest if the object still exists. A workload has
     * replicas only if the patch sets them. */
    const struct object_versions *versions;
    struct node_patch node;
    struct pod_patch pod;
};

/* Returns true if patches of `kind` are given as `versions`. */
bool patch_is_premerged(enum kind kind);

struct node_state patch_node(struct interner *interner, const struct node_patch *patch,
                             struct node_state live);

/* Returns `rules` with `node_selector` and `tolerations` merged in, interned. */
const struct pod_rules *pod_rules_add_placement(struct interner *interner, struct pod_rules rules,
                                                const struct labels *node_selector,
                                                const struct tolerations *tolerations);

/* Returns `live` with `patch` applied. Returns NULL and fills `error` if the API server would
 * reject the update. */
const struct pod_rules *patch_pod(struct interner *interner, const struct pod_patch *patch,
                                  const struct pod_rules *live, struct error *error);
