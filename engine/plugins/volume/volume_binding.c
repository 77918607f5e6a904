/* VolumeBinding accepts the nodes that satisfy the affinity of the pod's bound volumes, and on
 * which each WaitForFirstConsumer claim has an available volume or can be provisioned. Reserve
 * assumes those bindings; the volume controller completes them.
 *
 * Upstream: framework/plugins/volumebinding. */
#include "engine/model/quantity.h"
#include "engine/plugins/volume/volume_plugins.h"
#include "engine/plugins/volume/volume_score.h"

static const struct reason node_affinity_conflict = {
    "node(s) didn't match PersistentVolume's node affinity", .unresolvable = true};
static const struct reason legacy_node_affinity_conflict = {
    "node(s) had volume node affinity conflict", .unresolvable = true};
static const struct reason bind_conflict = {
    "node(s) didn't find available persistent volumes to bind", .unresolvable = true};
static const struct reason not_enough_space = {"node(s) did not have enough free storage",
                                               .unresolvable = true};
static const struct reason volume_missing = {
    "node(s) unavailable due to one or more pvc(s) bound to non-existent pv(s)",
    .unresolvable = true};

struct bound_claim {
    const struct volume_object *volume; /* NULL if it is missing */
    const uint64_t *nodes;
    const uint64_t *migrated_nodes; /* replaces `nodes` where the in-tree plugin is migrated */
};

struct delayed_claim {
    struct claim *claim;
    const struct claim_spec *spec;
    struct volume *reserved;
    const int64_t *largest_free; /* NULL if no available volume can match */
    const uint64_t *allowed;     /* the nodes in the class's allowedTopologies */
    const int64_t *largest_new;  /* NULL if its driver does not report capacity */
    uint64_t matched;            /* the nodes of the current span with a matching volume */
};

struct state {
    struct storage *storage;
    const struct volume_binding_args *args;
    VECTOR(struct bound_claim) bound;
    VECTOR(struct delayed_claim) delayed; /* those with a selected node, then by ascending size */
    VECTOR(struct volume *) matches;      /* parallel to `delayed`, for the last matched node */
    bool decided_by_size;                 /* at most one claim can match, and only by size */
};

static void open_plugin(void *state, const void *args, struct cluster *cluster)
{
    ((struct state *)state)->args = args;
    ((struct state *)state)->storage = cluster->storage;
}

static void close_plugin(void *opaque)
{
    struct state *state = opaque;
    VECTOR_FREE(&state->bound);
    VECTOR_FREE(&state->delayed);
    VECTOR_FREE(&state->matches);
}

/* PreFilter */

static enum pre_filter_status check_claim(struct cycle *cycle, const struct pod_volume *volume,
                                          const struct claim *claim)
{
    if (!claim->object && volume->ephemeral)
        return reject_with_message(
            cycle,
            "waiting for ephemeral volume controller to create the persistentvolumeclaim \"%s\"",
            claim->name);
    if (!claim->object)
        return reject_missing_claim(cycle, claim);
    if (claim->object->lost)
        return reject_with_message(
            cycle, "persistentvolumeclaim \"%s\" bound to non-existent persistentvolume \"%s\"",
            claim->name, claim->volume ? claim->volume->name : "");
    if (claim->deleting)
        return reject_with_message(cycle, "persistentvolumeclaim \"%s\" is being deleted",
                                   claim->name);
    if (volume->ephemeral && !claim_is_owned_by(claim, cycle->pod)) {
        describe_foreign_claim(&cycle->message, claim, cycle->pod);
        return PRE_FILTER_REJECT;
    }
    return PRE_FILTER_SUCCESS;
}

static void add_bound_claim(struct state *state, struct cluster *cluster,
                            const struct volume *volume)
{
    struct bound_claim bound = {.volume = volume->object};
    if (volume->object) {
        bound.nodes = node_set_match_selector(cluster, volume->object->affinity);
        bound.migrated_nodes = node_set_match_selector(cluster, volume->migrated_affinity);
    }
    VECTOR_PUSH(&state->bound, bound);
}

static int64_t get_claim_rank(const struct claim *claim)
{
    return claim->selected_node ? NO_SIZE : claim->object->spec->size;
}

