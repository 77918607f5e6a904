#include "sim/analysis/fit/fit.h"

#include "engine/model/quantity.h"
#include "engine/model/workload.h"
#include "sim/analysis/rejections.h"
#include "sim/metrics/grouping.h"

enum {
    PROGRESS_INTERVAL = 4096,
};

/* `name` is a symbol or NULL. */
static void add_count(struct named_counts *counts, const char *name, int64_t increment)
{
    EACH_IN (entry, &counts->list) {
        if (entry->name == name) {
            entry->count += increment;
            return;
        }
    }
    VECTOR_PUSH(&counts->list, (struct named_count){name, increment});
}

static int compare_counts(const void *left, const void *right)
{
    const struct named_count *a = left;
    const struct named_count *b = right;
    if (a->count != b->count)
        return COMPARE(b->count, a->count);
    return strcmp(a->name ? a->name : "", b->name ? b->name : "");
}

static void count_copies(struct fit_result *fit, struct simulation *simulation)
{
    EACH_IN (node, &simulation_get_cluster(simulation)->nodes) {
        int64_t copies = 0;
        EACH_IN (pod, &(*node)->pods)
            copies += (*pod)->id >= fit->first_copy_id;
        if (!copies)
            continue;
        add_count(&fit->pools,
                  node_get_pool_name(*node, simulation_get_node_pool(simulation, *node)), copies);
        add_count(&fit->zones, node_get_zone(*node), copies);
    }
    VECTOR_SORT(&fit->pools.list, compare_counts);
    VECTOR_SORT(&fit->zones.list, compare_counts);
}

/* The limit is the most frequent failure reason on the nodes that would accept `next` if empty. */
static void find_limiting_reason(struct fit_result *fit, struct simulation *simulation,
                                 struct pod *next)
{
    struct filter_failures failures = {0};
    inspect_filters(simulation_get_scheduler(simulation), next, NULL, &failures);
    struct rejections rejections = rejections_from_failures(&failures);
    struct named_counts resolvable_counts = {0};
    EACH_IN (rejected, &rejections.nodes)
        EACH (reason, rejected->reasons) {
            add_count(&fit->rejection_counts, *reason, 1);
            if (rejected_node_is_resolvable(rejected))
                add_count(&resolvable_counts, *reason, 1);
        }
    VECTOR_SORT(&fit->rejection_counts.list, compare_counts);
    VECTOR_SORT(&resolvable_counts.list, compare_counts);
    const struct named_counts *relevant_counts =
        resolvable_counts.list.count ? &resolvable_counts : &fit->rejection_counts;
    if (rejections.pod_level.failure_count)
        fit->limiting_reason = rejections.pod_level.failures->reason;
    else if (relevant_counts->list.count)
        fit->limiting_reason = relevant_counts->list.items[0].name;
    fit->limit = fit->limiting_reason ? FIT_LIMIT_SCHEDULER : FIT_LIMIT_NO_NODES;
    VECTOR_FREE(&resolvable_counts.list);
    rejections_free(&rejections);
    VECTOR_FREE(&failures.list);
}

static void add_free_amount(struct stranded_resource *total, const struct cluster *cluster,
                            const struct resource *resource, const struct node *node)
{
    if (resource->name == name_gpu_count) {
        const struct devices *devices = gpus_get_node_devices(cluster, node);
        total->allocatable += devices->count;
        total->free += (double)devices_sum_free(devices) / WHOLE_GPU;
        return;
    }
    double unit = resource->slot == SLOT_CPU ? MILLI : 1;
    double allocatable = resource->allocatable[node->position];
    total->allocatable += allocatable / unit;
    total->free += MAX(allocatable - resource->requested[node->position], 0) / unit;
}

/* Once no further copy fits, every free resource is stranded for this pod. */
static void find_stranded(struct fit_result *fit, const struct cluster *cluster)
{
    EACH_IN (node, &cluster->nodes)
        EACH (amount, (*node)->state.allocatable)
            if (resource_is_extended(amount->name))
                columns_get_resource(&cluster->columns, amount->name);
    EACH_IN (entry, &cluster->columns.resources) {
        const struct resource *resource = *entry;
        bool is_cpu_or_memory = resource->slot == SLOT_CPU || resource->slot == SLOT_MEMORY;
        if (!is_cpu_or_memory && (!resource->extended || resource->name == name_gpu_milli))
            continue;
        struct stranded_resource total = {.resource = resource->name};
        EACH_IN (node, &cluster->nodes)
            if (node_exists(*node))
                add_free_amount(&total, cluster, resource, *node);
        if (total.allocatable > 0)
            VECTOR_PUSH(&fit->stranded, total);
    }
}

