#include "engine/simulation/event_targets.h"

#include "engine/model/workload.h"
#include "engine/simulation/pod_recreation.h"

static void record_unmatched(struct apiserver *api, struct event_targets *targets,
                             const struct scenario_event *event)
{
    apiserver_report(api, &notice_unmatched, "%s: nothing to act on at this time", event->summary);
    VECTOR_PUSH(&targets->unmatched, event);
}

static bool is_target(const struct scenario_event *event, const struct object *object,
                      const struct labels *labels)
{
    if (object->kind != event->kind || object->namespace != event->namespace)
        return false;
    return event->name ? object->name == event->name : selector_matches(event->selector, labels);
}

static const struct labels *get_live_labels(struct apiserver *api, const struct object *object)
{
    if (object->kind == KIND_NODE)
        return apiserver_get_node(api, object->name)->state.labels;
    return object->labels;
}

/* Unlike apiserver_list_pods, includes the completed and failed pods. */
static void list_existing_pods(struct apiserver *api, const struct scenario_event *event,
                               struct pod_list *out)
{
    EACH_IN (pod, &apiserver_get_pods(api)->pods)
        if (pod_exists(*pod) && is_target(event, &(*pod)->object->meta, (*pod)->labels))
            VECTOR_PUSH(&out->pods, *pod);
}

void event_targets_find_pods(struct apiserver *api, struct event_targets *targets,
                             const struct scenario_event *event, struct pod_list *out)
{
    if (!event->name && event->verb == VERB_DELETE) {
        list_existing_pods(api, event, out);
    } else if (!event->name) {
        apiserver_list_pods(api, event->namespace, event->selector, out);
    } else {
        struct pod *pod = apiserver_find_pod(api, event->namespace, event->name);
        if (pod)
            VECTOR_PUSH(&out->pods, pod_recreation_get_latest(api, pod));
    }
    if (!out->pods.count)
        record_unmatched(api, targets, event);
}

void event_targets_find_objects(struct apiserver *api, struct event_targets *targets,
                                const struct scenario_event *event, struct object_list *out)
{
    if (event->name) {
        const struct object *object =
            apiserver_find_object(api, event->kind, event->namespace, event->name);
        if (object)
            VECTOR_PUSH(&out->objects, object);
    } else {
        EACH_IN (entry, &apiserver_list_objects(api, event->kind)->entries) {
            const struct object *object = (*entry)->object;
            if ((*entry)->exists && is_target(event, object, get_live_labels(api, object)))
                VECTOR_PUSH(&out->objects, object);
        }
    }
    if (!out->objects.count)
        record_unmatched(api, targets, event);
}

static bool has_existed(struct apiserver *api, const struct scenario_event *event)
{
    if (event->name)
        return event->kind == KIND_POD
                   ? apiserver_find_pod(api, event->namespace, event->name) != NULL
                   : apiserver_has_seen_object(api, event->kind, event->namespace, event->name);
    if (event->kind == KIND_POD)
        EACH_IN (pod, &apiserver_get_pods(api)->pods)
            if (is_target(event, &(*pod)->object->meta, (*pod)->labels) ||
                is_target(event, &(*pod)->object->meta, (*pod)->object->meta.labels))
                return true;
    EACH_IN (entry, &apiserver_list_objects(api, event->kind)->entries) {
        const struct object *object = (*entry)->object;
        if (is_target(event, object, get_live_labels(api, object)) ||
            is_target(event, object, object->labels))
            return true;
    }
    return false;
}

/* Returns true if `object` is a target of `event`, or is a workload whose pods would be. */
static bool provides_target(const struct scenario_event *event, const struct object *object)
{
    if (event->kind != KIND_POD || !kind_is_workload(object->kind))
        return is_target(event, object, object->labels);
    const struct object *template = &((const struct workload_object *)object)->template.meta;
    return !event->name && object->namespace == event->namespace &&
           selector_matches(event->selector, template->labels);
}

static bool is_in_input(const struct apiserver *api, const struct event_targets *targets,
                        const struct scenario_event *event)
{
    EACH_IN (object, &api->input->objects)
        if (provides_target(event, *object))
            return true;
    EACH_IN (object, &targets->added_objects)
        if (provides_target(event, *object))
            return true;
    return false;
}

void event_targets_check_unmatched(struct apiserver *api, struct event_targets *targets)
{
    EACH_IN (entry, &targets->unmatched) {
        const struct scenario_event *event = *entry;
        if (has_existed(api, event) || is_in_input(api, targets, event))
            continue;
        /* Whether an autoscaler launches spot nodes is a result of the run, not an input error. */
        if (event->verb == VERB_INTERRUPT && !event->name) {
            apiserver_add_caveat(api, CAVEAT_NOT_EXERCISED, event->summary,
                                 "%s: no Node of the run matches the selector.", event->summary);
            continue;
        }
        apiserver_fail_at(api, event->file, event->line, "%s: no such %s%s%s is in the run",
                          event->summary, kind_descriptors[event->kind].name,
                          event->namespace ? " of namespace " : "",
                          event->namespace ? event->namespace : "");
        break;
    }
    targets->unmatched.count = 0;
}

void event_targets_free(struct event_targets *targets)
{
    VECTOR_FREE(&targets->unmatched);
    VECTOR_FREE(&targets->added_objects);
}
