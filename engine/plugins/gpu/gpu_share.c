/* GpuShare places pods that request a fraction of one GPU or whole GPUs, and selects their devices.
 * Its scores are in gpu_policies.c. */
#include "engine/base/random.h"
#include "engine/plugins/gpu/fragmentation_table.h"
#include "engine/plugins/registry.h"

#include <math.h>

enum {
    MAX_CACHED_SCORES = 1 << 20,
    MAX_CACHED_SHAPES = 512,
};

static const struct reason too_few_gpus = {"node(s) had too few GPUs", .unresolvable = true};
static const struct reason wrong_model = {"node(s) didn't match Pod's GPU model",
                                          .unresolvable = true};
static const struct reason insufficient_share = {.text = "Insufficient GPU share"};

static const struct gpu_request no_gpu;

/* Valid until the node's devices or free cpu change. A placement invalidates only one node. */
struct cached_score {
    double free_cpu;
    int32_t version;
    int32_t score;
    uint64_t shape_id; /* makes the reuse of a row for another shape free */
};

/* Avoids the lookup of a node's devices while their `version` stays the same. */
struct cached_devices {
    const struct devices *devices;
    int32_t version;
};

/* The cached scores, by node position, for pods with equal requests. */
struct shape_scores {
    const struct gpu_request *request;
    double cpu; /* INFINITY for any; see score_by_policy */
    uint64_t id;
    VECTOR(struct cached_score) scores;
};

/* The devices that are simulated as allocated to a nominated pod. */
struct nominated_allocation {
    const struct pod *pod;
    uint64_t chosen;
};

struct state {
    struct cluster *cluster;
    enum gpu_policy policy;
    const struct typical_pods *typical_pods;

    const struct gpu_columns *columns;
    const uint64_t *model_nodes; /* NULL for all nodes */

    int32_t simulated_usage[MAX_GPUS_PER_NODE]; /* by device: milli-GPUs added by add_remove_pod */
    VECTOR(struct nominated_allocation) nominated_allocations;

    struct shape_scores shapes[MAX_CACHED_SHAPES];
    uint32_t shape_count, next_eviction;
    uint64_t last_shape_id;
    VECTOR(struct cached_devices) devices_by_position;
    struct fragmentation_table fragmentation; /* open only under GPU_FGD */
};

static void open_plugin(void *opaque, const void *opaque_args, struct cluster *cluster)
{
    struct state *state = opaque;
    const struct gpu_share_args *args = opaque_args;
    state->cluster = cluster;
    state->policy = args->policy;
    state->typical_pods = args->typical_pods ? args->typical_pods : cluster->gpus->workload;
    if (state->policy == GPU_FGD)
        fragmentation_table_open(&state->fragmentation, state->typical_pods);
}

static void close_plugin(void *opaque)
{
    struct state *state = opaque;
    VECTOR_FREE(&state->nominated_allocations);
    VECTOR_FREE(&state->devices_by_position);
    fragmentation_table_close(&state->fragmentation);
    for (uint32_t i = 0; i < state->shape_count; i++)
        VECTOR_FREE(&state->shapes[i].scores);
}

/* Filtering */

static const uint64_t *get_model_nodes(struct cluster *cluster, const struct symbols *models)
{
    bool is_new_entry;
    uint64_t *set = node_cache_get_set(cluster, models, &wrong_model, &is_new_entry);
    for (int position = 0; is_new_entry && position < cluster->node_count; position++)
        if (symbols_contain(
                models, gpus_get_node_devices(cluster, cluster->columns.nodes[position])->model))
            bitset_set(set, position);
    return set;
}

static enum pre_filter_status pre_filter(void *opaque, struct cycle *cycle)
{
    struct state *state = opaque;
    const struct gpu_request *request = cycle->pod->spec.rules->gpu;
    if (!request)
        return PRE_FILTER_SKIP;
    state->columns = gpus_get_columns(cycle->cluster);
    state->model_nodes = request->models ? get_model_nodes(cycle->cluster, request->models) : NULL;
    return PRE_FILTER_SUCCESS;
}

static struct devices get_simulated_devices(const struct state *state, const struct node *node)
{
    struct devices devices = *gpus_get_node_devices(state->cluster, node);
    for (int i = 0; i < devices.count; i++)
        devices.free[i] -= state->simulated_usage[i];
    return devices;
}

