#include "engine/cluster/index/node_sets.h"

#include "engine/base/bitset.h"
#include "engine/cluster/cluster.h"

/* The members' addresses identify the query of a cache entry. */
static const struct {
    char domain, requirement, term, selector, tolerations, label, schedulable;
} query_keys;

void node_cache_clear(struct node_cache *cache)
{
    cache->epoch++;
    if (!cache->bytes)
        return;
    map_free(&cache->entries);
    arena_reset(&cache->arena);
    cache->bytes = 0;
}

void node_cache_free(struct node_cache *cache)
{
    map_free(&cache->entries);
    arena_free(&cache->arena);
}

void *node_cache_get(const struct cluster *cluster, const void *a, const void *b, size_t size,
                     bool *created)
{
    struct node_cache *cache = MUTABLE(struct node_cache, &cluster->node_cache);
    void *entry = map_get(&cache->entries, a, b);
    *created = !entry;
    if (!entry) {
        entry = arena_alloc_zeroed(&cache->arena, MAX(size, 1));
        cache->bytes += size + sizeof(struct map_entry);
        map_put(&cache->entries, a, b, entry);
    }
    return entry;
}

static int get_word_count(const struct cluster *cluster)
{
    return bitset_word_count(cluster->columns.count);
}

uint64_t *node_cache_get_set(const struct cluster *cluster, const void *a, const void *b,
                             bool *created)
{
    return node_cache_get(cluster, a, b, (size_t)get_word_count(cluster) * sizeof(uint64_t),
                          created);
}

static void fill_set(const struct cluster *cluster, uint64_t *set)
{
    memset(set, 0xff, (size_t)get_word_count(cluster) * sizeof *set);
}

static void union_sets(const struct cluster *cluster, uint64_t *restrict set, const uint64_t *other)
{
    for (int word = 0, words = get_word_count(cluster); word < words; word++)
        set[word] |= other[word];
}

static void intersect_sets(const struct cluster *cluster, uint64_t *restrict set,
                           const uint64_t *other)
{
    for (int word = 0, words = get_word_count(cluster); word < words; word++)
        set[word] &= other[word];
}

static void invert_set(const struct cluster *cluster, uint64_t *set)
{
    for (int word = 0, words = get_word_count(cluster); word < words; word++)
        set[word] = ~set[word];
}

enum {
    HALF_WORD_BITS = WORD_BITS / 2,
};

/* Returns mask_domains_above for 32 nodes, in 32-bit lanes. Unless `table` is set, bit d of
 * `domains_above` has the result for domain d. */
static ALWAYS_INLINE uint64_t mask_half_word(const int32_t *table, uint32_t domains_above,
                                             const int32_t *domain, int32_t limit)
{
    static const uint32_t bits[HALF_WORD_BITS] = {EIGHT_BITS_FROM(0), EIGHT_BITS_FROM(8),
                                                  EIGHT_BITS_FROM(16), EIGHT_BITS_FROM(24)};
    uint32_t mask = 0;
    NO_UNROLL
    for (int i = 0; i < HALF_WORD_BITS; i++)
        mask |= bits[i] & -(table ? table[domain[i]] > limit : domains_above >> domain[i] & 1);
    return mask;
}

VECTORISED uint64_t mask_domains_above(const int32_t *table, size_t table_size,
                                       const int32_t *domain, int count, int32_t limit)
{
    if (count == 1)
        return table[*domain] > limit;
    const int32_t *upper = domain + HALF_WORD_BITS;
    if (table_size > HALF_WORD_BITS)
        return mask_half_word(table, 0, domain, limit) | mask_half_word(table, 0, upper, limit)
                                                             << HALF_WORD_BITS;
    uint32_t above = 0;
    for (size_t index = 0; index < table_size; index++)
        above |= (uint32_t)(table[index] > limit) << index;
    if (!above)
        return 0;
    return mask_half_word(NULL, above, domain, 0) | mask_half_word(NULL, above, upper, 0)
                                                        << HALF_WORD_BITS;
}

