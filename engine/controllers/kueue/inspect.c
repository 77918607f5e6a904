/* Explains why a workload waits, in the wording of Kueue's conditions. */
#include "engine/controllers/kueue/internal.h"
#include "engine/model/quantity.h"

static struct kueue *get_kueue(const struct apiserver *api)
{
    return apiserver_get_component(api, &kueue_component);
}

/* Quota */

struct diagnosis {
    struct cluster_queue *queue;
    const struct pod_set *set;
    struct usage earlier; /* of the earlier pod sets */
    struct kueue_inspection *out;
    struct string_buffer reasons;
};

static struct string_buffer *start_reason(struct diagnosis *diagnosis)
{
    if (string_buffer_length(&diagnosis->reasons))
        string_buffer_append(&diagnosis->reasons, ", ");
    return &diagnosis->reasons;
}

static struct kueue_shortage describe_slot(struct cluster_queue *queue, uint32_t slot,
                                           int64_t requested)
{
    const struct quota_slot *names = &queue->node.tree->slots.items[slot];
    const struct quota_cell *cell = &queue->node.cells[slot];
    symbol_t resource = names->resource;
    int64_t available = quota_get_available(&queue->node, slot);
    int64_t cohort_available =
        queue->node.parent
            ? cell_get_local_available(cell) + quota_get_available(queue->node.parent, slot)
            : available;
    return (struct kueue_shortage){
        .flavor = names->flavor,
        .resource = resource,
        .requested = amount_to_milli(resource, requested),
        .available = amount_to_milli(resource, available),
        .potential = amount_to_milli(resource, cell->potential),
        .used = amount_to_milli(resource, cell->usage),
        .nominal = amount_to_milli(resource, cell->nominal),
        .borrowing_limit = cell->borrowing_limit == QUOTA_UNLIMITED
                               ? QUOTA_UNLIMITED
                               : amount_to_milli(resource, cell->borrowing_limit),
        .cohort_available = amount_to_milli(resource, cohort_available),
    };
}

static void append_shortage(struct string_buffer *out, const struct kueue_shortage *shortage,
                            int64_t earlier)
{
    bool is_possible = shortage->requested <= shortage->potential;
    string_buffer_printf(out, "insufficient %squota for %s in flavor %s, ",
                         is_possible ? "unused " : "", shortage->resource, shortage->flavor);
    if (is_possible) {
        quantity_format(out, shortage->requested - MAX(shortage->available, 0));
        string_buffer_append(out, " more needed");
        return;
    }
    string_buffer_append(out, "previously considered podsets requests (");
    quantity_format(out, earlier);
    string_buffer_append(out, ") + current podset request (");
    quantity_format(out, shortage->requested - earlier);
    string_buffer_append(out, ") > maximum capacity (");
    quantity_format(out, shortage->potential);
    string_buffer_append(out, ")");
}

static int64_t get_min_request(const struct diagnosis *diagnosis, const struct queue_group *group,
                               uint32_t index)
{
    int64_t amount = diagnosis->set->amounts[group->first_resource + index];
    return amount_multiply(MAX(amount, 0), pod_set_get_min_count(diagnosis->set));
}

/* Returns true if the pod set fits flavor `f` of group `g`; otherwise records what it lacks. */
static bool diagnose_flavor(struct diagnosis *diagnosis, uint32_t g, uint32_t f)
{
    const struct queue_group *group = &diagnosis->queue->groups[g];
    bool fits = true;
    for (uint32_t r = 0; r < group->resource_count; r++) {
        uint32_t slot = group->slots[f * group->resource_count + r];
        const struct slot_usage *item = usage_find(&diagnosis->earlier, slot);
        int64_t earlier = item ? item->amount : 0;
        int64_t request = get_min_request(diagnosis, group, r);
        if (!request || earlier + request <= quota_get_available(&diagnosis->queue->node, slot))
            continue;
        struct kueue_shortage shortage = describe_slot(diagnosis->queue, slot, earlier + request);
        shortage.group = g;
        VECTOR_PUSH(&diagnosis->out->shortages, shortage);
        append_shortage(start_reason(diagnosis), &shortage,
                        amount_to_milli(shortage.resource, earlier));
        fits = false;
    }
    return fits;
}

