#include "engine/cluster/index/columns.h"

#include "engine/base/bitset.h"
#include "engine/base/gather.h"
#include "engine/base/random.h"
#include "engine/base/reciprocal.h"
#include "engine/cluster/index/utilization.h"
#include "engine/cluster/pod.h"

static void *allocate_column(const struct columns *columns, size_t item_size)
{
    return memory_alloc_aligned(((size_t)columns->capacity + WORD_BITS) * item_size);
}

static void add_double_column(struct columns *columns, double **column)
{
    *column = allocate_column(columns, sizeof **column);
    VECTOR_PUSH(&columns->doubles, column);
}

static void add_integer_column(struct columns *columns, int32_t **column)
{
    *column = allocate_column(columns, sizeof **column);
    VECTOR_PUSH(&columns->integers, column);
}

static ALWAYS_INLINE struct amount_range compute_range(const double *amounts)
{
    enum {
        WIDTH = 8
    };
    double low[WIDTH];
    double high[WIDTH];
    for (int i = 0; i < WIDTH; i++)
        low[i] = high[i] = amounts[i];
    for (int first = WIDTH; first < WORD_BITS; first += WIDTH) {
        NO_UNROLL
        for (int i = 0; i < WIDTH; i++) {
            low[i] = MIN(low[i], amounts[first + i]);
            high[i] = MAX(high[i], amounts[first + i]);
        }
    }
    struct amount_range range = {low[0], high[0]};
    for (int i = 1; i < WIDTH; i++)
        range = (struct amount_range){MIN(range.min, low[i]), MAX(range.max, high[i])};
    return range;
}

VECTORISED void resource_tighten_ranges(const struct resource *resource, int first)
{
    resource->allocatable_ranges[first / WORD_BITS] = compute_range(resource->allocatable + first);
    resource->free_ranges[first / WORD_BITS] = compute_range(resource->free + first);
}

/* Makes the ranges of `resource` unbounded, from the word that contains position `first`. */
static void reset_ranges(const struct columns *columns, struct resource *resource, int first)
{
    for (int word = first / WORD_BITS; word < columns->capacity / WORD_BITS; word++)
        resource->allocatable_ranges[word] = resource->free_ranges[word] =
            (struct amount_range){-INFINITY, INFINITY};
}

static void allocate_ranges(const struct columns *columns, struct resource *resource)
{
    size_t word_count = (size_t)columns->capacity / WORD_BITS;
    resource->allocatable_ranges =
        memory_resize(resource->allocatable_ranges, word_count, sizeof(struct amount_range));
    resource->free_ranges =
        memory_resize(resource->free_ranges, word_count, sizeof(struct amount_range));
    reset_ranges(columns, resource, 0);
}

static void set_allocatable(struct resource *resource, const struct node *node)
{
    int64_t milli = amounts_get(node->state.allocatable, resource->name);
    double units = resource->counted ? (double)resource_to_units(resource->name, milli) : 0;
    resource_add_free(resource, node->position, units - resource->allocatable[node->position]);
    resource->allocatable[node->position] = units;
    amount_range_include(&resource->allocatable_ranges[node->position / WORD_BITS], units);
    resource->percent_per_unit[node->position] = units > 0 ? divide_round_up(100, units) : 0;
}

static struct resource *add_resource(struct columns *columns, symbol_t name)
{
    struct resource *resource = memory_alloc_zeroed(1, sizeof *resource);
    resource->name = name;
    resource->slot = (int)columns->resources.count;
    resource->counted = resource->slot < SLOT_FIRST_SCALAR || resource_is_scalar(name);
    resource->extended = resource_is_extended(name);
    add_double_column(columns, &resource->allocatable);
    add_double_column(columns, &resource->percent_per_unit);
    add_double_column(columns, &resource->requested);
    add_double_column(columns, &resource->free);
    if (resource->slot == SLOT_CPU || resource->slot == SLOT_MEMORY)
        add_double_column(columns, &resource->non_zero_requested);
    allocate_ranges(columns, resource);
    VECTOR_PUSH(&columns->resources, resource);
    map_put(&columns->resources_by_name, name, NULL, resource);
    /* `requested` starts at 0: adding a pod creates the columns of all its resources. */
    for (int position = 0; position < columns->count; position++)
        if (columns->nodes[position])
            set_allocatable(resource, columns->nodes[position]);
    return resource;
}

struct resource *columns_get_resource(const struct columns *columns, symbol_t name)
{
    struct resource *resource = map_get(&columns->resources_by_name, name, NULL);
    return resource ? resource : add_resource(MUTABLE(struct columns, columns), name);
}

