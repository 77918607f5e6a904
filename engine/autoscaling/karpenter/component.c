/* Connects Karpenter to the API server's notifications, and lists its caveats. */
#include "engine/autoscaling/karpenter/internal.h"
#include "engine/autoscaling/karpenter/karpenter.h"
#include "engine/controllers/workload/replica_set.h"

/* A node's last pod event is recorded at most once in this time. */
#define POD_EVENT_RESOLUTION (10 * SECOND)

struct karpenter *karpenter_get(const struct apiserver *api)
{
    return apiserver_get_component(api, &karpenter_component);
}

static bool has_node_pool(const struct input *input)
{
    EACH_IN (object, &input->objects)
        if ((*object)->kind == KIND_KARPENTER_POOL)
            return true;
    return false;
}

static void *open_karpenter(struct apiserver *api)
{
    const struct karpenter_settings *settings = input_get_karpenter_settings(api->input);
    if (!settings->enabled || api->options->without_autoscaler || !has_node_pool(api->input))
        return NULL;
    if (!api->input->instance_types.types.count) {
        apiserver_add_caveat(api, CAVEAT_MISSING_OBJECT, "NodePool",
                             "Karpenter is not simulated, because the input has NodePools but no "
                             "instanceTypes; `schedsim import instances` writes them.");
        return NULL;
    }
    struct interner *interner = api->interner;
    struct karpenter *karpenter = ARENA_NEW(interner_get_arena(interner), struct karpenter);
    *karpenter = (struct karpenter){
        .api = api,
        .settings = settings,
        .pool_key = intern_string(interner, LABEL_KARPENTER_POOL),
        .initialized_key = intern_string(interner, "karpenter.sh/initialized"),
        .disrupted_taint = {intern_string(interner, "karpenter.sh/disrupted"),
                            .effect = EFFECT_NO_SCHEDULE},
        .spot_selector =
            selector_with(interner, NULL, intern_string(interner, LABEL_CAPACITY_TYPE), OPERATOR_IN,
                          intern_string(interner, capacity_type_names[CAPACITY_SPOT])),
        .shapes = {api, .ignores_preferences = settings->ignores_preferences},
    };
    /* The order of pending pods decides whether the scheduler fits them on the planned nodes. */
    replica_sets_enable_slow_start(api);
    provisioner_open(&karpenter->provisioner);
    disruption_open(&karpenter->disruptor);
    lifecycle_open(karpenter);
    return karpenter;
}

static void close_karpenter(void *state)
{
    struct karpenter *karpenter = state;
    disruption_close(&karpenter->disruptor);
    plan_free(&karpenter->plan);
    topology_cache_clear(&karpenter->topology);
    shape_cache_clear(&karpenter->shapes);
    hosts_close(karpenter);
    VECTOR_FREE(&karpenter->provisioner.unbound_pods.entries);
    VECTOR_FREE(&karpenter->unavailable_offerings);
    map_free(&karpenter->first_versions);
    map_free(&karpenter->node_claims);
}

/* Notifications */

static void on_object(void *state, const struct object *before, const struct object *after)
{
    struct karpenter *karpenter = state;
    enum kind kind = (after ? after : before)->kind;
    if (kind == KIND_NODE_CLAIM) {
        if (after)
            map_put(&karpenter->node_claims, ((const struct node_claim_object *)after)->node_name,
                    NULL, (void *)after);
        return;
    }
    hosts_mark_cluster_changed(karpenter);
    karpenter->hosts.are_daemons_stale = true;
    if (kind == KIND_DAEMON_SET)
        return;
    if (after && !map_get(&karpenter->first_versions, &kind_descriptors[kind], after->name))
        map_put(&karpenter->first_versions, &kind_descriptors[kind], after->name, (void *)after);
    karpenter->are_pools_stale = true;
    karpenter->pools_version++;
    karpenter->hosts.nodes_version++;
    karpenter->needs_adoption = true;
}

static void on_pod(void *state, struct pod *pod, enum pod_event event)
{
    struct karpenter *karpenter = state;
    int64_t now = karpenter_get_time(karpenter);
    karpenter->provisioner.first_bind_count += event == POD_EVENT_BOUND && pod->attempts <= 1;
    if (pod->status == POD_COMPLETED && !pod_is_recurring(pod))
        karpenter->disruptor.idle_command_count = 0;
    karpenter->topology.has_anti_affinity |=
        pod->spec.rules->terms[TERMS_REQUIRED_ANTI_AFFINITY] != NULL;
    struct host *host = hosts_find(&karpenter->hosts, pod->node);
    if (!host) {
        /* A pending pod is part of every plan, and can prevent a consolidation. */
        if (event == POD_EVENT_ENDED)
            hosts_mark_cluster_changed(karpenter);
        return;
    }
    hosts_mark_pods_changed(karpenter, host);
    bool is_pod_event =
        event != POD_EVENT_UPDATED && (event != POD_EVENT_ENDED || !pod->terminating);
    if (is_pod_event && pod_uses_node(pod) && now - host->last_pod_event >= POD_EVENT_RESOLUTION)
        host->last_pod_event = now;
    if (host->is_draining && event == POD_EVENT_ENDED)
        lifecycle_request_sync(karpenter);
}

