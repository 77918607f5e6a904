/* A managed node from its launch or adoption to its deletion. The node exists, and is billed, from
 * its launch, and has the not-ready taint until it is initialized. */
#include "engine/autoscaling/decisions.h"
#include "engine/autoscaling/karpenter/internal.h"
#include "engine/autoscaling/karpenter/karpenter.h"
#include "engine/base/plural.h"
#include "engine/controllers/drain/drain.h"
#include "engine/model/generated_name.h"
#include "engine/model/generated_node.h"

/* How long the AWS provider avoids a spot offering after an interruption. */
#define UNAVAILABLE_OFFERING_TTL (3 * MINUTE)
/* A node without a kubelet is deleted once its pods are a minute past the default grace period. */
#define STUCK_TERMINATION_TIMEOUT (90 * SECOND)
/* A dumped node that is older than this and not initialized is not expected to become so. */
#define REGISTRATION_TTL (15 * MINUTE)

static void record_decision(struct karpenter *karpenter, const struct host *host,
                            const struct notice_kind *kind, const char *reason, const char *detail)
{
    record_node_decision(
        karpenter->api,
        &(struct node_decision){.autoscaler = AUTOSCALER_NAME,
                                .action = kind == &notice_scale_up ? "launch" : "remove",
                                .node = host->node->name,
                                .pool = labels_get(host->node->state.labels, karpenter->pool_key),
                                .reason = reason,
                                .message = detail});
    apiserver_report(karpenter->api, kind, "Karpenter %s node %s (%s): %s",
                     kind == &notice_scale_up ? "launches" : "removes", host->node->name, reason,
                     detail);
}

/* Termination */

void lifecycle_mark_deleting(struct karpenter *karpenter, struct host *host, bool is_deleting)
{
    if (host->is_deleting == is_deleting)
        return;
    host->is_deleting = is_deleting;
    if (is_deleting)
        VECTOR_PUSH(&karpenter->hosts.deleting.list, host);
    else
        VECTOR_REMOVE(&karpenter->hosts.deleting.list, host);
    apiserver_set_node_taint(karpenter->api, host->node, karpenter->disrupted_taint, is_deleting);
    hosts_mark_node_changed(karpenter, host);
}

static bool tolerates_disruption(const struct karpenter *karpenter, const struct pod *pod)
{
    return tolerations_find_match(pod->spec.rules->tolerations, &karpenter->disrupted_taint);
}

static bool is_evictable(const struct apiserver *api, const struct pod *pod)
{
    return !tolerates_disruption(karpenter_get(api), pod) &&
           !object_forbids_disruption(&pod->object->meta);
}

static bool is_drained(const struct karpenter *karpenter, const struct host *host)
{
    EACH_IN (pod, &host->node->pods)
        if (pod_uses_node(*pod) && !tolerates_disruption(karpenter, *pod))
            return false;
    return true;
}

static void on_deletion_timer(struct apiserver *api, struct timer *timer)
{
    apiserver_delete_object(api,
                            &CONTAINER_OF(timer, struct host, deletion_timer)->node->object->meta);
}

void lifecycle_terminate_node(struct karpenter *karpenter, struct host *host, const char *reason,
                              const char *detail)
{
    if (host->is_draining || host->is_removed)
        return;
    host->is_draining = true;
    lifecycle_mark_deleting(karpenter, host, true);
    record_decision(karpenter, host, &notice_scale_down, reason, detail);
    drain_start_filtered(karpenter->api, host->node, GRACE_PERIOD_DEFAULT, is_evictable);
    int64_t timeout = host->settings.termination_grace_period;
    if (!node_has_kubelet(host->node))
        timeout = MIN(timeout, STUCK_TERMINATION_TIMEOUT);
    host->deletion_timer.fire = on_deletion_timer;
    timer_set(karpenter->api, &host->deletion_timer, TIMER_REACTION,
              time_add(karpenter_get_time(karpenter), timeout));
    provisioner_trigger(karpenter);
    lifecycle_request_sync(karpenter);
}

static void on_expiry_timer(struct apiserver *api, struct timer *timer)
{
    lifecycle_terminate_node(karpenter_get(api), CONTAINER_OF(timer, struct host, expiry_timer),
                             "Expired", "its expireAfter has passed");
}

static void schedule_expiry(struct karpenter *karpenter, struct host *host)
{
    int64_t time = time_add(host->created_at, host->expire_after);
    host->expiry_timer.fire = on_expiry_timer;
    timer_set(karpenter->api, &host->expiry_timer,
              time <= karpenter_get_time(karpenter) ? TIMER_REACTION : TIMER_PERIODIC, time);
}

