#include "engine/autoscaling/karpenter/topology_group.h"

#include "engine/plugins/spread/spread_constraints.h"

/* The groups of a pod */

static struct group_spec make_spread_spec(struct karpenter *karpenter, const struct batch_pod *pod,
                                          const struct spread_constraint *constraint)
{
    const struct cluster *cluster = karpenter->api->cluster;
    const struct pod_rules *rules = pod->shape->rules;
    bool honors_affinity = !constraint->ignore_affinity;
    return (struct group_spec){
        .matcher = pod_index_get_selector_matcher(
            &cluster->index, pod_namespace(pod->pod),
            spread_merge_match_label_keys(cluster, pod->pod, constraint)),
        .key = constraint->topology_key,
        .node_selector = honors_affinity ? rules->node_selector : NULL,
        .required_nodes = honors_affinity ? rules->required_nodes : NULL,
        .claim_filter = honors_affinity ? pod->shape->strict_requirements : NULL,
        .tolerations = constraint->honor_taints ? rules->tolerations : NULL,
        .type = GROUP_SPREAD,
        .max_skew = constraint->max_skew,
        .min_domains = constraint->min_domains,
        .honors_taints = constraint->honor_taints,
    };
}

static void add_term_groups(struct karpenter *karpenter, const struct batch_pod *pod,
                            enum term_list terms, struct group_list *list)
{
    const struct pod_index *index = &karpenter->api->cluster->index;
    symbol_t namespace = pod_namespace(pod->pod);
    bool attracts = terms == TERMS_REQUIRED_AFFINITY || terms == TERMS_PREFERRED_AFFINITY;
    EACH (term, pod->shape->rules->terms[terms]) {
        struct group_spec spec = {.matcher = pod_index_get_term_matcher(index, namespace, term),
                                  .key = term->topology_key,
                                  .tolerations = pod->shape->rules->tolerations,
                                  .type = attracts ? GROUP_AFFINITY : GROUP_ANTI_AFFINITY,
                                  .honors_taints = true};
        list->own.items[list->own.count++] = topology_get_group(karpenter, &spec);
        if (terms != TERMS_REQUIRED_ANTI_AFFINITY)
            continue;
        karpenter->topology.has_anti_affinity = true;
        spec = (struct group_spec){pod_index_get_existing_term_matcher(index, namespace, term),
                                   term->topology_key, .type = GROUP_INVERSE};
        list->inverse.items[list->inverse.count++] = topology_get_group(karpenter, &spec);
    }
}

const struct group_list *topology_get_group_list(struct karpenter *karpenter,
                                                 const struct batch_pod *pod)
{
    static const struct group_list empty;
    struct topology_cache *cache = &karpenter->topology;
    const struct pod_rules *rules = pod->shape->rules;
    size_t count = LIST_COUNT(rules->spread);
    for (int terms = 0; terms < TERM_LIST_COUNT; terms++)
        count += LIST_COUNT(rules->terms[terms]);
    if (!count)
        return &empty;
    struct group_list *list = map_get(&cache->lists, pod->class, rules);
    if (list)
        return list;
    list = ARENA_NEW(&cache->arena, struct group_list);
    list->own.items = (struct topology_group **)arena_alloc(&cache->arena, count * sizeof(void *));
    list->inverse.items =
        (struct topology_group **)arena_alloc(&cache->arena, count * sizeof(void *));
    EACH (constraint, rules->spread) {
        struct group_spec spec = make_spread_spec(karpenter, pod, constraint);
        list->own.items[list->own.count++] = topology_get_group(karpenter, &spec);
    }
    for (int terms = 0; terms < TERM_LIST_COUNT; terms++)
        add_term_groups(karpenter, pod, terms, list);
    map_put(&cache->lists, pod->class, rules, list);
    return list;
}

static void activate_groups(struct karpenter *karpenter, struct topology_groups groups)
{
    for (uint32_t i = 0; i < groups.count; i++)
        topology_activate_group(karpenter, groups.items[i]);
}

void topology_set_batch(struct karpenter *karpenter, const struct batch *pods)
{
    uint64_t id = ++karpenter->topology.batch_id;
    EACH_IN (pod, &pods->pods) {
        for (uint32_t i = 0; i < pod->groups->own.count; i++)
            pod->groups->own.items[i]->batch_id = id;
        for (uint32_t i = 0; i < pod->groups->inverse.count; i++)
            pod->groups->inverse.items[i]->batch_id = id;
    }
}

void topology_add_candidate_groups(struct karpenter *karpenter, const struct group_list *groups)
{
    for (uint32_t i = 0; i < groups->own.count; i++)
        groups->own.items[i]->candidate_plan_id = karpenter->plan.id;
    for (uint32_t i = 0; i < groups->inverse.count; i++)
        groups->inverse.items[i]->candidate_plan_id = karpenter->plan.id;
}

/* Returns true, and activates `group`, if the current plan counts pods for it. Activation is
 * deferred until then, because most plans of a consolidation search stop after a few pods. */
