#include "engine/scheduler/preemption/reprieve_order.h"

/* The allowed disruptions of a budget. Each node's list consumes them from `initial`. */
struct allowance {
    struct budget *budget;
    const struct matcher *matcher;
    uint64_t last_sort; /* the last one that consumed it */
    int32_t initial, consumed;
    int32_t max_consumed; /* by any list */
};

static void free_columns(struct reprieve_orders *orders)
{
    for (int position = 0; position < orders->capacity; position++)
        free(orders->by_position[position].pods);
    for (int i = 0; i < orders->resource_count; i++)
        free(orders->resources[i].total);
    free(orders->by_position);
    free(orders->listed_nodes);
    free(orders->sorted_nodes);
}

void reprieve_orders_free(struct reprieve_orders *orders)
{
    free_columns(orders);
    map_free(&orders->allowances);
    arena_free(&orders->arena);
    VECTOR_FREE(&orders->non_violating);
    VECTOR_FREE(&orders->listed_allowances);
    VECTOR_FREE(&orders->listed_pods);
}

/* Invalidation */

static void remove_position(uint64_t *set, int position)
{
    set[position / WORD_BITS] &= ~bit_mask(position);
}

/* `node` may be NULL. */
static void remove_node(uint64_t *set, const struct node *node)
{
    if (node && node_exists(node))
        remove_position(set, node->position);
}

static void invalidate_all_nodes(struct reprieve_orders *orders)
{
    memset(orders->listed_nodes, 0,
           (size_t)bitset_word_count(orders->capacity) * sizeof *orders->listed_nodes);
}

static void invalidate_rows(void *context, int first, int count)
{
    struct reprieve_orders *orders = context;
    if (count == 1)
        remove_position(orders->listed_nodes, first);
    else
        invalidate_all_nodes(orders);
}

static void allocate_columns(struct reprieve_orders *orders, int capacity)
{
    free_columns(orders);
    orders->capacity = capacity;
    orders->resource_count = 0;
    orders->by_position = memory_alloc_zeroed((size_t)capacity, sizeof *orders->by_position);
    size_t word_count = (size_t)bitset_word_count(capacity);
    orders->listed_nodes = memory_alloc_zeroed(word_count, sizeof *orders->listed_nodes);
    orders->sorted_nodes = memory_alloc_zeroed(word_count, sizeof *orders->sorted_nodes);
}

/* `allowance` is NULL for a budget that no list depends on. */
static void refresh_allowance(struct reprieve_orders *orders, struct allowance *allowance)
{
    if (!allowance)
        return;
    int32_t previous = allowance->initial;
    allowance->initial =
        orders->client->get_disruptions_allowed(orders->client->context, allowance->budget);
    if (MIN(previous, allowance->max_consumed) == MIN(allowance->initial, allowance->max_consumed))
        return;
    EACH_IN (class, &allowance->matcher->classes)
        EACH_IN (pod, &(*class)->pods)
            remove_node(orders->sorted_nodes, (*pod)->node);
}

static void apply_budget_changes(struct reprieve_orders *orders, bool discards_all)
{
    const struct budget_changes *changes = &orders->cluster->budget_changes;
    if (discards_all || changes->count - orders->budget_change_count >= BUDGET_CHANGE_LOG_SIZE) {
        invalidate_all_nodes(orders);
        map_free(&orders->allowances);
        arena_reset(&orders->arena);
        orders->budget_change_count = changes->count;
    }
    for (; orders->budget_change_count < changes->count; orders->budget_change_count++) {
        const struct budget_change *change =
            &changes->entries[orders->budget_change_count % BUDGET_CHANGE_LOG_SIZE];
        remove_node(orders->listed_nodes, change->node);
        refresh_allowance(orders, map_get(&orders->allowances, change->budget, NULL));
    }
    if (orders->scale_version != changes->scale_version)
        EACH_ENTRY (entry, &orders->allowances)
            refresh_allowance(orders, entry->value);
    orders->scale_version = changes->scale_version;
}

static void set_priority(struct reprieve_orders *orders, int32_t priority)
{
    if (priority == orders->priority)
        return;
    orders->priority = priority;
    for (int position = 0; position < orders->capacity; position++)
        if (priority < orders->by_position[position].min_priority ||
            priority > orders->by_position[position].max_priority)
            remove_position(orders->listed_nodes, position);
}

