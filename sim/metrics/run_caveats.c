/* Collects a run's caveats. */
#include "engine/base/plural.h"
#include "engine/cluster/pod.h"
#include "sim/metrics/node_cost.h"
#include "sim/metrics/queue_workloads.h"

#include <ctype.h>

enum {
    MAX_EXAMPLES = 3,
};

static void add_configuration_caveats(const struct run *run, struct caveat_list *out)
{
    EACH (name, run->configuration->skipped)
        caveat_list_add(out, CAVEAT_NOT_MODELLED, *name,
                        "Not modelled: %s; the run went on without it.", *name);
}

static void add_pod_caveats(const struct run *run, size_t first_pod_id, struct caveat_list *out)
{
    size_t counts[POD_STATUS_COUNT] = {0};
    for (size_t id = first_pod_id, count = simulation_get_pod_count(run->simulation); id < count;
         id++)
        counts[simulation_get_pod(run->simulation, id)->status]++;
    if (counts[POD_UNSUPPORTED])
        caveat_list_add(out, CAVEAT_NOT_PLACED, NULL,
                        "Not placed: %zu %s something that is not modelled.",
                        counts[POD_UNSUPPORTED],
                        counts[POD_UNSUPPORTED] == 1 ? "pod that needs" : "pods that need");
    if (counts[POD_IGNORED])
        caveat_list_add(out, CAVEAT_NOT_PLACED, NULL,
                        "Not placed: %zu pod%s whose schedulerName no profile has.",
                        counts[POD_IGNORED], get_plural_suffix((int64_t)counts[POD_IGNORED]));
}

static void add_problem(struct caveat_log *log, enum caveat_kind kind, const char *text)
{
    struct string_buffer sentence = {0};
    string_buffer_printf(&sentence, "%c%s.", toupper((unsigned char)*text), text + 1);
    caveat_log_add(log, caveat_kind_names[kind],
                   (struct caveat){kind, NULL, string_buffer_get(&sentence)});
    string_buffer_free(&sentence);
}

/* The pods of a workload have one notice between them; a bare pod has none. */
static void add_run_problems(const struct run *run, size_t first_pod_id, struct caveat_list *out)
{
    struct caveat_log log = {0};
    EACH_IN (event, &run->events)
        if (event->kind == &notice_rejected || event->kind == &notice_stuck)
            add_problem(&log, event->kind == &notice_stuck ? PROBLEM_STUCK : PROBLEM_REJECTED_PODS,
                        event->text);
    struct string_buffer text = {0};
    for (size_t id = first_pod_id, count = simulation_get_pod_count(run->simulation); id < count;
         id++) {
        const struct pod *pod = simulation_get_pod(run->simulation, id);
        if (pod->status != POD_REJECTED || pod->object->meta.owner)
            continue;
        string_buffer_clear(&text);
        string_buffer_printf(&text, "Pod %s/%s is rejected: %s", pod_namespace(pod), pod_name(pod),
                             pod->message);
        add_problem(&log, PROBLEM_REJECTED_PODS, string_buffer_get(&text));
    }
    string_buffer_free(&text);
    caveat_log_list(&log, out);
    caveat_log_free(&log);
}

static void add_input_caveats(const struct run *run, struct caveat_list *out)
{
    inventory_add_caveats(&run->load->inventory, MAX_EXAMPLES, out);
    caveat_log_list(&run->load->caveats, out);
    /* An applied text may refer to objects of the run, so its missing objects are not reported. */
    EACH_IN (load, &run->applied_loads) {
        inventory_add_unmodelled_caveat(&(*load)->inventory, out);
        caveat_log_list(&(*load)->caveats, out);
    }
}

void run_collect_runtime_caveats(const struct run *run, size_t first_pod_id,
                                 struct caveat_list *out)
{
    add_pod_caveats(run, first_pod_id, out);
    apiserver_list_caveats(simulation_get_apiserver(run->simulation), out);
    add_run_problems(run, first_pod_id, out);
    queue_workloads_add_problems(run->simulation, out);
}

void run_collect_caveats(const struct run *run, struct caveat_list *out)
{
    add_configuration_caveats(run, out);
    add_input_caveats(run, out);
    run_collect_runtime_caveats(run, 0, out);
    node_cost_add_caveats(run, out);
}
