#include "engine/scheduler/framework/filter.h"

#include "engine/scheduler/framework/filter_internal.h"

enum {
    MIN_FEASIBLE_NODES = 100,
    MIN_PERCENTAGE = 5,
    ADAPTIVE_PERCENTAGE = 50,
    NODES_PER_PERCENT = 125,
};

void filter_state_free(struct filter_state *filtering)
{
    arena_free(&filtering->cycle.arena);
    string_buffer_free(&filtering->cycle.message);
    VECTOR_FREE(&filtering->cycle.node_names);
    VECTOR_FREE(&filtering->filters.list);
    VECTOR_FREE(&filtering->stateful_filters.list);
    VECTOR_FREE(&filtering->feasible);
    VECTOR_FREE(&filtering->resolvable);
    VECTOR_FREE(&filtering->nominated);
    VECTOR_FREE(&filtering->accepted);
    VECTOR_FREE(&filtering->reasons.counts);
    VECTOR_FREE(&filtering->named_positions);
}

int filter_get_node_limit(int nodes, int percentage)
{
    if (nodes < MIN_FEASIBLE_NODES)
        return nodes;
    if (!percentage)
        percentage = MAX(ADAPTIVE_PERCENTAGE - nodes / NODES_PER_PERCENT, MIN_PERCENTAGE);
    return MAX((int)((int64_t)nodes * percentage / 100), MIN_FEASIBLE_NODES);
}

static void begin_cycle(struct filter_state *filtering, struct cluster *cluster,
                        const struct profile *profile, struct pod *pod)
{
    struct cycle *cycle = &filtering->cycle;
    cluster_begin_cycle(cluster);
    nominations_set_min_priority(cluster, pod_priority(pod));
    arena_reset(&cycle->arena);
    string_buffer_clear(&cycle->message);
    cycle->cluster = cluster;
    cycle->pod = pod;
    cycle->failed = cycle->reads_objects = cycle->is_non_monotonic = false;
    cycle->unnamed_node_reason = NULL;
    cycle->unsupported_reason = NULL;
    cycle->retry_policy = RETRY_CACHEABLE;
    cycle->node_names.count = 0;
    filtering->profile = profile;
    filtering->feasible_count = filtering->evaluated_count = 0;
    filtering->used_nominated_node = false;
    filtering->unschedulable_plugins = 0;
    filtering->reasons.counts.count = 0;
    filtering->first_feasible_word = 0;
    filtering->last_feasible_word = bitset_word_count(cluster->node_count) - 1;
    CLEAR_SET(&filtering->feasible,
              bitset_word_count(cluster->node_count) + 1); /* see score_batch */
    CLEAR_SET(&filtering->resolvable, bitset_word_count(cluster->node_count));
}

static void list_filters(struct filter_state *filtering)
{
    filtering->filters.list.count = filtering->stateful_filters.list.count = 0;
    EACH_IN (each, &filtering->profile->filters.list) {
        struct plugin_instance *instance = *each;
        if (!instance->is_active)
            continue;
        VECTOR_PUSH(&filtering->filters.list, instance);
        if (instance->plugin->add_remove_pod)
            VECTOR_PUSH(&filtering->stateful_filters.list, instance);
    }
}

enum filter_status filter_run_pre_filters(struct filter_state *filtering, struct cluster *cluster,
                                          const struct profile *profile, struct pod *pod)
{
    struct cycle *cycle = &filtering->cycle;
    begin_cycle(filtering, cluster, profile, pod);
    if (!cluster->node_count)
        return FILTER_NO_NODES;
    EACH_IN (each, &profile->pre_filters.list) {
        struct plugin_instance *instance = *each;
        const struct reason *previous_reason = cycle->unnamed_node_reason;
        enum pre_filter_status status = instance->plugin->pre_filter(instance->state, cycle);
        instance->is_active = status == PRE_FILTER_SUCCESS || instance->is_missing_pre_filter;
        if (status == PRE_FILTER_SKIP)
            continue;
        if (status == PRE_FILTER_ERROR) {
            string_buffer_prepend(&cycle->message,
                                  "running PreFilter plugin \"%s\": ", instance->plugin->name);
            return FILTER_ERROR;
        }
        if (status == PRE_FILTER_REJECT) {
            filtering->unschedulable_plugins |= instance->bit;
            filtering->rejected_by = instance;
            return FILTER_REJECTED;
        }
        if (!(instance->points & AT(PRE_FILTER)))
            cycle->unnamed_node_reason = previous_reason;
        else if (cycle->unnamed_node_reason != previous_reason)
            filtering->unschedulable_plugins |= instance->bit;
    }
    list_filters(filtering);
    return FILTER_SUCCESS;
}

enum pre_filter_status filter_run_uncacheable_pre_filter(struct filter_state *filtering,
                                                         struct cluster *cluster,
                                                         const struct profile *profile,
                                                         struct pod *pod)
{
    const struct plugin_instance *instance = profile->uncacheable_pre_filter;
    begin_cycle(filtering, cluster, profile, pod);
    return instance->plugin->pre_filter(instance->state, &filtering->cycle);
}

void filter_format_error(struct cycle *cycle, const struct plugin_instance *instance)
{
    const char *name = instance->plugin->name;
    if (!cycle->failed)
        string_buffer_printf(&cycle->message,
                             "error reading \"PreFilter%s\" from cycleState: not found", name);
    string_buffer_prepend(&cycle->message, "running \"%s\" filter plugin: ", name);
    cycle->failed = true;
}

