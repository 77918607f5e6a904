/* DynamicResources allocates devices to the resource claims of a pod, and keeps the pod on the
 * nodes where its allocated claims are available. Preemption never frees devices.
 *
 * Upstream: framework/plugins/dynamicresources. */
#include "engine/cluster/dra/selectors.h"
#include "engine/plugins/dra/explain.h"
#include "engine/plugins/dra/result_cache.h"
#include "engine/plugins/registry.h"

static const struct reason cannot_allocate = {"cannot allocate all claims", true};
static const struct reason invalid_pools = {"invalid resource pools were encountered", true};
static const struct reason timed_out = {"timed out trying to allocate devices", true};
static const struct reason not_available = {"resourceclaim not available on the node", true};

struct allocated_claim {
    struct resource_claim *claim;
    bool is_unavailable; /* on a node that the filter has evaluated */
};

struct state {
    struct cluster *cluster;
    struct result_cache cache;
    struct string_buffer hint_message;
    bool has_seen_unusable_claim; /* check_claims_exist has failed for some pod */

    /* Of the current cycle. */
    bool has_claims;            /* PreFilter has accepted them */
    struct allocator allocator; /* has the unallocated claims */
    struct allocation_results *results;
    VECTOR(struct allocated_claim) allocated;
    struct resource_claim *idle_claim; /* PostFilter deallocates it */
};

static void open_plugin(void *opaque, const void *args, struct cluster *cluster)
{
    (void)args;
    struct state *state = opaque;
    state->allocator.cluster = state->cluster = cluster;
}

static void close_plugin(void *opaque)
{
    struct state *state = opaque;
    result_cache_free(&state->cache);
    string_buffer_free(&state->hint_message);
    allocator_free(&state->allocator);
    VECTOR_FREE(&state->allocated);
}

/* PreEnqueue and PreFilter */

static bool is_owned_by_pod(const struct resource_claim *claim, const struct pod *pod)
{
    const struct owner *owner = claim->object ? claim->object->meta.owner : NULL;
    return claim->is_generated ||
           (owner && owner->kind == KIND_POD && owner->name == pod_name(pod));
}

/* Returns false and fills `message` unless each entry of spec.resourceClaims has a usable claim. */
static bool check_claims_exist(struct state *state, const struct pod *pod,
                               const struct pod_claims *claims, struct string_buffer *message)
{
    const struct pod_claim_refs *entries = pod->spec.rules->resource_claims;
    for (size_t i = 0; i < LIST_COUNT(entries); i++) {
        const struct resource_claim *claim = claims->items[i];
        if (!claim)
            continue;
        if (!claim->spec && claim->is_generated)
            string_buffer_printf(message, "pod \"%s/%s\": ResourceClaim not created yet",
                                 claim->namespace, pod_name(pod));
        else if (!claim->spec)
            string_buffer_printf(message, "could not find ResourceClaim \"%s/%s\"",
                                 claim->namespace, claim->name);
        else if (claim->is_deleting)
            string_buffer_printf(message, "resourceclaim \"%s\" is being deleted", claim->name);
        else if (entries->items[i].template_name && !is_owned_by_pod(claim, pod))
            string_buffer_printf(
                message, "ResourceClaim %s/%s was not created for pod %s/%s (pod is not owner)",
                claim->namespace, claim->name, claim->namespace, pod_name(pod));
        else
            continue;
        state->has_seen_unusable_claim = true;
        return false;
    }
    return true;
}

static bool pre_enqueue(void *opaque, const struct pod *pod, struct string_buffer *message)
{
    struct state *state = opaque;
    return !pod->spec.rules->resource_claims ||
           check_claims_exist(state, pod, dra_resolve_pod_claims(state->cluster, pod), message);
}

static enum pre_filter_status check_subrequest(struct cycle *cycle,
                                               const struct device_subrequest *subrequest)
{
    const struct device_class_object *class =
        dra_find_class(cycle->cluster->dra, subrequest->class_name);
    if (!class) {
        string_buffer_printf(&cycle->message, "request %s: device class %s does not exist",
                             subrequest->name, subrequest->class_name);
        return PRE_FILTER_REJECT;
    }
    const struct device_selector *in_class = device_selectors_find_unsupported(class->selectors);
    const struct device_selector *selector =
        in_class ? in_class : device_selectors_find_unsupported(subrequest->selectors);
    if (!selector)
        return PRE_FILTER_SUCCESS;
    string_buffer_printf(&cycle->message, "%s %s: " UNSUPPORTED_SELECTOR_PREFIX " %s",
                         in_class ? "class" : "request",
                         in_class ? class->meta.name : subrequest->name,
                         selector->unsupported_construct);
    cycle_mark_unsupported(cycle);
    return PRE_FILTER_ERROR;
}