static bool activate_if_used(struct karpenter *karpenter, struct topology_group *group)
{
    bool is_used = group->plan_id == karpenter->plan.id ||
                   group->candidate_plan_id == karpenter->plan.id ||
                   group->batch_id == karpenter->topology.batch_id;
    if (is_used)
        topology_activate_group(karpenter, group);
    return is_used;
}

static void append_group(struct karpenter *karpenter, struct topology_groups *groups,
                         struct topology_group *group)
{
    size_t size = groups->count * sizeof(void *);
    void *items = arena_alloc(&karpenter->plan.arena, size + sizeof(void *));
    if (size)
        memcpy(items, (const void *)groups->items, size);
    groups->items = (struct topology_group **)items;
    groups->items[groups->count++] = group;
}

/* Activates the groups through which bound pods repel the pods of `matcher`. */
static void activate_inverse_groups(struct karpenter *karpenter, struct matcher *matcher)
{
    EACH_IN (term, &matcher->existing_terms) {
        struct group_spec spec = {matcher, (*term)->topology_key, .type = GROUP_INVERSE};
        if ((*term)->list == TERMS_REQUIRED_ANTI_AFFINITY && (*term)->counts.entries.count)
            topology_activate_group(karpenter, topology_get_group(karpenter, &spec));
    }
}

struct topology_groups topology_list_groups(struct karpenter *karpenter,
                                            const struct batch_pod *pod)
{
    struct topology_groups groups = pod->groups->own;
    activate_groups(karpenter, groups);
    if (!karpenter->topology.has_anti_affinity)
        return groups;
    EACH_IN (matcher, &pod->class->matchers) {
        activate_inverse_groups(karpenter, *matcher);
        for (struct topology_group *group =
                 map_get(&karpenter->topology.by_matcher, *matcher, NULL);
             group; group = group->next)
            if (group->spec->type == GROUP_INVERSE && activate_if_used(karpenter, group))
                append_group(karpenter, &groups, group);
    }
    return groups;
}

/* Checks */

static struct planned_count *find_planned_count(const struct planned_usage *usage,
                                                const struct topology_group *group)
{
    struct planned_count *entry = usage->counts;
    while (entry && entry->group != group)
        entry = entry->next;
    return entry;
}

static bool selects_pod(const struct topology_group *group, const struct batch_pod *pod)
{
    return matcher_matches(group->spec->matcher, pod->class);
}

static bool allows_hostname(const struct topology_group *group, const struct batch_pod *pod,
                            const struct topology_target *target)
{
    const struct planned_count *planned = find_planned_count(target->usage, group);
    int32_t count = planned ? planned->count : 0;
    if (target->host && group->source)
        count += node_counts_get(group->source, target->host->node);
    if (group->spec->type == GROUP_SPREAD)
        return count + selects_pod(group, pod) <= group->spec->max_skew;
    if (group->spec->type == GROUP_AFFINITY)
        return count || (!group->total && selects_pod(group, pod));
    return !count;
}

/* The range of counts that a domain may have for `pod` to be placed in it. */
struct count_range {
    int64_t min, max;
    bool selects_one; /* the claim is fixed to one such domain, which has the lowest count */
};

static struct count_range get_allowed_counts(const struct topology_group *group,
                                             const struct batch_pod *pod)
{
    const struct group_spec *spec = group->spec;
    if (spec->type >= GROUP_ANTI_AFFINITY)
        return (struct count_range){0};
    int32_t lowest = INT32_MAX;
    int32_t highest = 0;
    int32_t domain_count = 0;
    EACH_IN (domain, &group->domains) {
        if (!selector_allows_value(pod->shape->strict_requirements, spec->key, domain->value))
            continue;
        lowest = MIN(lowest, domain->count);
        highest = MAX(highest, domain->count);
        domain_count++;
    }
    bool is_selected = selects_pod(group, pod);
    if (spec->type == GROUP_AFFINITY)
        return !highest && is_selected ? (struct count_range){0, 0, true}
                                       : (struct count_range){1, INT32_MAX, false};
    int64_t minimum = domain_count < spec->min_domains ? 0 : lowest;
    return (struct count_range){0, minimum + spec->max_skew - is_selected, true};
}

static bool is_in_range(const struct domain *domain, struct count_range range)
{
    return domain && domain->count >= range.min && domain->count <= range.max;
}

static bool is_better_domain(const struct domain *domain, const struct domain *best, uint64_t draw)
{
    if (!best || domain->count != best->count)
        return !best || domain->count < best->count;
    return hash_mix(draw, domain->hash) < hash_mix(draw, best->hash);
}

/* Returns the requirement that limits a claim with `selector` to the allowed domains, or NULL if
 * there is none. */
