#include "engine/cluster/dra/node_devices.h"

#include "engine/base/bitset.h"
#include "engine/cluster/cluster.h"

/* Records and generations */

static struct node_devices *get_record(const struct cluster *cluster, symbol_t node_name)
{
    struct node_devices *record = map_get(&cluster->dra->nodes, node_name, NULL);
    if (!record) {
        record = ARENA_NEW(interner_get_arena(cluster->interner), struct node_devices);
        map_put(&cluster->dra->nodes, node_name, NULL, record);
    }
    return record;
}

struct slice_list *node_devices_get_slice_list(const struct cluster *cluster,
                                               const struct slice_spec *spec)
{
    return spec->access.node_name ? &get_record(cluster, spec->access.node_name)->local
                                  : &cluster->dra->shared_slices;
}

void node_devices_free(struct node_devices *devices)
{
    VECTOR_FREE(&devices->pools);
    VECTOR_FREE(&devices->devices);
    VECTOR_FREE(&devices->counters);
    VECTOR_FREE(&devices->counter_uses);
    VECTOR_FREE(&devices->local.slices);
}

static void invalidate_node(struct cluster *cluster, symbol_t name, enum device_change change)
{
    struct dra *dra = cluster->dra;
    struct node_devices *record = get_record(cluster, name);
    record->generation = ++dra->last_generation;
    if (change == DEVICE_CHANGE_SLICES)
        record->view_generation = 0;
    if (dra->nodes_version == cluster->nodes_version && record->node && node_exists(record->node))
        dra->generations[record->node->position] = record->generation;
}

void node_devices_invalidate(struct cluster *cluster, const struct device_pool *pool,
                             enum device_change change)
{
    struct dra *dra = cluster->dra;
    bool affects_all = !pool;
    for (uint32_t i = 0; !affects_all && i < pool->members.slices.count; i++) {
        symbol_t node_name = pool->members.slices.items[i]->spec.access.node_name;
        if (node_name)
            invalidate_node(cluster, node_name, change);
        affects_all = !node_name;
    }
    if (!affects_all)
        return;
    dra->min_generation = ++dra->last_generation;
    if (change == DEVICE_CHANGE_SLICES)
        dra->min_view_generation = dra->min_generation;
    dra->nodes_version = 0;
}

/* Returns the record of `node` with a current `generation`. */
static struct node_devices *get_current_record(const struct cluster *cluster,
                                               const struct node *node)
{
    struct node_devices *record = get_record(cluster, node->name);
    if (record->labels != node->state.labels)
        record->view_generation = 0;
    if (record->generation < cluster->dra->min_generation || record->labels != node->state.labels ||
        record->allocatable != node->state.allocatable)
        record->generation = ++cluster->dra->last_generation;
    record->node = node;
    record->labels = node->state.labels;
    record->allocatable = node->state.allocatable;
    return record;
}

const int64_t *dra_get_generations(const struct cluster *cluster)
{
    struct dra *dra = cluster->dra;
    if (dra->nodes_version == cluster->nodes_version)
        return dra->generations;
    dra->nodes_version = cluster->nodes_version;
    size_t row_count = (size_t)bitset_word_count(cluster->columns.count + 1) * WORD_BITS;
    free(dra->generations);
    dra->generations = memory_alloc_aligned(row_count * sizeof *dra->generations);
    for (int position = 0; position < cluster->columns.count; position++)
        if (cluster->columns.nodes[position])
            dra->generations[position] =
                get_current_record(cluster, cluster->columns.nodes[position])->generation;
    return dra->generations;
}

/* Pools */

struct candidate_pool {
    const struct device_pool *pool;
    int64_t generation; /* the highest among the slices that select the node */
    int64_t slice_count;
    bool has_binding_conditions;
};

struct builder {
    const struct cluster *cluster;
    const struct node *node;
    struct node_devices *out;
    VECTOR(struct candidate_pool) candidates;
};

