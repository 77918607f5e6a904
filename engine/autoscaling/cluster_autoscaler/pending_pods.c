/* Finds the pods that need a new node. Upstream: core/podlistprocessor. */
#include "engine/autoscaling/cluster_autoscaler/internal.h"
#include "engine/autoscaling/pod_prefetch.h"
#include "engine/model/deferred_labels.h"
#include "engine/model/pod_resources.h"

/* More pods are likely to follow a pod that is younger than this. */
#define NEW_POD_AGE (2 * SECOND)
#define NEW_GPU_POD_AGE (30 * SECOND)

/* The scheduler's default maximum backoff, within which pending pods try a new node. */
#define RETRY_DELAY (10 * SECOND)

/* Even, so that it differs from every key of update_group_limits. */
#define HALTED_AVAILABILITY_KEY 2

enum {
    MIN_HASH_SLOT_COUNT = 8,
};

struct candidate {
    struct unbound_pod *entry;
    uint32_t group_index;
    int32_t priority;
    uint64_t sort_key;
};

struct candidates {
    VECTOR(struct candidate) list;
};

/* The creation times of the oldest pod and of the oldest GPU pod; NEVER if there is none. */
struct oldest_pods {
    int64_t any, gpu;
};

static bool is_unschedulable(const struct autoscaler *autoscaler, const struct pod *pod)
{
    return pod->status == POD_PENDING && pod->attempts && !pod->node &&
           (!autoscaler->api->cluster->nominations.nodes.count ||
            !scheduler_is_pod_nominated(autoscaler->api->scheduler, pod)) &&
           pod_priority(pod) >= autoscaler->settings->expendable_priority_cutoff;
}

static int64_t get_scale_up_delay(const struct autoscaler *autoscaler, const struct pod *pod)
{
    int64_t delay = 0;
    symbol_t text =
        object_get_annotation(&pod->object->meta, ANNOTATION_PREFIX "pod-scale-up-delay");
    if (text && duration_parse(text, &delay) != NULL)
        delay = 0;
    return MAX(delay, autoscaler->settings->new_pod_scale_up_delay);
}

static struct unbound_pod make_unbound_pod(const struct autoscaler *autoscaler, struct pod *pod)
{
    struct unbound_pod entry = {.pod = pod,
                                .spec = pod->spec,
                                .created_at = get_creation_time(autoscaler->api, pod),
                                .name_draw = draw_for_name(autoscaler, pod_name(pod))};
    entry.interned_resources = pod_resources_intern(autoscaler->api->interner, pod->spec.resources);
    entry.scale_up_at = time_add(entry.created_at, get_scale_up_delay(autoscaler, pod));
    EACH (request, pod->requests)
        entry.requests_gpu |=
            request->resource->name == autoscaler->gpu_resource && request->to_fit > 0;
    return entry;
}

/* Returns true, and requests a scan for its end, if the scale-up delay of `entry` is running. */
static bool check_scale_up_delay(struct autoscaler *autoscaler, const struct unbound_pod *entry)
{
    if (entry->scale_up_at <= autoscaler->api->cluster->now)
        return false;
    request_scan(autoscaler, entry->scale_up_at);
    autoscaler->last_progress_time = MAX(autoscaler->last_progress_time, entry->scale_up_at);
    return true;
}

static void track_oldest(const struct unbound_pod *entry, struct oldest_pods *oldest)
{
    oldest->any = MIN(oldest->any, entry->created_at);
    if (entry->requests_gpu)
        oldest->gpu = MIN(oldest->gpu, entry->created_at);
}

static const char *describe_limit(const struct scan *scan, const struct group_state *group)
{
    if (group->health == GROUP_IN_ZONE_OUTAGE)
        return "every node of its zone is unreachable";
    if (group->health == GROUP_TOO_MANY_UNREADY)
        return "too many of its nodes are unready";
    return get_total_free_count(scan) ? "max node group size reached"
                                      : "max total nodes in cluster reached";
}

