#include "engine/scheduler/trial_placement.h"

#include "engine/plugins/args.h"
#include "engine/plugins/registry.h"
#include "engine/scheduler/inspect.h"
#include "engine/scheduler/internal.h"

enum {
    /* After this many rejections, filtering every node at once is faster than one at a time. */
    MAX_SINGLE_NODE_CHECKS = 8,
    ALL_NODES_PERCENT = 100,
    NODE_HASH_BITS = 13,
    MAX_HASHED_NODES = 512,
};

struct reservation {
    const struct profile *profile;
    const struct pod *pod;
};

static void undo_reserve(struct cluster *cluster, const void *data)
{
    (void)cluster;
    const struct reservation *reservation = data;
    profile_run_unreserve(reservation->profile, reservation->pod);
}

/* Runs Reserve for the current cycle, and makes a rollback run Unreserve. */
static bool reserve_node(struct filter_state *filtering, struct node *node)
{
    const struct plugin_instance *failed_plugin;
    enum plugin_status status =
        profile_run_reserve(filtering->profile, &filtering->cycle, node, &failed_plugin);
    struct reservation reservation = {filtering->profile, filtering->cycle.pod};
    cluster_log_undo(filtering->cycle.cluster, undo_reserve, &reservation, sizeof reservation);
    return status == PLUGIN_SUCCESS;
}

struct node *scheduler_place_in_transaction(struct scheduler *scheduler,
                                            struct cluster_transaction *transaction,
                                            const struct pod *pod, const struct node *excluded_node,
                                            enum placement_mode mode)
{
    uint32_t savepoint = cluster_transaction_savepoint(transaction);
    struct pod *placeholder = cluster_transaction_add_pod(transaction, pod);
    struct node *node = inspect_find_oldest_feasible_node(scheduler, placeholder, excluded_node);
    if (node) {
        cluster_transaction_assume_pod(transaction, placeholder, node);
        if (mode == PLACEMENT_FILTER_ONLY || reserve_node(&scheduler->filtering, node))
            return node;
    }
    cluster_transaction_rollback_to(transaction, savepoint);
    return NULL;
}

static int hash_node(const struct node *node)
{
    return (int)(((uintptr_t)node * UINT64_C(0x9e3779b97f4a7c15)) >> (64 - NODE_HASH_BITS));
}

/* A node set for tests by address. If it has few nodes, their hashes rule out most others without
 * a cache miss on the node. */
struct hashed_node_set {
    const uint64_t *positions;
    uint64_t hashes[(1 << NODE_HASH_BITS) / WORD_BITS];
};

static void hash_node_set(struct hashed_node_set *set, const struct columns *columns,
                          const uint64_t *positions)
{
    set->positions = positions;
    memset(set->hashes, 0, sizeof set->hashes);
    int count = 0;
    for (int word = 0; count <= MAX_HASHED_NODES && word < bitset_word_count(columns->count);
         word++)
        EACH_BIT (bit, positions[word]) {
            bitset_set(set->hashes, hash_node(columns->nodes[word * WORD_BITS + (int)bit]));
            count++;
        }
    if (count > MAX_HASHED_NODES)
        memset(set->hashes, 0xff, sizeof set->hashes);
}

/* `node` may be NULL. */
static bool contains_node(const struct hashed_node_set *set, const struct node *node)
{
    return bitset_test(set->hashes, hash_node(node)) && node &&
           bitset_test(set->positions, node->position);
}

/* Returns the index of the first of `targets` that the cycle has found feasible, or their count. */
static uint32_t find_filtered_index(const struct filter_state *filtering,
                                    struct placement_targets targets)
{
    struct hashed_node_set feasible;
    hash_node_set(&feasible, &filtering->cycle.cluster->columns, filtering->feasible.items);
    for (uint32_t offset = 0; offset < targets.count; offset++) {
        uint32_t index = targets.start_index + offset;
        index -= index < targets.count ? 0 : targets.count;
        if (contains_node(&feasible, targets.nodes[index]))
            return index;
    }
    return targets.count;
}