static bool is_device_reachable(const struct slice_spec *slice, const struct slice_device *device,
                                const struct node *node)
{
    return node_access_includes(slice->selects_nodes_per_device ? &device->access : &slice->access,
                                node->name, node->state.labels);
}

static bool selects_node(const struct slice_spec *slice, const struct node *node)
{
    if (!slice->selects_nodes_per_device)
        return node_access_includes(&slice->access, node->name, node->state.labels);
    EACH (device, slice->devices)
        if (is_device_reachable(slice, device, node))
            return true;
    return false;
}

static void add_candidate(struct builder *builder, const struct slice_spec *slice)
{
    if (!selects_node(slice, builder->node))
        return;
    const struct device_pool *pool = dra_get_pool(builder->cluster, slice->driver, slice->pool);
    uint32_t index = 0;
    while (index < builder->candidates.count && builder->candidates.items[index].pool != pool)
        index++;
    struct candidate_pool initial = {pool, slice->generation, slice->slice_count, false};
    if (index == builder->candidates.count)
        VECTOR_PUSH(&builder->candidates, initial);
    struct candidate_pool *candidate = &builder->candidates.items[index];
    if (slice->generation > candidate->generation)
        *candidate = initial;
    if (slice->generation == candidate->generation)
        EACH (device, slice->devices)
            candidate->has_binding_conditions |= device->has_binding_conditions;
}

/* Before 1.36 upstream's order is random, and this is one of its outcomes. */
static int compare_candidates(const void *first, const void *second)
{
    const struct candidate_pool *a = first, *b = second;
    int order = COMPARE(a->has_binding_conditions, b->has_binding_conditions);
    order = order ? order : strcmp(a->pool->driver, b->pool->driver);
    return order ? order : strcmp(a->pool->name, b->pool->name);
}

enum pool_status {
    POOL_COMPLETE,
    POOL_INCOMPLETE,
    POOL_OBSOLETE, /* a newer generation does not select the node */
};

static enum pool_status get_pool_status(const struct builder *builder,
                                        const struct candidate_pool *candidate)
{
    int64_t selecting_count = 0, total_count = 0;
    bool has_newer = false;
    EACH_IN (slice, &candidate->pool->members.slices) {
        const struct slice_spec *spec = &(*slice)->spec;
        has_newer |= spec->generation > candidate->generation;
        total_count += spec->generation == candidate->generation;
        selecting_count += spec->generation == candidate->generation &&
                           (spec->shared_counters || selects_node(spec, builder->node));
    }
    if (selecting_count == candidate->slice_count)
        return POOL_COMPLETE;
    if (!builder->cluster->features->dra_complete_pools)
        return POOL_INCOMPLETE;
    if (has_newer)
        return POOL_OBSOLETE;
    return total_count == candidate->slice_count ? POOL_COMPLETE : POOL_INCOMPLETE;
}

/* Returns false if two slices of the pool define the same counter set. */
static bool add_counters(struct node_devices *out, const struct candidate_pool *candidate)
{
    uint32_t pool_start = out->counters.count;
    EACH_IN (slice, &candidate->pool->members.slices) {
        if ((*slice)->spec.generation != candidate->generation)
            continue;
        uint32_t slice_start = out->counters.count;
        EACH (counter, (*slice)->spec.shared_counters) {
            for (uint32_t i = pool_start; i < slice_start; i++)
                if (out->counters.items[i].set == counter->set)
                    return false;
            VECTOR_PUSH(&out->counters, *counter);
        }
    }
    return true;
}

/* Returns false if `device` consumes a counter that is not among those from `first_counter` on. */
static bool add_counter_uses(struct node_devices *out, const struct slice_device *device,
                             uint32_t first_counter)
{
    EACH (consumed, device->consumed_counters) {
        uint32_t index = first_counter;
        while (index < out->counters.count && (out->counters.items[index].set != consumed->set ||
                                               out->counters.items[index].name != consumed->name))
            index++;
        if (index == out->counters.count)
            return false;
        VECTOR_PUSH(&out->counter_uses, (struct counter_use){index, consumed->value});
    }
    return true;
}

