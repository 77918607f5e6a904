#include "engine/simulation/event_dispatch.h"

#include "engine/autoscaling/spot_interruption.h"
#include "engine/controllers/drain/drain.h"
#include "engine/controllers/hpa/hpa.h"
#include "engine/controllers/kubelet/resize.h"
#include "engine/model/patch.h"
#include "engine/simulation/pod_recreation.h"

static int64_t get_grace_period(const struct scenario_event *event)
{
    return event->has_grace_period ? event->grace_period : GRACE_PERIOD_DEFAULT;
}

static const struct labels *edit_labels(struct interner *interner,
                                        const struct scenario_event *event,
                                        const struct labels *labels)
{
    EACH (key, event->remove_labels)
        labels = labels_with(interner, labels, *key, NULL);
    EACH (label, event->add_labels)
        labels = labels_with(interner, labels, label->key, label->value);
    return labels;
}

static void dispatch_to_pod(struct apiserver *api, const struct scenario_event *event,
                            struct pod *pod)
{
    const struct pod_rules *rules = pod->spec.rules;
    struct error error;
    if (event->verb == VERB_DELETE) {
        apiserver_delete_pod(api, pod, POD_DELETED, get_grace_period(event), NULL);
        pod_recreation_cancel(api, pod);
        return;
    }
    if (pod_has_ended(pod))
        return;
    if (event->verb == VERB_UNGATE) {
        apiserver_ungate_pod(api, pod, event->gates);
        return;
    }
    if (event->verb == VERB_PATCH)
        rules = patch_pod(api->interner, &event->patch->pod, rules, &error);
    if (rules && event->verb == VERB_PATCH &&
        !pod_resize_request(api, pod, &event->patch->pod.resized, &error))
        rules = NULL;
    if (rules)
        apiserver_update_pod(api, pod, edit_labels(api->interner, event, pod->labels), rules);
    else
        apiserver_fail_at(api, event->file, event->line, "%s: %s", event->summary, error.text);
}

static void edit_node(struct apiserver *api, const struct scenario_event *event, struct node *node)
{
    struct node_state state = node->state;
    state.labels = edit_labels(api->interner, event, state.labels);
    state.taints =
        taints_edit(api->interner, state.taints, event->add_taints, event->remove_taints);
    if (event->verb == VERB_PATCH)
        state = patch_node(api->interner, &event->patch->node, state);
    apiserver_update_node(api, node, state);
    if (event->verb == VERB_PATCH && event->patch->node.has_unschedulable)
        apiserver_set_node_cordoned(api, node, state.unschedulable);
}

static void dispatch_to_node(struct apiserver *api, const struct scenario_event *event,
                             struct node *node)
{
    switch (event->verb) {
    case VERB_CORDON:
    case VERB_UNCORDON:
        apiserver_set_node_cordoned(api, node, event->verb == VERB_CORDON);
        break;
    case VERB_FAIL:
    case VERB_RECOVER:
        apiserver_set_node_failed(api, node, event->verb == VERB_FAIL);
        break;
    case VERB_INTERRUPT:
        spot_interrupt_node(api, node);
        break;
    case VERB_DRAIN:
        drain_start(api, node, get_grace_period(event));
        break;
    default:
        edit_node(api, event, node);
    }
}

static void scale_workload(struct apiserver *api, const struct object *workload, int32_t replicas)
{
    apiserver_scale_workload(api, workload, replicas);
    hpa_notify_scaled(api, workload);
}

static void dispatch_to_object(struct apiserver *api, const struct scenario_event *event,
                               const struct object *object)
{
    if (event->verb == VERB_DELETE)
        apiserver_delete_object(api, object);
    else if (event->verb == VERB_SCALE)
        scale_workload(api, object, event->replicas);
    else if (event->verb == VERB_LOAD)
        hpa_set_load_factor(api, object, event->factor);
    else if (object->kind == KIND_NODE)
        dispatch_to_node(api, event, apiserver_get_node(api, object->name));
    else if (object->kind == KIND_NAMESPACE)
        apiserver_set_namespace_labels(api, object,
                                       edit_labels(api->interner, event, object->labels));
}

static void apply_versions(struct apiserver *api, const struct object_versions *versions)
{
    EACH (version, versions)
        if (apiserver_find_object(api, (*version)->kind, (*version)->namespace, (*version)->name))
            apiserver_apply_object(api, *version);
}

void event_dispatch(struct apiserver *api, struct event_targets *targets,
                    const struct scenario_event *event)
{
    apiserver_report(api, &verb_notice_kinds[event->verb], "%s", event->summary);
    if (event->verb == VERB_PATCH && patch_is_premerged(event->kind)) {
        apply_versions(api, event->patch->versions);
    } else if (event->kind == KIND_POD) {
        struct pod_list list = {0};
        event_targets_find_pods(api, targets, event, &list);
        EACH_IN (pod, &list.pods)
            dispatch_to_pod(api, event, *pod);
        VECTOR_FREE(&list.pods);
    } else {
        struct object_list list = {0};
        event_targets_find_objects(api, targets, event, &list);
        EACH_IN (object, &list.objects)
            dispatch_to_object(api, event, *object);
        VECTOR_FREE(&list.objects);
    }
}
