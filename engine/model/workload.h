/* The kinds that create pods: Deployment, ReplicaSet, ReplicationController, StatefulSet,
 * DaemonSet, Job and CronJob. They share one struct, with the API's defaults applied; a field that
 * a kind does not have is zero. */
#pragma once

#include "engine/model/admission_objects.h"
#include "engine/model/cron.h"
#include "engine/model/storage.h"

enum {
    COUNT_UNSET = -1,
};

enum update_strategy {
    UPDATE_ROLLING,
    UPDATE_RECREATE,
    UPDATE_ON_DELETE,
};

/* How a Deployment, StatefulSet or DaemonSet replaces the pods of an earlier template. */
struct update_rules {
    enum update_strategy strategy;
    struct count_or_percent max_surge, max_unavailable;
    int32_t partition;
    int32_t history_limit; /* of a Deployment */
    bool paused;

    /* Of a Rollout. */
    bool keeps_old_sets; /* until the new set is fully available */
    bool has_steps;      /* it has steps, a promotion or a delay, which are skipped */
    bool is_halted;      /* the dump shows its update paused or aborted */
};

struct stateful_rules {
    const struct claim_templates *claims;
    const struct labels *claim_labels; /* the selector's matchLabels */
    symbol_t service_name;
    int32_t first_ordinal;
    bool parallel;
    bool delete_claims_when_scaled, delete_claims_when_deleted;
};

/* The podFailurePolicy action for a pod that is preempted, evicted or loses its node. */
enum disruption_action {
    DISRUPTION_COUNT,
    DISRUPTION_IGNORE,
    DISRUPTION_FAIL_JOB,
    DISRUPTION_FAIL_INDEX,
};

struct job_rules {
    int32_t parallelism, backoff_limit;
    int32_t completions, backoff_limit_per_index, max_failed_indexes; /* or COUNT_UNSET */
    int64_t active_deadline, ttl_after_finished;                      /* NEVER if unset */
    enum disruption_action on_disruption;
    bool indexed, suspended;
    bool manual_selector;
    bool replace_when_terminated; /* podReplacementPolicy Failed */
    bool externally_managed;      /* managedBy names another controller */
};

enum concurrency_policy {
    CONCURRENCY_ALLOW,
    CONCURRENCY_FORBID,
    CONCURRENCY_REPLACE,
};

struct cron_rules {
    struct cron schedule;
    const struct labels *job_labels, *job_annotations; /* of the jobTemplate */
    int64_t starting_deadline;                         /* NEVER if unset */
    int32_t successful_history_limit, failed_history_limit;
    enum concurrency_policy concurrency;
    bool suspended;
};

struct index_range {
    int32_t first, last;
};

LIST_OF(index_ranges, struct index_range);

/* The workload's status in the input. Times are Unix seconds, 0 if absent. */
struct workload_history {
    int64_t finished_at;
    int64_t created, started;
    /* The revision label of up-to-date StatefulSet or DaemonSet pods; NULL if all are up to
     * date. */
    symbol_t update_revision;
    symbol_t current_revision; /* that of a StatefulSet's pods below the partition */
    int64_t last_schedule;
    symbol_t create_failure;       /* the message of a ReplicaFailure condition with FailedCreate */
    enum kind create_failure_kind; /* whose admission plugin gave that message, or KIND_OTHER */
    int32_t pod_count;
    bool has_pod_count, has_active_job;
    int32_t succeeded, failed;
    const struct index_ranges *completed_indexes, *failed_indexes;
    bool finished, has_failed;
};

struct workload_object {
    struct object meta;
    const struct selector *selector;
    symbol_t template_source; /* the Deployment that a Rollout's workloadRef names */
    /* A complete pod with the workload's name and namespace. No pod is created before its `at`. */
    struct pod_object template;
    /* The template's resources before right-sizing; NULL if they are unchanged. */
    const struct pod_resources *original_resources;
    /* Equal for templates that the API server stores identically, ignoring `restarted_at`. */
    uint64_t fingerprint;
    symbol_t restarted_at; /* set by `kubectl rollout restart`; preserved by `apply` */
    int32_t replicas;      /* COUNT_UNSET keeps the live count, or means 1 if there is none */
    int64_t min_ready;
    struct update_rules update;
    struct stateful_rules stateful;
    struct job_rules job; /* for a CronJob, the rules of its Jobs */
    struct cron_rules cron;
    struct workload_history history;
};

static inline int64_t count_or_percent_round_up(struct count_or_percent amount, int64_t total)
{
    return amount.percent ? (total * amount.value + 99) / 100 : amount.value;
}

static inline int64_t count_or_percent_round_down(struct count_or_percent amount, int64_t total)
{
    return amount.percent ? total * amount.value / 100 : amount.value;
}