/* The entries of a list of targets that are known to lack the capacity for `query`. */
struct full_set {
    VECTOR(uint64_t) bits;
    struct capacity_query query;
    int32_t priority;   /* of the last pod; a higher one ignores more nominated pods */
    int overflow_count; /* of the searches that met too many full entries */
};

void capacity_cache_free(struct capacity_cache *cache)
{
    EACH_ENTRY (entry, &cache->sets) {
        VECTOR_FREE(&((struct full_set *)entry->value)->bits);
        free(entry->value);
    }
    map_free(&cache->sets);
}

/* Returns NULL if the cycle cannot use a set: a filter that reads objects or outside state may fail
 * with an error on a node that the set would skip. */
static struct full_set *get_full_set(const struct filter_state *filtering,
                                     struct placement_targets targets)
{
    const struct cycle *cycle = &filtering->cycle;
    const struct plugin_instance *filter = filtering->profile->capacity_filter;
    if (!targets.cache || !filter || !filter->plugin->filter_word_run || cycle->reads_objects ||
        cycle->retry_policy != RETRY_CACHEABLE)
        return NULL;
    /* The `requests` of a placeholder are no key: they are freed, and their address is reused. */
    const struct pod_resources *resources = cycle->pod->spec.resources;
    struct full_set *set = map_get(&targets.cache->sets, filtering->profile, resources);
    if (!set) {
        set = memory_alloc_zeroed(1, sizeof *set);
        map_put(&targets.cache->sets, filtering->profile, resources, set);
    }
    set->query.requests = cycle->pod->requests;
    if (pod_priority(cycle->pod) > set->priority)
        set->bits.count = 0;
    set->priority = pod_priority(cycle->pod);
    while (set->bits.count <= targets.count / WORD_BITS)
        VECTOR_PUSH(&set->bits, 0);
    return set;
}

/* Returns the first index from `index` on that is not in `set`, or at least `end`. */
static uint32_t skip_full_entries(const struct full_set *set, uint32_t index, uint32_t end)
{
    for (; set && index < end; index += WORD_BITS - index % WORD_BITS) {
        uint64_t others = ~set->bits.items[index / WORD_BITS] >> index % WORD_BITS;
        if (others)
            return index + (uint32_t)__builtin_ctzll(others);
    }
    return index;
}

/* Adds the entry at `index`, which is `node`, to `set` and returns true if it lacks capacity. */
static bool record_if_full(const struct filter_state *filtering, struct full_set *set,
                           const struct node *node, uint32_t index)
{
    const struct plugin_instance *filter = filtering->profile->capacity_filter;
    bool is_full =
        !node || filter->plugin->lacks_capacity(filter->state, &set->query, &node->position, 1);
    if (is_full)
        bitset_set(set->bits.items, (int)index);
    return is_full;
}

/* Adds all `targets` that lack the capacity for the pod of the cycle to `set`. */
static void record_full_targets(struct filter_state *filtering, struct full_set *set,
                                struct placement_targets targets)
{
    const struct columns *columns = &filtering->cycle.cluster->columns;
    const struct plugin_instance *filter = filtering->profile->capacity_filter;
    int word_count = bitset_word_count(columns->count);
    uint64_t *positions =
        arena_alloc(&filtering->cycle.arena, (size_t)word_count * sizeof(uint64_t));
    for (int word = 0; word < word_count; word++)
        positions[word] = low_bit_mask(MIN(columns->count - word * WORD_BITS, WORD_BITS));
    filter->plugin->filter_word_run(filter->state, &filtering->cycle,
                                    (struct word_run){positions, 0, word_count});
    struct hashed_node_set with_capacity;
    hash_node_set(&with_capacity, columns, positions);
    for (uint32_t index = 0; index < targets.count; index++)
        if (!contains_node(&with_capacity, targets.nodes[index]))
            bitset_set(set->bits.items, (int)index);
}

