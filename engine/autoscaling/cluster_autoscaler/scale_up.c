/* Estimates each node group alone, and divides the nodes of the best option among the groups that
 * are similar to it. Upstream: core/scaleup/orchestrator and processors/nodegroupset. */
#include "engine/autoscaling/cluster_autoscaler/devices.h"
#include "engine/autoscaling/cluster_autoscaler/internal.h"

/* For each node group, one row that says which pod groups pass the filters on its template. */
struct acceptance {
    bool *cells;
    size_t row_length;
};

static bool *get_row(const struct scan *scan, const struct acceptance *acceptance,
                     const struct group_state *group)
{
    return &acceptance
                ->cells[(size_t)(group - scan->autoscaler->groups.items) * acceptance->row_length];
}

static void fill_row(struct scan *scan, struct group_state *group, bool *row)
{
    struct cluster_transaction *transaction = &scan->simulator.transaction;
    uint32_t initial_savepoint = cluster_transaction_savepoint(transaction);
    struct node *node = add_template_node(scan, group);
    for (enum resource_slot slot = SLOT_CPU; slot <= SLOT_MEMORY; slot++) {
        const struct resource *resource =
            scan->autoscaler->api->cluster->columns.resources.items[slot];
        group->template_free[slot] =
            resource->allocatable[node->position] - resource->requested[node->position];
    }
    uint32_t savepoint = cluster_transaction_savepoint(transaction);
    EACH_IN (pods, &scan->pending.entries) {
        *row++ = place_on_node(scan, pods->members.items[0]->pod, node);
        cluster_transaction_rollback_to(transaction, savepoint);
    }
    cluster_transaction_rollback_to(transaction, initial_savepoint);
}

static void report_rejected_pods(struct scan *scan, const struct acceptance *acceptance)
{
    for (uint32_t i = 0; i < scan->pending.entries.count; i++) {
        bool is_accepted = false;
        EACH_IN (group, &scan->autoscaler->groups)
            is_accepted |= get_row(scan, acceptance, group)[i];
        if (is_accepted)
            continue;
        symbol_t message = NULL;
        EACH_IN (member, &scan->pending.entries.items[i].members)
            report_no_pool(scan, *member, &message);
    }
}

/* Returns true if `other` can take a share of the nodes that were estimated for `group`. */
static bool can_share(struct scan *scan, const struct acceptance *acceptance,
                      struct group_state *group, struct group_state *other)
{
    if (other == group)
        return true;
    if (!other->free_count || !scan->autoscaler->settings->balance_similar_node_groups)
        return false;
    for (size_t i = 0; i < acceptance->row_length; i++)
        if (get_row(scan, acceptance, group)[i] && !get_row(scan, acceptance, other)[i])
            return false;
    return groups_are_similar(scan, group, other);
}

static int32_t get_node_limit(struct scan *scan, const struct acceptance *acceptance,
                              struct group_state *group)
{
    int32_t limit = 0;
    int32_t pool_free_count = 0;
    EACH_IN (other, &scan->autoscaler->groups) {
        if (other->id.zone == 0)
            pool_free_count = get_pool_free_count(scan, other->id.pool);
        int32_t count =
            can_share(scan, acceptance, group, other) ? MIN(other->free_count, pool_free_count) : 0;
        limit += count;
        pool_free_count -= count;
    }
    limit = MIN(limit, get_total_free_count(scan));
    return MIN(limit, scan->autoscaler->settings->max_nodes_per_scale_up);
}

/* Gives each node of `option` to the smallest similar group; the estimated group wins a tie. */
static void balance_nodes(struct scan *scan, const struct acceptance *acceptance,
                          const struct expansion_option *option)
{
    struct share {
        struct node_group id;
        int32_t size, free_count, pool_free_count;
    };
    VECTOR(struct share) shares = {0};
    EACH_IN (group, &scan->autoscaler->groups) {
        struct share share = {group->id,
                              node_pools_get_group_size(scan->autoscaler->api, group->id),
                              group->free_count, get_pool_free_count(scan, group->id.pool)};
        uint32_t index = group == option->group ? 0 : shares.count;
        if (can_share(scan, acceptance, option->group, group))
            VECTOR_INSERT(&shares, index, share);
    }
    for (int32_t i = 0; i < option->node_count; i++) {
        struct share *smallest = NULL;
        EACH_IN (share, &shares)
            if (share->free_count && share->pool_free_count &&
                (!smallest || share->size < smallest->size))
                smallest = share;
        assert(smallest);
        smallest->size++;
        smallest->free_count--;
        EACH_IN (share, &shares)
            share->pool_free_count -= share->id.pool == smallest->id.pool;
        VECTOR_PUSH(&scan->new_nodes, smallest->id);
    }
    VECTOR_FREE(&shares);
}

