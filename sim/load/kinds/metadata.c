/* An object's metadata: names, labels, annotations and its owner. */
#include "sim/load/kinds/metadata.h"

#include "engine/model/validation.h"
#include "sim/load/kinds/kinds.h"
#include "sim/load/kinds/storage.h"
#include "sim/load/kinds/template_fingerprint.h"

#include <ctype.h>

#define OWN_PREFIX "schedsim/"
#define OWN_ANNOTATIONS                                                                            \
    ANNOTATION_AT " " ANNOTATION_DURATION " " ANNOTATION_HEALTH " " ANNOTATION_RECORDED_NODE

enum {
    /* Longer values are embedded documents, such as the last applied configuration, and are not
     * used. */
    MAX_ANNOTATION_LENGTH = 256,
};

const struct value *find_annotations(const struct value *object)
{
    return value_find(value_find(object, "metadata"), "annotations");
}

const struct value *find_annotation(const struct value *object, const char *key)
{
    return value_find_non_null(find_annotations(object), key);
}

/* A null value is read as the empty string. */
static bool read_pair(struct reader *in, const struct value *entry, field_reader *read_text,
                      struct label *out)
{
    out->key = intern_string(in->interner, entry->key);
    bool ok = entry->type == VALUE_NULL || read_text(in, entry, &out->value);
    out->value = out->value ? out->value : symbol_empty;
    return ok;
}

static bool check_label_key(struct reader *in, const struct value *entry)
{
    if (entry->key[0] == 's' && word_list_contains(entry->key, OWN_ANNOTATIONS))
        return reader_fail(in, entry, "this is an annotation, not a label");
    const char *error = in->trusted ? NULL : validate_qualified_name(entry->key);
    return !error || reader_fail(in, entry, "bad key: %s", error);
}

bool read_labels(struct reader *in, const struct value *value, void *out)
{
    if (!reader_expect(in, value, VALUE_MAP))
        return false;
    struct label *items = reader_alloc_scratch(in, value->length, sizeof *items);
    bool ok = true;
    for (uint32_t i = 0; i < value->length; i++) {
        ok &= check_label_key(in, &value->children[i]);
        ok &= read_pair(in, &value->children[i], read_label_value, &items[i]);
    }
    *(const struct labels **)out = labels_make(in->interner, items, value->length);
    return ok;
}