static void add_devices(struct builder *builder, struct node_pool_state *state,
                        const struct slice_spec *slice, uint32_t first_counter)
{
    struct node_devices *out = builder->out;
    EACH (spec, slice->devices) {
        struct node_device device = {
            .spec = spec,
            .slice = slice,
            .first_counter_use = out->counter_uses.count,
            .is_reachable = is_device_reachable(slice, spec, builder->node),
        };
        if (!device.is_reachable && !spec->consumed_counters)
            continue;
        device.usage = dra_get_usage(builder->cluster, state->pool, spec->name);
        device.taints = dra_get_device_taints(builder->cluster, state->pool, spec);
        bool has_counters = add_counter_uses(out, spec, first_counter);
        if (!has_counters && !builder->cluster->features->dra_complete_pools)
            continue;
        state->is_invalid |= !has_counters;
        for (uint32_t i = state->first_device; i < out->devices.count; i++)
            if (out->devices.items[i].usage == device.usage && !state->duplicate_device)
                state->duplicate_device = spec->name;
        VECTOR_PUSH(&out->devices, device);
    }
    state->is_invalid |= state->duplicate_device != NULL;
}

/* Before 1.35, a counter set belongs to one slice instead of to the pool. */
static void add_slices(struct builder *builder, struct node_pool_state *state,
                       const struct candidate_pool *candidate)
{
    struct node_devices *out = builder->out;
    bool has_pool_counters = builder->cluster->features->dra_complete_pools;
    uint32_t first_counter = out->counters.count;
    state->is_invalid = has_pool_counters && !add_counters(out, candidate);
    EACH_IN (slice, &candidate->pool->members.slices) {
        if ((*slice)->spec.generation != candidate->generation)
            continue;
        if (!has_pool_counters) {
            first_counter = out->counters.count;
            EACH (counter, (*slice)->spec.shared_counters)
                VECTOR_PUSH(&out->counters, *counter);
        }
        add_devices(builder, state, &(*slice)->spec, first_counter);
    }
}

static void add_pool(struct builder *builder, const struct candidate_pool *candidate)
{
    struct node_devices *out = builder->out;
    bool skips_unusable = builder->cluster->features->dra_complete_pools;
    enum pool_status status = get_pool_status(builder, candidate);
    if (status == POOL_OBSOLETE)
        return;
    struct node_pool_state state = {candidate->pool, out->devices.count,
                                    .is_incomplete = status == POOL_INCOMPLETE};
    if (!state.is_incomplete || !skips_unusable)
        add_slices(builder, &state, candidate);
    if (state.is_invalid && skips_unusable)
        out->devices.count = state.first_device;
    VECTOR_PUSH(&out->pools, state);
}

const struct node_devices *dra_get_node_devices(const struct cluster *cluster,
                                                const struct node *node)
{
    struct node_devices *record = get_current_record(cluster, node);
    if (record->view_generation >= cluster->dra->min_view_generation)
        return record;
    record->view_generation = cluster->dra->last_generation;
    record->pools.count = record->devices.count = 0;
    record->counters.count = record->counter_uses.count = 0;
    struct builder builder = {cluster, node, record, {0}};
    EACH_IN (slice, &record->local.slices)
        add_candidate(&builder, &(*slice)->spec);
    EACH_IN (slice, &cluster->dra->shared_slices.slices)
        add_candidate(&builder, &(*slice)->spec);
    VECTOR_SORT(&builder.candidates, compare_candidates);
    EACH_IN (candidate, &builder.candidates)
        add_pool(&builder, candidate);
    VECTOR_FREE(&builder.candidates);
    return record;
}
