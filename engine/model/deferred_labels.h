/* A shortcut: the labels that differ between the Jobs of a CronJob, or between the pods of an
 * Indexed Job, would give each pod a label set and a pod class of its own. A value that the
 * input does not mention is replaced by a placeholder, which every selector treats like that value.
 * Only the results and plugins resolve it. */
#pragma once

#include "engine/base/string_buffer.h"
#include "engine/model/generated_name.h"
#include "engine/model/pod.h"

/* The placeholders. They are compared by address, and are not valid label values. */
extern const char deferred_job_name[], deferred_job_uid[], deferred_completion_index[];

/* Records in `interner` that the input compares the values of the label `key` with each other or
 * with a number, so that no placeholder can stand for them. */
void deferred_labels_exclude_key(struct interner *interner, symbol_t key);
bool deferred_labels_is_key_excluded(const struct interner *interner, symbol_t key);

static inline bool deferred_labels_is_placeholder(symbol_t value)
{
    return value == deferred_job_name || value == deferred_job_uid ||
           value == deferred_completion_index;
}

/* Writes the controller-uid label of the generated Job `name` to `uid`. */
void format_job_uid(char uid[REVISION_HASH_LENGTH + 1], symbol_t name);

/* Returns a hash of the values of the placeholders in the `labels` of `pod`, or 0 if there are
 * none. Two pods have equal labels if their `labels` and these hashes are equal. */
uint64_t deferred_labels_hash(const struct labels *labels, const struct pod_object *pod);

/* Appends the label `value` of `pod` to `out`, resolved if it is a placeholder. */
void deferred_labels_format_value(struct string_buffer *out, symbol_t value,
                                  const struct pod_object *pod);