void reprieve_orders_begin(struct reprieve_orders *orders, const struct framework_handle *handle)
{
    orders->cluster = handle->filtering->cycle.cluster;
    orders->client = handle->client;
    if (orders->capacity != orders->cluster->columns.capacity)
        allocate_columns(orders, orders->cluster->columns.capacity);
    columns_visit_changed_rows(&orders->cluster->columns, &orders->row_cursor, invalidate_rows,
                               orders);
    apply_budget_changes(orders, handle->disable_shortcuts);
    set_priority(orders, pod_priority(handle->filtering->cycle.pod));
}

int reprieve_orders_track_resource(struct reprieve_orders *orders, const struct resource *resource)
{
    for (int i = 0; i < orders->resource_count; i++)
        if (orders->resources[i].resource == resource)
            return i;
    if (orders->resource_count == MAX_TRACKED_RESOURCES)
        return -1;
    size_t capacity = (size_t)orders->capacity;
    double *sums = memory_alloc_aligned((2 + MAX_TRACKED_PRIORITIES) * capacity * sizeof *sums);
    struct tracked_resource *tracked = &orders->resources[orders->resource_count];
    *tracked = (struct tracked_resource){resource, .total = sums, .non_violating = sums + capacity};
    for (size_t i = 0; i < MAX_TRACKED_PRIORITIES; i++)
        tracked->up_to_priority[i] = sums + (2 + i) * capacity;
    invalidate_all_nodes(orders);
    return orders->resource_count++;
}

/* Sums the requests of the pods at `position` up to the tracked priority at `priority_index`. */
static void sum_up_to_priority(struct reprieve_orders *orders, int position, int priority_index)
{
    const struct reprieve_order *order = &orders->by_position[position];
    int32_t priority = orders->priorities[priority_index];
    for (int index = 0; index < orders->resource_count; index++) {
        const double *requests = order->requests + (size_t)index * order->count;
        double sum = 0;
        for (uint32_t i = order->count; i-- && order->pods[i].priority <= priority;)
            sum += requests[i];
        orders->resources[index].up_to_priority[priority_index][position] = sum;
    }
}

int reprieve_orders_track_priority(struct reprieve_orders *orders, int32_t priority)
{
    for (int i = 0; i < orders->priority_count; i++)
        if (orders->priorities[i] == priority)
            return i;
    if (orders->priority_count == MAX_TRACKED_PRIORITIES)
        return -1;
    orders->priorities[orders->priority_count] = priority;
    for (int position = 0; position < orders->capacity; position++)
        if (bitset_test(orders->listed_nodes, position))
            sum_up_to_priority(orders, position, orders->priority_count);
    return orders->priority_count++;
}

/* Listing */

static struct allowance *get_allowance(struct reprieve_orders *orders,
                                       const struct matcher *matcher, struct budget *budget)
{
    struct allowance *allowance = map_get(&orders->allowances, budget, NULL);
    if (!allowance) {
        allowance = ARENA_NEW(&orders->arena, struct allowance);
        *allowance = (struct allowance){.budget = budget, .matcher = matcher};
        refresh_allowance(orders, allowance);
        map_put(&orders->allowances, budget, NULL, allowance);
    }
    return allowance;
}

/* Unlike in eviction, an empty selector matches no pod, and a pod without labels matches no
 * budget. */
static void list_pod(struct reprieve_orders *orders, const struct pod *pod)
{
    uint32_t first = orders->listed_allowances.count;
    if (pod->labels)
        EACH_IN (matcher, &pod->class->matchers)
            EACH_IN (budget, &(*matcher)->budgets)
                if (LIST_COUNT((*matcher)->clauses->items[0].selector))
                    VECTOR_PUSH(&orders->listed_allowances,
                                get_allowance(orders, *matcher, *budget));
    VECTOR_PUSH(&orders->listed_pods,
                (struct potential_victim){pod->start_time, pod_priority(pod),
                                          orders->listed_allowances.count - first});
}