static enum kueue_hold diagnose_group(struct diagnosis *diagnosis, uint32_t g)
{
    const struct queue_group *group = &diagnosis->queue->groups[g];
    uint64_t eligible = diagnosis->set->eligible_flavors[g];
    uint32_t shortage_count = diagnosis->out->shortages.count;
    size_t reason_length = string_buffer_length(&diagnosis->reasons);
    uint32_t chosen = eligible ? (uint32_t)__builtin_ctzll(eligible) : 0;
    enum kueue_hold hold = eligible ? KUEUE_HOLD_QUOTA : KUEUE_HOLD_NO_FLAVOR;
    for (uint32_t f = 0; f < group->flavor_count && hold != KUEUE_HOLD_NONE; f++) {
        if (!(eligible >> f & 1)) {
            flavor_accepts_pod(diagnosis->queue->kueue, group->spec,
                               group->spec->flavors->items[f].name, diagnosis->set->rules,
                               start_reason(diagnosis));
        } else if (diagnose_flavor(diagnosis, g, f)) {
            diagnosis->out->shortages.count = shortage_count;
            string_buffer_truncate(&diagnosis->reasons, reason_length);
            chosen = f;
            hold = KUEUE_HOLD_NONE;
        }
    }
    for (uint32_t r = 0; r < group->resource_count; r++)
        usage_add(&diagnosis->earlier, group->slots[chosen * group->resource_count + r],
                  get_min_request(diagnosis, group, r), false);
    return hold;
}

/* Of two holds, the one that is declared first is the more fundamental. */
static enum kueue_hold combine_holds(enum kueue_hold a, enum kueue_hold b)
{
    return a && b ? MIN(a, b) : MAX(a, b);
}

static enum kueue_hold diagnose_quota(const struct workload *workload, struct kueue_inspection *out)
{
    for (uint32_t s = 0; s < workload->set_count; s++)
        if (workload->sets[s].violation) {
            string_buffer_append(&out->message, workload->sets[s].violation);
            return KUEUE_HOLD_INVALID_RESOURCES;
        }
    struct diagnosis diagnosis = {.queue = workload->queue, .out = out};
    enum kueue_hold hold = KUEUE_HOLD_NONE;
    for (uint32_t s = 0; s < workload->set_count; s++) {
        diagnosis.set = &workload->sets[s];
        if (diagnosis.set->uncovered_resource) {
            string_buffer_printf(start_reason(&diagnosis),
                                 "resource %s unavailable in ClusterQueue",
                                 diagnosis.set->uncovered_resource);
            hold = KUEUE_HOLD_UNCOVERED_RESOURCE;
        }
        for (uint32_t g = 0; g < workload->queue->group_count; g++)
            if (amounts_request_group(diagnosis.set->amounts, &workload->queue->groups[g]))
                hold = combine_holds(hold, diagnose_group(&diagnosis, g));
    }
    if (hold)
        string_buffer_printf(&out->message, "couldn't assign flavors to pod set main: %s",
                             string_buffer_get(&diagnosis.reasons));
    string_buffer_free(&diagnosis.reasons);
    VECTOR_FREE(&diagnosis.earlier);
    return hold;
}

/* Order */

static const struct kueue_workload *find_unready_workload(const struct kueue *kueue)
{
    EACH_IN (queue, &kueue->topology.queues)
        EACH_IN (admitted, &(*queue)->admitted)
            if (!admitted->workload->is_ready)
                return &admitted->workload->info;
    return NULL;
}

static void inspect_enqueued(const struct workload *workload, struct kueue_inspection *out)
{
    const struct kueue *kueue = workload->kueue;
    const struct cluster_queue *queue = workload->queue;
    const struct workload *head = pending_get_head(queue);
    if (workload != queue->sticky)
        out->position =
            order_tree_get_rank(&queue->pending, &workload->key) + (queue->sticky != NULL);
    if (head && head != workload && (queue->is_strict_fifo || head == queue->sticky))
        out->blocker = &head->info;
    out->hold = diagnose_quota(workload, out);
    if (head == workload && queue->entry.head.workload == workload &&
        queue->entry.outcome == OUTCOME_PREEMPTING) {
        out->hold = KUEUE_HOLD_PREEMPTION;
        string_buffer_printf(&out->message, ". Pending the preemption of %u workload(s)",
                             queue->entry.victims.count);
    } else if (!out->hold && kueue->decisions.count) {
        out->hold = KUEUE_HOLD_PODS_READY;
        out->blocker = find_unready_workload(kueue);
        string_buffer_append(&out->message,
                             "waiting for all admitted workloads to be in PodsReady condition");
    } else if (!out->hold) {
        out->hold = KUEUE_HOLD_ORDER;
        string_buffer_append(&out->message,
                             pending_is_set_aside(workload)
                                 ? "it fits, and waits for the next retry of its queue"
                                 : "it fits, but an earlier workload has precedence");
    }
}