void karpenter_handle_interruption(struct apiserver *api, const struct node *node)
{
    struct karpenter *karpenter = karpenter_get(api);
    if (!karpenter)
        return;
    lifecycle_adopt_nodes(karpenter);
    struct host *host = hosts_find(&karpenter->hosts, node);
    if (!host->is_adopted)
        return;
    int64_t now = api->cluster->now;
    while (karpenter->unavailable_offerings.count &&
           karpenter->unavailable_offerings.items[0].until <= now)
        VECTOR_REMOVE_AT(&karpenter->unavailable_offerings, 0);
    VECTOR_PUSH(&karpenter->unavailable_offerings,
                (struct unavailable_offering){labels_get_instance_type(node->state.labels),
                                              labels_get(node->state.labels, label_zone),
                                              time_add(now, UNAVAILABLE_OFFERING_TTL)});
    lifecycle_terminate_node(karpenter, host, "Interrupted",
                             "the provider reclaims the spot instance");
}

/* Initialization */

static void on_boot_timer(struct apiserver *api, struct timer *timer)
{
    struct karpenter *karpenter = karpenter_get(api);
    struct host *host = CONTAINER_OF(timer, struct host, boot_timer);
    if (!node_has_kubelet(host->node)) {
        lifecycle_terminate_node(karpenter, host, "Failed", "it did not become Ready");
        return;
    }
    struct node_state state = host->node->state;
    state.taints =
        taints_edit(api->interner, state.taints, NULL, host_get_boot_taints(api->interner, host));
    state.labels = labels_with(api->interner, state.labels, karpenter->initialized_key,
                               intern_string(api->interner, "true"));
    host->is_initialized = true;
    host->last_pod_event = api->cluster->now;
    /* The batches that were skipped while it booted would have renewed its nomination. */
    host->nominated_until = time_add(api->cluster->now, NOMINATION_WINDOW);
    bool needs_adoption = karpenter->needs_adoption;
    apiserver_update_node(api, host->node, state);
    karpenter->needs_adoption = needs_adoption;
    hosts_mark_node_changed(karpenter, host);
    if (!timer->recurring)
        apiserver_record_progress(api);
    lifecycle_request_sync(karpenter);
}

static void schedule_boot(struct karpenter *karpenter, struct host *host, enum cause cause)
{
    host->is_initialized = false;
    host->boot_timer.fire = on_boot_timer;
    timer_set_with_cause(karpenter->api, &host->boot_timer, TIMER_REACTION,
                         time_add(host->created_at, karpenter->settings->boot_time), cause);
}

/* Launch */

static bool is_unavailable(const struct karpenter *karpenter, const struct pool *pool,
                           const struct pool_offering *offering)
{
    EACH_IN (entry, &karpenter->unavailable_offerings)
        if (offering->capacity_type == CAPACITY_SPOT && entry->zone == offering->zone &&
            entry->type == pool->types[offering->type].name &&
            entry->until > karpenter_get_time(karpenter))
            return true;
    return false;
}

const struct pool_offering *lifecycle_choose_offering(const struct karpenter *karpenter,
                                                      const struct launch_options *options,
                                                      uint64_t draw)
{
    const struct pool *pool = options->pool;
    const struct pool_offering *best = NULL;
    int best_rank = 0;
    uint32_t tie_count = 0;
    struct random random = {draw};
    for (uint32_t i = 0; i < pool->offerings.count; i++) {
        const struct pool_offering *offering = &pool->offerings.items[i];
        if (!bitset_test(options->types, offering->type) ||
            !bitset_test(options->requirements->offerings, (int)i))
            continue;
        int rank = 2 * is_unavailable(karpenter, pool, offering) +
                   (pool->prefers_spot && offering->capacity_type != CAPACITY_SPOT);
        int order = -1;
        if (best)
            order = rank != best_rank ? COMPARE(rank, best_rank)
                                      : COMPARE(offering->price, best->price);
        tie_count = order < 0 ? 1 : tie_count + !order;
        if (order < 0 || (!order && !random_below(&random, tie_count))) {
            best = offering;
            best_rank = rank;
        }
    }
    return best;
}

static symbol_t generate_node_name(struct karpenter *karpenter, const struct pool *pool,
                                   uint64_t draw)
{
    struct apiserver *api = karpenter->api;
    symbol_t prefix = apiserver_format_message(api, "%s-", pool_get_name(pool));
    struct random random = {draw};
    symbol_t name;
    do {
        char text[GENERATED_NAME_SIZE];
        generated_name_format(text, prefix, random_next(&random));
        name = intern_string(api->interner, text);
    } while (apiserver_has_seen_object(api, KIND_NODE, NULL, name));
    return name;
}

