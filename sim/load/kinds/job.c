/* Jobs and CronJobs. */
#include "engine/base/duration.h"
#include "sim/load/kinds/workload_internal.h"
#include "sim/load/load.h"

#include <ctype.h>

enum {
    DEFAULT_BACKOFF_LIMIT = 6,
    DEFAULT_SUCCESSFUL_HISTORY_LIMIT = 3,
    DEFAULT_FAILED_HISTORY_LIMIT = 1,
    MAX_JOB_NAME_LENGTH = 63, /* it becomes a label value */
    MAX_CRON_JOB_NAME_LENGTH = 52,
};

/* Returns the first True entry of one of `types` in `conditions`, a list of conditions or patterns,
 * or NULL. */
static const struct value *find_condition(const struct value *conditions, const char *types)
{
    EACH_CHILD (condition, conditions) {
        const char *type = value_find_string(condition, "type");
        const char *status = value_find_string(condition, "status");
        if (type && word_list_contains(type, types) && (!status || strcmp(status, "True") == 0))
            return condition;
    }
    return NULL;
}

static const char *const failure_action_names[] = {"Count", "Ignore", "FailJob", "FailIndex", NULL};

static const struct field exit_code_fields[] = {KEPT("operator values", REDACT(NONE)), {0}};

static const struct field failure_rule_fields[] = {
    {.key = "action", .choices = failure_action_names, .required = true},
    KEPT("onPodConditions", REDACT(NONE)),
    KEPT("onExitCodes", CHILDREN(exit_code_fields)),
    {0},
};

/* Simulated containers have no exit codes, so only the first DisruptionTarget rule can match. */
static bool read_failure_rules(struct reader *in, const struct value *value, void *out)
{
    if (!reader_expect(in, value, VALUE_LIST))
        return false;
    bool found = false;
    EACH_CHILD (rule, value) {
        enum disruption_action action = DISRUPTION_COUNT;
        if (!read_fields(in, rule, failure_rule_fields, &action))
            return false;
        if (!found && find_condition(value_find(rule, "onPodConditions"), "DisruptionTarget")) {
            *(enum disruption_action *)out = action;
            found = true;
        }
    }
    return true;
}

static bool read_is_indexed(struct reader *in, const struct value *value, void *out)
{
    return read_either(in, value, "NonIndexed", "Indexed", out);
}

static bool read_replacement_policy(struct reader *in, const struct value *value, void *out)
{
    return read_either(in, value, "TerminatingOrFailed", "Failed", out);
}

static bool read_managed_by(struct reader *in, const struct value *value, void *out)
{
    if (!reader_expect(in, value, VALUE_STRING))
        return false;
    *(bool *)out = strcmp(value->text, "kubernetes.io/job-controller") != 0;
    if (*(bool *)out)
        reader_add_caveat(in, CAVEAT_NOT_MODELLED, value,
                          "that controller is not modelled, so such Jobs create no pods");
    return true;
}

static bool report_success_policy(struct reader *in, const struct value *value, void *out)
{
    (void)out;
    reader_add_caveat(in, CAVEAT_NOT_MODELLED, value,
                      "not modelled; such Jobs run until every index has succeeded");
    return true;
}

static const struct field failure_policy_fields[] = {
    WORKLOAD_FIELD("rules", read_failure_rules, job.on_disruption, CHILDREN(failure_rule_fields)),
    {0},
};

static const struct field job_spec_fields[] = {
    TEMPLATE_FIELD,
    WORKLOAD_FIELD("selector", read_selector, selector, CHILDREN(label_selector_fields)),
    WORKLOAD_FIELD("manualSelector", read_bool, job.manual_selector),
    WORKLOAD_FIELD("parallelism", read_count, job.parallelism),
    WORKLOAD_FIELD("completions", read_count, job.completions),
    WORKLOAD_FIELD("completionMode", read_is_indexed, job.indexed, REDACT(NONE)),
    WORKLOAD_FIELD("backoffLimit", read_count, job.backoff_limit),
    WORKLOAD_FIELD("backoffLimitPerIndex", read_count, job.backoff_limit_per_index),
    WORKLOAD_FIELD("maxFailedIndexes", read_count, job.max_failed_indexes),
    WORKLOAD_FIELD("activeDeadlineSeconds", read_seconds, job.active_deadline),
    WORKLOAD_FIELD("suspend", read_bool, job.suspended),
    WORKLOAD_FIELD("podReplacementPolicy", read_replacement_policy, job.replace_when_terminated,
                   REDACT(NONE)),
    WORKLOAD_FIELD("managedBy", read_managed_by, job.externally_managed, REDACT(NONE),
                   GATE(job_managed_by)),
    NESTED("podFailurePolicy", failure_policy_fields),
    CUSTOM("successPolicy", report_success_policy, REDACT(NONE)),
    WORKLOAD_FIELD("ttlSecondsAfterFinished", read_seconds, job.ttl_after_finished),
    {0},
};

