#include "sim/analysis/explain/queue_explanation.h"

const struct kueue_workload *queue_explanation_find_workload(const struct simulation *simulation,
                                                             const char *namespace,
                                                             const char *name)
{
    const struct kueue_workload *found = NULL;
    EACH_IN (workload, &simulation_get_queue_log(simulation)->workloads)
        if (strcmp((*workload)->name, name) == 0 && strcmp((*workload)->namespace, namespace) == 0)
            found = *workload;
    return found;
}

static int compare_users(const void *left, const void *right)
{
    const struct kueue_quota_user *a = left;
    const struct kueue_quota_user *b = right;
    return a->amount != b->amount ? COMPARE(b->amount, a->amount)
                                  : COMPARE(a->workload->id, b->workload->id);
}

bool queue_explanation_run(struct simulation *simulation, const struct kueue_workload *workload,
                           int jobs, struct queue_explanation *out, struct error *error)
{
    const struct apiserver *api = simulation_get_apiserver(simulation);
    *out = (struct queue_explanation){.simulation = simulation, .workload = workload};
    if (!queue_workload_is_held(workload))
        return true;
    kueue_inspect_workload(api, workload, &out->inspection);
    const struct kueue_inspection *short_of_quota = &out->inspection;
    if (!out->inspection.shortages.count && out->inspection.blocker) {
        kueue_inspect_workload(api, out->inspection.blocker, &out->blocker_inspection);
        short_of_quota = &out->blocker_inspection;
    }
    EACH_IN (shortage, &short_of_quota->shortages) {
        struct explained_shortage explained = {.shortage = shortage};
        kueue_list_quota_users(api, workload->cluster_queue, shortage->flavor, shortage->resource,
                               &explained.users);
        VECTOR_SORT(&explained.users.users, compare_users);
        VECTOR_PUSH(&out->shortages, explained);
    }
    return queue_remedies_find(simulation, out, jobs, error);
}

void queue_explanation_free(struct queue_explanation *explanation)
{
    kueue_inspection_free(&explanation->inspection);
    kueue_inspection_free(&explanation->blocker_inspection);
    EACH_IN (explained, &explanation->shortages)
        VECTOR_FREE(&explained->users.users);
    VECTOR_FREE(&explanation->shortages);
    queue_remedies_free(&explanation->remedies);
}
