/* The caveats and problems that hold at the end of a run. */
#include "engine/controllers/kueue/internal.h"

static void add_configuration_caveat(const struct kueue *kueue, struct caveat_list *out)
{
    bool is_needed = false;
    EACH_IN (queue, &kueue->topology.queues)
        is_needed |= (*queue)->object->meta.from_cluster || (*queue)->node.weight != 1;
    if (is_needed && kueue->configuration == &kueue_default_configuration)
        caveat_list_add(out, CAVEAT_ASSUMED, "Kueue",
                        "The input lacks Kueue's Configuration, so fair sharing and "
                        "waitForPodsReady are taken to be off; add the output of 'kubectl get "
                        "configmap kueue-manager-config -n kueue-system -o yaml'.");
}

/* The API server adds a missing Namespace, which has no source line. */
static bool is_namespace_in_input(const struct workload *workload)
{
    const struct object *namespace =
        apiserver_find_object(workload->kueue->api, KIND_NAMESPACE, NULL, workload->info.namespace);
    return namespace && namespace->line;
}

static void add_workload_caveat(const struct workload *workload, struct caveat_log *log)
{
    static const char missing_topic[] = "missing";
    static const char podless_topic[] = "podless";
    struct cluster_queue *queue = NULL;
    enum kueue_hold hold = workload->info.state == KUEUE_PENDING && !workload->queue
                               ? topology_route_workload(workload, &queue)
                               : KUEUE_HOLD_NONE;
    bool lacks_object = hold == KUEUE_HOLD_MISSING_LOCAL_QUEUE ||
                        hold == KUEUE_HOLD_MISSING_PRIORITY_CLASS ||
                        (hold == KUEUE_HOLD_NAMESPACE && queue->object->namespace_selector &&
                         !is_namespace_in_input(workload));
    const char *topic = lacks_object ? missing_topic : podless_topic;
    if ((!lacks_object && !pod_group_awaits_pods(workload)) || caveat_log_omit_if_full(log, topic))
        return;
    symbol_t name = workload_describe(workload);
    struct string_buffer text = {0};
    if (hold == KUEUE_HOLD_MISSING_PRIORITY_CLASS)
        string_buffer_printf(&text, "%s is not admitted: the input lacks WorkloadPriorityClass %s.",
                             name, workload->priority_class);
    else if (hold == KUEUE_HOLD_NAMESPACE)
        string_buffer_printf(&text,
                             "%s is not admitted: the input lacks Namespace %s, whose labels the "
                             "namespaceSelector of ClusterQueue %s may match.",
                             name, workload->info.namespace, queue->node.name);
    else if (lacks_object && workload->info.local_queue == symbol_empty)
        string_buffer_printf(&text, "%s is not admitted: it names no LocalQueue.", name);
    else if (lacks_object)
        string_buffer_printf(&text, "%s is not admitted: the input lacks LocalQueue %s/%s.", name,
                             workload->info.namespace, workload->info.local_queue);
    else
        string_buffer_printf(&text, "%s holds quota while Kueue waits for replacement pods.", name);
    caveat_log_add(log, topic,
                   (struct caveat){lacks_object ? CAVEAT_MISSING_OBJECT : PROBLEM_STUCK, name,
                                   string_buffer_get(&text)});
    string_buffer_free(&text);
}

/* Such a pod leaves the queue for good, so a design that evicts more has shorter waits. */
static void add_lost_pod_caveat(const struct kueue *kueue, struct caveat_list *out)
{
    const struct kueue_workload *first = NULL;
    size_t count = 0;
    EACH_IN (info, &kueue->log.workloads) {
        if (!CONTAINER_OF(*info, struct workload, info)->is_lost_on_eviction ||
            !(*info)->eviction_count)
            continue;
        first = count++ ? first : *info;
    }
    if (first)
        caveat_list_add(out, CAVEAT_ASSUMED, "Kueue",
                        "Kueue evicted %zu %s that no controller replaces, such as %s/%s; waits "
                        "and usage leave out any resubmission.",
                        count, count == 1 ? "pod" : "pods", first->namespace, first->name);
}

void caveats_list(const struct kueue *kueue, struct caveat_list *out)
{
    struct caveat_log log = {0};
    add_configuration_caveat(kueue, out);
    add_lost_pod_caveat(kueue, out);
    EACH_IN (info, &kueue->log.workloads)
        add_workload_caveat(CONTAINER_OF(*info, struct workload, info), &log);
    caveat_log_list(&log, out);
    caveat_log_free(&log);
}
