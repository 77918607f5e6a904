/* Decides a simple request without a search, from bit masks of a node's free and matching devices.
 * An allocation makes the node's result stale for every claim spec, but changes only one mask. */
#pragma once

#include "engine/cluster/dra/allocator.h"

struct free_mask {
    int64_t generation; /* of the node; see dra_get_generations */
    const struct node_devices *view;
    int64_t view_generation;
    /* Interned. Equal for nodes whose devices no selectors with `attribute_key` distinguish. */
    const void *signature;
    const void *attribute_key; /* NULL until `signature` is set for the view */
    uint64_t devices;
    bool is_simple; /* at most 64 devices, without taints, counters, sharing or an invalid pool */
};

/* A zeroed one is empty. */
struct free_masks {
    VECTOR(struct free_mask) by_position;
};

struct match_mask {
    const void *signature;
    uint64_t devices;
    bool has_error;
};

/* Of one list of claim specs. A zeroed one is empty. */
struct match_masks {
    struct map by_signature;            /* owns its struct match_mask values */
    const struct match_mask *last_used; /* or NULL */
    const void *attribute_key;          /* identifies the attributes that the selectors read */
    const struct device_class_object *class;
    const struct device_subrequest *request; /* NULL unless the claims are one simple request */
};

/* Call in each cycle, before device_masks_decide. */
void match_masks_prepare(struct match_masks *masks, const struct allocator *allocator);
void match_masks_free(struct match_masks *masks);

/* Returns true and sets `*status` if the masks decide the request on the node at `position`. */
bool device_masks_decide(struct free_masks *free_masks, struct match_masks *match_masks,
                         const struct cluster *cluster, int position,
                         enum allocation_status *status);
