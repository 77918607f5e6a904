#include "engine/autoscaling/karpenter/methods.h"

#include "engine/base/prefetch.h"

enum {
    MAX_MULTI_NODE_INDEX = 100,
    PREFETCH_DISTANCE = 4, /* in candidates */
};

/* One method's search for a command. */
struct search {
    struct karpenter *karpenter;
    const struct batch *pods;
    struct command *command;
    enum disruption_reason reason;
    bool is_incomplete; /* a budget excluded a candidate */
};

enum disruption_reason method_get_reason(enum disruption_method method)
{
    if (method == METHOD_EMPTINESS)
        return REASON_EMPTY;
    return method == METHOD_DRIFT ? REASON_DRIFTED : REASON_UNDERUTILIZED;
}

/* Candidates */

static double get_disruption_cost(const struct host *host, int64_t now)
{
    if (host->expire_after == NEVER || !host->expire_after)
        return host->eviction_cost;
    double remaining_share = 1 - (double)(now - host->created_at) / (double)host->expire_after;
    return host->eviction_cost * MAX(MIN(remaining_share, 1), 0);
}

static int compare_costs(const void *left, const void *right)
{
    const struct host *a = *(struct host *const *)left;
    const struct host *b = *(struct host *const *)right;
    return a->disruption_cost != b->disruption_cost
               ? COMPARE(a->disruption_cost, b->disruption_cost)
               : COMPARE(a->name_hash, b->name_hash);
}

static int compare_drift(const void *left, const void *right)
{
    const struct host *a = *(struct host *const *)left;
    const struct host *b = *(struct host *const *)right;
    int order = COMPARE(a->reschedulable.pods.count > 0, b->reschedulable.pods.count > 0);
    order = order ? order : COMPARE(a->drifted_since, b->drifted_since);
    return order ? order : strcmp(a->node->name, b->node->name);
}

/* The first candidate of every pool precedes the second of any. */
static int compare_pool_ranks(const void *left, const void *right)
{
    int order = COMPARE((*(struct host *const *)left)->pool_rank,
                        (*(struct host *const *)right)->pool_rank);
    return order ? order : compare_costs(left, right);
}

/* Few costs change their order between two passes. So the hosts that break the last order are
 * extracted, sorted, and merged with the others. */
static void sort_by_cost(struct host_list *hosts, int64_t now)
{
    struct host **items = hosts->list.items;
    struct host_list moved = {0};
    uint32_t kept_count = 0;
    EACH_IN (host, &hosts->list) {
        if (host - items + 2 * (ptrdiff_t)PREFETCH_DISTANCE < hosts->list.count)
            prefetch_bytes(host[2 * (ptrdiff_t)PREFETCH_DISTANCE], offsetof(struct host, shapes));
        (*host)->disruption_cost = get_disruption_cost(*host, now);
        if (kept_count &&
            compare_costs((const void *)&items[kept_count - 1], (const void *)host) > 0) {
            VECTOR_PUSH(&moved.list, *host);
            kept_count--;
            VECTOR_PUSH(&moved.list, items[kept_count]);
        } else {
            items[kept_count++] = *host;
        }
    }
    hosts->list.count = kept_count;
    host_list_merge(hosts, &moved, compare_costs);
}

/* The single-node method reuses the list of the multi-node method. */
static void list_candidates(const struct search *search)
{
    struct karpenter *karpenter = search->karpenter;
    struct disruptor *disruptor = &karpenter->disruptor;
    int64_t now = karpenter_get_time(karpenter);
    bool is_sorted =
        disruptor->listed_time == now && disruptor->listed_version == karpenter->hosts.version;
    if (is_sorted && disruptor->listed_reason == search->reason)
        return;
    if (!is_sorted)
        sort_by_cost(&karpenter->hosts.by_cost, now);
    disruptor->listed_time = now;
    disruptor->listed_version = karpenter->hosts.version;
    disruptor->listed_reason = search->reason;
    disruptor->candidates.list.count = 0;
    if (search->reason == REASON_DRIFTED && !karpenter->has_drifted_node)
        return;
    EACH_IN (host, &karpenter->hosts.by_cost.list)
        if ((*host)->pool &&
            !host_find_blocker(*host, search->reason, now, &disruptor->recheck_time))
            VECTOR_PUSH(&disruptor->candidates.list, *host);
    if (search->reason == REASON_DRIFTED)
        VECTOR_SORT(&disruptor->candidates.list, compare_drift);
}

