/* Connects the autoscalers to the API server. */
#include "engine/controllers/hpa/internal.h"

#include "engine/base/plural.h"

static struct scale_target *get_or_create_target(struct pod_autoscalers *all, enum kind kind,
                                                 symbol_t namespace, symbol_t name)
{
    struct scale_target *target = map_get(&all->targets[kind], namespace, name);
    if (target)
        return target;
    target = ARENA_NEW(interner_get_arena(all->api->interner), struct scale_target);
    *target = (struct scale_target){all, kind, namespace, name, .load_factor = 1};
    map_put(&all->targets[kind], namespace, name, target);
    VECTOR_PUSH(&all->target_list, target);
    return target;
}

static struct scale_target *find_target(const struct apiserver *api, const struct object *workload)
{
    struct pod_autoscalers *all = apiserver_get_component(api, &hpa_component);
    return map_get(&all->targets[workload->kind], workload->namespace, workload->name);
}

static void *open_autoscalers(struct apiserver *api)
{
    struct pod_autoscalers *all = memory_alloc_zeroed(1, sizeof *all);
    all->api = api;
    all->last_reconcile_time = -1;
    EACH_IN (entry, &api->input->load_curves) {
        const struct load_curve *curve = *entry;
        struct scale_target *target =
            get_or_create_target(all, curve->kind, curve->namespace, curve->name);
        VECTOR_PUSH(&target->curves, curve);
    }
    return all;
}

static void close_autoscalers(void *state)
{
    struct pod_autoscalers *all = state;
    EACH_IN (target, &all->target_list) {
        EACH_IN (autoscaler, &(*target)->autoscalers) {
            VECTOR_FREE(&(*autoscaler)->loads);
            scaling_history_free(&(*autoscaler)->history);
        }
        VECTOR_FREE(&(*target)->autoscalers);
        VECTOR_FREE(&(*target)->curves);
    }
    for (int kind = 0; kind < KIND_COUNT; kind++)
        map_free(&all->targets[kind]);
    map_free(&all->targets_by_matcher);
    map_free(&all->autoscalers[false]);
    map_free(&all->autoscalers[true]);
    VECTOR_FREE(&all->target_list);
    VECTOR_FREE(&all->queue);
    free(all);
}

static void invalidate_target(const struct scale_target *target)
{
    EACH_IN (autoscaler, &target->autoscalers)
        autoscaler_invalidate(*autoscaler);
}

static void apply_autoscaler(struct pod_autoscalers *all, const struct hpa_object *hpa, bool exists)
{
    const struct object *meta = &hpa->meta;
    struct map *by_name = &all->autoscalers[meta->kind == KIND_SCALED_OBJECT];
    struct autoscaler *self = map_get(by_name, meta->namespace, meta->name);
    struct scale_target *target =
        get_or_create_target(all, hpa->target_kind, meta->namespace, hpa->target_name);
    if (self && (!exists || self->target != target)) {
        self->exists = false;
        invalidate_target(self->target);
    }
    if (!exists)
        return;
    if (!self || !self->exists)
        self = autoscaler_create(target, hpa);
    map_put(by_name, meta->namespace, meta->name, self);
    statistics_advance(self);
    self->object = hpa;
    self->exists = true;
    if (hpa->has_status && !target->dumped_hpa)
        target->dumped_hpa = hpa;
    invalidate_target(target);
}

static void on_object(void *state, const struct object *before, const struct object *after)
{
    struct pod_autoscalers *all = state;
    const struct object *object = after ? after : before;
    if (kind_is_pod_autoscaler(object->kind)) {
        apply_autoscaler(all, (const struct hpa_object *)object, after);
        return;
    }
    struct scale_target *target =
        map_get(&all->targets[object->kind], object->namespace, object->name);
    if (target)
        invalidate_target(target);
}