static symbol_t describe_option(const struct scan *scan, const struct acceptance *acceptance,
                                const struct expansion_option *option, uint32_t option_count)
{
    const bool *row = get_row(scan, acceptance, option->group);
    size_t index = 0;
    while (!row[index])
        index++;
    const struct pod *pod = scan->pending.entries.items[index].members.items[0]->pod;
    return apiserver_format_message(
        scan->autoscaler->api,
        "%d new node%s for %d pending pod%s, such as %s/%s; the expander chose among %u node "
        "group%s",
        option->node_count, option->node_count == 1 ? "" : "s", option->pod_count,
        option->pod_count == 1 ? "" : "s", pod_namespace(pod), pod_name(pod), option_count,
        option_count == 1 ? "" : "s");
}

static void choose_option(struct scan *scan, const struct acceptance *acceptance)
{
    struct expansion_options options = {0};
    EACH_IN (group, &scan->autoscaler->groups) {
        if (!group->free_count)
            continue;
        struct expansion_option option = estimate_option(
            scan, group, get_row(scan, acceptance, group), get_node_limit(scan, acceptance, group));
        if (option.node_count)
            VECTOR_PUSH(&options.entries, option);
    }
    uint32_t option_count = options.entries.count;
    if (option_count) {
        const struct expansion_option *best = select_best_option(scan->autoscaler, &options);
        balance_nodes(scan, acceptance, best);
        scan->helped_pod_count = best->pod_count;
        scan->helps_finite_pod = best->has_finite_pod;
        scan->scale_up_message = describe_option(scan, acceptance, best, option_count);
    }
    VECTOR_FREE(&options.entries);
}

void plan_scale_up(struct scan *scan)
{
    if (!scan->pending.entries.count || scan->has_only_new_pods)
        return;
    struct acceptance acceptance = {.row_length = scan->pending.entries.count};
    acceptance.cells =
        memory_alloc_zeroed(acceptance.row_length * scan->autoscaler->groups.count, sizeof(bool));
    EACH_IN (group, &scan->autoscaler->groups)
        if (group->free_count)
            fill_row(scan, group, get_row(scan, &acceptance, group));
    report_rejected_pods(scan, &acceptance);
    choose_option(scan, &acceptance);
    free(acceptance.cells);
}

/* Provisions the nodes of `scan->new_nodes` that belong to `pool`. */
static void grow_pool(struct scan *scan, uint32_t pool)
{
    struct apiserver *api = scan->autoscaler->api;
    symbol_t pool_name = api->input->node_pools.items[pool].name;
    uint32_t added_count = 0;
    EACH_IN (group, &scan->new_nodes) {
        if (group->pool != pool)
            continue;
        if (!added_count++)
            report_template_slices(api, get_group_state(scan->autoscaler, *group));
        symbol_t name =
            node_pools_provision_node(api, *group, scan->autoscaler->settings->boot_time,
                                      scan->helps_finite_pod ? CAUSE_FINITE : CAUSE_RECURRING);
        record_node_decision(api, &(struct node_decision){.autoscaler = AUTOSCALER_NAME,
                                                          .action = "launch",
                                                          .node = name,
                                                          .pool = pool_name,
                                                          .reason = "TriggeredScaleUp",
                                                          .message = scan->scale_up_message});
    }
    if (added_count)
        apiserver_report(api, &notice_scale_up,
                         "pool %s grows by %u to %d nodes, for %d pending pod%s", pool_name,
                         added_count, node_pools_get_pool_size(api, pool), scan->helped_pod_count,
                         scan->helped_pod_count == 1 ? "" : "s");
}

void execute_scale_up(struct scan *scan)
{
    struct autoscaler *autoscaler = scan->autoscaler;
    struct apiserver *api = autoscaler->api;
    for (uint32_t pool = 0; pool < api->input->node_pools.count; pool++)
        grow_pool(scan, pool);
    autoscaler->scale_up_count++;
    autoscaler->scale_down_allowed_at =
        MAX(autoscaler->scale_down_allowed_at,
            time_add(api->cluster->now, autoscaler->settings->delay_after_add));
    request_scan(autoscaler, api->cluster->now);
}