static void compute_budgets(const struct search *search)
{
    EACH_IN (pool, &search->karpenter->pools)
        (*pool)->allowed_disruptions = pool_get_allowed_disruptions(
            *pool, search->reason, &search->karpenter->disruptor.recheck_time);
}

/* Returns true if the budgets of the pool and of the pods of `host` allow its disruption. */
static bool is_within_budgets(struct search *search, const struct host *host)
{
    if (!host->pool->allowed_disruptions) {
        search->is_incomplete = true;
        return false;
    }
    bool is_blocked = host_find_unevictable_pod(search->karpenter, host, search->reason, NULL);
    search->karpenter->disruptor.waits_for_eviction_budget |= is_blocked;
    return !is_blocked;
}

/* Appends to the command the first `limit` candidates that fit in the budgets together. */
static void take_candidates(struct search *search, uint32_t limit)
{
    struct host_list *hosts = &search->command->hosts;
    EACH_IN (host, &search->karpenter->disruptor.candidates.list) {
        bool is_left_to_emptiness =
            search->reason != REASON_EMPTY && !(*host)->reschedulable.pods.count;
        if (hosts->list.count == limit || is_left_to_emptiness || !is_within_budgets(search, *host))
            continue;
        (*host)->pool->allowed_disruptions--;
        VECTOR_PUSH(&hosts->list, *host);
    }
}

/* Methods */

static void find_drift_command(struct search *search)
{
    struct host_list *candidates = &search->karpenter->disruptor.candidates;

    EACH_IN (host, &candidates->list) {
        if (!is_within_budgets(search, *host))
            continue;
        enum consolidation_result result =
            consolidation_plan(search->karpenter, search->pods, host, 1, search->reason);
        if (result != CONSOLIDATION_UNPLACED_POD && result != CONSOLIDATION_UNINITIALIZED_NODE) {
            VECTOR_PUSH(&search->command->hosts.list, *host);
            return;
        }
    }
}

/* Returns true, and stores any replacement in the command, if `hosts` can be consolidated. */
static bool try_consolidation(struct search *search, struct host *const *hosts, size_t count)
{
    if (!consolidation_is_possible(search->karpenter, search->pods, hosts, count))
        return false;
    struct launch_options *options = &search->command->options;
    free(options->types);
    *options = (struct launch_options){0};
    if (search->karpenter->plan.claims.count) {
        *options = search->karpenter->plan.claims.items[0]->options;
        size_t size = type_set_get_size(options->pool);
        options->types = memcpy(memory_alloc_zeroed(1, size), options->types, size);
    }
    return true;
}

static void find_multi_node_command(struct search *search)
{
    struct host_list *hosts = &search->command->hosts;
    take_candidates(search, MAX_MULTI_NODE_INDEX + 1);
    uint32_t best_count = 0;
    for (int low = 1, high = (int)hosts->list.count - 1; low <= high;) {
        int middle = (low + high) / 2;
        if (try_consolidation(search, hosts->list.items, (size_t)middle + 1)) {
            best_count = (uint32_t)middle + 1;
            low = middle + 1;
        } else {
            high = middle - 1;
        }
    }
    hosts->list.count = best_count;
}

static void interleave_pools(struct karpenter *karpenter)
{
    struct host_list *candidates = &karpenter->disruptor.candidates;
    EACH_IN (pool, &karpenter->pools) {
        int rank = 0;
        EACH_IN (host, &candidates->list)
            if ((*host)->pool == *pool)
                (*host)->pool_rank = rank++;
    }
    VECTOR_SORT(&candidates->list, compare_pool_ranks);
}

/* The search is bound by memory latency. */
static ALWAYS_INLINE void prefetch_candidates(const struct host_list *candidates, uint32_t index)
{
    if (index + 2 * PREFETCH_DISTANCE >= candidates->list.count)
        return;
    prefetch_bytes(candidates->list.items[index + 2 * PREFETCH_DISTANCE],
                   offsetof(struct host, log_position));
    const struct host *host = candidates->list.items[index + PREFETCH_DISTANCE];
    __builtin_prefetch((const void *)host->shapes.items);
    if (!host->bound.has_cheaper_type)
        return;
    __builtin_prefetch((const void *)host->group_lists.items);
    __builtin_prefetch(host->node);
    prefetch_bytes(host->reschedulable.pods.items, sizeof(struct batch_pod));
}

