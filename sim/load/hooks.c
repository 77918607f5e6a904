#include "sim/load/hooks.h"

#include "engine/base/duration.h"
#include "engine/model/workload.h"
#include "sim/load/kinds/metadata.h"

#define DEFAULT_HOOK_DURATION MINUTE

/* Returns the comma-separated phases of the hook `root`, or NULL if it is not a hook. */
static const char *get_phases(const struct value *root)
{
    const struct value *annotations = find_annotations(root);
    const struct value *phases = value_find_non_null(annotations, "helm.sh/hook");
    phases = phases ? phases : value_find_non_null(annotations, "argocd.argoproj.io/hook");
    return phases && phases->type == VALUE_STRING &&
                   !value_find_string(value_find(root, "metadata"), "uid")
               ? phases->text
               : NULL;
}

bool hook_is_skipped(const struct value *root)
{
    static const char *const run_phases[] = {"pre-install",  "post-install", "pre-upgrade",
                                             "post-upgrade", "PreSync",      "Sync",
                                             "PostSync"};
    const char *phases = get_phases(root);
    for (const char *phase = phases; phase && *phase; phase += strspn(phase, ", ")) {
        size_t length = strcspn(phase, ", ");
        for (size_t i = 0; i < COUNT_OF(run_phases); i++)
            if (strlen(run_phases[i]) == length && strncmp(phase, run_phases[i], length) == 0)
                return false;
        phase += length;
    }
    return phases;
}

void hook_set_default_duration(struct reader *in, struct object *object, const struct value *root)
{
    if (object->kind != KIND_POD && object->kind != KIND_JOB)
        return;
    struct pod_object *pod = object->kind == KIND_POD
                                 ? (struct pod_object *)object
                                 : &((struct workload_object *)object)->template;
    if (pod->duration != NEVER || pod->spec.rules->restart_policy == RESTART_ALWAYS ||
        !get_phases(root))
        return;
    pod->duration = DEFAULT_HOOK_DURATION;
    reader_add_caveat(in, CAVEAT_ASSUMED, NULL,
                      "this hook is assumed to run for 1m; set " ANNOTATION_DURATION " on its pod");
}
