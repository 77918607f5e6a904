#include "engine/scheduler/inspect.h"

#include "engine/scheduler/internal.h"

enum {
    ALL_PERCENT = 100,
};

/* Releases the capacity reserved by the nomination of `pod`. Returns the nominated node, or
 * NULL. */
static struct node *suspend_nomination(struct scheduler *scheduler, struct pod *pod)
{
    const struct queued_pod *queued = queue_find_pod(&scheduler->queue, pod);
    struct node *node = queued ? queued->nominated : NULL;
    if (node)
        nominations_remove(scheduler->cluster, pod, node);
    return node;
}

static int compare_ranked_nodes(const void *a, const void *b)
{
    const struct ranked_node *one = a;
    const struct ranked_node *other = b;
    return one->total != other->total ? COMPARE(other->total, one->total)
                                      : strcmp(one->node->name, other->node->name);
}

static void build_ranking(const struct scheduler *scheduler, struct ranking *ranking)
{
    const struct filter_state *filtering = &scheduler->filtering;
    const struct columns *columns = &scheduler->cluster->columns;
    EACH_IN (score, &scheduler->scoring.scores)
        VECTOR_PUSH(&ranking->scores, *score);
    ranking->plugin_count = ranking->scores.count / (size_t)filtering->feasible_count;
    ranking->used_nominated_node = filtering->used_nominated_node;
    EACH_IN (score, &ranking->scores) {
        if (score == ranking->scores.items || score->node != score[-1].node)
            VECTOR_PUSH(&ranking->nodes, (struct ranked_node){score->node, 0, score});
        ranking->nodes.items[ranking->nodes.count - 1].total += score->score;
    }
    for (int position = 0; !ranking->scores.count && position < columns->count; position++)
        if (bitset_test(filtering->feasible.items, position))
            VECTOR_PUSH(&ranking->nodes, (struct ranked_node){.node = columns->nodes[position]});
    VECTOR_SORT(&ranking->nodes, compare_ranked_nodes);
}

/* Returns the node that `pod` would get if `preferred_node` wins ties, or NULL. */
static const struct node *select_node(struct scheduler *scheduler, struct pod *pod,
                                      enum inspection_scope scope, symbol_t preferred_node,
                                      bool record)
{
    const struct profile *profile = scheduler_find_profile(scheduler, pod);
    struct filter_state *filtering = &scheduler->filtering;
    const struct node *chosen = NULL;
    if (!profile)
        return NULL;
    struct node *nominated = suspend_nomination(scheduler, pod);
    bool samples = scope == INSPECT_SAMPLE;
    int percentage = samples ? profile->config->percentage_of_nodes_to_score : ALL_PERCENT;
    if (filter_run_pre_filters(filtering, scheduler->cluster, profile, pod) == FILTER_SUCCESS &&
        filter_find_feasible_nodes(filtering, samples ? nominated : NULL,
                                   scheduler->next_start_index, percentage) == FILTER_SUCCESS)
        chosen = score_select_node(&scheduler->scoring, filtering,
                                   (struct tie_rule){.recorded_node = preferred_node},
                                   record ? SCORE_DETAIL_NODE_SCORES : SCORE_DETAIL_NONE);
    if (nominated)
        nominations_add(scheduler->cluster, pod, nominated);
    return chosen;
}

void inspect_scores(struct scheduler *scheduler, struct pod *pod, enum inspection_scope scope,
                    struct ranking *ranking)
{
    ranking->nodes.count = ranking->scores.count = 0;
    ranking->plugin_count = 0;
    ranking->used_nominated_node = false;
    if (select_node(scheduler, pod, scope, NULL, true))
        build_ranking(scheduler, ranking);
}

bool inspect_is_top_scored(struct scheduler *scheduler, struct pod *pod, const struct node *node)
{
    return select_node(scheduler, pod, INSPECT_EVERY_NODE, node->name, false) == node;
}

struct node *inspect_find_oldest_feasible_node(struct scheduler *scheduler, struct pod *pod,
                                               const struct node *excluded_node)
{
    const struct profile *profile = scheduler_find_profile(scheduler, pod);
    const struct columns *columns = &scheduler->cluster->columns;
    struct filter_state *filtering = &scheduler->filtering;
    if (!profile ||
        filter_run_pre_filters(filtering, scheduler->cluster, profile, pod) != FILTER_SUCCESS ||
        filter_find_feasible_nodes(filtering, NULL, 0, ALL_PERCENT) != FILTER_SUCCESS)
        return NULL;
    int oldest = NO_POSITION;
    for (int word = 0; word < bitset_word_count(columns->count); word++)
        EACH_BIT (bit, filtering->feasible.items[word]) {
            int position = word * WORD_BITS + (int)bit;
            if ((oldest < 0 ||
                 columns->creation_order[position] < columns->creation_order[oldest]) &&
                columns->nodes[position] != excluded_node)
                oldest = position;
        }
    return oldest < 0 ? NULL : columns->nodes[oldest];
}

