/* The role hash of a pod: the SHA-256 of the JSON of a part of its spec, as Go encodes it after the
 * API server's defaults. Fields that the model does not keep verbatim are taken to be absent.
 * Upstream: util/pod. */
#include "engine/controllers/kueue/workload.h"
#include "engine/model/quantity.h"

#include <glib.h>

enum {
    ROLE_HASH_LENGTH = 8,
};

static void append_member(struct string_buffer *json, const char *key, const char *value)
{
    if (value && *value)
        string_buffer_printf(json, "\"%s\":\"%s\",", key, value);
}

/* Replaces the comma after the last item with `closer`. */
static void close_collection(struct string_buffer *json, const char *closer)
{
    size_t length = string_buffer_length(json);
    if (length && string_buffer_get(json)[length - 1] == ',')
        string_buffer_truncate(json, length - 1);
    string_buffer_append(json, closer);
}

static int compare_label_keys(const void *left, const void *right)
{
    return strcmp(((const struct label *)left)->key, ((const struct label *)right)->key);
}

static void append_map(struct string_buffer *json, const struct labels *map)
{
    VECTOR(struct label) sorted = {0};
    EACH (label, map)
        VECTOR_PUSH(&sorted, *label);
    VECTOR_SORT(&sorted, compare_label_keys);
    string_buffer_append(json, sorted.count ? "{" : "null");
    EACH_IN (label, &sorted)
        string_buffer_printf(json, "\"%s\":\"%s\",", label->key, label->value);
    close_collection(json, sorted.count ? "}" : "");
    VECTOR_FREE(&sorted);
}

static void append_amounts(struct string_buffer *json, struct interner *interner,
                           const struct amounts *amounts)
{
    const struct labels *map = NULL;
    struct string_buffer text = {0};
    EACH (amount, amounts) {
        string_buffer_clear(&text);
        quantity_format(&text, amount->milli);
        map = labels_with(interner, map, amount->name,
                          intern_string(interner, string_buffer_get(&text)));
    }
    string_buffer_free(&text);
    append_map(json, map);
}

static void append_containers(struct string_buffer *json, struct interner *interner,
                              const struct pod_resources *resources, bool is_regular)
{
    size_t count = 0;
    EACH (container, resources->containers) {
        if ((container->role == CONTAINER_REGULAR) != is_regular)
            continue;
        string_buffer_printf(json,
                             "%s{\"ports\":null,\"resources\":{\"requests\":", count++ ? "," : "[");
        append_amounts(json, interner, container->requests);
        string_buffer_append(json, "}}");
    }
    string_buffer_append(json, count ? "]" : "null");
}

static void append_tolerations(struct string_buffer *json, const struct tolerations *tolerations)
{
    string_buffer_append(json, "[");
    EACH (toleration, tolerations) {
        string_buffer_append(json, "{");
        append_member(json, "key", toleration->key);
        append_member(json, "operator", toleration->op == TOLERATE_EXISTS ? "Exists" : "Equal");
        append_member(json, "value", toleration->value);
        if (toleration->effect != EFFECT_ANY)
            append_member(json, "effect", taint_effect_names[toleration->effect]);
        if (toleration->duration != NEVER)
            string_buffer_printf(json, "\"tolerationSeconds\":%lld",
                                 (long long)(toleration->duration / SECOND));
        close_collection(json, "},");
    }
    close_collection(json, "]");
}

symbol_t role_hash_compute(struct interner *interner, const struct pod_spec *spec)
{
    symbol_t runtime_class = spec->rules->runtime_class;
    struct string_buffer json = {0};
    string_buffer_append(&json, "{\"spec\":{\"affinity\":null,\"containers\":");
    append_containers(&json, interner, spec->resources, true);
    string_buffer_append(&json, ",\"initContainers\":");
    append_containers(&json, interner, spec->resources, false);
    string_buffer_append(&json, ",\"nodeSelector\":");
    append_map(&json, spec->rules->node_selector);
    string_buffer_append(&json, ",\"overhead\":");
    append_amounts(&json, interner, spec->resources->overhead);
    string_buffer_printf(&json, ",\"priority\":%d,\"resourceClaims\":null,", spec->rules->priority);
    append_member(&json, "runtimeClassName", runtime_class);
    string_buffer_printf(&json,
                         "%s\"tolerations\":", runtime_class ? "" : "\"runtimeClassName\":null,");
    append_tolerations(&json, spec->rules->tolerations);
    string_buffer_append(&json, ",\"topologySpreadConstraints\":null}}");

    char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, string_buffer_get(&json), -1);
    digest[ROLE_HASH_LENGTH] = '\0';
    symbol_t hash = intern_string(interner, digest);
    g_free(digest);
    string_buffer_free(&json);
    return hash;
}