/* Appends why the template of `group` does not take `pod`. */
static void append_rejection(struct scan *scan, struct group_state *group, const struct pod *pod,
                             struct string_buffer *out)
{
    struct cluster_transaction *transaction = &scan->simulator.transaction;
    uint32_t savepoint = cluster_transaction_savepoint(transaction);
    const struct node *node = add_template_node(scan, group);
    struct filter_failures failures = {0};
    inspect_filters(scan->autoscaler->api->scheduler, cluster_transaction_add_pod(transaction, pod),
                    node, &failures);
    EACH_IN (failure, &failures.list)
        string_buffer_printf(out, "%s%s", failure == failures.list.items ? "" : ", ",
                             failure->reason);
    if (!failures.list.count)
        string_buffer_append(out, describe_limit(scan, group));
    VECTOR_FREE(&failures.list);
    cluster_transaction_rollback_to(transaction, savepoint);
}

static symbol_t describe_rejections(struct scan *scan, const struct pod *pod)
{
    struct string_buffer text = {0};
    EACH_IN (group, &scan->autoscaler->groups) {
        const struct symbols *zones = group->pool->zones;
        string_buffer_printf(&text, "%spool %s%s%s: ", string_buffer_length(&text) ? "; " : "",
                             group->pool->name, zones ? " in " : "",
                             zones ? zones->items[group->id.zone] : "");
        append_rejection(scan, group, pod, &text);
    }
    symbol_t message = intern_string(scan->autoscaler->api->interner, string_buffer_get(&text));
    string_buffer_free(&text);
    return message;
}

static uint64_t get_report_key(const struct scan *scan, const struct unbound_pod *entry)
{
    return entry->matches_no_template ? 1 : scan->availability_key;
}

void report_no_pool(struct scan *scan, struct unbound_pod *entry, symbol_t *cached_message)
{
    uint64_t key = get_report_key(scan, entry);
    if (entry->reported_key == key || entry->pod->status != POD_PENDING)
        return;
    entry->reported_key = key;
    struct apiserver *api = scan->autoscaler->api;
    if (!*cached_message)
        *cached_message = describe_rejections(scan, entry->pod);
    record_node_decision(
        api, &(struct node_decision){
                 .autoscaler = AUTOSCALER_NAME,
                 .action = "no-pool",
                 .pod = apiserver_format_message(api, "%s/%s", pod_namespace(entry->pod),
                                                 pod_name(entry->pod)),
                 .reason = "NotTriggerScaleUp",
                 .message = *cached_message,
             });
}

void report_halted_pods(struct scan *scan)
{
    struct autoscaler *autoscaler = scan->autoscaler;
    symbol_t message = intern_string(autoscaler->api->interner, HALTED_MESSAGE);
    scan->availability_key = HALTED_AVAILABILITY_KEY;
    UNBOUND_PODS_UPDATE(&autoscaler->unbound_pods, autoscaler->api);
    EACH_IN (entry, &autoscaler->unbound_pods.entries)
        if (is_unschedulable(autoscaler, entry->pod))
            report_no_pool(scan, entry, &message);
}

static void update_template_match(struct scan *scan, struct unbound_pod *entry)
{
    if (entry->has_template_match)
        return;
    entry->has_template_match = true;
    entry->matches_no_template = !matches_any_template(scan, entry->pod);
    entry->reported_key = 0;
}

/* Lists the unschedulable pods that a new node could help, and reports the others. */
static void list_candidates(struct scan *scan, bool needs_packing, struct candidates *out,
                            struct oldest_pods *oldest)
{
    struct autoscaler *autoscaler = scan->autoscaler;
    const struct pod *described_pod = NULL;
    symbol_t message = NULL;
    EACH_IN (entry, &autoscaler->unbound_pods.entries) {
        if (entry->pod->node)
            mark_node_transient(autoscaler, entry->pod->node);
        if (!is_unschedulable(autoscaler, entry->pod))
            continue;
        if (memcmp(&entry->spec, &entry->pod->spec, sizeof entry->spec) != 0)
            *entry = make_unbound_pod(autoscaler, entry->pod);
        if (check_scale_up_delay(autoscaler, entry))
            continue;
        update_template_match(scan, entry);
        if (needs_packing && !entry->matches_no_template) {
            VECTOR_PUSH(&out->list, (struct candidate){.entry = entry});
            continue;
        }
        track_oldest(entry, oldest);
        /* A booting node may still take the pod. */
        if (!entry->matches_no_template && node_pools_get_booting(autoscaler->api)->nodes.count)
            continue;
        if (entry->reported_key == get_report_key(scan, entry))
            continue;
        if (!described_pod || !pods_are_equivalent(entry->pod, described_pod))
            message = NULL;
        described_pod = entry->pod;
        report_no_pool(scan, entry, &message);
    }
}

