#include "engine/autoscaling/karpenter/topology_group.h"

void topology_cache_clear(struct topology_cache *cache)
{
    EACH_IN (group, &cache->all_groups)
        VECTOR_FREE(&(*group)->domains);
    VECTOR_FREE(&cache->all_groups);
    map_free(&cache->groups);
    map_free(&cache->by_matcher);
    map_free(&cache->lists);
    arena_free(&cache->arena);
}

/* Domains */

static struct domain *find_domain(const struct topology_group *group, symbol_t value)
{
    EACH_IN (domain, &group->domains)
        if (domain->value == value)
            return domain;
    return NULL;
}

struct domain *topology_get_domain(struct karpenter *karpenter, struct topology_group *group,
                                   symbol_t value)
{
    struct domain *domain = find_domain(group, value);
    if (domain)
        return domain;
    const struct selector *selector =
        selector_with(karpenter->api->interner, NULL, group->spec->key, OPERATOR_IN, value);
    VECTOR_PUSH(&group->domains, (struct domain){value, selector, .hash = hash_string(value)});
    return &group->domains.items[group->domains.count - 1];
}

static symbol_t get_value_at(const struct topology_group *group, int32_t position)
{
    int32_t index = group->topology->domain[position];
    return index ? group->topology->values.items[index] : NULL;
}

struct domain *topology_find_node_domain(const struct topology_group *group,
                                         const struct node *node)
{
    return find_domain(group, get_value_at(group, node->position));
}

bool topology_group_counts_node(const struct topology_group *group, const struct node *node)
{
    const struct group_spec *spec = group->spec;
    if (spec->type != GROUP_SPREAD)
        return true;
    return (!spec->node_selector || labels_contain(node->state.labels, spec->node_selector)) &&
           (!spec->required_nodes ||
            node_selector_matches(spec->required_nodes, node->name, node->state.labels)) &&
           !(spec->honors_taints &&
             taints_find_any_untolerated(node->state.taints, spec->tolerations));
}

static void add_pool_domains(struct karpenter *karpenter, struct topology_group *group,
                             struct pool *pool)
{
    const struct group_spec *spec = group->spec;
    if (!pool->requirements ||
        (spec->honors_taints &&
         taints_find_any_untolerated(pool->object->template.taints, spec->tolerations)))
        return;
    const struct selector *selector = pool->requirements->selector;
    const struct label_values *values = pool_get_label_values(pool, spec->key);
    for (int i = 0; i < values->count; i++)
        if (selector_allows_value(selector, spec->key, values->items[i].value))
            topology_get_domain(karpenter, group, values->items[i].value);
    EACH (value, selector_find_values(selector, spec->key))
        if (selector_allows_value(selector, spec->key, *value))
            topology_get_domain(karpenter, group, *value);
}

/* Adds the domains that only existing nodes have. */
static void add_node_domains(struct karpenter *karpenter, struct topology_group *group)
{
    group->domains.count = group->pool_domain_count;
    bool has_other_values = false;
    for (uint32_t i = 1; i < group->topology->values.count && !has_other_values; i++)
        has_other_values = !find_domain(group, group->topology->values.items[i]);
    if (!has_other_values)
        return;
    EACH_IN (host, &karpenter->hosts.all.list) {
        symbol_t value = get_value_at(group, (*host)->node->position);
        if (value && !(*host)->is_deleting && topology_group_counts_node(group, (*host)->node))
            topology_get_domain(karpenter, group, value);
    }
}

/* Groups */

struct topology_group *topology_get_group(struct karpenter *karpenter,
                                          const struct group_spec *spec)
{
    struct topology_cache *cache = &karpenter->topology;
    spec = intern_struct(karpenter->api->interner, spec, sizeof *spec);
    struct topology_group *group = map_get(&cache->groups, spec, NULL);
    if (group)
        return group;
    group = ARENA_NEW(&cache->arena, struct topology_group);
    *group =
        (struct topology_group){spec, .next = map_get(&cache->by_matcher, spec->matcher, NULL)};
    map_put(&cache->groups, spec, NULL, group);
    map_put(&cache->by_matcher, spec->matcher, NULL, group);
    VECTOR_PUSH(&cache->all_groups, group);
    if (spec->key == label_hostname)
        return group;
    group->topology = columns_get_topology(&karpenter->api->cluster->columns, spec->key);
    EACH_IN (pool, &karpenter->pools)
        add_pool_domains(karpenter, group, *pool);
    group->pool_domain_count = group->domains.count;
    return group;
}

static const struct node_counts *find_source(const struct cluster *cluster,
                                             const struct group_spec *spec)
{
    if (spec->type != GROUP_INVERSE)
        return matcher_get_node_counts(&cluster->index, spec->matcher, PODS_NOT_TERMINATING);
    EACH_IN (term, &spec->matcher->existing_terms)
        if ((*term)->list == TERMS_REQUIRED_ANTI_AFFINITY && (*term)->topology_key == spec->key)
            return &(*term)->counts;
    return NULL;
}

static bool has_node_filter(const struct group_spec *spec)
{
    return spec->type == GROUP_SPREAD &&
           (spec->node_selector || spec->required_nodes || spec->honors_taints);
}

/* Adds `count` to the bound pods of `group`. Most groups need no cache miss on the node. */
static void add_bound_pods(const struct cluster *cluster, struct topology_group *group,
                           int32_t node_id, int32_t count)
{
    int32_t position = cluster->columns.position_by_id.items[node_id];
    if (position == NO_POSITION ||
        (has_node_filter(group->spec) &&
         !topology_group_counts_node(group, cluster->nodes.items[node_id])))
        return;
    group->bound_total += count;
    struct domain *domain =
        group->topology ? find_domain(group, get_value_at(group, position)) : NULL;
    if (domain)
        domain->bound_count += count;
}

static void count_bound_pods(struct karpenter *karpenter, struct topology_group *group)
{
    const struct cluster *cluster = karpenter->api->cluster;
    group->source = find_source(cluster, group->spec);
    group->bound_total = 0;
    EACH_IN (domain, &group->domains)
        domain->bound_count = 0;
    if (!group->source || (!group->topology && group->spec->type != GROUP_AFFINITY))
        return;
    EACH_IN (entry, &group->source->entries)
        add_bound_pods(cluster, group, entry->node, entry->count);
    EACH_IN (host, &karpenter->hosts.deleting.list)
        add_bound_pods(cluster, group, (*host)->node->id,
                       -node_counts_get(group->source, (*host)->node));
}

static void subtract_moved_pods(struct topology_group *group, const struct node *node)
{
    int32_t count = node_counts_get(group->source, node);
    if (!count || !topology_group_counts_node(group, node))
        return;
    group->total -= count;
    struct domain *domain = group->topology ? topology_find_node_domain(group, node) : NULL;
    if (domain)
        domain->count -= count;
}

void topology_activate_group(struct karpenter *karpenter, struct topology_group *group)
{
    const struct host_table *hosts = &karpenter->hosts;
    if (group->plan_id == karpenter->plan.id)
        return;
    group->plan_id = karpenter->plan.id;
    if (group->topology && group->nodes_version != hosts->nodes_version)
        add_node_domains(karpenter, group);
    if (group->version != hosts->version)
        count_bound_pods(karpenter, group);
    group->nodes_version = hosts->nodes_version;
    group->version = hosts->version;
    group->total = group->bound_total;
    EACH_IN (domain, &group->domains)
        domain->count = domain->bound_count;
    if (group->bound_total)
        EACH_IN (host, &karpenter->plan.candidates.list)
            subtract_moved_pods(group, (*host)->node);
}
