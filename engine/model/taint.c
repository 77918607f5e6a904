#include "engine/model/taint.h"

#include <string.h>

#include "engine/model/well_known_names.h"

const char *const taint_effect_names[] = {"", "NoSchedule", "PreferNoSchedule", "NoExecute", NULL};

const struct taint taint_unschedulable = {
    .key = taint_key_unschedulable,
    .effect = EFFECT_NO_SCHEDULE,
};

bool toleration_matches_taint(const struct toleration *toleration, const struct taint *taint)
{
    if (toleration->effect != EFFECT_ANY && toleration->effect != taint->effect)
        return false;
    if (toleration->key && toleration->key != taint->key)
        return false;
    return toleration->op == TOLERATE_EXISTS ||
           (toleration->op == TOLERATE_EQUAL && toleration->value == taint->value);
}

const struct toleration *tolerations_find_match(const struct tolerations *tolerations,
                                                const struct taint *taint)
{
    EACH (toleration, tolerations)
        if (toleration_matches_taint(toleration, taint))
            return toleration;
    return NULL;
}

const struct taint *taints_find_untolerated(const struct taints *taints,
                                            const struct tolerations *tolerations)
{
    EACH (taint, taints) {
        bool blocks = taint->effect == EFFECT_NO_SCHEDULE || taint->effect == EFFECT_NO_EXECUTE;
        if (blocks && !tolerations_find_match(tolerations, taint))
            return taint;
    }
    return NULL;
}

static bool is_transient_taint(const struct taint *taint)
{
    static const char *const prefixes[] = {
        "node.kubernetes.io/",
        "node.cloudprovider.kubernetes.io/",
        "ToBeDeletedByClusterAutoscaler",
        "DeletionCandidateOfClusterAutoscaler",
        "karpenter.sh/disrupt",
    };
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (strncmp(taint->key, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

const struct taints *taints_without_transient(struct interner *interner,
                                              const struct taints *taints)
{
    const struct taints *persistent = NULL;
    EACH (taint, taints)
        if (!is_transient_taint(taint))
            persistent = intern_list_append(interner, persistent, taint, sizeof *taint);
    return persistent;
}
