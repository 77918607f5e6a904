/* Opportunistic batching: a pod that is equivalent to the previous one takes the next best node of
 * that pod's cycle, and is filtered only there.
 *
 * Upstream: framework/runtime/batch.go. Each profile has a batch there, but only the previous
 * cycle's can be used, so one suffices. */
#pragma once

#include "engine/scheduler/framework/score.h"
#include "engine/scheduler/queue/queued_pod.h"

struct batched_node {
    struct node *node;
    int64_t total;
    int64_t absolute_total; /* of the plugins that do not normalize their scores */
};

/* A zeroed batch is empty. */
struct pod_batch {
    VECTOR(struct batched_node) heap; /* the nodes that were scored and not yet used */
    int64_t created_at;

    /* The last pod that could be batched. */
    const struct profile *profile;
    struct pod_spec spec;
    const struct labels *labels;
    uint64_t deferred_labels_hash;
    int64_t attempt;
    struct node *hinted_node;
    struct node *chosen_node; /* NULL if its cycle failed */

    struct node *previous_node; /* chosen for the pod before it */
};

/* Call before the cycle of `queued`, which is attempt number `attempt`. Returns false if the pod
 * cannot be batched; the other functions must then not be called. */
bool pod_batch_begin_cycle(struct pod_batch *batch, const struct queued_pod *queued,
                           int64_t attempt);

/* Call after PreFilter. Returns the node to try before all others, or NULL. */
const struct node *pod_batch_pop_hint(struct pod_batch *batch, struct score_state *scoring,
                                      struct filter_state *filtering);

/* Call after score_select_node has returned `chosen_node` under `tie_rule`. */
void pod_batch_store_result(struct pod_batch *batch, const struct score_state *scoring,
                            const struct filter_state *filtering, struct tie_rule tie_rule,
                            struct node *chosen_node);

void pod_batch_free(struct pod_batch *batch);
