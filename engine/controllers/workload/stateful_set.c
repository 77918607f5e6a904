/* A StatefulSet keeps one pod, with its claims, for each ordinal in its range. Upstream:
 * controller/statefulset.
 *
 * Upstream iterates over all ordinals on every change. Here three heaps hold the ordinals that may
 * need an action; one that needs none is dropped when it reaches the top. */
#include "engine/controllers/workload/stateful_set_claims.h"

struct stateful_set {
    struct controller base;
    struct map by_ordinal;
    int32_t first, end;       /* the range that the heaps were filled for */
    struct heap to_create;    /* lowest first: its pod may be missing or unavailable */
    struct heap to_remove;    /* highest first: out of range, and may have a pod */
    struct heap to_replace;   /* highest first: its pod may be outdated or unavailable */
    int32_t highest_outdated; /* no higher ordinal has an active pod of an old revision */
    int32_t available_count;  /* of the pods that have an ordinal */
    bool may_have_unavailable_outdated;
    bool heaps_are_stale;
    /* The last version that all pods had; ordinals below the partition keep it. */
    const struct workload_object *current_object;
    uint64_t current_revision; /* 0 if `current_object` is reconstructed from a dumped pod */
};

static struct stateful_set *as_stateful_set(struct controller *self)
{
    return (struct stateful_set *)self;
}

static const void *make_ordinal_key(int32_t ordinal)
{
    return (const void *)(uintptr_t)ordinal; /* NOLINT(performance-no-int-to-ptr): only a key */
}

static struct owned_pod *find_pod_at(const struct stateful_set *set, int32_t ordinal)
{
    return map_get(&set->by_ordinal, set, make_ordinal_key(ordinal));
}

static void push_ascending(struct heap *heap, int32_t ordinal)
{
    heap_push(heap, (struct heap_entry){.first = ordinal, .second = ordinal});
}

static void push_descending(struct heap *heap, int32_t ordinal)
{
    heap_push(heap, (struct heap_entry){.first = -ordinal, .second = ordinal});
}

static int32_t peek_ordinal(const struct heap *heap)
{
    return (int32_t)heap_peek(heap)->second;
}

static bool is_in_range(const struct stateful_set *set, int32_t ordinal)
{
    return ordinal >= set->first && ordinal < set->end;
}

static bool is_available(const struct owned_pod *owned)
{
    return owned && owned->stage == STAGE_AVAILABLE;
}

static void refill_heaps(struct stateful_set *set, int32_t first, int32_t end)
{
    set->first = first;
    set->end = end;
    set->highest_outdated = end - 1;
    set->may_have_unavailable_outdated = true;
    set->heaps_are_stale = false;
    heap_free(&set->to_create);
    heap_free(&set->to_remove);
    heap_free(&set->to_replace);
    for (int32_t ordinal = first; ordinal < end; ordinal++) {
        push_ascending(&set->to_create, ordinal);
        push_descending(&set->to_replace, end - 1 - (ordinal - first));
    }
    set->available_count = 0;
    EACH_IN (owned, &set->base.owned_pods) {
        if ((*owned)->index == NO_INDEX)
            continue;
        set->available_count += is_available(*owned);
        if (!is_in_range(set, (*owned)->index))
            push_descending(&set->to_remove, (*owned)->index);
    }
}

static symbol_t format_pod_name(struct controller *self, int32_t ordinal)
{
    return join_name(self, self->identity->name, format_number(self, ordinal));
}

/* The name of the claim ends with a dash and the name of its pod. */
void stateful_set_claim_deleted(struct workloads *workloads, const struct object *claim)
{
    for (const char *dash = strchr(claim->name, '-'); dash; dash = strchr(dash + 1, '-')) {
        symbol_t name = interner_find_symbol(workloads->api->interner, dash + 1);
        const struct pod *pod =
            name ? apiserver_find_pod(workloads->api, claim->namespace, name) : NULL;
        struct owned_pod *owned = pod ? workloads_get_pod_record(workloads, pod).owned : NULL;
        if (!owned || owned->controller->type != &stateful_set_type ||
            !is_in_range(as_stateful_set(owned->controller), owned->index))
            continue;
        push_ascending(&as_stateful_set(owned->controller)->to_create, owned->index);
        controller_enqueue(owned->controller);
    }
}

