#include "engine/cluster/index/domain_counts.h"

#include "engine/base/bitset.h"
#include "engine/cluster/cluster.h"

enum {
    /* From this many nodes, summing costs more than maintaining a persistent table. */
    MIN_PERSISTENT_NODES = 100,
    MAX_PERSISTENT_TABLES = 256,
    /* A table of this many domains is so small that every selector can keep a few. */
    MAX_SMALL_TABLE_SIZE = 32,
    MAX_SMALL_TABLES_PER_SOURCE = 4,
};

/* Returns the index of the changed count, or 0 if there is none. */
static inline int32_t add_to_domain(struct domain_counts *totals, int32_t position, int32_t amount)
{
    if (position == NO_POSITION || (totals->eligible && !bitset_test(totals->eligible, position)))
        return 0;
    int32_t index = totals->topology ? totals->topology->domain[position] : position;
    if (totals->topology && !index) {
        totals->unlabelled += amount;
        return 0;
    }
    int32_t count = totals->counts[index] += amount;
    totals->total += amount;
    if (totals->occupied) {
        uint64_t *word = &totals->occupied[(unsigned)position / WORD_BITS];
        *word = count ? *word | bit_mask(position) : *word & ~bit_mask(position);
    }
    return index;
}

/* Returns the index of the entry for `node`, or the index at which to insert it. */
static uint32_t find_entry_index(const struct node_counts *counts, int32_t node)
{
    uint32_t low = 0;
    for (uint32_t remaining = counts->entries.count; remaining;) {
        uint32_t half = remaining / 2;
        low += counts->entries.items[low + half].node < node ? remaining - half : 0;
        remaining = half;
    }
    return low;
}

int32_t node_counts_get(const struct node_counts *counts, const struct node *node)
{
    uint32_t index = find_entry_index(counts, node->id);
    bool found = index < counts->entries.count && counts->entries.items[index].node == node->id;
    return found ? counts->entries.items[index].count : 0;
}

void node_counts_add(struct node_counts *counts, const struct node *node, int32_t amount)
{
    if (!amount)
        return;
    uint32_t index = find_entry_index(counts, node->id);
    if (index == counts->entries.count || counts->entries.items[index].node != node->id)
        VECTOR_INSERT(&counts->entries, index, (struct node_count){node->id, amount});
    else if (!(counts->entries.items[index].count += amount))
        VECTOR_REMOVE_AT(&counts->entries, index);
    EACH_IN (totals, &counts->subscribers)
        add_to_domain(*totals, node->position, amount);
}

void node_counts_free(struct node_counts *counts)
{
    EACH_IN (totals, &counts->subscribers)
        (*totals)->source = NULL;
    VECTOR_FREE(&counts->entries);
    VECTOR_FREE(&counts->subscribers);
}

static void unsubscribe_table(struct domain_counts *totals)
{
    if (totals->source)
        VECTOR_REMOVE(&totals->source->subscribers, totals);
    totals->source = NULL;
    totals->last_used = 0;
}

/* Returns a zeroed table for this cycle. */
static struct domain_counts *acquire_transient(struct domain_counts_cache *cache)
{
    if (cache->transient_count == cache->transient.count)
        VECTOR_PUSH(&cache->transient, memory_alloc_zeroed(1, sizeof(struct domain_counts)));
    struct domain_counts *totals = cache->transient.items[cache->transient_count++];
    EACH_IN (index, &totals->touched)
        totals->counts[*index] = 0;
    return totals;
}

/* Zeroes the persistent table `totals`, and subscribes it to `counts`. */
static struct domain_counts *subscribe_table(struct domain_counts *totals,
                                             struct node_counts *counts, uint64_t cycle)
{
    unsubscribe_table(totals);
    if (totals->counts)
        memset(totals->counts, 0, totals->size * sizeof *totals->counts);
    totals->source = counts;
    totals->last_used = cycle;
    VECTOR_PUSH(&counts->subscribers, totals);
    return totals;
}

static struct domain_counts *acquire_small(struct domain_counts_cache *cache,
                                           struct node_counts *counts)
{
    if (cache->small_count == cache->small.count)
        VECTOR_PUSH(&cache->small, memory_alloc_zeroed(1, sizeof(struct domain_counts)));
    return subscribe_table(cache->small.items[cache->small_count++], counts, cache->cycle);
}