VECTORISED static void add_domain(uint64_t *set, int words, const int32_t *domain,
                                  int32_t target_domain)
{
    for (int word = 0; word < words; word++, domain += WORD_BITS) {
        uint64_t mask = 0;
        for (int i = 0; i < WORD_BITS; i++)
            mask |= bit_mask_if(domain[i] == target_domain, i);
        set[word] |= mask;
    }
}

/* Returns the nodes whose label `key` equals `value`; if `value` is NULL, those without the
 * label. */
static const uint64_t *match_label_value(const struct cluster *cluster, symbol_t key,
                                         symbol_t value)
{
    const struct topology *topology = columns_get_topology(&cluster->columns, key);
    bool created;
    uint64_t *set =
        node_cache_get_set(cluster, topology, value ? value : &query_keys.domain, &created);
    int32_t domain = created ? topology_find_domain(topology, value) : 0;
    if (created && (domain || !value))
        add_domain(set, get_word_count(cluster), topology->domain, domain);
    return set;
}

void node_set_fill_by_domain(const struct cluster *cluster, uint64_t *set,
                             const struct topology *topology, const int32_t *table)
{
    for (int word = 0; word < get_word_count(cluster); word++)
        set[word] = mask_domains_above(table, topology->values.count,
                                       &topology->domain[(size_t)word * WORD_BITS], WORD_BITS, 0);
}

/* Fills `set` with the nodes whose value in `topology` passes `test`. */
static void select_domains(const struct cluster *cluster, uint64_t *set,
                           const struct topology *topology,
                           bool (*test)(const void *value, const void *context),
                           const void *context)
{
    int32_t *passes = memory_resize(NULL, topology->values.count, sizeof *passes);
    for (uint32_t domain = 0; domain < topology->values.count; domain++)
        passes[domain] = test(topology->values.items[domain], context);
    node_set_fill_by_domain(cluster, set, topology, passes);
    free(passes);
}

static bool is_value_accepted(const void *value, const void *requirement)
{
    return requirement_accepts(requirement, value);
}

/* `requirement` must be part of an interned list. */
static const uint64_t *node_set_match_requirement(const struct cluster *cluster,
                                                  const struct requirement *requirement)
{
    bool created;
    uint64_t *set = node_cache_get_set(cluster, requirement, &query_keys.requirement, &created);
    if (!created || requirement->unparsable)
        return set;
    if (requirement->op == OPERATOR_IN || requirement->op == OPERATOR_NOT_IN) {
        /* A lookup per value avoids testing each of 5,000 hostnames. */
        EACH (value, requirement->values)
            union_sets(cluster, set, match_label_value(cluster, requirement->key, *value));
        if (requirement->op == OPERATOR_NOT_IN)
            invert_set(cluster, set);
    } else {
        select_domains(cluster, set, columns_get_topology(&cluster->columns, requirement->key),
                       is_value_accepted, requirement);
    }
    return set;
}

/* Removes from `set` the nodes that fail `field`, which gives one result for all nodes except the
 * one that it names. */
static void filter_by_field(const struct cluster *cluster, uint64_t *set,
                            const struct requirement *field)
{
    const struct node *named =
        field->values ? cluster_find_node(cluster, field->values->items[0]) : NULL;
    bool keep_named = named && bitset_test(set, named->position) &&
                      requirement_accepts(field, node_get_field(field->key, named->name));
    if (!requirement_accepts(field, node_get_field(field->key, NULL)))
        memset(set, 0, (size_t)get_word_count(cluster) * sizeof *set);
    if (named) {
        set[named->position / WORD_BITS] &= ~bit_mask(named->position);
        if (keep_named)
            bitset_set(set, named->position);
    }
}