void filter_add_remove_pod(struct filter_state *filtering, const struct pod *pod,
                           const struct node *node, int sign)
{
    EACH_IN (instance, &filtering->stateful_filters.list)
        (*instance)->plugin->add_remove_pod((*instance)->state, &filtering->cycle, pod, node, sign);
}

/* The `free` columns already account for nominated pods. */
bool filter_simulate_nominated_pods(struct filter_state *filtering, const struct node *node,
                                    int sign)
{
    bool any = false;
    if (!filtering->stateful_filters.list.count)
        return false;
    EACH_IN (nominated_pod, &node->nominated_pods) {
        if (pod_priority(*nominated_pod) < pod_priority(filtering->cycle.pod))
            continue;
        any = true;
        filter_add_remove_pod(filtering, *nominated_pod, node, sign);
    }
    return any;
}

struct filter_result filter_check_node(struct filter_state *filtering, const struct node *node,
                                       struct reason_histogram *reasons)
{
    struct span span = span_from_position(node->position);
    if (node->nominated_pods.count && filter_simulate_nominated_pods(filtering, node, +1)) {
        struct filter_result result =
            run_filters(filtering, get_all_filters(filtering), span, reasons);
        filter_simulate_nominated_pods(filtering, node, -1);
        /* A nominated pod may never be bound, so affinity must also be satisfied without it. */
        if (result.rejected)
            return result;
    }
    return run_filters(filtering, get_all_filters(filtering), span, reasons);
}

static int compare_positions(const void *a, const void *b)
{
    return COMPARE(*(const int32_t *)a, *(const int32_t *)b);
}

static void list_named_positions(struct filter_state *filtering)
{
    filtering->named_positions.count = 0;
    EACH_IN (name, &filtering->cycle.node_names) {
        const struct node *node = cluster_find_node(filtering->cycle.cluster, *name);
        if (node)
            VECTOR_PUSH(&filtering->named_positions, node->position);
    }
    VECTOR_SORT(&filtering->named_positions, compare_positions);
    uint32_t distinct = 0;
    EACH_IN (position, &filtering->named_positions)
        if (!distinct || filtering->named_positions.items[distinct - 1] != *position)
            filtering->named_positions.items[distinct++] = *position;
    filtering->named_positions.count = distinct;
}

/* Returns true if the node at `position` is feasible; otherwise counts it as evaluated. */
static bool check_position(struct filter_state *filtering, int position)
{
    const struct node *node = filtering->cycle.cluster->columns.nodes[position];
    struct filter_result result = filter_check_node(filtering, node, &filtering->reasons);
    if (result.rejected && !result.unresolvable)
        bitset_set(filtering->resolvable.items, position);
    filtering->evaluated_count += result.rejected != 0;
    return !result.rejected;
}

static void add_feasible_node(struct filter_state *filtering, int position)
{
    bitset_set(filtering->feasible.items, position);
    filtering->feasible_count++;
    filtering->evaluated_count++;
}

/* `failed` is the position of a nominated node that is known to fail, or NO_POSITION. */
static void scan_named_nodes(struct filter_state *filtering, int start, int limit, int failed)
{
    int count = (int)filtering->named_positions.count;
    filtering->scan_start = count ? filtering->named_positions.items[start % count] : 0;
    if (failed != NO_POSITION)
        check_position(filtering, failed);
    for (int i = 0; i < count; i++) {
        int position = filtering->named_positions.items[(start + i) % count];
        if (position == failed || !check_position(filtering, position))
            continue;
        if (filtering->feasible_count == limit)
            break;
        add_feasible_node(filtering, position);
    }
    int others = filtering->cycle.cluster->node_count - filtering->evaluated_count;
    if (others && filtering->cycle.cluster->features->pre_filter_node_message)
        reason_histogram_add(&filtering->reasons, filtering->cycle.unnamed_node_reason, others);
}

static int get_feasible_limit(const struct filter_state *filtering, int nodes, int percentage)
{
    return filtering->profile->at[POINT_SCORE].list.count ? filter_get_node_limit(nodes, percentage)
                                                          : 1;
}

enum filter_status filter_find_feasible_nodes(struct filter_state *filtering,
                                              const struct node *nominated, int start,
                                              int percentage)
{
    int count = filtering->cycle.cluster->node_count;
    int failed = nominated ? nominated->position : NO_POSITION;
    if (failed != NO_POSITION && !filter_check_node(filtering, nominated, NULL).rejected) {
        add_feasible_node(filtering, nominated->position);
        filtering->used_nominated_node = true;
    } else if (filtering->cycle.unnamed_node_reason) {
        list_named_positions(filtering);
        scan_named_nodes(
            filtering, start,
            get_feasible_limit(filtering, (int)filtering->named_positions.count, percentage),
            failed);
    } else {
        node_scan_run(filtering, start, get_feasible_limit(filtering, count, percentage));
        /* The nominated node counts once, whether or not the scan reached it. */
        if (failed != NO_POSITION &&
            (failed - start % count + count) % count >= filtering->evaluated_count)
            filtering->evaluated_count++;
    }
    if (filtering->cycle.failed)
        return FILTER_ERROR;
    return filtering->feasible_count ? FILTER_SUCCESS : FILTER_NO_FIT;
}
