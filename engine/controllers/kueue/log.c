/* The record of a run's admissions and quota usage. */
#include "engine/controllers/kueue/internal.h"
#include "engine/model/quantity.h"

const char *const kueue_action_names[KUEUE_ACTION_COUNT] = {
    [KUEUE_ACTION_QUEUED] = "queued",     [KUEUE_ACTION_RESTORED] = "restored",
    [KUEUE_ACTION_ADMITTED] = "admitted", [KUEUE_ACTION_EVICTED] = "evicted",
    [KUEUE_ACTION_FINISHED] = "finished", [KUEUE_ACTION_DEACTIVATED] = "deactivated",
    [KUEUE_ACTION_DELETED] = "deleted",
};

static const struct result_column admission_columns[] = {
    {"namespace", RESULT_TEXT}, {"workload", RESULT_TEXT}, {"cluster_queue", RESULT_TEXT},
    {"flavor", RESULT_TEXT},    {"action", RESULT_TEXT},
};

const struct result_table admissions_table = {"admissions", admission_columns,
                                              COUNT_OF(admission_columns)};

/* Returns the concatenation of `count` `parts`. Formatting them would be a large part of an
 * eviction. */
static symbol_t join_strings(struct kueue *kueue, const char *const *parts, size_t count)
{
    string_buffer_clear(&kueue->text);
    for (size_t i = 0; i < count; i++)
        string_buffer_append(&kueue->text, parts[i]);
    return intern_string(kueue->api->interner, string_buffer_get(&kueue->text));
}

/* The parts of "Kind namespace/name". */
#define DESCRIPTION_PARTS(info)                                                                    \
    (info)->kind == KIND_OTHER ? "Pod group" : kind_descriptors[(info)->kind].name, " ",           \
        (info)->namespace, "/", (info)->name

symbol_t workload_describe(const struct workload *workload)
{
    const char *parts[] = {DESCRIPTION_PARTS(&workload->info)};
    return join_strings(workload->kueue, parts, COUNT_OF(parts));
}

symbol_t workload_describe_eviction(const struct workload *workload, const char *reason,
                                    struct workload *preemptor)
{
    if (!preemptor)
        return apiserver_format_message(workload->kueue->api, "Evicted by Kueue (%s)", reason);
    if (preemptor->preemption_reason != reason) {
        const char *parts[] = {"Preempted by Kueue for ", DESCRIPTION_PARTS(&preemptor->info), " (",
                               reason, ")"};
        preemptor->preemption_reason = reason;
        preemptor->preemption_message = join_strings(workload->kueue, parts, COUNT_OF(parts));
    }
    return preemptor->preemption_message;
}

/* Returns the first flavor of `workload` in alphabetical order after `previous`, or NULL. */
static symbol_t find_next_flavor(const struct workload *workload, symbol_t previous)
{
    symbol_t next = NULL;
    for (const struct pod_set *set = workload->sets; set < workload->sets + workload->set_count;
         set++)
        for (uint32_t i = 0; i < set->request_count; i++) {
            symbol_t flavor = set->requests[i].flavor;
            if (flavor && flavor != previous && flavor != next && strcmp(flavor, previous) > 0 &&
                (!next || strcmp(flavor, next) < 0))
                next = flavor;
        }
    return next;
}

void workload_update_flavor_names(struct workload *workload)
{
    symbol_t names = find_next_flavor(workload, symbol_empty);
    for (symbol_t flavor = names; flavor && (flavor = find_next_flavor(workload, flavor));)
        names = apiserver_format_message(workload->kueue->api, "%s,%s", names, flavor);
    workload->info.flavor = names;
}

void log_event(struct workload *workload, struct kueue_event event)
{
    struct kueue *kueue = workload->kueue;
    const struct kueue_workload *info = &workload->info;
    event.time = kueue_get_time(kueue);
    event.workload = info;
    event.cluster_queue = info->cluster_queue;
    if (workload_holds_quota(workload)) {
        event.flavor = info->flavor;
        for (uint32_t s = 0; s < workload->set_count; s++)
            event.pod_count += workload->sets[s].admitted_count;
    }
    VECTOR_PUSH(&kueue->log.events, event);
    apiserver_record_change(kueue->api);
    if (event.action < KUEUE_ACTION_ADMITTED || event.action > KUEUE_ACTION_FINISHED)
        return;
    union result_value row[] = {
        {.text = info->namespace},
        {.text = info->name},
        {.text = event.cluster_queue},
        {.text = event.flavor},
        {.text = kueue->keys.actions[event.action]},
    };
    apiserver_emit_row(kueue->api, &admissions_table, row);
}

int64_t amount_to_milli(symbol_t resource, int64_t amount)
{
    int64_t limit = INT64_MAX / MILLI;
    return resource == resource_cpu ? amount : MAX(MIN(amount, limit), -limit) * MILLI;
}

/* Returns the key of `slot` in `sample_indexes`, beside the name of `queue`. */
static const void *intern_slot_names(const struct cluster_queue *queue, uint32_t slot)
{
    const struct quota_slot *names = &queue->node.tree->slots.items[slot];
    const symbol_t key[] = {names->flavor, names->resource};
    return intern_struct(queue->kueue->api->interner, (const void *)key, sizeof key);
}

void log_usage(struct cluster_queue *queue, uint32_t slot)
{
    const struct quota_slot *names = &queue->node.tree->slots.items[slot];
    struct quota_cell *cell = &queue->node.cells[slot];
    struct kueue_log *log = &queue->kueue->log;
    struct kueue_usage_sample sample = {kueue_get_time(queue->kueue),
                                        queue->node.name,
                                        names->flavor,
                                        names->resource,
                                        amount_to_milli(names->resource, cell->usage),
                                        amount_to_milli(names->resource, cell->nominal)};
    if (!cell->sample_end) {
        size_t index = map_get_index(&queue->kueue->sample_indexes, queue->node.name,
                                     intern_slot_names(queue, slot));
        cell->sample_end = index == MAP_NO_INDEX ? 0 : (uint32_t)index + 1;
    }
    if (cell->sample_end && log->usage.items[cell->sample_end - 1].time == sample.time) {
        log->usage.items[cell->sample_end - 1] = sample;
        return;
    }
    VECTOR_PUSH(&log->usage, sample);
    cell->sample_end = log->usage.count;
}

void log_removed_quotas(struct cluster_queue *queue)
{
    for (uint32_t slot = 0; slot < queue->node.tree->slots.count; slot++) {
        struct quota_cell *cell = &queue->node.cells[slot];
        bool has_values = cell->is_defined || cell->usage;
        cell->nominal = cell->usage = 0;
        if (has_values)
            log_usage(queue, slot);
        if (cell->sample_end)
            map_put_index(&queue->kueue->sample_indexes, queue->node.name,
                          intern_slot_names(queue, slot), cell->sample_end - 1);
    }
}