/* The pods that a deletion has yet to evict will need a node too. */
static void list_draining_pods(struct scan *scan, struct candidates *out)
{
    EACH_IN (deletion, &scan->autoscaler->deletions)
        EACH_IN (pod, &(*deletion)->node->pods)
            if (pod_uses_node(*pod) && !(*pod)->terminating)
                VECTOR_PUSH(&scan->draining_pods, make_unbound_pod(scan->autoscaler, *pod));
    EACH_IN (entry, &scan->draining_pods) {
        VECTOR_PUSH(&out->list, (struct candidate){.entry = entry});
        cluster_transaction_unbind_pod(&scan->simulator.transaction, entry->pod);
    }
}

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    if (a->priority != b->priority)
        return COMPARE(b->priority, a->priority);
    return a->sort_key != b->sort_key ? COMPARE(a->sort_key, b->sort_key)
                                      : COMPARE(a->entry->pod->id, b->entry->pod->id);
}

/* Returns a map key that is equal for pods with the same namespace and labels. */
static const void *get_labels_key(const struct pod *pod)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the key is never dereferenced
    return (const void *)((uintptr_t)pod->class ^ deferred_labels_hash(pod->labels, pod->object));
}

/* Assigns each of `candidates` a pod group, and sorts them by priority and then randomly. */
static void group_and_sort(struct scan *scan, struct candidates *candidates, uint64_t order_key)
{
    struct map exemplars = {0};
    EACH_IN (candidate, &candidates->list) {
        const struct pod *pod = candidate->entry->pod;
        const struct pod_resources *resources = candidate->entry->interned_resources;
        const struct candidate *exemplar = map_get(&exemplars, get_labels_key(pod), resources);
        if (!exemplar || !pods_have_equal_constraints(pod, exemplar->entry->pod)) {
            candidate->group_index = scan->pending.entries.count;
            VECTOR_PUSH(&scan->pending.entries, (struct pod_group_entry){0});
            map_put(&exemplars, get_labels_key(pod), resources, candidate);
        } else {
            candidate->group_index = exemplar->group_index;
        }
        candidate->priority = pod_priority(pod);
        candidate->sort_key = hash_mix(candidate->entry->name_draw, order_key);
    }
    map_free(&exemplars);
    VECTOR_SORT(&candidates->list, compare_candidates);
}

/* Returns the nodes of `scan` in random slots of a table that is sized as a Go map, whose empty
 * slots are NULL. Upstream iterates over such a map for each pod, from a random slot, so a node
 * that follows empty slots or full nodes gets more pods than others. */
static struct node_ring build_node_table(const struct scan *scan, uint64_t order_key)
{
    uint32_t node_count = scan->ring.nodes.count;
    uint32_t slot_count = MIN_HASH_SLOT_COUNT;
    while (node_count > MAX(slot_count / 8 * 7, MIN_HASH_SLOT_COUNT))
        slot_count *= 2;
    struct random random = {hash_mix(draw_for_name(scan->autoscaler, "nodes"), order_key)};
    struct node_ring table = {0};
    VECTOR_RESERVE(&table.nodes, slot_count);
    for (uint32_t index = 0; index < slot_count; index++) {
        VECTOR_PUSH(&table.nodes, NULL);
        uint32_t slot = random_below(&random, index + 1);
        table.nodes.items[index] = table.nodes.items[slot];
        table.nodes.items[slot] = index < node_count ? scan->ring.nodes.items[index] : NULL;
    }
    return table;
}

