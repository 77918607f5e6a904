/* The state of a Job, and the accounting of its pods. */
#pragma once

#include "engine/controllers/workload/job_indexes.h"
#include "engine/controllers/workload/job_restarts.h"

struct job {
    struct controller base;
    struct job_rules rules;        /* those of the object, with `override` applied */
    struct job_override *override; /* NULL if there is none */
    struct job_handle handle;
    int32_t succeeded, failed, failed_indexes;
    int32_t adopted_successes, adopted_failures;
    int32_t consecutive_failures; /* failures since the last success */
    int64_t backoff_until;
    int64_t last_failure; /* of a dumped pod, in Unix seconds */
    int64_t finish_time;  /* NEVER until it has finished and its last pod has ended */
    struct timer deadline_timer, ttl_timer;
    struct job_restarts restarts;
    const char *failure_reason; /* NULL unless the Job must fail */
    bool started, finished, was_suspended;
    struct job_indexes indexes;
};

static inline struct job *as_job(struct controller *self)
{
    return (struct job *)self;
}

/* The `adopt_pod` and `on_stage_changed` of `job_type`. */
void job_adopt_pod(struct controller *self, struct owned_pod *owned);
void job_handle_stage_change(struct controller *self, struct owned_pod *owned, enum stage before);

/* Sets the counts and indexes of the unfinished `job` from its dumped status. */
void job_restore_counts(struct job *job, const struct workload_history *history);