const uint64_t *node_set_match_term(const struct cluster *cluster, const struct node_term *term)
{
    bool created;
    uint64_t *set = node_cache_get_set(cluster, term, &query_keys.term, &created);
    if (!created || (!term->labels && !term->fields))
        return set;
    fill_set(cluster, set);
    EACH (requirement, term->labels)
        intersect_sets(cluster, set, node_set_match_requirement(cluster, requirement));
    EACH (field, term->fields)
        filter_by_field(cluster, set, field);
    return set;
}

const uint64_t *node_set_match_selector(const struct cluster *cluster,
                                        const struct node_selector *selector)
{
    if (!selector)
        return NULL;
    if (selector->count == 1)
        return node_set_match_term(cluster, selector->items);
    bool created;
    uint64_t *set = node_cache_get_set(cluster, selector, &query_keys.selector, &created);
    if (created)
        EACH (term, selector)
            union_sets(cluster, set, node_set_match_term(cluster, term));
    return set;
}

const uint64_t *node_set_intersect(const struct cluster *cluster, const uint64_t *a,
                                   const uint64_t *b)
{
    if (!a || !b || a == b)
        return a ? a : b;
    bool created;
    uint64_t *set = node_cache_get_set(cluster, a, b, &created);
    if (created) {
        union_sets(cluster, set, a);
        intersect_sets(cluster, set, b);
    }
    return set;
}

const uint64_t *node_set_match_pod_rules(const struct cluster *cluster,
                                         const struct pod_rules *rules)
{
    const uint64_t *set = node_set_match_selector(cluster, rules->required_nodes);
    EACH (label, rules->node_selector)
        set =
            node_set_intersect(cluster, set, match_label_value(cluster, label->key, label->value));
    return set;
}

/* Returns `set`, or NULL if it contains every node, which lets a plugin skip its filter. */
static const uint64_t *null_if_full(const struct cluster *cluster, const uint64_t *set)
{
    int count = cluster->columns.count;
    for (int word = 0; word < get_word_count(cluster); word++)
        if (~set[word] & low_bit_mask(MIN(count - word * WORD_BITS, WORD_BITS)))
            return set;
    return NULL;
}

/* A cached set whose `result` is NULL if it contains every node. */
struct nullable_set {
    const uint64_t *result;
    uint64_t set[];
};

static struct nullable_set *get_nullable_set(const struct cluster *cluster, const void *a,
                                             const void *b, bool *created)
{
    size_t size = sizeof(struct nullable_set) + (size_t)get_word_count(cluster) * sizeof(uint64_t);
    return node_cache_get(cluster, a, b, size, created);
}

static bool are_taints_tolerated(const void *taints, const void *tolerations)
{
    return !taints_find_untolerated(taints, tolerations);
}

const uint64_t *node_set_match_tolerations(const struct cluster *cluster,
                                           const struct tolerations *tolerations)
{
    const struct topology *taint_sets = cluster->columns.taint_sets;
    if (taint_sets->values.count == 1)
        return NULL;
    bool created;
    struct nullable_set *cache =
        get_nullable_set(cluster, tolerations, &query_keys.tolerations, &created);
    if (created) {
        select_domains(cluster, cache->set, taint_sets, are_taints_tolerated, tolerations);
        cache->result = null_if_full(cluster, cache->set);
    }
    return cache->result;
}

const uint64_t *node_set_match_label_key(const struct cluster *cluster, symbol_t key)
{
    bool created;
    struct nullable_set *cache = get_nullable_set(cluster, key, &query_keys.label, &created);
    if (created) {
        union_sets(cluster, cache->set, match_label_value(cluster, key, NULL));
        invert_set(cluster, cache->set);
        cache->result = null_if_full(cluster, cache->set);
    }
    return cache->result;
}

const uint64_t *node_set_get_schedulable(const struct cluster *cluster)
{
    if (!cluster->cordoned_count)
        return NULL;
    bool created;
    uint64_t *set = node_cache_get_set(cluster, NULL, &query_keys.schedulable, &created);
    if (created)
        add_domain(set, get_word_count(cluster), cluster->columns.cordoned, false);
    return set;
}