/* Returns a zeroed table subscribed to `counts`, or NULL if this cycle uses every persistent
 * table. */
static struct domain_counts *acquire_persistent(struct domain_counts_cache *cache,
                                                struct node_counts *counts)
{
    struct domain_counts *totals = NULL;
    EACH_IN (other, &cache->persistent)
        if (!totals || (*other)->last_used < totals->last_used)
            totals = *other;
    if (!totals || (totals->source && cache->persistent.count < MAX_PERSISTENT_TABLES)) {
        totals = memory_alloc_zeroed(1, sizeof *totals);
        VECTOR_PUSH(&cache->persistent, totals);
    } else if (totals->last_used == cache->cycle) {
        return NULL;
    }
    return subscribe_table(totals, counts, cache->cycle);
}

static void sum_by_domain(const struct columns *columns, const struct node_counts *counts,
                          struct domain_counts *totals)
{
    const struct topology *topology = totals->topology;
    size_t size = topology ? topology->values.count : (size_t)columns->capacity;
    size_t set_size = (size_t)columns->capacity / WORD_BITS;
    bool has_set = topology && !topology->has_shared_domains;
    if (size > totals->size || !totals->counts) {
        free(totals->counts);
        totals->size = size + size / 8 + 1;
        totals->counts = memory_alloc_aligned(totals->size * sizeof *totals->counts);
    }
    totals->occupied = NULL;
    if (has_set) {
        VECTOR_RESERVE(&totals->occupied_buffer, set_size);
        totals->occupied = memset(totals->occupied_buffer.items, 0, set_size * sizeof(uint64_t));
    }
    VECTOR_RESERVE(&totals->touched, counts->entries.count);
    totals->touched.count = counts->entries.count;
    /* A local copy lets the sums stay in registers. */
    struct domain_counts sums = *totals;
    sums.total = sums.unlabelled = 0;
    int32_t *touched = totals->touched.items;
    EACH_IN (entry, &counts->entries)
        *touched++ = add_to_domain(&sums, columns->position_by_id.items[entry->node], entry->count);
    totals->total = sums.total;
    totals->unlabelled = sums.unlabelled;
}

const struct domain_counts *domain_counts_get(const struct cluster *cluster,
                                              struct node_counts *counts,
                                              const struct topology *topology,
                                              const uint64_t *eligible)
{
    struct domain_counts_cache *cache =
        MUTABLE(struct domain_counts_cache, &cluster->domain_counts);
    EACH_IN (persistent, &counts->subscribers) {
        if ((*persistent)->topology == topology && (*persistent)->eligible == eligible) {
            (*persistent)->last_used = cache->cycle;
            return *persistent;
        }
    }
    struct domain_counts *totals = NULL;
    if (topology && topology->values.count <= MAX_SMALL_TABLE_SIZE &&
        counts->subscribers.count < MAX_SMALL_TABLES_PER_SOURCE)
        totals = acquire_small(cache, counts);
    else if (counts->entries.count >= MIN_PERSISTENT_NODES)
        totals = acquire_persistent(cache, counts);
    if (!totals)
        totals = acquire_transient(cache);
    totals->topology = topology;
    totals->eligible = eligible;
    sum_by_domain(&cluster->columns, counts, totals);
    return totals;
}

void domain_counts_cache_begin_cycle(struct domain_counts_cache *cache)
{
    cache->transient_count = 0;
    cache->cycle++;
}

void domain_counts_cache_invalidate(struct domain_counts_cache *cache)
{
    EACH_IN (totals, &cache->persistent)
        unsubscribe_table(*totals);
    while (cache->small_count)
        unsubscribe_table(cache->small.items[--cache->small_count]);
}

static void free_table(struct domain_counts *totals)
{
    unsubscribe_table(totals);
    free(totals->counts);
    VECTOR_FREE(&totals->touched);
    VECTOR_FREE(&totals->occupied_buffer);
    free(totals);
}

void domain_counts_cache_free(struct domain_counts_cache *cache)
{
    EACH_IN (totals, &cache->transient)
        free_table(*totals);
    EACH_IN (totals, &cache->persistent)
        free_table(*totals);
    EACH_IN (totals, &cache->small)
        free_table(*totals);
    VECTOR_FREE(&cache->small);
    VECTOR_FREE(&cache->transient);
    VECTOR_FREE(&cache->persistent);
}