const struct ranked_node *ranking_find(const struct ranking *ranking, const struct node *node)
{
    EACH_IN (entry, &ranking->nodes)
        if (entry->node == node)
            return entry;
    return NULL;
}

void ranking_free(struct ranking *ranking)
{
    VECTOR_FREE(&ranking->nodes);
    VECTOR_FREE(&ranking->scores);
}

static struct filter_failure *add_failure_without_detail(struct filter_failures *failures,
                                                         const struct reason *reason)
{
    return filter_failures_add(failures, reason, "%s", "");
}

/* Records the cycle's message as a node-independent failure. */
static void add_pod_rejection(const struct filter_state *filtering, const char *plugin,
                              struct filter_failures *failures)
{
    struct reason reason = {string_buffer_get(&filtering->cycle.message), .unresolvable = true};
    add_failure_without_detail(failures, &reason)->plugin = plugin;
}

/* Runs PreFilter, removing each plugin that rejects the pod so that the others run too. `profile`
 * is a copy that owns its `pre_filters`. Returns true if the filters can run. */
static bool run_all_pre_filters(struct scheduler *scheduler, struct profile *profile,
                                struct pod *pod, struct filter_failures *failures)
{
    struct filter_state *filtering = &scheduler->filtering;
    enum filter_status result;
    while ((result = filter_run_pre_filters(filtering, scheduler->cluster, profile, pod)) ==
           FILTER_REJECTED) {
        struct plugin_instance *instance =
            profile_find_instance(profile, filtering->rejected_by->plugin);
        add_pod_rejection(filtering, instance->plugin->name, failures);
        instance->is_active = false;
        VECTOR_REMOVE(&profile->pre_filters.list, instance);
    }
    if (result == FILTER_ERROR)
        add_pod_rejection(filtering, "preFilter", failures);
    return result == FILTER_SUCCESS;
}

/* `reasons` is scratch. */
static void run_single_filter(struct filter_state *filtering, struct plugin_instance *instance,
                              const struct node *node, struct reason_histogram *reasons,
                              struct filter_failures *failures)
{
    const struct plugin *plugin = instance->plugin;
    filtering->filters.list.count = reasons->counts.count = 0;
    VECTOR_PUSH(&filtering->filters.list, instance);
    if (filtering->cycle.failed || !filter_check_node(filtering, node, reasons).rejected)
        return;
    uint32_t first = failures->list.count;
    if (filtering->cycle.failed) {
        add_pod_rejection(filtering, plugin->name, failures);
    } else if (plugin->explain) {
        filter_simulate_nominated_pods(filtering, node, +1);
        plugin->explain(instance->state, &filtering->cycle, node, failures);
        filter_simulate_nominated_pods(filtering, node, -1);
    }
    if (failures->list.count == first)
        EACH_IN (entry, &reasons->counts)
            add_failure_without_detail(failures, entry->reason);
    for (uint32_t i = first; i < failures->list.count; i++) {
        failures->list.items[i].node = node;
        failures->list.items[i].plugin = plugin->name;
    }
}

static void run_all_filters(struct filter_state *filtering, const struct node *only_node,
                            struct filter_failures *failures)
{
    const struct columns *columns = &filtering->cycle.cluster->columns;
    struct plugin_instances filters = filtering->filters;
    struct reason_histogram reasons = {0};
    filtering->filters = (struct plugin_instances){0};
    int end = only_node ? only_node->position + 1 : columns->count;
    for (int position = only_node ? only_node->position : 0; position < end; position++) {
        EACH_IN (instance, &filters.list)
            run_single_filter(filtering, *instance, columns->nodes[position], &reasons, failures);
        filtering->cycle.failed = false;
        string_buffer_clear(&filtering->cycle.message);
    }
    VECTOR_FREE(&filtering->filters.list);
    VECTOR_FREE(&reasons.counts);
    filtering->filters = filters;
}

void inspect_filters(struct scheduler *scheduler, struct pod *pod, const struct node *only_node,
                     struct filter_failures *failures)
{
    const struct profile *original = scheduler_find_profile(scheduler, pod);
    failures->interner = scheduler->cluster->interner;
    failures->list.count = 0;
    if (!original)
        return;
    struct profile profile = *original;
    profile.pre_filters = (struct plugin_instances){0};
    EACH_IN (instance, &original->pre_filters.list)
        VECTOR_PUSH(&profile.pre_filters.list, *instance);
    struct node *nominated = suspend_nomination(scheduler, pod);
    if (run_all_pre_filters(scheduler, &profile, pod, failures))
        run_all_filters(&scheduler->filtering, only_node, failures);
    if (nominated)
        nominations_add(scheduler->cluster, pod, nominated);
    scheduler->filtering.profile = original;
    VECTOR_FREE(&profile.pre_filters.list);
}