static void add_delayed_claim(struct state *state, struct cluster *cluster, struct claim *claim)
{
    const struct storage_class_object *class = claim_get_class(claim);
    struct available_volumes *available = &claim->class->available;
    struct delayed_claim delayed = {.claim = claim, .spec = claim->object->spec};
    if (!claim->selected_node) {
        delayed.reserved = claim_find_reserved_volume(claim);
        if (!delayed.reserved && available->all.volumes.count)
            delayed.largest_free = available_volumes_get_max_sizes(available, cluster);
    }
    if (class->provisioner) {
        const struct csi_driver_object *driver =
            storage_find_csi_driver(cluster->storage, class->provisioner);
        delayed.allowed = node_set_match_selector(cluster, class->allowed_topologies);
        if (driver && driver->reports_capacity)
            delayed.largest_new = available_volumes_get_max_capacities(available, cluster);
    }

    uint32_t index = state->delayed.count;
    while (index && get_claim_rank(state->delayed.items[index - 1].claim) > get_claim_rank(claim))
        index--;
    VECTOR_INSERT(&state->delayed, index, delayed);
}

static bool is_decided_by_size(const struct state *state)
{
    int matchable = 0;
    EACH_IN (delayed, &state->delayed) {
        if (delayed->reserved ||
            (delayed->largest_free && !available_volumes_differ_only_in_size(
                                          &delayed->claim->class->available, delayed->spec)))
            return false;
        matchable += delayed->largest_free != NULL;
    }
    return matchable <= 1;
}

static enum pre_filter_status pre_filter(void *opaque, struct cycle *cycle)
{
    if (!cycle->pod->spec.volumes)
        return PRE_FILTER_SKIP;
    cycle->reads_objects = true;
    struct state *state = opaque;
    struct cluster *cluster = cycle->cluster;
    state->bound.count = state->delayed.count = 0;

    bool unbound_immediate = false;
    EACH (volume, cycle->pod->spec.volumes) {
        struct claim *claim = storage_get_pod_claim(cluster->storage, cycle->pod, volume);
        if (!claim)
            continue;
        if (check_claim(cycle, volume, claim) == PRE_FILTER_REJECT)
            return PRE_FILTER_REJECT;
        if (claim->bound)
            add_bound_claim(state, cluster, claim->volume);
        else if (claim_waits_for_consumer(claim))
            add_delayed_claim(state, cluster, claim);
        else
            unbound_immediate = true;
    }
    if (unbound_immediate)
        return reject_with_message(cycle, "pod has unbound immediate PersistentVolumeClaims");
    VECTOR_RESERVE(&state->matches, state->delayed.count);
    state->decided_by_size = is_decided_by_size(state);
    return state->bound.count || state->delayed.count ? PRE_FILTER_SUCCESS : PRE_FILTER_SKIP;
}

/* Filtering */

VECTORISED static uint64_t compare_sizes(const int64_t *sizes, int count, int64_t min_size)
{
    uint64_t mask = 0;
    for (uint64_t lane = 0; lane < (uint64_t)count; lane++)
        mask |= (uint64_t)(sizes[lane] >= min_size) << lane;
    return mask;
}

static uint64_t get_nodes_with_size(const int64_t *column, struct span span, int64_t min_size)
{
    return span.nodes & compare_sizes(column + span.first, span.count, min_size);
}

static uint64_t get_unreachable_nodes(const struct cluster *cluster,
                                      const struct bound_claim *bound, struct span span)
{
    uint64_t outside = span_exclude_set(span, bound->nodes);
    EACH_BIT (lane, outside ^ span_exclude_set(span, bound->migrated_nodes))
        if (storage_is_node_migrated(cluster->storage, cluster->columns.nodes[span.first + lane],
                                     bound->volume->disk.kind))
            outside ^= bit_mask(lane);
    return outside;
}

static void filter_bound_claims(const struct state *state, const struct cluster *cluster,
                                struct span span, struct filter_result *result)
{
    const struct reason *conflict = cluster->features->volume_affinity_message
                                        ? &node_affinity_conflict
                                        : &legacy_node_affinity_conflict;
    EACH_IN (bound, &state->bound) {
        uint64_t failed = bound->volume ? get_unreachable_nodes(cluster, bound, span) : span.nodes;
        filter_result_reject(result, bound->volume ? conflict : &volume_missing, failed);
        span.nodes &= ~failed;
    }
}

/* Greedy, as upstream: each claim in order takes the smallest remaining volume. */
static void match_volumes_on_node(struct state *state, const struct node *node)
{
    for (uint32_t i = 0; i < state->delayed.count; i++) {
        const struct delayed_claim *delayed = &state->delayed.items[i];
        struct volume *match = NULL;
        if (delayed->largest_free)
            match = available_volumes_find_smallest_on_node(&delayed->claim->class->available,
                                                            node->position, delayed->spec,
                                                            state->matches.items, i);
        else if (delayed->reserved && node_selector_matches(delayed->reserved->object->affinity,
                                                            node->name, node->state.labels))
            match = delayed->reserved;
        state->matches.items[i] = match;
    }
}