/* Syncing */

static bool is_below_partition(const struct stateful_set *set, int32_t ordinal)
{
    return ordinal - set->first < set->base.object->update.partition;
}

/* Deletes a completed or failed pod called `name`. Returns false if a live pod has the name: one
 * that was released, or that belongs to a deleted set. */
static bool release_name(struct controller *self, symbol_t name)
{
    struct pod *existing = apiserver_find_pod(get_api(self), self->namespace, name);
    if (existing && !pod_has_ended(existing))
        return false;
    if (existing && pod_exists(existing))
        apiserver_delete_pod(get_api(self), existing, POD_DELETED, 0, NULL);
    return true;
}

/* Gives `pod` the template that the ordinals below the partition keep. */
static void use_current_template(struct stateful_set *set, struct pod_object *pod)
{
    struct controller *self = &set->base;
    const struct pod_object *template = &set->current_object->template;
    pod->spec = template->spec;
    pod->duration = template->duration;
    pod->health = template->health;
    pod->meta.labels = template->meta.labels;
    if (!set->current_revision)
        return;
    evidence_apply(self, set->current_object, pod);
    set_label(self, pod, self->workloads->keys.revision_hash,
              adoption_get_revision_label(self, set->current_revision));
}

/* Returns true if the dump was taken during a rollout, whose old template is not known yet. */
static bool lacks_current_template(const struct stateful_set *set)
{
    const struct workload_history *history = &set->current_object->history;
    return set->current_revision && set->current_object == set->base.original &&
           history->current_revision && history->update_revision &&
           history->current_revision != history->update_revision;
}

static void report_unknown_template(const struct controller *self)
{
    symbol_t name = controller_describe(self);
    apiserver_add_caveat(get_api(self), CAVEAT_ASSUMED, name,
                         "The dump has no pod of the current revision of %s, so its pods below "
                         "the partition get the updated template.",
                         name);
}

static bool create_pod(struct stateful_set *set, int32_t ordinal)
{
    struct controller *self = &set->base;
    const struct controller_keys *keys = &self->workloads->keys;
    if (!controller_can_create(self))
        return false;
    symbol_t name = format_pod_name(self, ordinal);
    if (!release_name(self, name)) {
        backoff_record_rejection(self);
        return false;
    }
    struct pod_object *pod = controller_build_pod(self);
    uint64_t revision = self->revision;
    if (is_below_partition(set, ordinal) && set->current_revision != revision) {
        revision = set->current_revision;
        use_current_template(set, pod);
    }
    if (is_below_partition(set, ordinal) && lacks_current_template(set))
        report_unknown_template(self);
    evidence_apply_predecessor(self, ordinal, revision, pod);
    pod->meta.name = name;
    set_label(self, pod, keys->pod_name, name);
    set_label(self, pod, keys->pod_index, format_number(self, ordinal));
    stateful_set_create_claims(self, pod);
    return controller_create_pod(self, pod, ordinal, revision);
}

/* This step and the next return true if the sync can continue. */
static bool create_missing_pods(struct stateful_set *set)
{
    bool ordered = !set->base.object->stateful.parallel;
    while (set->to_create.count) {
        int32_t ordinal = peek_ordinal(&set->to_create);
        const struct owned_pod *owned = find_pod_at(set, ordinal);
        if (!owned && !create_pod(set, ordinal))
            return !ordered;
        if (owned && owned->stage == STAGE_UNBOUND)
            stateful_set_recreate_deleted_claims(&set->base, owned->pod);
        if (ordered && !is_available(find_pod_at(set, ordinal)))
            return false;
        heap_pop(&set->to_create);
    }
    return true;
}