static enum pre_filter_status add_claim(struct state *state, struct cycle *cycle,
                                        struct resource_claim *claim)
{
    /* The placeholders of a transaction never reach PreBind. */
    if (claim->reserving_pod && !cycle->cluster->transaction) {
        string_buffer_printf(&cycle->message,
                             "resource claim %s/%s is in the process of being allocated",
                             claim->namespace, claim->name);
        return PRE_FILTER_REJECT;
    }
    if (claim->allocation) {
        VECTOR_PUSH(&state->allocated, (struct allocated_claim){claim, false});
        return PRE_FILTER_SUCCESS;
    }
    VECTOR_PUSH(&state->allocator.claims, claim);
    EACH (request, claim->spec->requests)
        EACH (subrequest, request->subrequests) {
            enum pre_filter_status status = check_subrequest(cycle, subrequest);
            if (status != PRE_FILTER_SUCCESS)
                return status;
        }
    return PRE_FILTER_SUCCESS;
}

static enum pre_filter_status pre_filter(void *opaque, struct cycle *cycle)
{
    struct state *state = opaque;
    state->has_claims = false;
    if (!dra_pod_uses_devices(cycle->cluster, cycle->pod))
        return PRE_FILTER_SKIP;
    cycle->reads_objects = true;
    state->allocator.claims.count = state->allocated.count = 0;
    state->allocator.disable_shortcuts = cycle->disable_shortcuts;
    const struct pod_claims *claims = dra_resolve_pod_claims(cycle->cluster, cycle->pod);
    if (!check_claims_exist(state, cycle->pod, claims, &cycle->message))
        return PRE_FILTER_REJECT;
    EACH (claim, claims) {
        enum pre_filter_status status =
            *claim && (*claim)->spec ? add_claim(state, cycle, *claim) : PRE_FILTER_SUCCESS;
        if (status != PRE_FILTER_SUCCESS)
            return status;
    }
    state->results =
        state->allocator.claims.count ? result_cache_get(&state->cache, &state->allocator) : NULL;
    state->has_claims = state->results || state->allocated.count;
    return state->has_claims ? PRE_FILTER_SUCCESS : PRE_FILTER_SKIP;
}

/* Filter */

/* Ends the cycle with the error of the node at `position`. Messages are not cached, because they
 * name the pod's claims. */
static void report_error(struct state *state, struct cycle *cycle, int position)
{
    const struct node *node = cycle->cluster->columns.nodes[position];
    enum allocation_status status = state->results->statuses[position];
    cycle->failed = true;
    if (status == ALLOCATION_TIMEOUT) {
        string_buffer_printf(&cycle->message, "node %s: %s", node->name, timed_out.text);
        return;
    }
    allocator_search(&state->allocator, node);
    string_buffer_append(&cycle->message, string_buffer_get(&state->allocator.message));
    if (status == ALLOCATION_UNSUPPORTED)
        cycle_mark_unsupported(cycle);
}

static void reject_unallocatable(struct state *state, struct cycle *cycle, struct span span,
                                 struct filter_result *result)
{
    uint64_t failures = result_cache_find_failures(state->results, &state->allocator, span);
    EACH_BIT (bit, state->results->has_other_failures ? failures : 0) {
        int position = span.first + (int)bit;
        enum allocation_status status = state->results->statuses[position];
        if (status == ALLOCATION_INVALID_POOLS) {
            filter_result_reject(result, &invalid_pools, bit_mask((int)bit));
        } else if (status == ALLOCATION_TIMEOUT && !cycle->cluster->features->dra_timeout_error) {
            filter_result_reject(result, &timed_out, bit_mask((int)bit));
        } else if (status != ALLOCATION_NO_FIT) {
            report_error(state, cycle, position);
            return;
        }
    }
    filter_result_reject(result, &cannot_allocate, failures & ~result->rejected);
}

static uint64_t find_inaccessible_nodes(const struct cluster *cluster,
                                        const struct node_access *access, struct span span)
{
    if (!access->node_name)
        return span_exclude_set(span, node_set_match_selector(cluster, access->selector));
    const struct node *node = cluster_find_node(cluster, access->node_name);
    int offset = node ? node->position - span.first : -1;
    return offset >= 0 && offset < span.count ? span.nodes & ~bit_mask(offset) : span.nodes;
}