/* Sets each claim's `matched`. */
static void match_volumes_on_span(struct state *state, const struct cluster *cluster,
                                  struct span span)
{
    uint64_t candidates = 0;
    EACH_IN (delayed, &state->delayed) {
        delayed->matched = delayed->reserved ? span.nodes : 0;
        if (delayed->largest_free)
            delayed->matched =
                get_nodes_with_size(delayed->largest_free, span, delayed->spec->size);
        candidates |= delayed->matched;
    }
    EACH_BIT (lane, state->decided_by_size ? 0 : candidates) {
        match_volumes_on_node(state, cluster->columns.nodes[span.first + lane]);
        for (uint32_t i = 0; i < state->delayed.count; i++)
            if (!state->matches.items[i])
                state->delayed.items[i].matched &= ~bit_mask(lane);
    }
}

/* Returns the nodes of `span` on which no volume can be provisioned for `delayed`. */
static uint64_t filter_provisioning(const struct delayed_claim *delayed, struct span span,
                                    struct filter_result *result)
{
    uint64_t disallowed = claim_get_class(delayed->claim)->provisioner
                              ? span_exclude_set(span, delayed->allowed)
                              : span.nodes;
    uint64_t full = 0;
    if (delayed->largest_new)
        full = span.nodes & ~disallowed &
               ~get_nodes_with_size(delayed->largest_new, span,
                                    quantity_round_up(delayed->spec->size));
    filter_result_reject(result, &bind_conflict, disallowed);
    filter_result_reject(result, &not_enough_space, full);
    return disallowed | full;
}

static void filter_nodes(void *opaque, struct cycle *cycle, struct span span,
                         struct filter_result *result)
{
    struct state *state = opaque;
    filter_bound_claims(state, cycle->cluster, span, result);

    EACH_IN (delayed, &state->delayed) {
        if (!delayed->claim->selected_node)
            break;
        const struct node *node = cluster_find_node(cycle->cluster, delayed->claim->selected_node);
        uint64_t selected = node ? span_get_node_bit(span, node) : 0;
        filter_result_reject(result, &bind_conflict, span.nodes & ~selected);
        span.nodes = selected;
    }
    match_volumes_on_span(state, cycle->cluster, span);
    EACH_IN (delayed, &state->delayed) {
        struct span unmatched = {span.first, span.count, span.nodes & ~delayed->matched};
        span.nodes &= ~filter_provisioning(delayed, unmatched, result);
    }
}

/* Scoring */

/* Fills `usages` with the volumes that the pod would bind on `node` or, if there are none, with the
 * capacity that it would be provisioned from. Returns their count. */
static size_t list_usages(struct state *state, const struct node *node,
                          struct storage_usage *usages)
{
    size_t count = 0;
    match_volumes_on_node(state, node);
    for (uint32_t i = 0; i < state->delayed.count; i++) {
        const struct delayed_claim *delayed = &state->delayed.items[i];
        const struct volume *match = state->matches.items[i];
        if (match)
            usages[count++] = (struct storage_usage){delayed->claim->class,
                                                     quantity_round_up(delayed->spec->size),
                                                     quantity_round_up(match->object->size), false};
    }
    if (count)
        return count;
    EACH_IN (delayed, &state->delayed)
        if (delayed->largest_new)
            usages[count++] = (struct storage_usage){
                delayed->claim->class, quantity_round_up(delayed->spec->size),
                delayed->claim->class->available.total_provisionable.sizes.items[node->position],
                true};
    return count;
}

static enum score_status score_nodes(void *opaque, struct cycle *cycle,
                                     const struct score_batch *batch, int32_t *scores)
{
    struct state *state = opaque;
    if (!cycle->pod->spec.volumes || !state->args->shape)
        return SCORE_SKIP;
    bool has_sizes = false;
    EACH_IN (delayed, &state->delayed)
        has_sizes |= delayed->reserved || delayed->largest_free || delayed->largest_new;
    if (!has_sizes)
        return SCORE_SKIP;
    struct storage_usage *usages = arena_alloc(batch->arena, state->delayed.count * sizeof *usages);
    for (int lane = 0; lane < batch->lanes; lane++) {
        if (!score_batch_is_feasible(batch, lane))
            continue;
        size_t count =
            list_usages(state, cycle->cluster->columns.nodes[batch->position[lane]], usages);
        scores[lane] = storage_score_usages(state->args->shape, usages, count);
    }
    return SCORE_PER_NODE;
}

/* Reserve and Unreserve */

static enum plugin_status reserve_volumes(void *opaque, struct cycle *cycle, struct node *node)
{
    struct state *state = opaque;
    struct storage *storage = cycle->cluster->storage;
    match_volumes_on_node(state, node);
    for (uint32_t i = 0; i < state->delayed.count; i++) {
        struct claim *claim = state->delayed.items[i].claim;
        if (!state->matches.items[i])
            storage_select_node(storage, claim, node->name);
        else if (!claim_find_reserved_volume(claim)) /* two volumes of a pod may name one claim */
            storage_reserve_volume(storage, state->matches.items[i], claim);
    }
    return PLUGIN_SUCCESS;
}