static struct node_state build_node_state(struct karpenter *karpenter,
                                          const struct launch_options *options,
                                          const struct pool_offering *offering, symbol_t name)
{
    struct interner *interner = karpenter->api->interner;
    const struct claim_settings *template = &options->pool->object->template;
    const struct selector *selector = options->requirements->selector;
    struct node_state overrides = {
        .taints = taints_edit(interner, template->startup_taints, template->taints, NULL)};
    overrides.taints = intern_list_append(
        interner, overrides.taints,
        &(struct taint){.key = taint_key_not_ready, .effect = EFFECT_NO_SCHEDULE},
        sizeof(struct taint));
    EACH (requirement, selector)
        if (!map_get(&options->pool->offering_keys, requirement->key, NULL))
            overrides.labels = labels_with(
                interner, overrides.labels, requirement->key,
                selector_choose_value(interner, selector, requirement->key, hash_string(name)));
    const struct node_object *node_template = instance_type_make_template(
        interner, &options->pool->types[offering->type], offering->capacity_type, &overrides);
    struct node_state state = generated_node_build_state(interner, karpenter->api->input,
                                                         node_template, name, offering->zone);
    if (generated_node_has_assumed_limits(karpenter->api->input, node_template, &state))
        apiserver_add_caveat(karpenter->api, CAVEAT_ASSUMED, NULL,
                             "Karpenter's nodes are assumed to have the volume attach limits of "
                             "CSINode %s where the input has no CSINode of their instance type.",
                             state.csi_node->meta.name);
    return state;
}

struct host *lifecycle_launch_node(struct karpenter *karpenter,
                                   const struct launch_options *options, enum cause cause,
                                   const char *reason, const char *detail)
{
    struct apiserver *api = karpenter->api;
    const struct pool *pool = options->pool;
    uint64_t draw = hash_mix(~api->options->scheduler.seed, karpenter->launch_count++);
    const struct pool_offering *offering = lifecycle_choose_offering(karpenter, options, draw);
    symbol_t name = generate_node_name(karpenter, pool, ~draw);
    struct node_state state = build_node_state(karpenter, options, offering, name);
    bool needs_adoption = karpenter->needs_adoption;
    apiserver_apply_object(
        api, &generated_node_build_object(api->interner, name, state, api->cluster->now)->meta);
    karpenter->needs_adoption = needs_adoption;
    karpenter->has_launched_fleet_spot |=
        pool->prefers_spot && offering->capacity_type == CAPACITY_SPOT;

    struct host *host = hosts_find(&karpenter->hosts, apiserver_get_node(api, name));
    host->is_adopted = true;
    host->settings = pool->object->template;
    host_update_protection(karpenter, host);
    host->expire_after = host->settings.expire_after;
    host->class_fingerprint = pool->node_class ? pool->node_class->fingerprint : 0;
    host->created_at = api->cluster->now;
    schedule_boot(karpenter, host, cause);
    schedule_expiry(karpenter, host);
    int type_count = type_set_count(pool, options->types);
    record_decision(karpenter, host, &notice_scale_up, reason,
                    apiserver_format_message(api,
                                             "%s, the cheapest of %d suitable instance type%s, %s",
                                             pool->types[offering->type].name, type_count,
                                             get_plural_suffix(type_count), detail));
    return host;
}

/* Adoption and drift */

static const void *get_first_version(const struct karpenter *karpenter, const struct object *object)
{
    return map_get(&karpenter->first_versions, &kind_descriptors[object->kind], object->name);
}

static void read_node_history(struct karpenter *karpenter, struct host *host)
{
    struct apiserver *api = karpenter->api;
    const struct node_object *object = host->node->object;
    const struct node_claim_object *claim =
        map_get(&karpenter->node_claims, object->meta.name, NULL);
    int64_t created = claim && claim->created ? claim->created : object->created;
    host->created_at = created ? apiserver_to_simulated_time(api, created) : object->meta.at;
    host->expire_after = claim ? claim->expire_after : host->settings.expire_after;
    host->has_provider_drift = claim && claim->is_drifted;
    host->last_pod_event = host->created_at;
    if (claim && claim->last_pod_event)
        host->last_pod_event = apiserver_to_simulated_time(api, claim->last_pod_event);
    EACH_IN (pod, &host->node->pods)
        if (pod_uses_node(*pod))
            host->last_pod_event = MAX(host->last_pod_event, (*pod)->start_time);
    if (object->meta.deleting || (claim && claim->meta.deleting) ||
        node_has_taint(host->node, karpenter->disrupted_taint.key, EFFECT_ANY))
        lifecycle_terminate_node(karpenter, host, "Deleting",
                                 "the input shows that its disruption has begun");
}

