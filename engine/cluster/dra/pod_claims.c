/* Finds and generates the claims of a pod, as the resourceclaim controller does. */
#include "engine/base/random.h"
#include "engine/cluster/dra/claims.h"
#include "engine/cluster/dra/extended_resources.h"
#include "engine/cluster/transaction.h"
#include "engine/model/generated_name.h"

#include <stdio.h>

bool dra_pod_uses_devices(const struct cluster *cluster, const struct pod *pod)
{
    return pod->spec.rules->resource_claims ||
           (cluster->dra->extended_classes.count &&
            extended_resources_are_requested(cluster, pod)) ||
           dra_find_pod_claims(cluster->dra, pod);
}

static struct resource_claim *generate_claim(const struct cluster *cluster, const struct pod *pod,
                                             const char *entry_name)
{
    char prefix[GENERATED_NAME_SIZE], name[GENERATED_NAME_SIZE];
    (void)snprintf(prefix, sizeof prefix, "%s-%s-", pod_name(pod), entry_name);
    generated_name_format(name, prefix, hash_mix(hash_string(entry_name), pod->id));
    struct resource_claim *claim = ARENA_NEW(claims_get_arena(cluster), struct resource_claim);
    claim->namespace = pod_namespace(pod);
    claim->name = cluster->transaction
                      ? arena_copy_string(claims_get_arena(cluster), name, strlen(name))
                      : intern_string(cluster->interner, name);
    claim->is_generated = true;
    return claim;
}

/* Returns the claim that the status of `pod` names; for a placeholder, an unallocated copy. If it
 * does not exist, an unbound pod gets a new one from the template of `entry`, as upstream. */
static struct resource_claim *get_dumped_claim(const struct cluster *cluster, const struct pod *pod,
                                               const struct pod_claim_ref *entry,
                                               symbol_t claim_name)
{
    struct resource_claim *claim = claims_get_named(cluster, pod_namespace(pod), claim_name);
    bool is_recreated = !claim->spec && !pod->object->node_name &&
                        map_get(&cluster->dra->templates, pod_namespace(pod), entry->template_name);
    if (!cluster->transaction && !is_recreated)
        return claim;
    struct resource_claim *copy = generate_claim(cluster, pod, entry->name);
    copy->spec = claim->spec;
    return copy;
}

static struct resource_claim *resolve_entry(const struct cluster *cluster, const struct pod *pod,
                                            const struct pod_claim_ref *entry)
{
    if (entry->claim_name)
        return claims_get_named(cluster, pod_namespace(pod), entry->claim_name);
    const struct pod_history *history = pod->object->history;
    EACH (status, (history ? history->claim_statuses : NULL))
        if (status->name == entry->name)
            return status->claim_name ? get_dumped_claim(cluster, pod, entry, status->claim_name)
                                      : NULL;
    return generate_claim(cluster, pod, entry->name);
}

struct saved_pod_claims {
    uint32_t pod_id;
    struct pod_claims *claims;
};

static void restore_pod_claims(struct cluster *cluster, const void *data)
{
    const struct saved_pod_claims *saved = data;
    cluster->dra->claims_by_pod.items[saved->pod_id] = saved->claims;
}

/* Gives `pod` a list with the items of `previous`, which may be NULL, and capacity for one more. */
static struct pod_claims *replace_list(struct cluster *cluster, const struct pod *pod,
                                       struct pod_claims *previous)
{
    struct dra *dra = cluster->dra;
    size_t capacity = LIST_COUNT(pod->spec.rules->resource_claims) + 1;
    struct pod_claims *claims = arena_alloc_zeroed(
        claims_get_arena(cluster), sizeof *claims + capacity * sizeof(struct resource_claim *));
    EACH (claim, previous)
        claims->items[claims->count++] = *claim;
    while (dra->claims_by_pod.count <= pod->id)
        VECTOR_PUSH(&dra->claims_by_pod, NULL);
    dra->claims_by_pod.items[pod->id] = claims;
    struct saved_pod_claims saved = {pod->id, previous};
    cluster_log_undo(cluster, restore_pod_claims, &saved, sizeof saved);
    return claims;
}

static struct pod_claims *create_list(struct cluster *cluster, const struct pod *pod)
{
    struct pod_claims *claims = replace_list(cluster, pod, NULL);
    EACH (entry, pod->spec.rules->resource_claims) {
        struct resource_claim *claim = resolve_entry(cluster, pod, entry);
        /* Two entries may name the same claim. */
        for (size_t i = 0; i < claims->count; i++)
            claim = claims->items[i] == claim ? NULL : claim;
        claims->items[claims->count++] = claim;
    }
    const struct pod_history *history = pod->object->history;
    if (history && history->extended_claim && pod->object->node_name && !cluster->transaction)
        claims->items[claims->count++] =
            claims_get_named(cluster, pod_namespace(pod), history->extended_claim);
    return claims;
}

static void set_spec(struct cluster *cluster, struct resource_claim *claim,
                     const struct device_claim *spec)
{
    if (claim->spec == spec)
        return;
    claims_log_state(cluster, claim);
    claim->spec = spec;
}

/* The claim follows the current classes until it is allocated. */
static struct pod_claims *update_extended_claim(struct cluster *cluster, const struct pod *pod,
                                                struct pod_claims *claims)
{
    size_t index = LIST_COUNT(pod->spec.rules->resource_claims);
    if (claims->count == index && extended_resources_are_requested(cluster, pod)) {
        claims = replace_list(cluster, pod, claims);
        claims->items[claims->count++] = generate_claim(cluster, pod, "extended-resources");
    }
    struct resource_claim *claim = claims->count > index ? claims->items[index] : NULL;
    if (claim && claim->is_generated && !claim->allocation)
        set_spec(cluster, claim, extended_resources_build_claim(cluster, pod));
    return claims;
}

const struct pod_claims *dra_resolve_pod_claims(struct cluster *cluster, const struct pod *pod)
{
    struct dra *dra = cluster->dra;
    struct pod_claims *claims = MUTABLE(struct pod_claims, dra_find_pod_claims(dra, pod));
    claims = claims ? claims : create_list(cluster, pod);
    const struct pod_claim_refs *entries = pod->spec.rules->resource_claims;
    for (size_t i = 0; i < LIST_COUNT(entries); i++) {
        struct resource_claim *claim = claims->items[i];
        if (!claim || claim->spec || !claim->is_generated)
            continue;
        const struct resource_claim_object *template =
            map_get(&dra->templates, pod_namespace(pod), entries->items[i].template_name);
        set_spec(cluster, claim, template ? template->spec : NULL);
    }
    /* The scheduler creates the claim for extended resources, so a pod that bypasses it has none.
     */
    bool is_scheduled = !pod->node || cluster->transaction;
    return is_scheduled && cluster->features->dra_extended_resource
               ? update_extended_claim(cluster, pod, claims)
               : claims;
}