/* Returns true if a pod other than `pod` is on a node and uses `claim`. */
static bool has_other_users(struct storage *storage, const struct claim *claim,
                            const struct pod *pod)
{
    int32_t own_count = 0;
    EACH (volume, pod->spec.volumes)
        own_count += storage_get_pod_claim(storage, pod, volume) == claim;
    return claim->placed_user_count > own_count;
}

/* Reverts the selected node and the reserved volumes of the unbound `claim` to what the API
 * objects state. */
static void revert_claim(struct storage *storage, struct claim *claim)
{
    if (claim->selected_node != claim->object->selected_node)
        storage_select_node(storage, claim, NULL);
    for (uint32_t i = claim->reserved.count; i--;) {
        struct volume *volume = claim->reserved.items[i];
        if (volume->object->claim_name != claim->name ||
            volume->object->claim_namespace != claim->namespace)
            storage_reserve_volume(storage, volume, NULL);
    }
}

static void unreserve_volumes(void *opaque, const struct pod *pod)
{
    struct storage *storage = ((struct state *)opaque)->storage;
    if (storage->cluster->transaction)
        return; /* its undo log restores the claims and volumes */
    EACH (volume, pod->spec.volumes) {
        struct claim *claim = storage_get_pod_claim(storage, pod, volume);
        if (claim && claim_waits_for_consumer(claim) && !has_other_users(storage, claim, pod))
            revert_claim(storage, claim);
    }
}

/* Queueing hints */

static bool has_inline_volume(const struct pod *pod, symbol_t driver)
{
    EACH (volume, pod->spec.volumes)
        if (volume->disk.driver == driver)
            return true;
    return false;
}

/* Returns true if the update from `before` to `after` may make `pod` schedulable. `kind` is neither
 * a claim nor a volume. */
static bool is_update_relevant(const struct pod *pod, enum kind kind, const void *before,
                               const void *after)
{
    if (kind == KIND_STORAGE_CLASS)
        return ((const struct storage_class_object *)before)->allowed_topologies !=
               ((const struct storage_class_object *)after)->allowed_topologies;
    if (kind == KIND_CSI_NODE)
        return ((const struct csi_node_object *)before)->migrated !=
               ((const struct csi_node_object *)after)->migrated;
    if (kind == KIND_STORAGE_CAPACITY)
        return ((const struct storage_capacity_object *)before)->max_volume_size <
               ((const struct storage_capacity_object *)after)->max_volume_size;
    const struct csi_driver_object *driver = after;
    return ((const struct csi_driver_object *)before)->reports_capacity &&
           !driver->reports_capacity && has_inline_volume(pod, driver->meta.name);
}

static bool get_queueing_hint(void *state, struct cluster *cluster, const struct pod *pod,
                              const struct cluster_event *event)
{
    (void)state;
    enum kind kind = get_upserted_storage_kind(event);
    if (kind == KIND_OTHER || kind == KIND_VOLUME_ATTACHMENT)
        return event->kind != CLUSTER_EVENT_STORAGE;
    if (kind == KIND_CLAIM)
        return pod_has_claim(cluster->storage, pod, event->after);
    if (kind == KIND_VOLUME) {
        /* Upstream requeues for any volume; one that another pod uses cannot help. */
        const struct volume *volume = storage_get_volume(cluster->storage, event->after->name);
        return volume_is_available(volume) || pod_has_volume(cluster->storage, pod, volume);
    }
    return event->before ? is_update_relevant(pod, kind, event->before, event->after)
                         : kind != KIND_CSI_DRIVER;
}

const struct plugin plugin_volume_binding = {
    .name = "VolumeBinding",
    .signature = SIGNATURE_VOLUMES,
    .points = AT(PRE_FILTER) | AT(FILTER) | AT(PRE_SCORE) | AT(SCORE) | AT(RESERVE) | AT(PRE_BIND),
    .state_size = sizeof(struct state),
    .open = open_plugin,
    .close = close_plugin,
    .pre_filter = pre_filter,
    .filter = filter_nodes,
    .score = score_nodes,
    .reserve = reserve_volumes,
    .unreserve = unreserve_volumes,
    .events_to_register =
        CLUSTER_EVENT_NODE_ADDED | CLUSTER_EVENT_NODE_LABELS | CLUSTER_EVENT_STORAGE,
    .queueing_hint = get_queueing_hint,
    .ignores_pods = true,
    .needs_pre_filter = true,
};