/* A node of the input was launched from the first version of its NodePool in the input. */
static void adopt_node(struct karpenter *karpenter, struct host *host)
{
    const struct pool *pool = host->pool;
    const struct karpenter_pool_object *object = get_first_version(karpenter, &pool->object->meta);
    const struct ec2_node_class_object *class =
        pool->node_class ? get_first_version(karpenter, &pool->node_class->meta) : NULL;
    host->is_adopted = true;
    host->settings = object->template;
    host->class_fingerprint = class ? class->fingerprint : 0;
    read_node_history(karpenter, host);
    schedule_expiry(karpenter, host);
    struct interner *interner = karpenter->api->interner;
    const struct node_state *state = &host->node->state;
    if (!labels_get(state->labels, karpenter->initialized_key) &&
        karpenter_get_time(karpenter) - host->created_at < REGISTRATION_TTL &&
        taints_edit(interner, state->taints, NULL, host_get_boot_taints(interner, host)) !=
            state->taints)
        schedule_boot(karpenter, host, CAUSE_INHERITED);
    host_update_protection(karpenter, host);
}

/* Returns why `host`, which must have a pool, has drifted, or NULL if it has not. */
static symbol_t find_drift_cause(struct apiserver *api, const struct host *host)
{
    const struct pool *pool = host->pool;
    if (memcmp(&host->settings, &pool->object->template, sizeof host->settings) != 0)
        return apiserver_format_message(api, "the template of NodePool %s has changed",
                                        pool_get_name(pool));
    if (pool->node_class && pool->node_class->fingerprint != host->class_fingerprint)
        return apiserver_format_message(api, "EC2NodeClass %s has changed",
                                        pool->node_class->meta.name);
    EACH (requirement, pool->object->requirements)
        if (!requirement_accepts(requirement,
                                 labels_get(host->node->state.labels, requirement->key)))
            return apiserver_format_message(
                api, "it does not satisfy its NodePool's requirement on %s", requirement->key);
    return host->has_provider_drift
               ? intern_string(api->interner, "its NodeClaim has the condition Drifted")
               : NULL;
}

static void sync_host(struct karpenter *karpenter, struct host *host)
{
    if (host->pool && !host->is_adopted)
        adopt_node(karpenter, host);
    symbol_t pool_name = labels_get(host->node->state.labels, karpenter->pool_key);
    if (host->pool) {
        symbol_t cause = find_drift_cause(karpenter->api, host);
        host->drift_cause = cause ? cause : host->drift_cause;
        host->drifted_since =
            cause ? MIN(host->drifted_since, karpenter_get_time(karpenter)) : NEVER;
    } else if (host->is_adopted && pool_name &&
               !apiserver_find_object(karpenter->api, KIND_KARPENTER_POOL, NULL, pool_name)) {
        lifecycle_terminate_node(karpenter, host, "Deleting", "its NodePool was deleted");
    }
}

void lifecycle_adopt_nodes(struct karpenter *karpenter)
{
    if (!karpenter->needs_adoption)
        return;
    karpenter->needs_adoption = false;
    hosts_refresh(karpenter);
    karpenter->has_drifted_node = false;
    EACH_IN (host, &karpenter->hosts.all.list) {
        sync_host(karpenter, *host);
        karpenter->has_drifted_node |= (*host)->drifted_since != NEVER;
    }
}

static void sync_nodes(struct apiserver *api, struct timer *timer)
{
    struct karpenter *karpenter = CONTAINER_OF(timer, struct karpenter, lifecycle_timer);
    lifecycle_adopt_nodes(karpenter);
    disruption_advance_commands(karpenter);
    for (uint32_t i = karpenter->hosts.deleting.list.count; i--;) {
        const struct host *host = karpenter->hosts.deleting.list.items[i];
        if (host->is_draining && is_drained(karpenter, host))
            apiserver_delete_object(api, &host->node->object->meta);
    }
}

void lifecycle_open(struct karpenter *karpenter)
{
    karpenter->lifecycle_timer.fire = sync_nodes;
}

void lifecycle_request_sync(struct karpenter *karpenter)
{
    timer_set_if_idle(karpenter->api, &karpenter->lifecycle_timer, karpenter_get_time(karpenter));
}
