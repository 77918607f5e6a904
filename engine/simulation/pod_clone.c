#include "engine/simulation/pod_clone.h"

#include "engine/apiserver/admission/admission.h"
#include "engine/controllers/kueue/kueue.h"
#include "engine/controllers/volume/volume_controller.h"
#include "engine/controllers/workload/workloads.h"
#include "engine/scheduler/direct_bind.h"
#include "engine/simulation/internal.h"

static symbol_t generate_name(struct simulation *simulation, symbol_t prefix)
{
    struct string_buffer name = {0};
    do {
        string_buffer_clear(&name);
        string_buffer_append(&name, prefix);
        string_buffer_append(&name, "-copy-");
        string_buffer_append_integer(&name, ++simulation->clone_count);
    } while (interner_find_symbol(simulation->interner, string_buffer_get(&name)));
    symbol_t symbol = intern_string(simulation->interner, string_buffer_get(&name));
    string_buffer_free(&name);
    return symbol;
}

struct pod_object *pod_clone_make_manifest(struct simulation *simulation,
                                           const struct pod_object *original)
{
    struct pod_object *copy =
        ARENA_NEW(interner_get_arena(simulation->interner), struct pod_object);
    *copy = (struct pod_object){.meta = original->meta, .spec = original->spec, .duration = NEVER};
    copy->meta.kind = KIND_POD;
    copy->meta.name = generate_name(simulation, original->meta.name);
    copy->meta.at = simulation->cluster->now;
    copy->meta.deleting = false;
    if (original->spec.rules->gates) {
        struct pod_rules rules = *original->spec.rules;
        rules.gates = NULL;
        copy->spec.rules = intern_struct(simulation->interner, &rules, sizeof rules);
    }
    return copy;
}

const struct pod_object *pod_clone_from_template(struct simulation *simulation,
                                                 const struct workload_object *workload)
{
    const struct object *meta = &workload->meta;
    struct controller *live =
        workloads_find(workloads_get(simulation->api), meta->kind, meta->namespace, meta->name);
    bool is_live = live && controller_get_object(live) == workload;
    struct pod_object *pod =
        arena_copy(interner_get_arena(simulation->interner),
                   is_live ? controller_get_sample_pod(live) : &workload->template, sizeof *pod);
    pod->meta.from_cluster = false;
    EACH (claim, workload->stateful.claims) {
        struct pod_volume volume = {.name = claim->name, .ephemeral = claim};
        pod->spec.volumes =
            intern_list_append(simulation->interner, pod->spec.volumes, &volume, sizeof volume);
    }
    return pod;
}

/* Lets Kueue admit the gated `pod` if that needs no preemption; otherwise sets its message. Other
 * components do not reconcile, since the pod's owner would delete it. */
static void admit_from_queue(struct simulation *simulation, struct pod *pod)
{
    const struct kueue_workload *workload = kueue_get_pod_workload(simulation->api, pod);
    if (!workload)
        return;
    struct kueue_inspection inspection;
    kueue_inspect_workload(simulation->api, workload, &inspection);
    if (inspection.hold == KUEUE_HOLD_ORDER)
        kueue_component.reconcile(apiserver_get_component(simulation->api, &kueue_component));
    if (pod->status == POD_GATED)
        pod->message = apiserver_format_message(simulation->api, "Kueue does not admit it: %s",
                                                inspection.hold == KUEUE_HOLD_ORDER
                                                    ? "an earlier workload has precedence"
                                                    : string_buffer_get(&inspection.message));
    kueue_inspection_free(&inspection);
}

struct pod *pod_clone_schedule(struct simulation *simulation, const struct pod_object *original)
{
    struct apiserver *api = simulation->api;
    const struct pod_object *copy = pod_clone_make_manifest(simulation, original);
    /* The copy of a dumped pod has an admitted spec, but is new to the quotas. */
    const char *rejection = copy->meta.from_cluster ? admission_check_quotas(api, copy) : NULL;
    struct pod *pod = rejection ? apiserver_reject_pod(api, copy, 0, rejection)
                                : apiserver_create_pod(api, copy, 0);
    if (pod->status == POD_GATED)
        admit_from_queue(simulation, pod);
    volume_controller_sync(simulation->api);
    if (pod->status == POD_PENDING)
        direct_bind_to_best_node(simulation->scheduler, pod);
    return pod;
}