/* Unlike a label key, an annotation key may have upper-case letters in its prefix. */
static const char *validate_annotation_key(struct reader *in, const char *key)
{
    char *lower = arena_copy_string(&in->scratch, key, strlen(key));
    for (char *c = lower; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return validate_qualified_name(lower);
}

/* Rejects misspellings of schedsim's own keys, which would silently change the result. */
static bool check_foreign_key(struct reader *in, const struct value *entry)
{
    bool has_own_prefix = strncasecmp(entry->key, OWN_PREFIX, strlen(OWN_PREFIX) - 1) == 0;
    if (in->trusted && !has_own_prefix)
        return true;
    struct suggestion suggestion = {.word = entry->key};
    suggestion_add_candidates(&suggestion, OWN_ANNOTATIONS);
    if (suggestion.best)
        return reader_fail_unknown(in, entry, "unknown annotation", &suggestion);
    if (has_own_prefix)
        return reader_fail(in, entry, "unknown annotation; schedsim has " OWN_ANNOTATIONS);
    const char *error = validate_annotation_key(in, entry->key);
    return !error || reader_fail(in, entry, "bad key: %s", error);
}

static bool read_recording_annotation(struct reader *in, const struct value *entry,
                                      struct label *out)
{
    int64_t time = 0;
    return read_pair(in, entry, read_symbol, out) &&
           (strcmp(entry->key, ANNOTATION_REPLACES) == 0 || read_duration(in, entry, &time));
}

static bool read_annotations(struct reader *in, const struct value *value, void *out)
{
    struct object *meta = out;
    if (!reader_expect(in, value, VALUE_MAP))
        return false;
    struct label *kept = reader_alloc_scratch(in, value->length, sizeof *kept);
    size_t count = 0;
    bool ok = true;
    EACH_CHILD (entry, value) {
        if (strcmp(entry->key, ANNOTATION_AT) == 0) {
            ok &= read_duration(in, entry, &meta->at);
        } else if (strcmp(entry->key, ANNOTATION_DURATION) == 0 ||
                   strcmp(entry->key, ANNOTATION_HEALTH) == 0 ||
                   strcmp(entry->key, ANNOTATION_RECORDED_NODE) == 0 ||
                   strcmp(entry->key, ANNOTATION_STRIPPED) == 0) {
            /* Parsed by the pod and template readers. */
            ok &= entry->type != VALUE_NULL || reader_expect(in, entry, VALUE_STRING);
        } else if (entry->key[0] == 's' && word_list_contains(entry->key, RECORDING_ANNOTATIONS)) {
            ok &= read_recording_annotation(in, entry, &kept[count++]);
        } else if (!check_foreign_key(in, entry)) {
            ok = false;
        } else if (entry->length <= MAX_ANNOTATION_LENGTH) {
            ok &= read_pair(in, entry, read_symbol, &kept[count++]);
        }
    }
    meta->annotations = labels_make(in->interner, kept, count);
    return ok;
}

struct owner_draft {
    struct owner owner;
    symbol_t api_version;
    bool controller;
};

static const struct field owner_fields[] = {
    OPTIONAL("apiVersion", read_symbol, struct owner_draft, api_version, REDACT(NONE)),
    REQUIRED("kind", read_symbol, struct owner_draft, owner.kind_name, REDACT(NONE)),
    REQUIRED("name", read_symbol, struct owner_draft, owner.name, REDACT(NAME)),
    OPTIONAL("controller", read_bool, struct owner_draft, controller),
    ACCEPTED("uid blockOwnerDeletion"),
    {0},
};

static bool read_owners(struct reader *in, const struct value *value, void *out)
{
    const struct owner **owner = out;
    if (!reader_expect(in, value, VALUE_LIST))
        return false;
    EACH_CHILD (item, value) {
        struct owner_draft draft = {0};
        if (!read_fields(in, item, owner_fields, &draft))
            return false;
        if (!draft.controller)
            continue;
        if (!draft.owner.kind_name || !draft.owner.name)
            return reader_fail(in, item, "an owner needs a kind and a name");
        if (*owner)
            return reader_fail_untrusted(in, item, "only one owner may be the controller");
        draft.owner.kind = kind_find_in_group(draft.owner.kind_name, draft.api_version);
        *owner = intern_struct(in->interner, &draft.owner, sizeof draft.owner);
    }
    return true;
}

static bool read_namespace_name(struct reader *in, const struct value *value, void *out)
{
    return value_is_empty_string(value) || read_dns_label(in, value, out);
}

/* The annotations that the loader or the engine reads. */
static const struct field annotation_fields[] = {
    KEPT("schedsim/at schedsim/duration schedsim/health " ANNOTATION_RESTARTED_AT, REDACT(NONE)),
    KEPT("controller.kubernetes.io/pod-deletion-cost batch.kubernetes.io/job-completion-index "
         "deprecated.daemonset.template.generation",
         REDACT(NONE)),
    KEPT("storageclass.kubernetes.io/is-default-class "
         "storageclass.beta.kubernetes.io/is-default-class pv.kubernetes.io/bind-completed "
         "storage.alpha.kubernetes.io/migrated-plugins",
         REDACT(NONE)),
    KEPT(ANNOTATION_RECORDED_AT " " ANNOTATION_RECORDED_PREEMPTION " " ANNOTATION_RECORDED_END,
         REDACT(NONE)),
    KEPT("alibabacloud.com/gpu-count alibabacloud.com/gpu-milli alibabacloud.com/gpu-index",
         REDACT(NONE)),
    KEPT("cluster-autoscaler.kubernetes.io/safe-to-evict "
         "cluster-autoscaler.kubernetes.io/pod-scale-up-delay "
         "cluster-autoscaler.kubernetes.io/scale-down-disabled",
         REDACT(NONE)),
    KEPT(ANNOTATION_SAFE_LOCAL_VOLUMES, REDACT(NAME)),
    KEPT("karpenter.sh/do-not-disrupt", REDACT(NONE)),
    KEPT("autoscaling.alpha.kubernetes.io/metrics autoscaling.alpha.kubernetes.io/behavior"),
    KEPT("autoscaling.keda.sh/paused autoscaling.keda.sh/paused-replicas "
         "autoscaling.keda.sh/paused-scale-in autoscaling.keda.sh/paused-scale-out "
         "autoscaling.keda.sh/force-activation",
         REDACT(NONE)),
    KEPT("kueue.x-k8s.io/job-min-parallelism kueue.x-k8s.io/job-completions-equal-parallelism "
         "kueue.x-k8s.io/pod-group-total-count kueue.x-k8s.io/pod-group-fast-admission "
         "kueue.x-k8s.io/pod-group-serving kueue.x-k8s.io/retriable-in-group "
         "kueue.x-k8s.io/pod-suspending-parent kueue.x-k8s.io/elastic-job",
         REDACT(NONE)),
    KEPT("kueue.x-k8s.io/role-hash"),
    KEPT("helm.sh/hook argocd.argoproj.io/hook", REDACT(NONE)),
    KEPT("alibabacloud.com/gpu-card-model " ANNOTATION_REPLACES, REDACT(NAME)),
    KEPT("schedsim/recorded-node volume.kubernetes.io/selected-node "
         "volume.beta.kubernetes.io/storage-class",
         REDACT(NAME)),
    KEPT("kubernetes.io/config.mirror " PLACEMENT_ANNOTATIONS),
    {0},
};

static bool lacks_name(const struct value *metadata, const struct value *prefix)
{
    (void)prefix;
    return !value_find_string(metadata, "name");
}

static bool is_controller(const struct value *owners, const struct value *owner)
{
    (void)owners;
    const struct value *controller = value_find_non_null(owner, "controller");
    return controller && controller->type == VALUE_BOOLEAN && controller->text[0] == 't';
}

const struct field object_metadata_fields[] = {
    OPTIONAL("name", read_symbol, struct object, name, REDACT(NAME)),
    OPTIONAL("namespace", read_namespace_name, struct object, namespace, REDACT(NAME)),
    OPTIONAL("labels", read_labels, struct object, labels, REDACT(NAME)),
    CUSTOM("annotations", read_annotations, CHILDREN(annotation_fields)),
    OPTIONAL("ownerReferences", read_owners, struct object, owner, CHILDREN(owner_fields),
             KEEP_IF(is_controller)),
    CUSTOM("creationTimestamp", track_past_time, REDACT(NONE)),
    OPTIONAL("deletionTimestamp", read_present, struct object, deleting, REDACT(NONE)),
    KEPT("uid"),
    KEPT("generateName", REDACT(NAME), KEEP_IF(lacks_name)),
    KEPT("resourceVersion deletionGracePeriodSeconds", REDACT(NONE)),
    ACCEPTED("generation selfLink finalizers managedFields"),
    {0},
};

bool read_metadata(struct reader *in, const struct value *value, void *out)
{
    struct object *meta = out;
    meta->file = in->file_index;
    meta->line = value->line;
    return read_fields(in, value, object_metadata_fields, meta);
}

const struct field condition_fields[] = {
    KEPT("type status reason lastTransitionTime", REDACT(NONE)),
    {0},
};
