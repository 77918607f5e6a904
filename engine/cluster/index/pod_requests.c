#include "engine/cluster/index/pod_requests.h"

#include "engine/base/random.h"

/* The header that precedes a struct pod_requests in memory. */
struct shared_requests {
    struct shared_requests *next_free;
    uint32_t reference_count; /* a cache slot holds one reference */
    uint32_t capacity;
};

static struct pod_requests *get_requests(struct shared_requests *shared)
{
    return (struct pod_requests *)(shared + 1);
}

static double to_units(const struct resource *resource, int64_t milli)
{
    return (double)resource_to_units(resource->name, MAX(milli, 0));
}

static struct resource_request compute_request(const struct features *features,
                                               const struct pod_resources *resources,
                                               struct resource *resource)
{
    symbol_t name = resource->name;
    double to_fit = to_units(resource, pod_request(resources, name, REQUEST_TO_FIT));
    if (pod_request_ignores_flags(resources, name))
        return (struct resource_request){resource, to_fit, to_fit, to_fit, to_fit};
    return (struct resource_request){
        .resource = resource,
        .to_fit = to_fit,
        .requested = to_units(resource, pod_request(resources, name, REQUEST_ASSIGNED)),
        .scored = to_units(resource, pod_request(resources, name, REQUEST_SCORED)),
        .non_zero_requested = to_units(resource, pod_request_non_zero(resources, name, features)),
    };
}

static struct shared_requests *allocate_shared(struct pod_request_cache *cache, uint32_t capacity)
{
    while (cache->free_lists.count <= capacity)
        VECTOR_PUSH(&cache->free_lists, NULL);
    struct shared_requests *shared = cache->free_lists.items[capacity];
    if (shared)
        cache->free_lists.items[capacity] = shared->next_free;
    else
        shared = arena_alloc(&cache->arena, sizeof *shared + sizeof(struct pod_requests) +
                                                capacity * sizeof(struct resource_request));
    *shared = (struct shared_requests){.reference_count = 1, .capacity = capacity};
    return shared;
}

static void release_shared(struct pod_request_cache *cache, struct shared_requests *shared)
{
    if (--shared->reference_count)
        return;
    shared->next_free = cache->free_lists.items[shared->capacity];
    cache->free_lists.items[shared->capacity] = shared;
}

static struct shared_requests *compute_requests(struct pod_request_cache *cache,
                                                struct columns *columns,
                                                const struct pod_resources *resources)
{
    pod_request_names(resources, &cache->names);
    struct shared_requests *shared = allocate_shared(cache, 1 + cache->names.names.count);
    struct pod_requests *requests = get_requests(shared);
    requests->items[0] = (struct resource_request){columns->resources.items[SLOT_PODS], 1, 1, 0, 0};
    requests->count = 1;
    EACH_IN (name, &cache->names.names) {
        struct resource *resource = columns_get_resource(columns, *name);
        if (resource->counted && resource->slot != SLOT_PODS)
            requests->items[requests->count++] =
                compute_request(cache->features, resources, resource);
    }
    return shared;
}

const struct pod_requests *pod_requests_acquire(struct pod_request_cache *cache,
                                                struct columns *columns,
                                                const struct pod_resources *resources)
{
    struct request_cache_slot *slot =
        &cache->recent[hash_mix((uintptr_t)resources, 0) % REQUEST_CACHE_SLOTS];
    if (slot->resources != resources) {
        if (cache->evicted)
            release_shared(cache, cache->evicted);
        cache->evicted = slot->shared;
        __builtin_prefetch(cache->evicted);
        *slot = (struct request_cache_slot){resources, compute_requests(cache, columns, resources)};
    }
    slot->shared->reference_count++;
    return get_requests(slot->shared);
}

void pod_requests_release(struct pod_request_cache *cache, const struct pod_requests *requests)
{
    release_shared(cache, (struct shared_requests *)requests - 1);
}

void pod_request_cache_free(struct pod_request_cache *cache)
{
    VECTOR_FREE(&cache->free_lists);
    VECTOR_FREE(&cache->names.names);
    arena_free(&cache->arena);
}
