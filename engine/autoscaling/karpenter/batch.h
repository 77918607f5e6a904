/* The pods that a plan places, in planning order. */
#pragma once

#include "engine/autoscaling/karpenter/pod_shape.h"

struct karpenter;

enum pod_origin {
    ORIGIN_PENDING,
    ORIGIN_CANDIDATE, /* on a node whose removal is being evaluated */
    ORIGIN_DELETING,  /* on a node that is marked for deletion */
};

/* A pod to plan for. */
struct batch_pod {
    const struct pod *pod;
    struct pod_shape *shape;
    enum pod_origin origin;

    /* Copied or derived from those, so that planning seldom reads the pod. */
    const struct pod_class *class;
    const struct group_list *groups;
    bool has_volumes;
    double cpu, memory;
    int64_t created_second;
    uint64_t draw; /* stands for its UID, and breaks ties between domains */
};

struct batch {
    VECTOR(struct batch_pod) pods;
};

struct batch_pod batch_pod_make(struct karpenter *karpenter, const struct pod *pod,
                                enum pod_origin origin);

/* Sorts `batch` in planning order: by cpu and memory, descending, then by age. */
void batch_sort(struct batch *batch);

/* Returns false if `pod` follows every pod of `shape` in planning order. */
bool batch_pod_may_precede(const struct batch_pod *pod, const struct pod_shape *shape);

/* An iterator over two sorted batches. Initialize as {.first, .second}. */
struct batch_merge {
    const struct batch *first, *second;
    uint32_t first_index, second_index;
};

/* Returns the next pod in planning order, or NULL after the last. */
const struct batch_pod *batch_merge_next(struct batch_merge *merge);
