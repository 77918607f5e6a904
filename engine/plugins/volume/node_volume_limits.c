/* NodeVolumeLimits keeps the volumes that each CSI driver attaches to a node within the limit in
 * the node's CSINode.
 * Upstream: framework/plugins/nodevolumelimits. */
#include "engine/model/storage_migration.h"
#include "engine/plugins/volume/volume_plugins.h"

static const struct reason max_volume_count_exceeded = {.text = "node(s) exceed max volume count"};

/* The pod's volumes of one driver. */
struct driver_usage {
    struct driver *driver;
    const int32_t *excess;
    int32_t volumes;
    bool all_new; /* none is attached to any node, so comparing counts suffices */
};

/* The net users of `attachable` that add_remove_pod added to the node. */
struct simulated_attachment {
    struct attachable *attachable;
    int32_t users;
};

/* A driver that a node must have, by preventPodSchedulingIfMissing. */
struct required_driver {
    symbol_t name;
    struct reason reason;
};

struct state {
    VECTOR(struct attachment) attachments; /* distinct */
    VECTOR(struct driver_usage) driver_usages;
    VECTOR(struct simulated_attachment) simulated;
    VECTOR(struct required_driver) required_drivers;
    const int32_t *node_ids;
    const struct claim *unusable; /* a claim that is missing or owned by another pod */
    struct reason missing;
    struct string_buffer missing_text;
};

static void close_plugin(void *opaque)
{
    struct state *state = opaque;
    VECTOR_FREE(&state->attachments);
    VECTOR_FREE(&state->driver_usages);
    VECTOR_FREE(&state->simulated);
    VECTOR_FREE(&state->required_drivers);
    string_buffer_free(&state->missing_text);
}

static const int32_t *get_node_ids(struct cluster *cluster)
{
    const struct columns *columns = &cluster->columns;
    bool is_new_entry;
    int32_t *ids = node_cache_get(
        cluster, &max_volume_count_exceeded, NULL,
        (size_t)bitset_word_count(columns->count) * WORD_BITS * sizeof *ids, &is_new_entry);
    for (int position = 0; is_new_entry && position < columns->count; position++)
        ids[position] = columns->nodes[position]->id;
    return ids;
}

static void add_driver_if_required(struct state *state, struct storage *storage, symbol_t name)
{
    const struct csi_driver_object *driver = storage_find_csi_driver(storage, name);
    if (!driver || !driver->is_required_on_node)
        return;
    struct string_buffer text = {0};
    string_buffer_printf(&text, "%s CSI driver is not installed on the node", name);
    VECTOR_PUSH(
        &state->required_drivers,
        (struct required_driver){
            name, {.text = intern_string(storage->cluster->interner, string_buffer_get(&text))}});
    string_buffer_free(&text);
}

static const struct node_driver *find_node_driver(const struct csi_node_object *csi_node,
                                                  symbol_t name)
{
    EACH (entry, csi_node ? csi_node->drivers : NULL)
        if (entry->name == name)
            return entry;
    return NULL;
}

static void reject_missing_drivers(const struct state *state, const struct cluster *cluster,
                                   struct span span, struct filter_result *result)
{
    EACH_IN (driver, &state->required_drivers)
        EACH_BIT (lane, span.nodes & ~result->rejected)
            if (!find_node_driver(
                    storage_find_csi_node(cluster->storage,
                                          cluster->columns.nodes[span.first + lane]->name),
                    driver->name))
                filter_result_reject(result, &driver->reason, bit_mask(lane));
}

static void add_attachment(struct state *state, struct storage *storage,
                           struct attachment attachment)
{
    struct attachable *attachable = attachment.attachable;
    if (attachable && storage->cluster->features->volume_limit_scaling)
        add_driver_if_required(state, storage, attachable->driver->name);
    if (!attachable || !attachable->driver->limited_node_count)
        return;
    EACH_IN (known, &state->attachments)
        if (known->attachable == attachable)
            return;
    VECTOR_PUSH(&state->attachments, attachment);

