/* Explains why a pod is on its node, or why it is pending and which changes would schedule it. */
#pragma once

#include "sim/analysis/explain/queue_explanation.h"
#include "sim/analysis/explain/remedy.h"
#include "sim/analysis/options.h"

enum {
    EXPLANATION_TOP_COUNT = 5, /* of the remedies, the best nodes and the nearest rejected nodes */
};

struct explanation_options {
    /* The latest pod of that name or, for a workload, its first pending or else its newest pod. */
    const char *namespace, *name;
    const char *node_name; /* if not NULL, explain only this node */
};

struct explanation {
    struct run run;
    struct caveat_list caveats;
    struct pod_timeline timeline;

    struct queue_explanation queue; /* its `workload` is NULL unless Kueue manages the pod */

    struct pod *pod;         /* NULL if the name is that of a workload in a queue, without pods */
    const struct node *node; /* of `node_name`, or NULL */

    /* NULL unless the scheduler placed the pod, or it is pending or gated. */
    const struct pod_evaluation *evaluation;
    struct rejections rejections;

    /* Set if explanation_needs_remedies. */
    struct remedy unchanged;  /* the outcome without a change */
    struct remedies remedies; /* those that place the pod sooner, fewest steps first */
};

/* `explanation` must not move, and needs explanation_free even if this fails. */
bool explanation_run(const struct analysis_options *analysis,
                     const struct explanation_options *options, struct explanation *explanation,
                     struct error *error);
void explanation_free(struct explanation *explanation);

/* Returns true if the pod is pending and unbound. */
bool explanation_needs_remedies(const struct explanation *explanation);

/* The status of `explanation->node` in the evaluation. */
enum explained_node_status {
    EXPLAINED_NODE_ABSENT,
    EXPLAINED_NODE_REJECTED,
    EXPLAINED_NODE_NOT_SAMPLED, /* it passes the filters, but the search ended before it */
    EXPLAINED_NODE_FEASIBLE,
};

enum explained_node_status explanation_get_node_status(const struct explanation *explanation);

/* Returns the score of the selected node minus that of the next. Requires two ranked nodes. */
int64_t explanation_get_margin(const struct explanation *explanation);
