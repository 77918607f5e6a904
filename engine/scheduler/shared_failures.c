#include "engine/scheduler/shared_failures.h"

#include "engine/cluster/dra/claims.h"

NO_PADDING_BEGIN
/* Equal rules imply an equal profile and priority. */
struct failure_key {
    struct pod_spec spec;
    const void *claims; /* see intern_claims */
    /* NULL unless a stateful filter ran, which reads the pod's labels and default selector. */
    const struct pod_class *class;
    const struct owner *owner;
};
NO_PADDING_END

struct shared_failure {
    struct last_failure result;
    const struct failure_key *key;
};

void shared_failures_free(struct shared_failures *cache)
{
    map_free(&cache->by_key);
}

/* Returns an interned list with the spec of each claim of `pod` that is free to be allocated, and
 * each other claim itself. Sets `*has_named_claims` if one is not generated for `pod`. */
static const void *intern_claims(const struct cluster *cluster, const struct pod *pod,
                                 bool *has_named_claims)
{
    const struct pod_claims *claims = dra_find_pod_claims(cluster->dra, pod);
    const void *list = NULL;
    EACH (entry, claims) {
        const struct resource_claim *claim = *entry;
        const void *item = claim;
        if (claim && !claim->allocation && !claim->is_deleting)
            item = claim->spec;
        *has_named_claims |= claim && !claim->is_generated;
        list = intern_list_append(cluster->interner, list, (const void *)&item, sizeof item);
    }
    return list;
}

/* Volumes and Permit plugins depend on the name of a pod. So may an external filter, which makes
 * its cycle non-monotonic. */
static bool is_shareable(const struct queued_pod *queued, const struct cycle *cycle,
                         const struct cycle_failure *failure)
{
    return failure->filter_status == FILTER_NO_FIT && failure->status == PLUGIN_UNSCHEDULABLE &&
           !queued->nominated && !queued->pod->spec.volumes &&
           cycle->retry_policy == RETRY_CACHEABLE &&
           !queued->profile->at[POINT_PERMIT].list.count && !cycle->is_non_monotonic;
}

void shared_failures_store(struct shared_failures *cache, struct queued_pod *queued,
                           const struct filter_state *filtering,
                           const struct cycle_failure *failure)
{
    if (!is_shareable(queued, &filtering->cycle, failure))
        return;
    const struct cluster *cluster = filtering->cycle.cluster;
    const struct pod *pod = queued->pod;
    bool has_named_claims = false;
    struct failure_key key = {pod->spec, .claims = intern_claims(cluster, pod, &has_named_claims)};
    if (filtering->stateful_filters.list.count) {
        key.class = pod->class;
        key.owner = pod->object->meta.owner;
    }
    const struct failure_key *interned = intern_struct(cluster->interner, &key, sizeof key);
    struct shared_failure *shared = map_get(&cache->by_key, interned, NULL);
    if (!shared) {
        shared = ARENA_NEW(interner_get_arena(cluster->interner), struct shared_failure);
        map_put(&cache->by_key, interned, NULL, shared);
    }
    queued->last_failure.sharing = (struct failure_sharing){shared, pod->class, has_named_claims};
    *shared = (struct shared_failure){queued->last_failure, interned};
}

/* Returns true if an affinity term of a placed pod selects the pods of `class`. */
static bool is_selected_by_term(const struct pod_class *class)
{
    EACH_IN (matcher, &class->matchers)
        if ((*matcher)->existing_terms.count)
            return true;
    return false;
}

/* Most retries are decided without a cache miss on the pod. */
bool shared_failures_reuse(struct queued_pod *queued, const struct cluster *cluster)
{
    struct failure_sharing sharing = queued->last_failure.sharing;
    const struct shared_failure *shared = sharing.failure;
    if (!shared || queued->nominated || shared->result.version != cluster->version ||
        shared->result.unschedulable_plugins != queued->unschedulable_plugins)
        return false;
    /* A change to the labels of its namespace empties a class. */
    if (!sharing.class->pods.count || (!shared->key->class && is_selected_by_term(sharing.class)))
        return false;
    bool has_named_claims = sharing.reads_claims;
    if (has_named_claims &&
        intern_claims(cluster, queued->pod, &has_named_claims) != shared->key->claims)
        return false;
    struct capacity_query own_query = queued->last_failure.capacity_query;
    queued->last_failure = shared->result;
    queued->last_failure.capacity_query = own_query;
    queued->last_failure.sharing = sharing;
    return true;
}

void shared_failures_end_cycle(struct shared_failures *cache, const struct queued_pod *queued,
                               const struct filter_state *filtering,
                               const struct cycle_failure *failure)
{
    const struct cycle *cycle = &filtering->cycle;
    const struct pod *pod = queued->pod;
    cache->last_cycle.pod = NULL;
    if (failure && !cycle->reads_objects && !cycle->disable_shortcuts &&
        !cycle->cluster->transaction && is_shareable(queued, cycle, failure))
        cache->last_cycle = (struct repeatable_cycle){
            pod, pod->spec, pod->class, pod->object->meta.owner, cycle->cluster->version, *failure};
}

const struct cycle_failure *shared_failures_repeat_cycle(struct shared_failures *cache,
                                                         const struct queued_pod *queued,
                                                         struct filter_state *filtering)
{
    struct repeatable_cycle *last = &cache->last_cycle;
    struct cycle *cycle = &filtering->cycle;
    struct pod *pod = queued->pod;
    /* An inspection or a trial placement may have begun another cycle since. */
    if (!last->pod || cycle->pod != last->pod || last->version != cycle->cluster->version ||
        filtering->evaluated_count != cycle->cluster->node_count || queued->nominated ||
        pod->class != last->class || pod->object->meta.owner != last->owner ||
        memcmp(&pod->spec, &last->spec, sizeof pod->spec) != 0)
        return NULL;
    last->pod = cycle->pod = pod;
    return &last->failure;
}