/* Moves the listed pods and allowances to `order`. */
static void store_list(struct reprieve_orders *orders, struct reprieve_order *order)
{
    size_t count = order->count = orders->listed_pods.count;
    size_t request_count = count * (size_t)orders->resource_count;
    size_t allowance_count = orders->listed_allowances.count;
    order->pods = memory_resize(order->pods, 1,
                                count * (sizeof *order->pods + sizeof *order->sequence) +
                                    request_count * sizeof *order->requests +
                                    (allowance_count + 1) * sizeof(struct allowance *));
    order->requests = (double *)(order->pods + count);
    order->allowances = (struct allowance **)(order->requests + request_count);
    order->sequence = (uint32_t *)(order->allowances + allowance_count);
    for (size_t i = 0; i < count; i++)
        order->pods[i] = orders->listed_pods.items[i];
    for (size_t i = 0; i < allowance_count; i++)
        order->allowances[i] = orders->listed_allowances.items[i];
    orders->listed_pods.count = orders->listed_allowances.count = 0;
}

static void list_pods(struct reprieve_orders *orders, const struct node *node)
{
    struct reprieve_order *order = &orders->by_position[node->position];
    struct pod *const *pods = node->pods.items;
    uint32_t end = node->pods.count;
    for (uint32_t i = 0; i < end; i++) {
        __builtin_prefetch(&pods[i]->labels);
        __builtin_prefetch(&pods[i]->start_time);
    }
    uint32_t first = 0;
    while (first < end && pod_priority(pods[first]) >= orders->priority)
        first++;
    order->min_priority = first < end ? (int64_t)pod_priority(pods[first]) + 1 : INT32_MIN;
    order->max_priority = first ? pod_priority(pods[first - 1]) : INT32_MAX;
    for (uint32_t i = first; i < end; i++)
        list_pod(orders, pods[i]);
    store_list(orders, order);

    double *requested = order->requests;
    for (int index = 0; index < orders->resource_count; index++) {
        const struct tracked_resource *tracked = &orders->resources[index];
        double total = 0;
        for (uint32_t i = first; i < end; i++)
            total += *requested++ = pod_get_request(pods[i], tracked->resource).requested;
        tracked->total[node->position] = total;
    }
    for (int index = 0; index < orders->priority_count; index++)
        sum_up_to_priority(orders, node->position, index);
}

/* Sorting */

/* Consumes one disruption of `allowance`. Returns true if that violates its budget. */
static bool consume_allowance(const struct reprieve_orders *orders, struct allowance *allowance)
{
    allowance->consumed = allowance->last_sort == orders->sort_count ? allowance->consumed + 1 : 1;
    allowance->last_sort = orders->sort_count;
    allowance->max_consumed = MAX(allowance->max_consumed, allowance->consumed);
    return allowance->consumed > allowance->initial;
}

static void sort_pods(struct reprieve_orders *orders, int position)
{
    struct reprieve_order *order = &orders->by_position[position];
    bool stops_at_violation = orders->cluster->features->first_violated_budget_only;
    struct allowance **allowance = order->allowances;
    VECTOR_RESERVE(&orders->non_violating, order->count);
    uint32_t *non_violating = orders->non_violating.items;
    uint32_t violating_count = 0;
    uint32_t other_count = 0;
    orders->sort_count++;
    for (uint32_t index = 0; index < order->count; index++) {
        bool violates = false;
        for (uint32_t i = 0; i < order->pods[index].budget_count; i++, allowance++)
            violates |= !(violates && stops_at_violation) && consume_allowance(orders, *allowance);
        order->sequence[violating_count] = non_violating[other_count] = index;
        violating_count += violates;
        other_count += !violates;
    }
    order->violating_count = violating_count;
    memcpy(order->sequence + violating_count, non_violating, other_count * sizeof *non_violating);

    for (int index = 0; index < orders->resource_count; index++) {
        double sum = 0;
        for (uint32_t i = 0; i < other_count; i++)
            sum += order->requests[(size_t)index * order->count + non_violating[i]];
        orders->resources[index].non_violating[position] = sum;
    }
}

void reprieve_orders_update(struct reprieve_orders *orders, struct span span)
{
    int word = span.first / WORD_BITS;
    uint64_t unlisted = span.nodes & ~orders->listed_nodes[word];
    EACH_BIT (bit, unlisted)
        list_pods(orders, orders->cluster->columns.nodes[span.first + bit]);
    EACH_BIT (bit, unlisted | (span.nodes & ~orders->sorted_nodes[word]))
        sort_pods(orders, span.first + (int)bit);
    orders->listed_nodes[word] |= span.nodes;
    orders->sorted_nodes[word] |= span.nodes;
}