static bool check_name_length(struct reader *in, const struct workload_object *workload)
{
    int max = workload->meta.kind == KIND_JOB ? MAX_JOB_NAME_LENGTH : MAX_CRON_JOB_NAME_LENGTH;
    return strlen(workload->meta.name) <= (size_t)max ||
           reader_fail_field(in, value_find(in->root, "metadata"), "name",
                             "must be no more than %d characters", max);
}

static bool check_job(struct reader *in, const struct value *spec,
                      const struct workload_object *workload)
{
    const struct job_rules *job = &workload->job;
    enum restart_policy restart = workload->template.spec.rules->restart_policy;
    bool has_policy = value_find_non_null(spec, "podFailurePolicy");
    const struct {
        bool violated;
        const char *field, *error;
    } rules[] = {
        {restart == RESTART_ALWAYS, "template.spec.restartPolicy", "must be Never or OnFailure"},
        {has_policy && restart == RESTART_ON_FAILURE, "podFailurePolicy",
         "needs the restartPolicy Never"},
        {has_policy && !job->replace_when_terminated, "podReplacementPolicy",
         "must be Failed when there is a podFailurePolicy"},
        {job->indexed && job->completions == COUNT_UNSET, "completions",
         "required when the completionMode is Indexed"},
        {!job->indexed && job->backoff_limit_per_index != COUNT_UNSET, "backoffLimitPerIndex",
         "needs the completionMode Indexed"},
        {job->max_failed_indexes != COUNT_UNSET && job->backoff_limit_per_index == COUNT_UNSET,
         "maxFailedIndexes", "needs a backoffLimitPerIndex"},
    };
    bool ok = check_name_length(in, workload);
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i].violated)
            ok = reader_fail_field(in, spec, rules[i].field, "%s", rules[i].error);
    if (job->completions > MAX_PODS)
        ok = reader_fail_field(in, spec, "completions", "must be at most %d", MAX_PODS);
    else if (job->parallelism > MAX_PODS)
        ok = reader_fail_field(in, spec, "parallelism", "must be at most %d", MAX_PODS);
    if (job->manual_selector || LIST_COUNT(workload->selector))
        ok &= check_workload_selector(in, spec, workload);
    return ok;
}

static bool read_job_spec(struct reader *in, const struct value *value, void *out)
{
    struct workload_object *workload = out;
    struct job_rules *job = &workload->job;
    *job = (struct job_rules){
        .parallelism = 1,
        .completions = value_find_non_null(value, "parallelism") ? COUNT_UNSET : 1,
        .backoff_limit =
            value_find_non_null(value, "backoffLimitPerIndex") ? INT32_MAX : DEFAULT_BACKOFF_LIMIT,
        .backoff_limit_per_index = COUNT_UNSET,
        .max_failed_indexes = COUNT_UNSET,
        .active_deadline = NEVER,
        .ttl_after_finished = NEVER,
        .replace_when_terminated = value_find_non_null(value, "podFailurePolicy"),
    };
    if (!read_fields(in, value, job_spec_fields, workload))
        return false;
    if (job->completions != COUNT_UNSET)
        job->parallelism = MIN(job->parallelism, job->completions);
    return in->trusted || check_job(in, value, workload);
}

/* Parses "1,3-5". */
static bool read_index_ranges(struct reader *in, const struct value *value, void *out)
{
    if (!reader_expect(in, value, VALUE_STRING))
        return false;
    struct index_range *ranges = reader_alloc_scratch(in, value->length / 2 + 1, sizeof *ranges);
    size_t count = 0;
    long previous = -1;
    for (const char *text = value->text; *text;) {
        char *end;
        long first = strtol(text, &end, 10);
        long last = *end == '-' ? strtol(end + 1, &end, 10) : first;
        if (!isdigit((unsigned char)*text) || first <= previous || last < first ||
            last >= MAX_PODS || (*end && *end != ','))
            return reader_reject(in, value, "expected ascending indexes, such as 1,3-5");
        ranges[count++] = (struct index_range){(int32_t)first, (int32_t)last};
        previous = last;
        text = *end ? end + 1 : end;
    }
    *(const struct index_ranges **)out = intern_list(in->interner, ranges, count, sizeof *ranges);
    return true;
}

static bool read_job_conditions(struct reader *in, const struct value *value, void *out)
{
    struct workload_history *history = out;
    const struct value *time =
        value_find_non_null(find_condition(value, "Complete Failed"), "lastTransitionTime");
    history->has_failed = find_condition(value, "Failed FailureTarget");
    history->finished = history->has_failed || find_condition(value, "Complete SuccessCriteriaMet");
    return reader_expect(in, value, VALUE_LIST) &&
           (!time || read_past_time(in, time, &history->finished_at));
}