static ALWAYS_INLINE uint64_t get_nodes_below(const int32_t *column, int32_t requested,
                                              struct span span)
{
    column += span.first;
    if (span.count == 1)
        return *column < requested;
    uint64_t mask = 0;
    for (uint64_t i = 0; i < WORD_BITS; i++)
        mask |= (uint64_t)(column[i] < requested) << i;
    return mask & span.nodes;
}

VECTORISED static void filter_nodes(void *opaque, struct cycle *cycle, struct span span,
                                    struct filter_result *result)
{
    const struct state *state = opaque;
    const struct gpu_request *request = cycle->pod->spec.rules->gpu;
    uint64_t full;
    if (span.count == 1) {
        struct devices devices =
            get_simulated_devices(state, cycle->cluster->columns.nodes[span.first]);
        full = devices_count_fitting(&devices, request->milli) < request->count;
    } else if (request->count == 1) {
        full = get_nodes_below(state->columns->max_free, request->milli, span);
    } else {
        full = get_nodes_below(state->columns->idle_count, request->count, span);
    }
    if (full)
        filter_result_reject(result, &too_few_gpus,
                             get_nodes_below(state->columns->count, request->count, span));
    filter_result_reject(result, &wrong_model,
                         span_exclude_set(span, state->model_nodes) & ~result->rejected);
    filter_result_reject(result, &insufficient_share, full & ~result->rejected);
}

/* Selects devices for `nominated_pod` as if the terminating pods of `node` were gone. */
static uint64_t allocate_for_nominated_pod(struct state *state, const struct pod *nominated_pod,
                                           const struct node *node)
{
    struct devices devices = get_simulated_devices(state, node);
    EACH_IN (pod, &node->pods)
        if ((*pod)->terminating && (*pod)->spec.rules->gpu)
            devices_allocate(&devices, gpus_get_pod_devices(state->cluster, *pod),
                             (*pod)->spec.rules->gpu->milli, -1);
    uint64_t chosen = devices_select_best_fit(&devices, nominated_pod->spec.rules->gpu);
    VECTOR_PUSH(&state->nominated_allocations,
                (struct nominated_allocation){nominated_pod, chosen});
    return chosen;
}

static uint64_t release_for_nominated_pod(struct state *state, const struct pod *nominated_pod)
{
    uint32_t index = 0;
    while (state->nominated_allocations.items[index].pod != nominated_pod)
        index++;
    uint64_t chosen = state->nominated_allocations.items[index].chosen;
    VECTOR_REMOVE_AT(&state->nominated_allocations, index);
    return chosen;
}

static void add_remove_pod(void *opaque, struct cycle *cycle, const struct pod *pod,
                           const struct node *node, int sign)
{
    struct state *state = opaque;
    const struct gpu_request *request = pod->spec.rules->gpu;
    if (!request)
        return;
    uint64_t chosen;
    if (pod->node)
        chosen = gpus_get_pod_devices(cycle->cluster, pod);
    else
        chosen = sign > 0 ? allocate_for_nominated_pod(state, pod, node)
                          : release_for_nominated_pod(state, pod);
    EACH_BIT (device, chosen)
        state->simulated_usage[device] += sign * request->milli;
}

static bool get_queueing_hint(void *state, struct cluster *cluster, const struct pod *pod,
                              const struct cluster_event *event)
{
    (void)state;
    if (event->kind == CLUSTER_EVENT_POD_DELETED)
        return event->pod->spec.rules->gpu;
    return gpus_get_node_devices(cluster, event->node)->count >= pod->spec.rules->gpu->count;
}

/* Scoring */

/* Returns a candidate for `pod` with the node fields unset. */
static struct gpu_candidate make_candidate(const struct state *state, const struct pod *pod)
{
    return (struct gpu_candidate){
        .request = pod->spec.rules->gpu ? pod->spec.rules->gpu : &no_gpu,
        .cpu = pod->requests->items[SLOT_CPU].requested,
        .typical_pods = state->typical_pods,
    };
}

static uint32_t get_random_value(const struct cycle *cycle)
{
    const struct pod *pod = cycle->pod;
    uint64_t key = hash_mix(hash_string(pod_namespace(pod)), hash_string(pod_name(pod)));
    return (uint32_t)hash_mix(hash_mix(key, cycle->cluster->seed), pod->attempts);
}

/* Returns the cache row for `request` and `cpu`, without evicting `kept`. An entry's `version`
 * identifies its node, so reordering nodes needs no invalidation. */