static const struct selector *select_domains(struct interner *interner,
                                             const struct topology_group *group,
                                             const struct batch_pod *pod,
                                             const struct selector *selector)
{
    struct count_range range = get_allowed_counts(group, pod);
    const struct domain *best = NULL;
    const struct symbols *values = NULL;
    EACH_IN (domain, &group->domains) {
        if (!is_in_range(domain, range) ||
            !selector_allows_value(selector, group->spec->key, domain->value))
            continue;
        if (!range.selects_one)
            values = intern_list_append(interner, values, (const void *)&domain->value,
                                        sizeof(symbol_t));
        else if (is_better_domain(domain, best, pod->draw))
            best = domain;
    }
    if (!values)
        return best ? best->selector : NULL;
    struct requirement requirement = {group->spec->key, values, OPERATOR_IN, false};
    return intern_list(interner, &requirement, 1, sizeof requirement);
}

const struct topology_group *topology_restrict(struct karpenter *karpenter,
                                               struct topology_groups groups,
                                               const struct batch_pod *pod,
                                               struct topology_target *target)
{
    const struct selector *selector = target->host ? NULL : target->requirements->selector;
    for (uint32_t i = 0; i < groups.count; i++) {
        struct topology_group *group = groups.items[i];
        bool is_allowed;
        if (group->spec->key == label_hostname) {
            is_allowed = allows_hostname(group, pod, target);
        } else if (target->host) {
            is_allowed = is_in_range(topology_find_node_domain(group, target->host->node),
                                     get_allowed_counts(group, pod));
        } else {
            const struct selector *domains =
                select_domains(karpenter->api->interner, group, pod, selector);
            target->requirements =
                domains ? requirements_intersect(target->pool, target->requirements, domains)
                        : NULL;
            is_allowed = target->requirements;
        }
        if (!is_allowed)
            return group;
    }
    return NULL;
}

/* Recording */

static bool counts_target(const struct topology_group *group, const struct topology_target *target)
{
    const struct group_spec *spec = group->spec;
    if (target->host)
        return topology_group_counts_node(group, target->host->node);
    if (spec->type != GROUP_SPREAD)
        return true;
    if (spec->honors_taints &&
        taints_find_any_untolerated(target->pool->object->template.taints, spec->tolerations))
        return false;
    const struct requirements *requirements =
        requirements_intersect(target->pool, target->requirements, spec->claim_filter);
    return requirements && type_set_count(target->pool, requirements->types);
}

/* Anti-affinity counts the pod in every domain that its claim allows. The other rules count it
 * only if the claim has a single one. */
static void count_in_claim_domains(struct karpenter *karpenter, struct topology_group *group,
                                   const struct selector *selector)
{
    symbol_t key = group->spec->key;
    const struct symbols *values = selector_find_values(selector, key);
    int value_count = 0;
    EACH (value, values)
        value_count += selector_allows_value(selector, key, *value);
    if (value_count > 1 && group->spec->type < GROUP_ANTI_AFFINITY)
        return;
    EACH (value, values)
        if (selector_allows_value(selector, key, *value))
            topology_get_domain(karpenter, group, *value)->count++;
}

static void count_pod(struct karpenter *karpenter, struct topology_group *group,
                      const struct topology_target *target)
{
    if (!counts_target(group, target))
        return;
    if (group->spec->key == label_hostname) {
        struct planned_count *entry = find_planned_count(target->usage, group);
        if (!entry) {
            entry = arena_alloc(&karpenter->plan.arena, sizeof *entry);
            *entry = (struct planned_count){group, target->usage->counts, 0};
            target->usage->counts = entry;
        }
        entry->count++;
        group->total++;
    } else if (target->host) {
        struct domain *domain = topology_find_node_domain(group, target->host->node);
        if (domain)
            domain->count++;
    } else {
        count_in_claim_domains(karpenter, group, target->requirements->selector);
    }
}

void topology_record_pod(struct karpenter *karpenter, const struct batch_pod *pod,
                         const struct topology_target *target)
{
    if (!karpenter->topology.all_groups.count)
        return;
    EACH_IN (matcher, &pod->class->matchers)
        for (struct topology_group *group =
                 map_get(&karpenter->topology.by_matcher, *matcher, NULL);
             group; group = group->next)
            if (group->spec->type != GROUP_INVERSE && activate_if_used(karpenter, group))
                count_pod(karpenter, group, target);
    struct topology_groups inverse = pod->groups->inverse;
    activate_groups(karpenter, inverse);
    for (uint32_t i = 0; i < inverse.count; i++)
        count_pod(karpenter, inverse.items[i], target);
}

void topology_describe_group(const struct topology_group *group, struct string_buffer *out)
{
    static const char *const names[] = {
        [GROUP_SPREAD] = "topology spread",
        [GROUP_AFFINITY] = "pod affinity",
        [GROUP_ANTI_AFFINITY] = "pod anti-affinity",
        [GROUP_INVERSE] = "another pod's anti-affinity",
    };
    string_buffer_printf(out, "%s, key=%s", names[group->spec->type], group->spec->key);
}