static void find_single_node_command(struct search *search)
{
    if (search->karpenter->pools.count > 1)
        interleave_pools(search->karpenter);
    const struct host_list *candidates = &search->karpenter->disruptor.candidates;
    EACH_IN (host, &candidates->list) {
        prefetch_candidates(candidates, (uint32_t)(host - candidates->list.items));
        if ((*host)->reschedulable.pods.count && is_within_budgets(search, *host) &&
            try_consolidation(search, host, 1)) {
            VECTOR_PUSH(&search->command->hosts.list, *host);
            return;
        }
    }
}

static void run_method(struct search *search, enum disruption_method method)
{
    compute_budgets(search);
    if (method == METHOD_DRIFT)
        find_drift_command(search);
    else if (method == METHOD_EMPTINESS)
        take_candidates(search, UINT32_MAX);
    else if (method == METHOD_MULTI_NODE)
        find_multi_node_command(search);
    else
        find_single_node_command(search);
}

/* Returns when `method` runs again. In an unchanged cluster, that is only in the first pass of each
 * CONSOLIDATION_STATE_TTL. */
static int64_t get_retry_time(const struct karpenter *karpenter, enum disruption_method method)
{
    const struct disruptor *disruptor = &karpenter->disruptor;
    int64_t now = karpenter_get_time(karpenter);
    if (disruptor->consolidated_versions[method] != karpenter->hosts.version)
        return now;
    int64_t start = now - (now - karpenter->hosts.last_change_time) % CONSOLIDATION_STATE_TTL;
    bool is_first_pass =
        disruptor->consolidated_times[method] < start && now - start < POLLING_PERIOD;
    return is_first_pass ? now : time_add(start, CONSOLIDATION_STATE_TTL);
}

bool method_find_command(struct karpenter *karpenter, enum disruption_method method,
                         const struct batch *pods, struct command *command)
{
    struct disruptor *disruptor = &karpenter->disruptor;
    struct search search = {karpenter, pods, command, .reason = method_get_reason(method)};
    list_candidates(&search);
    if (!disruptor->candidates.list.count)
        return false;
    int64_t retry_time = get_retry_time(karpenter, method);
    if (retry_time > karpenter_get_time(karpenter)) {
        disruptor->recheck_time = MIN(disruptor->recheck_time, retry_time);
        return false;
    }
    command->method = method;
    command->pools_version = karpenter->pools_version;
    run_method(&search, method);
    bool is_consolidated =
        !command->hosts.list.count && !search.is_incomplete && method != METHOD_DRIFT;
    disruptor->consolidated_versions[method] = is_consolidated ? karpenter->hosts.version : 0;
    disruptor->consolidated_times[method] = karpenter_get_time(karpenter);
    return command->hosts.list.count;
}

/* Validation */

static bool are_options_still_valid(const struct launch_options *proposed,
                                    const struct launch_options *current)
{
    EACH_TYPE(type, proposed->pool, proposed->types)
    if (!bitset_test(current->types, type))
        return false;
    return true;
}

bool method_validate_command(struct karpenter *karpenter, const struct batch *pods,
                             struct command *command)
{
    if (command->pools_version != karpenter->pools_version)
        return false;
    struct search search = {karpenter, pods, command, .reason = method_get_reason(command->method)};
    struct host_list *hosts = &command->hosts;
    uint32_t proposed_count = hosts->list.count;
    uint32_t kept_count = 0;
    compute_budgets(&search);
    EACH_IN (host, &hosts->list) {
        if (!(*host)->pool ||
            host_find_blocker(*host, search.reason, karpenter_get_time(karpenter),
                              &karpenter->disruptor.recheck_time) ||
            !is_within_budgets(&search, *host))
            continue;
        (*host)->pool->allowed_disruptions--;
        hosts->list.items[kept_count++] = *host;
    }
    hosts->list.count = kept_count;
    if (command->method == METHOD_EMPTINESS || kept_count < proposed_count)
        return command->method == METHOD_EMPTINESS && kept_count;
    enum consolidation_result result =
        consolidation_plan(karpenter, pods, hosts->list.items, kept_count, search.reason);
    if (!command->options.pool)
        return result == CONSOLIDATION_DELETE;
    return result == CONSOLIDATION_REPLACE &&
           are_options_still_valid(&command->options, &karpenter->plan.claims.items[0]->options);
}