    struct driver *driver = attachable->driver;
    bool is_new = !attachable->users.entries.count && !attachment.portworx;
    EACH_IN (usage, &state->driver_usages) {
        if (usage->driver == driver) {
            usage->volumes++;
            usage->all_new &= is_new;
            return;
        }
    }
    VECTOR_PUSH(&state->driver_usages,
                (struct driver_usage){driver, volume_usage_get_excess(storage, driver), 1, is_new});
}

static enum pre_filter_status pre_filter(void *opaque, struct cycle *cycle)
{
    const struct pod *pod = cycle->pod;
    if (!pod->spec.volumes)
        return PRE_FILTER_SKIP;
    cycle->reads_objects = true;
    struct state *state = opaque;
    struct storage *storage = cycle->cluster->storage;
    state->attachments.count = state->driver_usages.count = state->simulated.count = 0;
    state->required_drivers.count = 0;
    state->unusable = NULL;
    string_buffer_clear(&state->missing_text);

    EACH (volume, pod->spec.volumes) {
        const struct claim *claim = storage_get_pod_claim(storage, pod, volume);
        if (claim && (!claim->object || (volume->ephemeral && !claim_is_owned_by(claim, pod)))) {
            state->unusable = claim;
            return PRE_FILTER_SUCCESS;
        }
        add_attachment(state, storage,
                       claim ? claim->attachment
                             : volume_usage_get_disk_attachment(storage, &volume->disk));
    }
    if (!state->driver_usages.count && !state->required_drivers.count)
        return PRE_FILTER_SKIP;
    /* A node over its limit accepts a pod whose volumes are already attached to it. */
    EACH_IN (usage, &state->driver_usages)
        cycle->is_non_monotonic |= !usage->all_new;
    state->node_ids = get_node_ids(cycle->cluster);
    return PRE_FILTER_SUCCESS;
}

static int32_t count_users_on_node(const struct state *state, const struct attachable *attachable,
                                   const struct node *node)
{
    int32_t users = node_counts_get(&attachable->users, node);
    EACH_IN (simulated, &state->simulated)
        users += simulated->attachable == attachable ? simulated->users : 0;
    return users;
}

static bool exceeds_limit(const struct state *state, const struct storage *storage,
                          const struct driver_usage *usage, const struct node *node)
{
    int32_t added = 0;
    EACH_IN (attachment, &state->attachments)
        added += attachment->attachable->driver == usage->driver &&
                 volume_usage_applies_to_node(storage, *attachment, node) &&
                 !count_users_on_node(state, attachment->attachable, node);

    int32_t excess = usage->excess[node->id];
    EACH_IN (simulated, &state->simulated) {
        const struct attachable *attachable = simulated->attachable;
        if (attachable->driver == usage->driver &&
            !node_counts_get(&attachable->attachments, node)) {
            int32_t users = node_counts_get(&attachable->users, node);
            excess += (users + simulated->users > 0) - (users > 0);
        }
    }
    return added && excess + added > 0;
}

static void reject_unusable_claim(struct state *state, struct cycle *cycle, struct span span,
                                  struct filter_result *result)
{
    const struct claim *claim = state->unusable;
    if (claim->object) {
        if (!cycle->failed)
            describe_foreign_claim(&cycle->message, claim, cycle->pod);
        cycle->failed = true;
        return;
    }
    if (!string_buffer_length(&state->missing_text))
        string_buffer_printf(&state->missing_text,
                             "looking up PVC %s/%s: persistentvolumeclaim \"%s\" not found",
                             claim->namespace, claim->name, claim->name);
    state->missing = (struct reason){string_buffer_get(&state->missing_text), .unresolvable = true};
    filter_result_reject(result, &state->missing, span.nodes);
}