/* Called when a search has met many full entries. Returns true if it may continue. Requests that
 * occur only once are not worth a pass over all `targets`. */
static bool handle_overflow(struct filter_state *filtering, struct full_set *set,
                            struct placement_targets targets)
{
    if (++set->overflow_count == 2)
        record_full_targets(filtering, set, targets);
    return set->overflow_count >= 2;
}

/* Tests the `targets` one at a time. Returns false if it has stopped because filtering every node
 * at once is faster; otherwise sets `*result` to the first feasible index, or to their count. */
static bool search_targets(struct filter_state *filtering, struct placement_targets targets,
                           uint32_t *result)
{
    struct full_set *set = get_full_set(filtering, targets);
    /* Without a score plugin, filtering stops at the first feasible node of the cluster. */
    bool is_limited = filtering->profile->at[POINT_SCORE].list.count;
    int check_budget = MAX_SINGLE_NODE_CHECKS;
    int full_count = 0;
    const uint32_t ranges[][2] = {{targets.start_index, targets.count}, {0, targets.start_index}};
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        uint32_t end = ranges[i][1];
        for (uint32_t index = ranges[i][0]; (index = skip_full_entries(set, index, end)) < end;
             index++) {
            if (is_limited && !check_budget)
                return false;
            const struct node *node = targets.nodes[index];
            if (set && record_if_full(filtering, set, node, index)) {
                if (is_limited && ++full_count == MAX_SINGLE_NODE_CHECKS &&
                    !handle_overflow(filtering, set, targets))
                    return false;
                continue;
            }
            *result = index;
            if (node && !filter_check_node(filtering, node, NULL).rejected &&
                !filtering->cycle.failed)
                return true;
            check_budget--;
        }
    }
    *result = targets.count;
    return true;
}

/* Returns the index of the first feasible of `targets` for the current cycle, or their count. */
static uint32_t find_feasible_index(struct filter_state *filtering,
                                    struct placement_targets targets)
{
    uint32_t index;
    if (search_targets(filtering, targets, &index))
        return index;
    return filter_find_feasible_nodes(filtering, NULL, 0, ALL_NODES_PERCENT) == FILTER_SUCCESS
               ? find_filtered_index(filtering, targets)
               : targets.count;
}

uint32_t scheduler_place_among_nodes(struct scheduler *scheduler,
                                     struct cluster_transaction *transaction, const struct pod *pod,
                                     struct placement_targets targets, enum placement_mode mode)
{
    const struct profile *profile = scheduler_find_profile(scheduler, pod);
    if (!profile || !targets.count)
        return targets.count;
    targets.start_index %= targets.count;
    struct filter_state *filtering = &scheduler->filtering;
    uint32_t savepoint = cluster_transaction_savepoint(transaction);
    struct pod *placeholder = cluster_transaction_add_pod(transaction, pod);
    uint32_t index = targets.count;
    if (filter_run_pre_filters(filtering, scheduler->cluster, profile, placeholder) ==
        FILTER_SUCCESS)
        index = find_feasible_index(filtering, targets);
    if (index < targets.count) {
        cluster_transaction_assume_pod(transaction, placeholder, targets.nodes[index]);
        if (mode == PLACEMENT_FILTER_ONLY || reserve_node(filtering, targets.nodes[index]))
            return index;
    }
    cluster_transaction_rollback_to(transaction, savepoint);
    return targets.count;
}

bool scheduler_has_hard_spread(const struct scheduler *scheduler, const struct pod *pod)
{
    const struct spread_constraints *constraints = pod->spec.rules->spread;
    const struct profile *profile = constraints ? NULL : scheduler_find_profile(scheduler, pod);
    const struct plugin_instance *spread =
        profile ? profile_find_instance(profile, &plugin_pod_topology_spread) : NULL;
    if (spread)
        constraints = ((const struct pod_topology_spread_args *)spread->args)->default_constraints;
    EACH (constraint, constraints)
        if (!constraint->soft)
            return true;
    return false;
}