/* With OrderedReady, an unavailable pod is deleted only if no lower ordinal is unavailable. */
static bool waits_for_lower_pod(const struct stateful_set *set, const struct owned_pod *owned)
{
    const struct controller *self = &set->base;
    if (is_available(owned) ||
        controller_count_active(self) - self->stage_counts[STAGE_AVAILABLE] <= 1)
        return false;
    EACH_IN (other, &self->owned_pods)
        if ((*other)->index != NO_INDEX && (*other)->index < owned->index && !is_available(*other))
            return true;
    return false;
}

static bool delete_condemned_pods(struct stateful_set *set)
{
    const struct stateful_rules *rules = &set->base.object->stateful;
    while (set->to_remove.count) {
        int32_t ordinal = peek_ordinal(&set->to_remove);
        struct owned_pod *owned = find_pod_at(set, ordinal);
        if (owned && stage_is_active(owned->stage) &&
            (rules->parallel || !waits_for_lower_pod(set, owned))) {
            owned_pod_delete(owned);
            continue;
        }
        if (owned && !rules->parallel)
            return false;
        heap_pop(&set->to_remove);
        if (!owned && rules->delete_claims_when_scaled)
            stateful_set_delete_claims(&set->base, format_pod_name(&set->base, ordinal));
    }
    return true;
}

static bool is_outdated(const struct stateful_set *set, const struct owned_pod *owned)
{
    return owned && owned->revision != set->base.revision && stage_is_active(owned->stage);
}

static void delete_unavailable_outdated_pods(struct stateful_set *set)
{
    if (!set->may_have_unavailable_outdated)
        return;
    set->may_have_unavailable_outdated = false;
    for (int32_t ordinal = set->highest_outdated; !is_below_partition(set, ordinal); ordinal--) {
        struct owned_pod *owned = find_pod_at(set, ordinal);
        if (is_outdated(set, owned) && !is_available(owned))
            owned_pod_delete(owned);
    }
}

/* Deletes outdated pods while fewer than maxUnavailable are unavailable. Returns false if no pod is
 * outdated. No pod outside the range of ordinals may be available. */
static bool replace_within_max_unavailable(struct stateful_set *set,
                                           const struct features *features)
{
    const struct workload_object *object = set->base.object;
    while (!is_below_partition(set, set->highest_outdated) &&
           !is_outdated(set, find_pod_at(set, set->highest_outdated)))
        set->highest_outdated--;
    if (is_below_partition(set, set->highest_outdated))
        return false;
    if (object->stateful.parallel && features->stateful_set_replaces_unavailable)
        delete_unavailable_outdated_pods(set);
    int64_t budget =
        MAX(count_or_percent_round_down(object->update.max_unavailable, set->base.replicas), 1) -
        (set->end - set->first - set->available_count);
    for (int32_t ordinal = set->highest_outdated; budget > 0 && !is_below_partition(set, ordinal);
         ordinal--) {
        struct owned_pod *owned = find_pod_at(set, ordinal);
        if (is_outdated(set, owned)) {
            owned_pod_delete(owned);
            budget--;
        }
    }
    return true;
}

static void replace_outdated_pods(struct stateful_set *set)
{
    struct controller *self = &set->base;
    const struct features *features = get_api(self)->cluster->features;
    if (features->max_unavailable_stateful_set && replace_within_max_unavailable(set, features))
        return;
    for (; set->to_replace.count; heap_pop(&set->to_replace)) {
        int32_t ordinal = peek_ordinal(&set->to_replace);
        struct owned_pod *owned = find_pod_at(set, ordinal);
        if (is_below_partition(set, ordinal) || !owned)
            return;
        if (is_outdated(set, owned))
            owned_pod_delete(owned);
        if (!is_available(owned) &&
            (owned->stage != STAGE_READY || features->stateful_set_min_ready_rollout))
            return;
    }
    set->current_object = self->object;
    set->current_revision = self->revision;
}

