#include "engine/model/deferred_labels.h"

#include "engine/base/random.h"

const char deferred_job_name[] = "<job name>", deferred_job_uid[] = "<job uid>",
           deferred_completion_index[] = "<completion index>";

/* The record is an interned string that is not a valid name or label. */
static struct string_buffer format_exclusion(symbol_t key)
{
    struct string_buffer text = {0};
    string_buffer_printf(&text, "<compared label %s>", key);
    return text;
}

void deferred_labels_exclude_key(struct interner *interner, symbol_t key)
{
    struct string_buffer text = format_exclusion(key);
    intern_string(interner, string_buffer_get(&text));
    string_buffer_free(&text);
}

bool deferred_labels_is_key_excluded(const struct interner *interner, symbol_t key)
{
    struct string_buffer text = format_exclusion(key);
    bool is_excluded = interner_find_symbol(interner, string_buffer_get(&text));
    string_buffer_free(&text);
    return is_excluded;
}

void format_job_uid(char uid[REVISION_HASH_LENGTH + 1], symbol_t name)
{
    generated_name_format_revision(uid, hash_string(name));
}

uint64_t deferred_labels_hash(const struct labels *labels, const struct pod_object *pod)
{
    uint64_t hash = 0;
    EACH (label, labels) {
        if (label->value == deferred_job_name)
            hash = hash_mix(hash + 1, (uintptr_t)pod->meta.owner);
        else if (label->value == deferred_completion_index)
            hash = hash_mix(hash + 1, (uint64_t)pod->completion_index);
    }
    return hash;
}

void deferred_labels_format_value(struct string_buffer *out, symbol_t value,
                                  const struct pod_object *pod)
{
    /* A copy that an analysis makes of a pod may have no owner. */
    symbol_t job_name = pod->meta.owner ? pod->meta.owner->name : pod->meta.name;
    char uid[REVISION_HASH_LENGTH + 1];
    if (value == deferred_completion_index) {
        string_buffer_append_integer(out, pod->completion_index);
    } else if (value == deferred_job_uid) {
        format_job_uid(uid, job_name);
        string_buffer_append(out, uid);
    } else {
        string_buffer_append(out, value == deferred_job_name ? job_name : value);
    }
}