static ALWAYS_INLINE void prefetch_candidates(const struct candidates *candidates, uint32_t index)
{
    if (index + POD_LINK_COUNT + 1 >= candidates->list.count)
        return;
    const struct candidate *next = &candidates->list.items[index];
    __builtin_prefetch(next[POD_LINK_COUNT + 1].entry);
    for (int link = 0; link < POD_LINK_COUNT; link++)
        prefetch_pod_link(next[POD_LINK_COUNT - link].entry->pod, link);
}

/* Places `candidates` on the existing and booting nodes, and keeps the rest in `scan->pending`. */
static void filter_out_schedulable(struct scan *scan, struct candidates *candidates,
                                   struct oldest_pods *oldest)
{
    struct autoscaler *autoscaler = scan->autoscaler;
    /* While nodes boot, every scan packs them in another order, and may find that they do not
     * suffice. */
    uint64_t order_key = autoscaler->scale_up_count;
    if (node_pools_get_booting(autoscaler->api)->nodes.count) {
        order_key = (uint64_t)autoscaler->api->cluster->now;
        request_scan(autoscaler, autoscaler->api->cluster->now);
    }
    group_and_sort(scan, candidates, order_key);
    add_booting_nodes(scan);
    struct node_ring table = build_node_table(scan, order_key);
    struct capacity_cache cache = {0};
    table.cache = &cache;
    EACH_IN (candidate, &candidates->list) {
        prefetch_candidates(candidates, (uint32_t)(candidate - candidates->list.items));
        struct pod *pod = candidate->entry->pod;
        struct pod_group_entry *group = &VECTOR_AT(&scan->pending.entries, candidate->group_index);
        table.next_index = (uint32_t)(candidate->sort_key % table.nodes.count);
        const struct node *node = place_with_hint(scan, pod, &autoscaler->pending_hints,
                                                  group->fits_no_node ? NULL : &table);
        if (!node) {
            group->fits_no_node = true;
            VECTOR_PUSH(&group->members, candidate->entry);
            track_oldest(candidate->entry, oldest);
        } else if (!node->simulated) {
            mark_node_transient(autoscaler, node);
            map_put(&scan->placed_pods, pod->object, NULL, pod);
        }
    }
    capacity_cache_free(&cache);
    VECTOR_FREE(&table.nodes);
    uint32_t kept_count = 0;
    EACH_IN (group, &scan->pending.entries)
        if (group->members.count)
            scan->pending.entries.items[kept_count++] = *group;
    scan->pending.entries.count = kept_count;
}

/* Returns false if packing the pending pods can change nothing: no group can grow, and the
 * scheduler has tried them on every node. */
static bool check_packing_needed(struct scan *scan)
{
    struct autoscaler *autoscaler = scan->autoscaler;
    if (update_group_limits(scan))
        return true;
    int64_t retried_at = time_add(autoscaler->last_node_added_time, RETRY_DELAY);
    if (retried_at <= autoscaler->api->cluster->now)
        return false;
    request_scan(autoscaler, retried_at);
    return true;
}

void find_pending_pods(struct scan *scan)
{
    struct autoscaler *autoscaler = scan->autoscaler;
    struct candidates candidates = {0};
    struct oldest_pods oldest = {NEVER, NEVER};
    bool has_pending_pods = scheduler_get_pending_count(autoscaler->api->scheduler) > 0;
    bool needs_packing =
        (has_pending_pods || autoscaler->deletions.count) && check_packing_needed(scan);
    if (has_pending_pods) {
        UNBOUND_PODS_UPDATE(&autoscaler->unbound_pods, autoscaler->api);
        list_candidates(scan, needs_packing, &candidates, &oldest);
    }
    list_draining_pods(scan, &candidates);
    if (candidates.list.count)
        filter_out_schedulable(scan, &candidates, &oldest);
    VECTOR_FREE(&candidates.list);
    rotate_hints(autoscaler, &autoscaler->pending_hints);
    if (oldest.any == NEVER)
        return;
    int64_t old_at = time_add(oldest.any, NEW_POD_AGE);
    if (oldest.gpu != NEVER)
        old_at = MAX(old_at, time_add(oldest.gpu, NEW_GPU_POD_AGE));
    scan->has_only_new_pods = old_at > autoscaler->api->cluster->now;
    if (scan->has_only_new_pods)
        request_scan(autoscaler, old_at);
}
