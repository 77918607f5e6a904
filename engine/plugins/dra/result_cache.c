#include "engine/plugins/dra/result_cache.h"

#include "engine/cluster/cluster.h"

enum {
    MAX_CACHED_ROWS = 1 << 21, /* about 80 MB */
};

static void free_results(struct allocation_results *results)
{
    free(results->generations);
    free(results->statuses);
    free(results->scores);
    free(results->successes);
    match_masks_free(&results->match_masks);
    free(results);
}

void result_cache_free(struct result_cache *cache)
{
    EACH_ENTRY (entry, &cache->entries)
        free_results(entry->value);
    map_free(&cache->entries);
    cache->row_count = 0;
    VECTOR_FREE(&cache->free_masks.by_position);
}

static void grow_results(struct allocation_results *results, int capacity)
{
    size_t count = (size_t)capacity, previous_count = (size_t)results->capacity;
    results->generations = memory_resize(results->generations, count, sizeof(int64_t));
    results->statuses = memory_resize(results->statuses, count, sizeof(uint8_t));
    results->scores = memory_resize(results->scores, count, sizeof(int32_t));
    results->successes = memory_resize(results->successes, count / WORD_BITS, sizeof(uint64_t));
    memset(results->generations + previous_count, 0, (count - previous_count) * sizeof(int64_t));
    memset(results->successes + previous_count / WORD_BITS, 0, (count - previous_count) / CHAR_BIT);
    results->capacity = capacity;
}

struct allocation_results *result_cache_get(struct result_cache *cache,
                                            const struct allocator *allocator)
{
    const struct cluster *cluster = allocator->cluster;
    const void *other_specs = NULL;
    for (uint32_t i = 1; i < allocator->claims.count; i++)
        other_specs = intern_list_append(cluster->interner, other_specs,
                                         (const void *)&allocator->claims.items[i]->spec,
                                         sizeof(struct device_claim *));
    const struct device_claim *first_spec = allocator->claims.items[0]->spec;
    if (cache->row_count > MAX_CACHED_ROWS)
        result_cache_free(cache);
    struct allocation_results *results = map_get(&cache->entries, first_spec, other_specs);
    if (!results) {
        results = memory_alloc_zeroed(1, sizeof *results);
        map_put(&cache->entries, first_spec, other_specs, results);
    }
    int capacity = bitset_word_count(cluster->node_count) * WORD_BITS;
    if (results->capacity < capacity) {
        cache->row_count += (size_t)(capacity - results->capacity);
        grow_results(results, capacity);
    }
    results->free_masks = &cache->free_masks;
    match_masks_prepare(&results->match_masks, allocator);
    return results;
}

int32_t score_subrequest(const struct device_claim *claim, symbol_t name)
{
    EACH (request, claim->requests)
        EACH (subrequest, request->subrequests)
            if (subrequest->name == name && device_request_is_prioritized(request))
                return MAX_SUBREQUESTS - (int32_t)(subrequest - request->subrequests->items);
    return 0;
}

static int32_t score_choices(const struct allocator *allocator)
{
    int32_t score = 0;
    EACH_IN (choice, &allocator->choices)
        if (choice == allocator->choices.items || choice[-1].subrequest != choice->subrequest ||
            choice[-1].claim_index != choice->claim_index)
            score += score_subrequest(allocator->claims.items[choice->claim_index]->spec,
                                      choice->subrequest->name);
    return score;
}

VECTORISED static uint64_t find_differences(const int64_t *a, const int64_t *b)
{
    uint64_t mask = 0;
    for (int i = 0; i < WORD_BITS; i++)
        mask |= bit_mask_if(a[i] != b[i], i);
    return mask;
}

uint64_t result_cache_find_failures(struct allocation_results *results, struct allocator *allocator,
                                    struct span span)
{
    const struct cluster *cluster = allocator->cluster;
    const int64_t *current = dra_get_generations(cluster) + span.first;
    int64_t *cached = results->generations + span.first;
    uint64_t stale = span.count == 1 ? *current != *cached : find_differences(current, cached);
    uint64_t *successes = &results->successes[span.first / WORD_BITS];
    EACH_BIT (bit, allocator->disable_shortcuts ? span.nodes : stale & span.nodes) {
        int position = span.first + (int)bit;
        enum allocation_status status;
        bool is_decided = device_masks_decide(results->free_masks, &results->match_masks, cluster,
                                              position, &status);
        if (!is_decided)
            status = allocator_search(allocator, cluster->columns.nodes[position]);
        cached[bit] = current[bit];
        results->statuses[position] = (uint8_t)status;
        results->scores[position] = is_decided ? 0 : score_choices(allocator);
        results->has_other_failures |= status > ALLOCATION_NO_FIT;
        *successes &= ~bit_mask(position);
        *successes |= status == ALLOCATION_SUCCESS ? bit_mask(position) : 0;
    }
    return span_exclude_set(span, results->successes);
}