static void find_stranded_devices(struct fit_result *fit, const struct simulation *simulation)
{
    EACH_IN (usage, &device_observer_get_usages(simulation_get_apiserver(simulation))->classes)
        if (usage->current.total)
            VECTOR_PUSH(&fit->stranded, (struct stranded_resource){
                                            .resource = usage->name,
                                            .allocatable = usage->current.total,
                                            .free = device_counts_get_free(&usage->current)});
}

/* Kueue admits a Job as a whole, so copies of its pod enter its queue as bare pods. */
static const struct pod_object *queue_as_bare_pod(struct simulation *simulation,
                                                  const struct pod_object *template,
                                                  symbol_t queue_label, symbol_t queue)
{
    struct interner *interner = simulation_get_cluster(simulation)->interner;
    struct pod_object *pod = arena_copy(interner_get_arena(interner), template, sizeof *pod);
    pod->meta.owner = NULL;
    pod->meta.labels = labels_with(interner, pod->meta.labels, queue_label, queue);
    return pod;
}

static const struct pod_object *make_template(struct simulation *simulation,
                                              const struct object *subject, symbol_t queue_label)
{
    if (subject->kind == KIND_POD)
        return (const struct pod_object *)subject;
    const struct pod_object *template =
        pod_clone_from_template(simulation, (const struct workload_object *)subject);
    symbol_t queue = labels_get(subject->labels, queue_label);
    return queue && subject->kind == KIND_JOB
               ? queue_as_bare_pod(simulation, template, queue_label, queue)
               : template;
}

/* `next` is the first copy that does not fit. */
static void add_queue_caveat(struct baseline *baseline, const struct object *subject,
                             const struct pod *next, symbol_t queue_label)
{
    const struct kueue_workload *workload =
        kueue_get_pod_workload(simulation_get_apiserver(baseline->run.simulation), next);
    symbol_t queue = labels_get(subject->labels, queue_label);
    if (queue && (!workload || next->object->meta.from_cluster))
        caveat_list_add(&baseline->caveats, CAVEAT_NOT_EXERCISED, queue,
                        "The count ignores the quota of LocalQueue %s, since Kueue does not "
                        "manage the copies as new pods.",
                        queue);
}

bool fit_run(struct baseline *baseline, const struct fit_options *options, struct fit_result *fit,
             struct error *error)
{
    *fit = (struct fit_result){.baseline = baseline, .subject = options->subject};
    struct simulation *simulation = baseline->run.simulation;
    const struct object *subject = fit->subject;
    symbol_t queue_label =
        intern_string(simulation_get_cluster(simulation)->interner, LABEL_KUEUE_QUEUE);
    const struct pod_object *template = make_template(simulation, subject, queue_label);
    fit->first_copy_id = (uint32_t)simulation_get_pod_count(simulation);
    fit->pending_before = scheduler_get_pending_count(simulation_get_scheduler(simulation));
    struct pod *next;
    while ((next = pod_clone_schedule(simulation, template))->status == POD_RUNNING &&
           fit->copy_count < MAX_PODS)
        if (++fit->copy_count % PROGRESS_INTERVAL == 0)
            progress_show(options->progress, "%lld fit so far", (long long)fit->copy_count);
    progress_clear(options->progress);
    if (next->status == POD_RUNNING)
        return error_set(error, "the number of copies exceeds the limit of %d pods", MAX_PODS);
    if (next->status == POD_IGNORED || next->status == POD_UNSUPPORTED)
        return error_set(error, "cannot tell how many copies of %s fit: %s", subject->name,
                         next->message);

    add_queue_caveat(baseline, subject, next, queue_label);
    count_copies(fit, simulation);
    if (next->status == POD_PENDING) {
        find_limiting_reason(fit, simulation, next);
    } else {
        fit->limit = FIT_LIMIT_ADMISSION;
        fit->limiting_reason = next->message;
    }
    find_stranded(fit, simulation_get_cluster(simulation));
    find_stranded_devices(fit, simulation);
    return true;
}

void fit_result_free(struct fit_result *fit)
{
    VECTOR_FREE(&fit->pools.list);
    VECTOR_FREE(&fit->zones.list);
    VECTOR_FREE(&fit->rejection_counts.list);
    VECTOR_FREE(&fit->stranded);
}