static void count_target_pod(struct scale_target *target, const struct pod *pod, int sign)
{
    bool has_new_requests =
        sign > 0 && pod->spec.resources != target->resources && pod->scheduled_at == NEVER;
    has_new_requests |= !target->resources;
    if (has_new_requests)
        target->resources = pod->spec.resources;
    EACH_IN (autoscaler, &target->autoscalers) {
        statistics_advance(*autoscaler);
        if (has_new_requests)
            loads_update(*autoscaler);
        autoscaler_wake(*autoscaler);
    }
    target->ready_count += pod->ready && !pod->terminating ? sign : 0;
}

static void count_pod(void *state, const struct pod *pod, int sign)
{
    const struct pod_autoscalers *all = state;
    if (!all->targets_by_matcher.count)
        return;
    EACH_IN (matcher, &pod->class->matchers)
        for (struct scale_target *target = map_get(&all->targets_by_matcher, *matcher, NULL);
             target; target = target->next_with_matcher)
            count_target_pod(target, pod, sign);
}

static void on_pod_bound(void *state, struct pod *pod, enum pod_event event)
{
    (void)event;
    if (!pod_has_ended(pod))
        count_pod(state, pod, 0);
}

static void reconcile_autoscalers(void *state)
{
    struct pod_autoscalers *all = state;
    all->last_reconcile_time = all->api->cluster->now;
    for (uint32_t i = 0; i < all->queue.count; i++)
        autoscaler_reconcile(all->queue.items[i]);
    all->queue.count = 0;
}

static bool has_scaled_implied_load(const struct autoscaler *self)
{
    bool is_scaled =
        self->target->has_load_events || autoscaler_get_api(self)->input->load_factor != 1;
    EACH_IN (load, &self->loads)
        if (load->origin == LOAD_IMPLIED && (is_scaled || load->curve))
            return true;
    return false;
}

/* Returns the replicas that a multiplied load needs if they exceed maxReplicas, else 0. */
static int32_t get_needed_above_maximum(const struct autoscaler *self)
{
    const struct input *input = autoscaler_get_api(self)->input;
    if (!self->statistics.hpa || input->hpa_pin ||
        (input->load_factor <= 1 && !self->target->has_load_events))
        return 0;
    int32_t needed = statistics_get_at(self, autoscaler_get_now(self)).needed_replicas;
    return needed > self->object->max_replicas ? needed : 0;
}

/* Without this, `size` would seem to provide for a load that maxReplicas cuts off. */
static void report_capped_loads(const struct pod_autoscalers *all, struct caveat_list *out)
{
    EACH_IN (entry, &all->target_list) {
        const struct scale_target *target = *entry;
        EACH_IN (autoscaler, &target->autoscalers) {
            int32_t needed = get_needed_above_maximum(*autoscaler);
            if (needed)
                caveat_list_add(out, CAVEAT_NOT_EXERCISED, target->name,
                                "The load needs %d replicas of %s %s/%s, but maxReplicas is %d, "
                                "so the others are not simulated.",
                                needed, kind_descriptors[target->kind].name, target->namespace,
                                target->name, (*autoscaler)->object->max_replicas);
        }
    }
}

static void list_caveats(void *state, struct caveat_list *out)
{
    const struct pod_autoscalers *all = state;
    const struct input *input = all->api->input;
    size_t autoscaler_count = 0, implied_count = 0;
    EACH_IN (entry, &all->target_list) {
        const struct scale_target *target = *entry;
        EACH_IN (autoscaler, &target->autoscalers) {
            autoscaler_count += (*autoscaler)->statistics.hpa != NULL;
            implied_count += has_scaled_implied_load(*autoscaler);
        }
        if (target->has_load_events && !target->autoscalers.count)
            caveat_list_add(out, CAVEAT_NOT_EXERCISED, target->name,
                            "A load event changes nothing: %s %s/%s has no autoscaler.",
                            kind_descriptors[target->kind].name, target->namespace, target->name);
    }
    report_capped_loads(all, out);
    if (!autoscaler_count && (input->load_factor != 1 || input->hpa_pin))
        caveat_list_add(out, CAVEAT_NOT_EXERCISED, NULL,
                        "--load and --hpa change nothing: no workload has an autoscaler.");
    if (implied_count && !input->hpa_pin)
        caveat_list_add(out, CAVEAT_ASSUMED, NULL,
                        "Assumed: before their load is multiplied, %zu autoscaled workload%s with "
                        "no measured load %s.",
                        implied_count, get_plural_suffix((int64_t)implied_count),
                        implied_count == 1 ? "is exactly at its target"
                                           : "are exactly at their targets");
}

