/* Explains which quota holds one of Kueue's workloads, who uses it, and what would admit it. */
#pragma once

#include "sim/analysis/options.h"
#include "sim/analysis/quota_change.h"

enum queue_step_kind {
    QUEUE_STEP_RAISE_QUOTA,
    QUEUE_STEP_RECLAIM,        /* reclaimWithinCohort: Any */
    QUEUE_STEP_PREEMPT_LOWER,  /* withinClusterQueue: LowerPriority */
    QUEUE_STEP_BEST_EFFORT,    /* queueingStrategy: BestEffortFIFO */
    QUEUE_STEP_RESUME,         /* stopPolicy: None */
    QUEUE_STEP_ALL_NAMESPACES, /* namespaceSelector: {} */
    QUEUE_STEP_KIND_COUNT,
};

/* One change to the workload's ClusterQueue. */
struct queue_step {
    enum queue_step_kind kind;
    struct quota_ref quota; /* this and the amounts are for QUEUE_STEP_RAISE_QUOTA */
    int64_t from, to;
};

struct queue_remedy {
    VECTOR(struct queue_step) steps;
    int64_t admitted_at; /* NEVER if the steps do not admit the workload */
    size_t eviction_count;
};

struct queue_remedies {
    VECTOR(struct queue_remedy) list;
};

struct explained_shortage {
    const struct kueue_shortage *shortage;
    struct kueue_quota_users users; /* largest first */
};

struct queue_explanation {
    const struct simulation *simulation;
    const struct kueue_workload *workload;
    struct kueue_inspection inspection;
    VECTOR(struct explained_shortage) shortages; /* of the workload, or else of its blocker */
    struct kueue_inspection blocker_inspection;
    int64_t unchanged_admitted_at;  /* if the run goes on; or NEVER */
    struct queue_remedies remedies; /* those that admit it now, least disruptive first */
};

/* Returns the latest workload called `namespace`/`name`, or NULL. */
const struct kueue_workload *queue_explanation_find_workload(const struct simulation *simulation,
                                                             const char *namespace,
                                                             const char *name);

/* `out` needs queue_explanation_free even if this fails. */
bool queue_explanation_run(struct simulation *simulation, const struct kueue_workload *workload,
                           int jobs, struct queue_explanation *out, struct error *error);
void queue_explanation_free(struct queue_explanation *explanation);

/* Sets the remedies and `unchanged_admitted_at` of `explanation`, by simulating them in workers. */
bool queue_remedies_find(struct simulation *simulation, struct queue_explanation *explanation,
                         int jobs, struct error *error);
void queue_remedies_free(struct queue_remedies *remedies);