static void inspect_pending(const struct workload *workload, struct kueue_inspection *out)
{
    const struct kueue_workload *info = &workload->info;
    struct string_buffer *message = &out->message;
    struct cluster_queue *queue;
    out->hold = topology_route_workload(workload, &queue);
    if (queue && queue->node.parent)
        out->cohort = queue->node.tree->root->name;
    if (out->hold == KUEUE_HOLD_MISSING_PRIORITY_CLASS) {
        string_buffer_printf(message, "WorkloadPriorityClass %s doesn't exist",
                             workload->priority_class);
    } else if (out->hold == KUEUE_HOLD_MISSING_LOCAL_QUEUE) {
        string_buffer_printf(message, "LocalQueue %s doesn't exist", info->local_queue);
    } else if (out->hold == KUEUE_HOLD_INACTIVE_QUEUE) {
        string_buffer_printf(message, "LocalQueue %s is inactive", info->local_queue);
    } else if (!queue) {
        string_buffer_printf(message, "ClusterQueue %s doesn't exist",
                             info->cluster_queue ? info->cluster_queue : "");
    } else if (!queue->node.is_active) {
        out->hold = KUEUE_HOLD_INACTIVE_QUEUE;
        string_buffer_printf(message, "ClusterQueue %s is inactive: %s", queue->node.name,
                             queue_find_inactive_cause(queue));
    } else if (out->hold == KUEUE_HOLD_NAMESPACE) {
        string_buffer_append(message, "Workload namespace doesn't match ClusterQueue selector");
    } else if (workload->queue) {
        inspect_enqueued(workload, out);
    } else {
        out->hold = KUEUE_HOLD_ORDER;
        string_buffer_append(message, "it is part of an endless loop of preemptions");
    }
}

void kueue_inspect_workload(const struct apiserver *api, const struct kueue_workload *workload,
                            struct kueue_inspection *out)
{
    const struct workload *self = CONTAINER_OF(workload, struct workload, info);
    *out = (struct kueue_inspection){0};
    if (workload->state == KUEUE_PENDING) {
        inspect_pending(self, out);
    } else if (workload->state == KUEUE_INCOMPLETE) {
        out->hold = KUEUE_HOLD_INCOMPLETE_GROUP;
        string_buffer_printf(&out->message, "'%s' group has fewer runnable pods than expected",
                             workload->name);
    } else if (workload->state == KUEUE_BACKOFF) {
        out->hold = KUEUE_HOLD_BACKOFF;
        string_buffer_append(&out->message, "Exceeded the PodsReady timeout; it is requeued in ");
        duration_format(&out->message, self->requeue_at - api->cluster->now);
    } else if (workload->state == KUEUE_DEACTIVATED) {
        out->hold = KUEUE_HOLD_DEACTIVATED;
        string_buffer_append(&out->message, "The workload is deactivated");
    }
}

void kueue_inspection_free(struct kueue_inspection *inspection)
{
    string_buffer_free(&inspection->message);
    VECTOR_FREE(&inspection->shortages);
}

void kueue_list_quota_users(const struct apiserver *api, symbol_t cluster_queue, symbol_t flavor,
                            symbol_t resource, struct kueue_quota_users *out)
{
    const struct cluster_queue *own = topology_find_queue(get_kueue(api), cluster_queue);
    int32_t slot = own ? quota_find_slot(own->node.tree, flavor, resource) : -1;
    if (slot < 0)
        return;
    EACH_IN (queue, &own->node.tree->queues)
        EACH_IN (admitted, &(*queue)->admitted) {
            const struct slot_usage *item = usage_find(&admitted->workload->usage, (uint32_t)slot);
            if (item && item->amount)
                VECTOR_PUSH(&out->users,
                            (struct kueue_quota_user){&admitted->workload->info,
                                                      amount_to_milli(resource, item->amount)});
        }
}

/* Results */

const struct kueue_log *kueue_get_log(const struct apiserver *api)
{
    return &get_kueue(api)->log;
}

const struct kueue_workload *kueue_get_pod_workload(const struct apiserver *api,
                                                    const struct pod *pod)
{
    const struct workload *workload = kueue_find_pod_workload(get_kueue(api), pod);
    return workload ? &workload->info : NULL;
}

int64_t kueue_get_pod_wait_start(const struct apiserver *api, const struct pod *pod)
{
    const struct kueue *kueue = get_kueue(api);
    return kueue_find_pod_workload(kueue, pod) ? kueue->pod_links.items[pod->id].wait_start
                                               : pod->created_at;
}
