#include "engine/model/patch.h"

#include "engine/base/vector.h"

bool patch_is_premerged(enum kind kind)
{
    return !kind_has_trait(kind, TRAIT_LIVE_PATCH);
}

static const struct amounts *remove_resources(struct interner *interner,
                                              const struct amounts *amounts,
                                              const struct symbols *names)
{
    VECTOR(struct amount) kept = {0};
    EACH (amount, amounts)
        if (!symbols_contain(names, amount->name))
            VECTOR_PUSH(&kept, *amount);
    const struct amounts *result = amounts_make(interner, kept.items, kept.count);
    VECTOR_FREE(&kept);
    return result;
}

struct node_state patch_node(struct interner *interner, const struct node_patch *patch,
                             struct node_state live)
{
    if (patch->has_taints)
        live.taints = patch->taints;
    if (patch->has_unschedulable)
        live.unschedulable = patch->unschedulable;
    if (patch->allocatable)
        live.allocatable = amounts_with_defaults(interner, patch->allocatable, live.allocatable);
    if (patch->removed_resources)
        live.allocatable = remove_resources(interner, live.allocatable, patch->removed_resources);
    return live;
}

static bool validate_gates(const struct pod_patch *patch, const struct pod_rules *live,
                           struct error *error)
{
    EACH (gate, patch->gates)
        if (!symbols_contain(live->gates, *gate))
            return error_set(error,
                             "spec.schedulingGates: gates can be removed, never added, and "
                             "the pod does not have '%s'",
                             *gate);
    return true;
}

/* Ignores tolerationSeconds. */
static bool has_toleration(const struct tolerations *tolerations, const struct toleration *desired)
{
    EACH (other, tolerations)
        if (other->key == desired->key && other->value == desired->value &&
            other->effect == desired->effect && other->op == desired->op)
            return true;
    return false;
}

/* Returns `desired` plus the `live` tolerations that it lacks. The API server rejects a patch that
 * drops one, but users cannot be expected to repeat those that admission added. */
static const struct tolerations *merge_tolerations(struct interner *interner,
                                                   const struct tolerations *live,
                                                   const struct tolerations *desired)
{
    const struct tolerations *result = desired;
    EACH (toleration, live)
        if (!has_toleration(desired, toleration))
            result = intern_list_append(interner, result, toleration, sizeof *toleration);
    return result;
}

static bool validate_node_selector(const struct pod_patch *patch, const struct pod_rules *live,
                                   struct error *error)
{
    EACH (label, patch->node_selector) {
        symbol_t before = labels_get(live->node_selector, label->key);
        if (before != label->value && (before || !live->gates))
            return error_set(error,
                             "spec.nodeSelector.%s: entries can only be added, and only "
                             "while the pod is gated",
                             label->key);
    }
    return true;
}

const struct pod_rules *pod_rules_add_placement(struct interner *interner, struct pod_rules rules,
                                                const struct labels *node_selector,
                                                const struct tolerations *tolerations)
{
    if (tolerations)
        rules.tolerations = merge_tolerations(interner, rules.tolerations, tolerations);
    EACH (label, node_selector)
        rules.node_selector = labels_with(interner, rules.node_selector, label->key, label->value);
    return intern_struct(interner, &rules, sizeof rules);
}

const struct pod_rules *patch_pod(struct interner *interner, const struct pod_patch *patch,
                                  const struct pod_rules *live, struct error *error)
{
    if (!validate_gates(patch, live, error) || !validate_node_selector(patch, live, error))
        return NULL;
    struct pod_rules rules = *live;
    if (patch->has_gates)
        rules.gates = patch->gates;
    return pod_rules_add_placement(interner, rules, patch->node_selector, patch->tolerations);
}
