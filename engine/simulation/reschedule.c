#include "engine/simulation/reschedule.h"

#include "engine/apiserver/apiserver.h"

static bool selects_single_node(const struct node_term *term)
{
    EACH (requirement, term->fields)
        if (requirement->op == OPERATOR_IN)
            return true;
    EACH (requirement, term->labels)
        if (requirement->key == label_hostname && requirement->op == OPERATOR_IN &&
            LIST_COUNT(requirement->values) == 1)
            return true;
    return false;
}

/* Returns true if `pod` can run only on its current node, whose capacity other pods might take
 * first. */
static bool is_pinned(const struct pod_object *pod)
{
    const struct pod_rules *rules = pod->spec.rules;
    return (pod->meta.owner && pod->meta.owner->kind == KIND_DAEMON_SET) || pod_is_mirror(pod) ||
           labels_get(rules->node_selector, label_hostname) ||
           (LIST_COUNT(rules->required_nodes) == 1 &&
            selects_single_node(rules->required_nodes->items));
}

static bool is_schedulable(const struct scheduler_config *config, const struct pod_rules *rules)
{
    for (size_t i = 0; i < config->profile_count; i++)
        if (config->profiles[i].name == rules->scheduler_name)
            return !profile_config_get_unsupported_reason(&config->profiles[i], rules);
    return false;
}

const struct pod_object *reschedule_copy_unbound(struct arena *arena, const struct pod_object *pod)
{
    struct pod_object *copy = arena_copy(arena, pod, sizeof *pod);
    copy->node_name = NULL;
    if (pod->history) {
        struct pod_history *history = ARENA_NEW(arena, struct pod_history);
        history->created = pod->history->created;
        history->claim_statuses = pod->history->claim_statuses;
        copy->history = history;
        if (!copy->health)
            copy->health = pod->history->not_ready ? pod->history->health : HEALTH_HEALTHY;
    }
    return copy;
}

const struct pod_object *reschedule_unbind_pod(struct apiserver *api, const struct pod_object *pod)
{
    if (!pod->node_name || pod->meta.at > 0 || pod->meta.deleting || pod_had_finished(pod) ||
        is_pinned(pod) || !is_schedulable(api->options->config, pod->spec.rules))
        return pod;
    return reschedule_copy_unbound(interner_get_arena(api->interner), pod);
}
