/* Takes from the dumped status of a budget what the input does not show. */
#include "engine/controllers/disruption/budget.h"

/* Attributes the sync failure of `budget` to its owners that the input lacks, if it has any. */
static void restore_sync_failure(struct disruption_controller *controller, struct budget *budget,
                                 const char *name)
{
    struct apiserver *api = controller->api;
    if (budget_find_unscalable_owner(api, budget))
        return;
    EACH_IN (owned, &budget->owners)
        if (!budget_get_owner_scale(api, budget, owned).workload)
            map_put(&controller->unscalable_owners, budget->object->meta.namespace, owned->owner,
                    budget);
    budget->always_fails = !budget_find_unscalable_owner(api, budget);
    if (budget->always_fails)
        apiserver_add_caveat(api, CAVEAT_ASSUMED, name,
                             "The status of %s is SyncFailed, for a cause that is not in the "
                             "input, so it allows no disruption during the whole run.",
                             name);
}

static void restore_status(struct disruption_controller *controller, struct budget *budget)
{
    struct apiserver *api = controller->api;
    const struct object *meta = &budget->object->meta;
    const struct budget_history *dumped = &budget->object->history;
    symbol_t name =
        apiserver_format_message(api, "PodDisruptionBudget %s/%s", meta->namespace, meta->name);
    if (dumped->sync_failed) {
        restore_sync_failure(controller, budget, name);
        return;
    }
    bool lacks_owner = false;
    EACH_IN (owned, &budget->owners) {
        const struct workload_object *workload =
            budget_get_owner_scale(api, budget, owned).workload;
        if (workload && !apiserver_is_workload_as_dumped(api, &workload->meta))
            return;
        lacks_owner |= !workload && owned->owner->kind == KIND_OTHER;
    }
    if (lacks_owner && dumped->expected)
        budget->expected_offset =
            (int32_t)(dumped->expected - budget_get_expected_pod_count(api, budget));
    int32_t allowed = budget_compute_status(api, budget).allowed;
    if (allowed != dumped->allowed && !api->options->reschedule)
        apiserver_add_caveat(api, CAVEAT_DISAGREEMENT, name,
                             "%s has disruptionsAllowed %d in the dump, but its pods in the input "
                             "give %d, which is used.",
                             name, dumped->allowed, allowed);
}

void budgets_restore_dumped_statuses(void *state)
{
    struct disruption_controller *controller = state;
    EACH_IN (budget, &controller->budgets) {
        const struct budget_object *object = (*budget)->object;
        if (object && object->meta.from_cluster && object->history.given &&
            !controller->api->input->recorded)
            restore_status(controller, *budget);
    }
    apiserver_bump_scale_version(controller->api);
}