static void on_node(void *state, struct node *node, enum node_event event,
                    const struct node_state *before)
{
    struct karpenter *karpenter = state;
    struct host *host = hosts_find(&karpenter->hosts, node);
    if (event == NODE_EVENT_ADDED) {
        hosts_add(karpenter, node);
        karpenter->needs_adoption = true;
    } else if (event == NODE_EVENT_UPDATED) {
        host_update_protection(karpenter, host);
        if (before->labels != node->state.labels)
            karpenter->needs_adoption = true;
    } else if (event == NODE_EVENT_DELETED) {
        hosts_remove(karpenter, host);
        lifecycle_request_sync(karpenter);
    }
}

static void reconcile(void *state)
{
    struct karpenter *karpenter = state;
    /* Not from the notifications: the timer would fire before the rest of the instant's input. */
    if (karpenter->needs_adoption)
        lifecycle_request_sync(karpenter);
    provisioner_reconcile(karpenter);
    disruption_reconcile(karpenter);
}

static void record_final_state(void *state)
{
    diagnosis_record_state(state);
}

/* Caveats */

static bool is_provider_key(symbol_t key)
{
    return strncmp(key, "karpenter.", strlen("karpenter.")) == 0 || strstr(key, "kubernetes.io/") ||
           strstr(key, "k8s.aws/") || strstr(key, "eks.amazonaws.com/");
}

static void list_type_caveats(const struct pool *pool, const char *object, struct caveat_list *out)
{
    const char *unpriced = NULL;
    bool has_reserved = false;
    EACH_TYPE(index, pool, pool->requirements->types)
    {
        const struct instance_type *type = &pool->types[index];
        unpriced = type->offerings ? unpriced : type->name;
        EACH (offering, type->offerings) {
            unpriced = offering->hourly_cost > 0 ? unpriced : type->name;
            has_reserved |= offering->capacity_type == CAPACITY_RESERVED;
        }
    }
    if (unpriced)
        caveat_list_add(
            out, CAVEAT_ASSUMED, object,
            "%s: instance types without a price, such as %s, are launched only if no other fits.",
            object, unpriced);
    if (has_reserved)
        caveat_list_add(out, CAVEAT_NOT_MODELLED, object,
                        "%s: reserved offerings are not launched.", object);
}

static void list_pool_caveats(const struct pool *pool, const char *object, struct caveat_list *out)
{
    const struct claim_settings *template = &pool->object->template;
    if (!pool->offerings.count && pool->node_class && pool->node_class->zones) {
        caveat_list_add(out, CAVEAT_MISSING_OBJECT, object,
                        "%s launches nothing: instanceTypes has no offering in a zone of its "
                        "EC2NodeClass's subnets, such as %s.",
                        object, pool->node_class->zones->items[0]);
        return;
    }
    if (!pool->requirements || !type_set_count(pool, pool->requirements->types))
        caveat_list_add(
            out, CAVEAT_MISSING_OBJECT, object,
            "%s launches nothing: no offering of instanceTypes satisfies its requirements.",
            object);
    else
        list_type_caveats(pool, object, out);
    EACH (requirement, pool->object->requirements)
        if (is_provider_key(requirement->key) &&
            !map_get(&pool->offering_keys, requirement->key, NULL))
            caveat_list_add(out, CAVEAT_ASSUMED, object,
                            "%s: no instance type has the label %s, so every type is assumed to "
                            "satisfy that requirement.",
                            object, requirement->key);
    if (template->class_name && template->class_kind && !pool->node_class &&
        strcmp(template->class_kind, "KWOKNodeClass") != 0)
        caveat_list_add(out, CAVEAT_ASSUMED, object,
                        "%s: its %s %s is not in the input or is not modelled, so nodes have the "
                        "allocatable resources of instanceTypes.",
                        object, template->class_kind, template->class_name);
}

static void list_caveats(void *state, struct caveat_list *out)
{
    struct karpenter *karpenter = state;
    hosts_refresh(karpenter);
    EACH_IN (pool, &karpenter->pools)
        list_pool_caveats(
            *pool, apiserver_format_message(karpenter->api, "NodePool %s", pool_get_name(*pool)),
            out);
    if (karpenter->has_launched_fleet_spot)
        caveat_list_add(out, CAVEAT_ASSUMED, NULL,
                        "Karpenter's spot nodes have the cheapest type here; EC2 also weighs spare "
                        "capacity, so real ones can cost more.");
    if (disruption_is_oscillating(karpenter))
        caveat_list_add(
            out, CAVEAT_NOT_EXERCISED, NULL,
            "Karpenter keeps replacing nodes although the load is constant, so the final "
            "nodes depend on when the run ends.");
}

const struct component karpenter_component = {
    .name = "karpenter",
    .open = open_karpenter,
    .close = close_karpenter,
    .kinds = WATCH(KIND_KARPENTER_POOL) | WATCH(KIND_NODE_CLAIM) | WATCH(KIND_EC2_NODE_CLASS) |
             WATCH(KIND_DAEMON_SET),
    .on_object = on_object,
    .pod_events = WATCH(POD_EVENT_PREBOUND) | WATCH(POD_EVENT_BOUND) | WATCH(POD_EVENT_UPDATED) |
                  WATCH(POD_EVENT_TERMINATING) | WATCH(POD_EVENT_ENDED),
    .on_pod = on_pod,
    .on_node = on_node,
    .reconcile = reconcile,
    .finish = record_final_state,
    .list_caveats = list_caveats,
};