static struct shape_scores *get_shape_scores(struct state *state, const struct gpu_request *request,
                                             double cpu, const struct shape_scores *kept)
{
    uint32_t nodes = (uint32_t)state->cluster->node_count;
    struct shape_scores *shape = state->shapes;
    struct shape_scores *end = shape + state->shape_count;
    while (shape < end && (shape->request != request || shape->cpu != cpu))
        shape++;
    if (shape == end) {
        if (state->shape_count < 2 ||
            state->shape_count < MIN(MAX_CACHED_SHAPES, MAX_CACHED_SCORES / nodes))
            state->shape_count++;
        else
            while (shape == end || shape == kept)
                shape = &state->shapes[state->next_eviction++ % state->shape_count];
        shape->request = request;
        shape->cpu = cpu;
        shape->id = ++state->last_shape_id;
    }
    VECTOR_RESERVE(&shape->scores, nodes);
    while (shape->scores.count < nodes)
        shape->scores.items[shape->scores.count++] = (struct cached_score){0};
    while (state->devices_by_position.count < nodes)
        VECTOR_PUSH(&state->devices_by_position, (struct cached_devices){0});
    return shape;
}

static bool uses_fragmentation_table(const struct state *state, const struct cycle *cycle)
{
    return state->policy == GPU_FGD && !cycle->disable_shortcuts;
}

static int32_t score_candidate(struct state *state, const struct cycle *cycle,
                               const struct gpu_candidate *candidate)
{
    int32_t score = uses_fragmentation_table(state, cycle)
                        ? fragmentation_table_score_node(&state->fragmentation, candidate)
                        : -1;
    return score >= 0 ? score : gpu_policy_score_node(state->policy, candidate);
}

static const struct devices *get_devices(struct state *state, int position, int32_t version)
{
    struct cached_devices *cached = &state->devices_by_position.items[position];
    if (cached->version != version)
        *cached = (struct cached_devices){
            gpus_get_node_devices(state->cluster, state->cluster->columns.nodes[position]),
            version};
    return cached->devices;
}

/* Returns the score of the node at `position`, which has `free_cpu`, through the cache of `shape`.
 */
static ALWAYS_INLINE int32_t get_score(struct state *state, const struct cycle *cycle,
                                       const struct shape_scores *shape, int position,
                                       int32_t version, double free_cpu)
{
    struct cached_score *entry = &shape->scores.items[position];
    if (entry->shape_id == shape->id && entry->version == version && entry->free_cpu == free_cpu &&
        !cycle->disable_shortcuts)
        return entry->score;
    struct gpu_candidate candidate = make_candidate(state, cycle->pod);
    candidate.node = state->cluster->columns.nodes[position];
    candidate.devices = get_devices(state, position, version);
    candidate.free_cpu = free_cpu;
    *entry = (struct cached_score){free_cpu, version, score_candidate(state, cycle, &candidate),
                                   shape->id};
    return entry->score;
}

/* FGD compares free cpu only with that of the typical pods. On a node that has enough for all of
 * them, pods that differ only in cpu have equal scores, and share a cache row. */
static void score_by_policy(struct state *state, const struct cycle *cycle,
                            const struct score_batch *batch, int32_t *scores)
{
    struct gpu_candidate pod = make_candidate(state, cycle->pod);
    const struct resource *cpu = state->cluster->columns.resources.items[SLOT_CPU];
    const int32_t *versions = gpus_get_columns(state->cluster)->generation;
    const int32_t *mask = score_batch_get_mask(batch);
    double sufficient_cpu = uses_fragmentation_table(state, cycle)
                                ? fragmentation_table_get_max_cpu(&state->fragmentation) + pod.cpu
                                : INFINITY;
    const struct shape_scores *any_cpu_shape = NULL;
    const struct shape_scores *exact_shape = NULL;
    for (int lane = 0; lane < batch->lanes; lane++) {
        if (!mask[lane])
            continue;
        int position = batch->position[lane];
        double free_cpu = cpu->allocatable[position] - cpu->requested[position];
        if (free_cpu >= sufficient_cpu) {
            if (!any_cpu_shape)
                any_cpu_shape = get_shape_scores(state, pod.request, INFINITY, exact_shape);
            scores[lane] =
                get_score(state, cycle, any_cpu_shape, position, versions[position], INFINITY);
        } else {
            if (!exact_shape)
                exact_shape = get_shape_scores(state, pod.request, pod.cpu, any_cpu_shape);
            scores[lane] =
                get_score(state, cycle, exact_shape, position, versions[position], free_cpu);
        }
    }
}