int32_t topology_find_domain(const struct topology *topology, const void *value)
{
    size_t domain = map_get_index(&topology->domains, value, NULL);
    return domain == MAP_NO_INDEX ? 0 : (int32_t)domain;
}

static void set_domain(struct topology *topology, const struct node *node)
{
    const void *value = node->state.taints;
    if (topology->key)
        value = labels_get(node->state.labels, topology->key);
    int32_t domain = topology_find_domain(topology, value);
    if (value && !domain) {
        domain = (int32_t)topology->values.count;
        VECTOR_PUSH(&topology->values, value);
        VECTOR_PUSH(&topology->first_nodes, node->id);
        map_put_index(&topology->domains, value, NULL, (size_t)domain);
    }
    topology->domain[node->position] = domain;
    topology->has_unlabelled_nodes |= !domain;
    topology->has_shared_domains |= domain && topology->first_nodes.items[domain] != node->id;
}

static struct topology *add_topology(struct columns *columns, symbol_t key)
{
    struct topology *topology = memory_alloc_zeroed(1, sizeof *topology);
    topology->key = key;
    VECTOR_PUSH(&topology->values, NULL);
    VECTOR_PUSH(&topology->first_nodes, 0);
    add_integer_column(columns, &topology->domain);
    VECTOR_PUSH(&columns->topologies, topology);
    for (int position = 0; position < columns->count; position++)
        if (columns->nodes[position])
            set_domain(topology, columns->nodes[position]);
    return topology;
}

const struct topology *columns_get_topology(const struct columns *columns, symbol_t key)
{
    key = key ? key : symbol_empty;
    struct topology *topology = map_get(&columns->topologies_by_key, key, NULL);
    if (!topology) {
        struct columns *cache = MUTABLE(struct columns, columns);
        topology = add_topology(cache, key);
        map_put(&cache->topologies_by_key, key, NULL, topology);
    }
    return topology;
}

void columns_open(struct columns *columns)
{
    columns->min_priority = INT32_MAX;
    add_integer_column(columns, &columns->lowest_priority);
    add_integer_column(columns, &columns->name_hash);
    add_integer_column(columns, &columns->creation_order);
    add_integer_column(columns, &columns->cordoned);
    columns->taint_sets = add_topology(columns, NULL);
    static const symbol_t in_slot_order[SLOT_FIRST_SCALAR] = {
        resource_pods, resource_cpu, resource_memory, resource_ephemeral_storage};
    for (int slot = 0; slot < SLOT_FIRST_SCALAR; slot++)
        columns_get_resource(columns, in_slot_order[slot]);
}

void columns_close(struct columns *columns)
{
    EACH_IN (column, &columns->doubles)
        free(**column);
    EACH_IN (column, &columns->integers)
        free(**column);
    EACH_IN (resource, &columns->resources) {
        free((*resource)->allocatable_ranges);
        free((*resource)->free_ranges);
        utilization_free((*resource)->utilization);
        free(*resource);
    }
    EACH_IN (topology, &columns->topologies) {
        VECTOR_FREE(&(*topology)->values);
        VECTOR_FREE(&(*topology)->first_nodes);
        map_free(&(*topology)->domains);
        free(*topology);
    }
    free(columns->nodes);
    VECTOR_FREE(&columns->doubles);
    VECTOR_FREE(&columns->integers);
    VECTOR_FREE(&columns->resources);
    VECTOR_FREE(&columns->topologies);
    VECTOR_FREE(&columns->position_by_id);
    map_free(&columns->resources_by_name);
    map_free(&columns->topologies_by_key);
}

static void *reallocate_column(const struct columns *columns, void *column, size_t item_size)
{
    void *grown = allocate_column(columns, item_size);
    if (columns->count)
        memcpy(grown, column, (size_t)columns->count * item_size);
    free(column);
    return grown;
}

static void grow_columns(struct columns *columns)
{
    columns->capacity = MAX(2 * columns->capacity, WORD_BITS);
    columns->nodes = reallocate_column(columns, columns->nodes, sizeof(struct node *));
    EACH_IN (column, &columns->doubles)
        **column = reallocate_column(columns, **column, sizeof(double));
    EACH_IN (column, &columns->integers)
        **column = reallocate_column(columns, **column, sizeof(int32_t));
    EACH_IN (resource, &columns->resources)
        allocate_ranges(columns, *resource);
}

static void set_position(struct columns *columns, struct node *node, int32_t position)
{
    node->position = position;
    columns->position_by_id.items[node->id] = position;
}

static void log_row_change(struct columns *columns, const struct node *node)
{
    columns->row_changes[columns->row_change_count++ % ROW_CHANGE_LOG_SIZE] = node->position;
}