static int32_t count_ready_pods(const struct matcher *matcher)
{
    int32_t ready_count = 0;
    EACH_IN (class, &matcher->classes)
        EACH_IN (pod, &(*class)->pods)
            ready_count += (*pod)->ready && !(*pod)->terminating;
    return ready_count;
}

static bool check_ready_counts(void *state, struct error *error)
{
    const struct pod_autoscalers *all = state;
    EACH_IN (entry, &all->target_list) {
        const struct scale_target *target = *entry;
        if (target->matcher && target->ready_count != count_ready_pods(target->matcher))
            return error_set(error, "ready_count of %s is %d, expected %d", target->name,
                             target->ready_count, count_ready_pods(target->matcher));
    }
    return true;
}

const struct component hpa_component = {
    .name = "hpa",
    .open = open_autoscalers,
    .close = close_autoscalers,
    .kinds = WATCH_ALL,
    .on_object = on_object,
    .pod_events = WATCH(POD_EVENT_BOUND),
    .on_pod = on_pod_bound,
    .count_pod = count_pod,
    .reconcile = reconcile_autoscalers,
    .list_caveats = list_caveats,
    .check = check_ready_counts,
};

void hpa_list_statistics(const struct apiserver *api, int64_t end, struct hpa_statistics_list *out)
{
    const struct pod_autoscalers *all = apiserver_get_component(api, &hpa_component);
    EACH_IN (target, &all->target_list)
        EACH_IN (autoscaler, &(*target)->autoscalers)
            if ((*autoscaler)->statistics.hpa)
                VECTOR_PUSH(&out->entries, statistics_get_at(*autoscaler, end));
}

void hpa_set_load_factor(struct apiserver *api, const struct object *workload, double factor)
{
    struct scale_target *target =
        get_or_create_target(apiserver_get_component(api, &hpa_component), workload->kind,
                             workload->namespace, workload->name);
    target->load_factor = factor;
    target->has_load_events = true;
    invalidate_target(target);
}

void hpa_notify_scaled(struct apiserver *api, const struct object *workload)
{
    const struct scale_target *target = find_target(api, workload);
    if (target)
        invalidate_target(target);
}

/* Returns NULL unless the workload of `pod` has had an autoscaler. */
static const struct scale_target *find_pod_target(const struct apiserver *api,
                                                  const struct pod *pod)
{
    const struct workload_object *owner = apiserver_get_pod_controller(api, pod);
    if (owner)
        owner = apiserver_get_scale(api, owner->meta.kind, owner->meta.namespace, owner->meta.name)
                    .workload;
    const struct scale_target *target = owner ? find_target(api, &owner->meta) : NULL;
    return target && target->matcher ? target : NULL;
}

bool hpa_scales_pod(const struct apiserver *api, const struct pod *pod)
{
    return find_pod_target(api, pod);
}

bool hpa_counts_pod(const struct apiserver *api, const struct pod *pod)
{
    const struct pod_autoscalers *all = apiserver_get_component(api, &hpa_component);
    EACH_IN (matcher, &pod->class->matchers)
        if (map_get(&all->targets_by_matcher, *matcher, NULL))
            return true;
    return false;
}

double hpa_get_required_share(const struct apiserver *api, const struct pod *pod)
{
    const struct scale_target *target = find_pod_target(api, pod);
    double share = 1;
    if (target)
        EACH_IN (autoscaler, &target->autoscalers)
            share = MIN(share, statistics_get_required_share(*autoscaler));
    return share;
}