static void filter_nodes(void *opaque, struct cycle *cycle, struct span span,
                         struct filter_result *result)
{
    struct state *state = opaque;
    if (state->unusable) {
        reject_unusable_claim(state, cycle, span, result);
        return;
    }
    const struct cluster *cluster = cycle->cluster;
    reject_missing_drivers(state, cluster, span, result);
    span.nodes &= ~result->rejected;
    uint64_t rejected = 0;
    EACH_IN (usage, &state->driver_usages) {
        uint64_t candidates = span.nodes;
        if (!state->simulated.count)
            candidates &= mask_domains_above(usage->excess, SIZE_MAX, state->node_ids + span.first,
                                             span.count, -usage->volumes);
        if (usage->all_new && !state->simulated.count) {
            rejected |= candidates;
            continue;
        }
        EACH_BIT (lane, candidates)
            if (exceeds_limit(state, cluster->storage, usage,
                              cluster->columns.nodes[span.first + lane]))
                rejected |= bit_mask(lane);
    }
    filter_result_reject(result, &max_volume_count_exceeded, rejected);
}

static void add_simulated_user(struct state *state, struct attachable *attachable, int sign)
{
    EACH_IN (simulated, &state->simulated) {
        if (simulated->attachable == attachable) {
            simulated->users += sign;
            if (!simulated->users)
                *simulated = state->simulated.items[--state->simulated.count];
            return;
        }
    }
    VECTOR_PUSH(&state->simulated, (struct simulated_attachment){attachable, sign});
}

static void add_remove_pod(void *state, struct cycle *cycle, const struct pod *pod,
                           const struct node *node, int sign)
{
    struct storage *storage = cycle->cluster->storage;
    EACH (volume, pod->spec.volumes) {
        const struct claim *claim = storage_get_pod_claim(storage, pod, volume);
        struct attachment attachment =
            claim ? claim->attachment : volume_usage_get_disk_attachment(storage, &volume->disk);
        if (volume_usage_applies_to_node(storage, attachment, node))
            add_simulated_user(state, attachment.attachable, sign);
    }
}

static int64_t get_driver_limit(const struct csi_node_object *csi_node, symbol_t driver)
{
    const struct node_driver *entry = find_node_driver(csi_node, driver);
    return entry ? MAX(entry->limit, 0) : 0;
}

static bool has_increased_limit(const struct csi_node_object *before,
                                const struct csi_node_object *after)
{
    EACH (entry, after->drivers)
        if (entry->limit > get_driver_limit(before, entry->name))
            return true;
    return false;
}

/* Returns true if `pod` has a claim or in-tree disk that may count for `attacher` (NULL for
 * any). */
static bool has_attachable_volume(struct interner *interner, const struct pod *pod,
                                  symbol_t attacher)
{
    EACH (volume, pod->spec.volumes) {
        if (volume->claim_name || (volume->ephemeral && !attacher))
            return true;
        symbol_t driver = migration_get_driver(interner, volume->disk.kind);
        if (driver && (!attacher || driver == attacher))
            return true;
    }
    return false;
}

static bool get_queueing_hint(void *state, struct cluster *cluster, const struct pod *pod,
                              const struct cluster_event *event)
{
    (void)state;
    if (event->kind == CLUSTER_EVENT_POD_DELETED)
        return has_attachable_volume(cluster->interner, event->pod, NULL);
    const void *before = event->before;
    if (get_upserted_storage_kind(event) == KIND_CSI_NODE)
        return !before || has_increased_limit(before, (const void *)event->after);
    if (get_upserted_storage_kind(event) == KIND_CLAIM)
        return !before && pod_has_claim(cluster->storage, pod, event->after);
    return before && !event->after && event->before->kind == KIND_VOLUME_ATTACHMENT &&
           has_attachable_volume(cluster->interner, pod,
                                 ((const struct volume_attachment_object *)before)->attacher);
}

const struct plugin plugin_node_volume_limits = {
    .name = "NodeVolumeLimits",
    .signature = SIGNATURE_VOLUMES,
    .points = AT(PRE_FILTER) | AT(FILTER),
    .state_size = sizeof(struct state),
    .close = close_plugin,
    .pre_filter = pre_filter,
    .filter = filter_nodes,
    .add_remove_pod = add_remove_pod,
    .events_to_register = CLUSTER_EVENT_POD_DELETED | CLUSTER_EVENT_STORAGE,
    .queueing_hint = get_queueing_hint,
};