static void sync_stateful_set(struct controller *self)
{
    struct stateful_set *set = as_stateful_set(self);
    int32_t first = self->object->stateful.first_ordinal;
    int32_t end = (int32_t)MIN((int64_t)first + self->replicas, INT32_MAX);
    if (set->heaps_are_stale || first != set->first || end != set->end)
        refill_heaps(set, first, end);
    if (create_missing_pods(set) && delete_condemned_pods(set) &&
        self->object->update.strategy == UPDATE_ROLLING)
        replace_outdated_pods(set);
}

/* Hooks */

static void on_applied(struct controller *self, const struct workload_object *before)
{
    as_stateful_set(self)->heaps_are_stale = true;
    if (!before) {
        as_stateful_set(self)->current_object = self->object;
        as_stateful_set(self)->current_revision = self->revision;
    }
}

/* Takes the current template from the dumped `pod`, if it has the current revision. */
static void restore_current_template(struct stateful_set *set, const struct pod *pod)
{
    struct controller *self = &set->base;
    if (!lacks_current_template(set) ||
        labels_get(pod->labels, self->workloads->keys.revision_hash) !=
            self->original->history.current_revision)
        return;
    struct workload_object *current =
        arena_copy(interner_get_arena(get_interner(self)), self->original, sizeof *current);
    current->template.spec = pod->object->spec;
    current->template.meta.labels = pod->labels;
    set->current_object = current;
    set->current_revision = 0;
}

static void adopt_pod(struct controller *self, struct owned_pod *owned)
{
    const char *name = pod_name(owned->pod), *dash = strrchr(name, '-');
    int32_t ordinal = dash ? parse_index(dash + 1) : NO_INDEX;
    if (ordinal != NO_INDEX && format_pod_name(self, ordinal) == name)
        owned->index = ordinal;
    adoption_set_revision(self, owned, self->workloads->keys.revision_hash);
    restore_current_template(as_stateful_set(self), owned->pod);
    as_stateful_set(self)->heaps_are_stale = true;
}

static void on_stage_changed(struct controller *self, struct owned_pod *owned, enum stage before)
{
    struct stateful_set *set = as_stateful_set(self);
    int32_t ordinal = owned->index;
    bool present = stage_is_present(owned->stage);
    if (ordinal == NO_INDEX)
        return;
    set->available_count += is_available(owned) - (before == STAGE_AVAILABLE);
    set->may_have_unavailable_outdated |= is_outdated(set, owned) && !is_available(owned);
    if (present && before == STAGE_NONE)
        map_put(&set->by_ordinal, set, make_ordinal_key(ordinal), owned);
    else if (!present && find_pod_at(set, ordinal) == owned)
        map_remove(&set->by_ordinal, set, make_ordinal_key(ordinal));

    if (present && before != STAGE_AVAILABLE && (before != STAGE_READY || is_available(owned)))
        return;
    if (is_in_range(set, ordinal)) {
        push_ascending(&set->to_create, ordinal);
        push_descending(&set->to_replace, ordinal);
    } else if (!present && before != STAGE_NONE) {
        push_descending(&set->to_remove, ordinal);
    }
}

static void decorate_pod(struct controller *self, struct pod_object *pod)
{
    set_label(self, pod, self->workloads->keys.revision_hash,
              adoption_get_revision_label(self, self->revision));
}

static void on_deleted(struct controller *self)
{
    if (self->object->stateful.delete_claims_when_deleted)
        for (int32_t ordinal = as_stateful_set(self)->first; ordinal < as_stateful_set(self)->end;
             ordinal++)
            stateful_set_delete_claims(self, format_pod_name(self, ordinal));
}

static void free_state(struct controller *self)
{
    struct stateful_set *set = as_stateful_set(self);
    map_free(&set->by_ordinal);
    heap_free(&set->to_create);
    heap_free(&set->to_remove);
    heap_free(&set->to_replace);
}

const struct controller_type stateful_set_type = {
    .size = sizeof(struct stateful_set),
    .on_applied = on_applied,
    .adopt_pod = adopt_pod,
    .on_stage_changed = on_stage_changed,
    .decorate_pod = decorate_pod,
    .sync = sync_stateful_set,
    .on_deleted = on_deleted,
    .free_state = free_state,
};