static const struct field job_status_fields[] = {
    WORKLOAD_FIELD("startTime", read_past_time, history.started, REDACT(NONE)),
    WORKLOAD_FIELD("succeeded", read_count, history.succeeded),
    WORKLOAD_FIELD("failed", read_count, history.failed),
    WORKLOAD_FIELD("completedIndexes", read_index_ranges, history.completed_indexes, REDACT(NONE)),
    WORKLOAD_FIELD("failedIndexes", read_index_ranges, history.failed_indexes, REDACT(NONE)),
    WORKLOAD_FIELD("conditions", read_job_conditions, history, CHILDREN(condition_fields)),
    KEPT("active"),
    ACCEPTED("ready terminating completionTime uncountedTerminatedPods"),
    {0},
};

static bool read_job_status(struct reader *in, const struct value *value, void *out)
{
    return read_fields(in, value, job_status_fields, out) &&
           read_reported_pod_count(in, value, "active", &((struct workload_object *)out)->history);
}

/* Older clusters allow a time zone prefix in the schedule: "CRON_TZ=Asia/Tokyo 0 3 * * *". */
static bool read_schedule(struct reader *in, const struct value *value, void *out)
{
    struct cron *cron = out;
    if (!reader_expect(in, value, VALUE_STRING))
        return false;
    const struct zone_offsets *zone = cron->zone;
    const char *text = value->text;
    if (strncmp(text, "TZ=", 3) == 0 || strncmp(text, "CRON_TZ=", 8) == 0) {
        if (!reader_fail_untrusted(in, value, "may not name a time zone; use the field timeZone"))
            return false;
        const char *name = strchr(text, '=') + 1;
        text = name + strcspn(name, " ");
        struct value part = {.type = VALUE_STRING, .line = value->line};
        part.length = (uint32_t)(text - name);
        part.text = arena_copy_string(&in->scratch, name, part.length);
        if (!read_time_zone(in, &part, (void *)&zone))
            return false;
    }
    const char *error = cron_parse(text + strspn(text, " "), cron);
    cron->zone = zone;
    return !error || reader_reject(in, value, error);
}

static bool read_job_metadata(struct reader *in, const struct value *value, void *out)
{
    struct cron_rules *rules = &((struct workload_object *)out)->cron;
    struct object meta = {0};
    bool ok = read_metadata(in, value, &meta);
    rules->job_labels = meta.labels;
    rules->job_annotations = meta.annotations;
    return ok;
}

static const char *const concurrency_policy_names[] = {"Allow", "Forbid", "Replace", NULL};

static const struct field job_template_fields[] = {
    CUSTOM("metadata", read_job_metadata, CHILDREN(object_metadata_fields)),
    CUSTOM("spec", read_job_spec, IS_REQUIRED, CHILDREN(job_spec_fields)),
    {0},
};

static const struct field cron_job_spec_fields[] = {
    REQUIRED("schedule", read_schedule, struct workload_object, cron.schedule, REDACT(NONE)),
    REQUIRED_NESTED("jobTemplate", job_template_fields),
    WORKLOAD_FIELD("timeZone", read_time_zone, cron.schedule.zone, REDACT(NONE)),
    WORKLOAD_FIELD("startingDeadlineSeconds", read_seconds, cron.starting_deadline),
    WORKLOAD_FIELD("suspend", read_bool, cron.suspended),
    CHOICE("concurrencyPolicy", concurrency_policy_names, struct workload_object, cron.concurrency),
    WORKLOAD_FIELD("successfulJobsHistoryLimit", read_count, cron.successful_history_limit),
    WORKLOAD_FIELD("failedJobsHistoryLimit", read_count, cron.failed_history_limit),
    {0},
};

static bool read_cron_job_spec(struct reader *in, const struct value *value, void *out)
{
    ((struct workload_object *)out)->cron = (struct cron_rules){
        .starting_deadline = NEVER,
        .successful_history_limit = DEFAULT_SUCCESSFUL_HISTORY_LIMIT,
        .failed_history_limit = DEFAULT_FAILED_HISTORY_LIMIT,
    };
    return read_fields(in, value, cron_job_spec_fields, out);
}

static const struct field job_fields[] = {
    OBJECT_FIELDS,
    CUSTOM("spec", read_job_spec, IS_REQUIRED, CHILDREN(job_spec_fields)),
    CUSTOM("status", read_job_status, CHILDREN(job_status_fields)),
    {0},
};

const struct kind_loader job_loader = {
    .fields = job_fields,
    .read = read_workload,
    .check_references = check_workload_references,
};

static const struct field cron_job_fields[] = {
    OBJECT_FIELDS,
    CUSTOM("spec", read_cron_job_spec, IS_REQUIRED, CHILDREN(cron_job_spec_fields)),
    CUSTOM("status", read_cron_job_status, CHILDREN(cron_job_status_fields)),
    {0},
};

const struct kind_loader cron_job_loader = {
    .fields = cron_job_fields,
    .read = read_workload,
    .check_references = check_workload_references,
};