static void filter_nodes(void *opaque, struct cycle *cycle, struct span span,
                         struct filter_result *result)
{
    struct state *state = opaque;
    if (!state->has_claims)
        return;
    if (state->results)
        reject_unallocatable(state, cycle, span, result);
    span.nodes &= ~result->rejected;
    uint64_t unavailable = 0;
    EACH_IN (entry, &state->allocated) {
        uint64_t nodes =
            find_inaccessible_nodes(cycle->cluster, &entry->claim->allocation->access, span);
        entry->is_unavailable |= nodes != 0;
        unavailable |= nodes;
    }
    filter_result_reject(result, &not_available, unavailable);
}

static void explain_rejection(void *opaque, struct cycle *cycle, const struct node *node,
                              struct filter_failures *failures)
{
    (void)cycle;
    struct state *state = opaque;
    enum allocation_status status =
        state->results ? allocator_search(&state->allocator, node) : ALLOCATION_SUCCESS;
    if (status == ALLOCATION_NO_FIT || status == ALLOCATION_INVALID_POOLS)
        explain_failed_allocation(&state->allocator, node,
                                  status == ALLOCATION_NO_FIT ? &cannot_allocate : &invalid_pools,
                                  failures);
    EACH_IN (entry, &state->allocated)
        explain_allocated_claim(entry->claim, node, &not_available, failures);
}

/* PostFilter */

/* Upstream reads the state that PreFilter wrote, and fails if there is none. */
static enum plugin_status post_filter(void *opaque, struct cycle *cycle,
                                      const struct framework_handle *handle,
                                      struct post_filter_result *result)
{
    (void)handle, (void)result;
    struct state *state = opaque;
    state->idle_claim = NULL;
    if (!cycle->pre_filter_ran && cycle->cluster->features->dynamic_resource_allocation)
        return PLUGIN_ERROR;
    if (state->has_claims)
        EACH_IN (entry, &state->allocated)
            if (!state->idle_claim && entry->is_unavailable && !dra_count_consumers(entry->claim))
                state->idle_claim = entry->claim;
    return PLUGIN_UNSCHEDULABLE;
}

static void describe_post_filter(void *opaque, const struct cycle *cycle, struct string_buffer *out)
{
    const struct state *state = opaque;
    if (!cycle->cluster->features->dynamic_resource_allocation)
        string_buffer_append(out, "plugin disabled");
    else if (!cycle->pre_filter_ran)
        string_buffer_append(out, "not found");
    else if (state->idle_claim)
        string_buffer_append(out, "deallocation of ResourceClaim completed");
    else if (cycle->cluster->features->deallocation_message)
        string_buffer_append(out, state->has_claims ? "still not schedulable"
                                                    : "no new claims to deallocate");
}

static void commit_post_filter(void *opaque, const struct cycle *cycle)
{
    const struct state *state = opaque;
    if (state->idle_claim)
        dra_deallocate_claim(cycle->cluster, state->idle_claim);
}

/* Score */

static int32_t score_allocated_claims(const struct state *state)
{
    int32_t score = 0;
    EACH_IN (entry, &state->allocated) {
        const struct allocated_devices *devices = entry->claim->allocation->devices;
        EACH (device, devices)
            if (device == devices->items || device[-1].request != device->request)
                score += score_subrequest(entry->claim->spec, device->request);
    }
    return score;
}

static enum score_status score_nodes(void *opaque, struct cycle *cycle,
                                     const struct score_batch *batch, int32_t *scores)
{
    (void)cycle;
    const struct state *state = opaque;
    if (!state->has_claims || !state->results)
        return SCORE_UNIFORM;
    int32_t base = score_allocated_claims(state);
    for (int lane = 0; lane < batch->lanes; lane++)
        if (score_batch_is_feasible(batch, lane))
            scores[lane] = base + state->results->scores[batch->position[lane]];
    score_batch_normalize(batch, false, scores);
    return SCORE_PER_NODE;
}

/* Binding */

static enum plugin_status reserve_devices(void *opaque, struct cycle *cycle, struct node *node)
{
    (void)opaque, (void)node;
    if (dra_allocate_pod_claims(cycle->cluster, cycle->pod))
        return PLUGIN_SUCCESS;
    string_buffer_append(&cycle->message, "claim allocation not found for node");
    return PLUGIN_ERROR;
}

/* The tracker drops the pod's pending allocations when the pod leaves the node. */
static void unreserve_devices(void *state, const struct pod *pod)
{
    (void)state, (void)pod;
}

