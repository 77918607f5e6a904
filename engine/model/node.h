/* A node as the input describes it. */
#pragma once

#include "engine/model/object.h"
#include "engine/model/resources.h"
#include "engine/model/taint.h"

/* One name of an image that is present on the node. */
struct node_image {
    symbol_t name;
    int64_t bytes;
};

LIST_OF(node_images, struct node_image);

/* The node fields that the scheduler reads. They can change during a run. */
struct node_state {
    const struct labels *labels;
    const struct taints *taints;
    const struct amounts *allocatable;
    const struct node_images *images;
    /* Of a generated node: the CSINode that is copied under its name while it exists. */
    const struct csi_node_object *csi_node;
    /* Likewise its ResourceSlices; see node_slices.h. */
    const struct slice_specs *slices;
    const struct symbols *declared_features;
    bool unschedulable;
    bool failed; /* its kubelet has stopped, which the control plane may not have noticed yet */
};

/* The timeAdded of a NoExecute taint, in Unix seconds. */
struct taint_time {
    symbol_t key;
    int64_t added;
};

LIST_OF(taint_times, struct taint_time);

struct node_object {
    struct object meta;
    struct node_state state; /* `state.labels` equals `meta.labels` */
    const struct taint_times *taint_times;
    const struct amounts *capacity; /* NULL unless it is given beside allocatable */
    int64_t created;                /* Unix seconds; 0 if absent */
};