VECTORISED static void rescale_scores(struct score_range range, const struct score_batch *batch,
                                      int32_t *restrict scores)
{
    const int32_t *feasible = score_batch_get_mask(batch);
    double width = MAX(range.high - range.low, 1);
    for (int lane = 0, lanes = score_batch_get_lane_count(batch); lane < lanes; lane++)
        scores[lane] = (int32_t)(((scores[lane] - range.low) & feasible[lane]) * 100.0 / width);
}

static void score_random_node(const struct score_batch *batch, uint32_t random_value,
                              int32_t *scores)
{
    uint32_t skip_count = random_value % (uint32_t)batch->node_count;
    int lane = 0;
    while (!score_batch_is_feasible(batch, lane) || skip_count--)
        lane++;
    scores[lane] = MAX_SCORE;
}

static enum score_status score_nodes(void *opaque, struct cycle *cycle,
                                     const struct score_batch *batch, int32_t *scores)
{
    struct state *state = opaque;
    if (state->policy == GPU_RANDOM)
        score_random_node(batch, get_random_value(cycle), scores);
    else
        score_by_policy(state, cycle, batch, scores);
    if (state->policy == GPU_BEST_FIT)
        rescale_scores(score_batch_get_range(batch, score_batch_get_mask(batch), scores), batch,
                       scores);
    return SCORE_PER_NODE;
}

/* Reserve and Unreserve */

static void add_remove_nominated_pods(struct state *state, struct cycle *cycle,
                                      const struct node *node, int sign)
{
    EACH_IN (nominated_pod, &node->nominated_pods)
        if (*nominated_pod != cycle->pod &&
            pod_priority(*nominated_pod) >= pod_priority(cycle->pod))
            add_remove_pod(state, cycle, *nominated_pod, node, sign);
}

/* Replaces the cluster's best-fit allocation, which ignores the policy and nominated pods. */
static enum plugin_status reserve_devices(void *opaque, struct cycle *cycle, struct node *node)
{
    struct state *state = opaque;
    const struct resource *cpu = cycle->cluster->columns.resources.items[SLOT_CPU];
    add_remove_pod(state, cycle, cycle->pod, node, -1);
    add_remove_nominated_pods(state, cycle, node, +1);
    struct devices devices = get_simulated_devices(state, node);
    add_remove_nominated_pods(state, cycle, node, -1);
    add_remove_pod(state, cycle, cycle->pod, node, +1);

    struct gpu_candidate candidate = make_candidate(state, cycle->pod);
    candidate.node = node;
    candidate.devices = &devices;
    candidate.free_cpu =
        cpu->allocatable[node->position] - cpu->requested[node->position] + candidate.cpu;
    uint64_t chosen = uses_fragmentation_table(state, cycle)
                          ? fragmentation_table_choose_devices(&state->fragmentation, &candidate)
                          : 0;
    if (!chosen)
        chosen = gpu_policy_choose_devices(state->policy, &candidate,
                                           (uint32_t)hash_mix(get_random_value(cycle), 0));
    gpus_move_pod(cycle->cluster, cycle->pod, chosen);
    return PLUGIN_SUCCESS;
}

static void unreserve_devices(void *opaque, const struct pod *pod)
{
    struct state *state = opaque;
    if (pod->spec.rules->gpu)
        gpus_move_pod(state->cluster, pod, 0);
}

static const char *get_unsupported_reason(const struct pod_rules *rules, bool is_enabled)
{
    if (!rules->gpu || is_enabled)
        return NULL;
    return "it asks for GPUs in alibabacloud.com/ annotations, and its profile lacks the "
           "filter plugin GpuShare";
}

const struct plugin plugin_gpu_share = {
    .name = "GpuShare",
    .points = AT(PRE_FILTER) | AT(FILTER) | AT(SCORE) | AT(RESERVE),
    .state_size = sizeof(struct state),
    .open = open_plugin,
    .close = close_plugin,
    .pre_filter = pre_filter,
    .filter = filter_nodes,
    .add_remove_pod = add_remove_pod,
    .score = score_nodes,
    .reserve = reserve_devices,
    .unreserve = unreserve_devices,
    .get_unsupported_reason = get_unsupported_reason,
    .events_to_register = CLUSTER_EVENT_NODE_ADDED | CLUSTER_EVENT_NODE_ALLOCATABLE |
                          CLUSTER_EVENT_NODE_LABELS | CLUSTER_EVENT_POD_DELETED,
    .queueing_hint = get_queueing_hint,
    .needs_typical_pods = true,
};