static enum plugin_status pre_bind(void *opaque, const struct pod *pod,
                                   struct string_buffer *message)
{
    const struct state *state = opaque;
    const struct pod_claims *claims = dra_find_pod_claims(state->cluster->dra, pod);
    if (!claims)
        return PLUGIN_SUCCESS;
    EACH (entry, claims) {
        const struct resource_claim *claim = *entry;
        if (claim && claim->is_deleting)
            string_buffer_printf(message, "claim %s/%s got deleted in the meantime",
                                 claim->namespace, claim->name);
        else if (claim && dra_count_consumers(claim) > MAX_CLAIM_CONSUMERS)
            string_buffer_printf(message,
                                 "add reservation to claim %s/%s: ResourceClaim.resource.k8s.io "
                                 "\"%s\" is invalid: status.reservedFor: Too many: %d: must have "
                                 "at most %d items",
                                 claim->namespace, claim->name, claim->name,
                                 MAX_CLAIM_CONSUMERS + 1, MAX_CLAIM_CONSUMERS);
        else
            continue;
        return PLUGIN_ERROR;
    }
    dra_confirm_pod_claims(state->cluster, pod);
    return PLUGIN_SUCCESS;
}

/* Queueing */

/* Requeues `pod` if its claims exist, and one of them has changed or any claim has lost its
 * devices. A template matters only to a gated pod. */
static bool get_queueing_hint(void *opaque, struct cluster *cluster, const struct pod *pod,
                              const struct cluster_event *event)
{
    struct state *state = opaque;
    if (event->kind != CLUSTER_EVENT_RESOURCE_CLAIM)
        return true;
    if (event->after && event->after->kind == KIND_RESOURCE_CLAIM_TEMPLATE)
        return pod->status == POD_GATED;
    const struct pod_claims *claims = dra_find_pod_claims(cluster->dra, pod);
    bool is_relevant = !event->after;
    EACH (claim, claims)
        is_relevant |= *claim && (const struct object *)(*claim)->object == event->after;
    string_buffer_clear(&state->hint_message);
    return is_relevant && (!claims || check_claims_exist(state, pod, claims, &state->hint_message));
}

/* A deallocation requeues every pod whose claims are usable. */
static bool hint_accepts_all_pods(const void *opaque, const struct cluster *cluster,
                                  const struct cluster_event *event)
{
    const struct state *state = opaque;
    return event->kind == CLUSTER_EVENT_RESOURCE_CLAIM && !event->after &&
           !state->has_seen_unusable_claim && !cluster->may_gate_again;
}

static unsigned sign_pod(const void *args, const struct pod *pod)
{
    (void)args;
    EACH (request, pod->requests)
        if (request->resource->is_device_backed && request->to_fit > 0)
            return 0;
    return pod->spec.rules->resource_claims ? 0 : SIGNATURE_EMPTY;
}

const struct plugin plugin_dynamic_resources = {
    .name = "DynamicResources",
    .gate = FEATURE_GATE(dynamic_resource_allocation),
    .points = AT(PRE_ENQUEUE) | AT(PRE_FILTER) | AT(FILTER) | AT(POST_FILTER) | AT(SCORE) |
              AT(RESERVE) | AT(PRE_BIND),
    .state_size = sizeof(struct state),
    .open = open_plugin,
    .close = close_plugin,
    .pre_enqueue = pre_enqueue,
    .pre_filter = pre_filter,
    .filter = filter_nodes,
    .explain = explain_rejection,
    .post_filter = post_filter,
    .describe_post_filter = describe_post_filter,
    .commit_post_filter = commit_post_filter,
    .score = score_nodes,
    .reserve = reserve_devices,
    .unreserve = unreserve_devices,
    .pre_bind = pre_bind,
    .events_to_register = CLUSTER_EVENT_NODE_ADDED | CLUSTER_EVENT_NODE_LABELS |
                          CLUSTER_EVENT_NODE_ALLOCATABLE | CLUSTER_EVENT_RESOURCE_CLAIM,
    .unconditional_events = CLUSTER_EVENT_DEVICES | CLUSTER_EVENT_DEVICE_CLASS,
    .queueing_hint = get_queueing_hint,
    .hint_accepts_all_pods = hint_accepts_all_pods,
    .sign_pod = sign_pod,
    .skip_is_static = true,
    .pre_enqueue_is_monotonic = true, /* deleting a claim sets cluster->may_gate_again */
};