static void set_lowest_priority(struct columns *columns, const struct node *node)
{
    columns->lowest_priority[node->position] =
        node->pods.count ? pod_priority(node->pods.items[node->pods.count - 1]) : INT32_MAX;
}

void columns_append_node(struct columns *columns, struct node *node)
{
    if (columns->count == columns->capacity)
        grow_columns(columns);
    int position = columns->count++;
    set_position(columns, node, position);
    columns->nodes[position] = node;
    columns->name_hash[position] = (int32_t)hash_string(node->name);
    columns->creation_order[position] = node->creation_order;
    EACH_IN (column, &columns->doubles)
        (**column)[position] = 0;
    columns_update_node(columns, node);
    set_lowest_priority(columns, node);
    EACH_IN (pod, &node->pods)
        columns_count_pod(columns, node, *pod, +1);
}

void columns_remove_node(struct columns *columns, struct node *node)
{
    columns->nodes[node->position] = NULL;
    set_position(columns, node, NO_POSITION);
}

void columns_update_node(struct columns *columns, const struct node *node)
{
    EACH_IN (resource, &columns->resources)
        set_allocatable(*resource, node);
    EACH_IN (topology, &columns->topologies)
        set_domain(*topology, node);
    columns->cordoned[node->position] = node->state.unschedulable;
    log_row_change(columns, node);
}

void columns_prefetch_row(const struct columns *columns, int position)
{
    __builtin_prefetch(&columns->nodes[position]);
    __builtin_prefetch(&columns->lowest_priority[position]);
    int sibling = position ^ (int)(CACHE_LINE / sizeof(double)); /* scores take 16 rows at once */
    for (int slot = SLOT_CPU; slot <= SLOT_MEMORY; slot++) {
        const struct resource *resource = columns->resources.items[slot];
        const double *scored[] = {resource->requested, resource->allocatable,
                                  resource->percent_per_unit};
        for (size_t i = 0; i < COUNT_OF(scored); i++) {
            __builtin_prefetch(&scored[i][position]);
            __builtin_prefetch(&scored[i][sibling]);
        }
        __builtin_prefetch(&resource->free[position]);
        __builtin_prefetch(&resource->non_zero_requested[position]);
    }
    __builtin_prefetch(&columns->resources.items[SLOT_PODS]->requested[position]);
    __builtin_prefetch(&columns->resources.items[SLOT_PODS]->free[position]);
}

void columns_count_pod(struct columns *columns, const struct node *node, const struct pod *pod,
                       int sign)
{
    EACH (request, pod->requests) {
        struct resource *resource = request->resource;
        resource->requested[node->position] += sign * request->requested;
        resource_add_free(resource, node->position, -sign * request->requested);
        if (resource->non_zero_requested) {
            resource->non_zero_requested[node->position] += sign * request->non_zero_requested;
            resource->defaulted |= request->non_zero_requested != request->requested;
        }
    }
    log_row_change(columns, node);
    int32_t *lowest = &columns->lowest_priority[node->position];
    columns->min_priority = MIN(columns->min_priority, pod_priority(pod));
    if (sign > 0)
        *lowest = MIN(*lowest, pod_priority(pod));
    else if (pod_priority(pod) == *lowest)
        set_lowest_priority(columns, node);
}

void columns_reorder(struct columns *columns, struct node *const *order, int count)
{
    /* Most changes leave a prefix of the order unchanged. */
    int first = 0;
    while (first < count && columns->nodes[first] == order[first])
        first++;
    size_t moved_count = (size_t)(count - first);
    int32_t *old_positions = memory_resize(NULL, moved_count, sizeof *old_positions);
    for (size_t i = 0; i < moved_count; i++) {
        struct node *node = order[first + i];
        old_positions[i] = node->position;
        set_position(columns, node, (int32_t)(first + i));
        columns->nodes[first + i] = node;
    }

    double *doubles = memory_resize(NULL, moved_count, sizeof *doubles);
    EACH_IN (column, &columns->doubles) {
        gather_doubles(doubles, **column, old_positions, moved_count);
        memcpy(**column + first, doubles, moved_count * sizeof *doubles);
    }
    int32_t *integers = memory_resize(NULL, moved_count, sizeof *integers);
    EACH_IN (column, &columns->integers) {
        gather_integers(integers, **column, old_positions, moved_count);
        memcpy(**column + first, integers, moved_count * sizeof *integers);
    }
    free(integers);
    free(doubles);
    free(old_positions);
    columns->count = count;
    if (moved_count)
        EACH_IN (resource, &columns->resources)
            reset_ranges(columns, *resource, first);
    columns->row_change_count += moved_count ? ROW_CHANGE_LOG_SIZE : 0;
}
