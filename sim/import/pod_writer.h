/* Converts a pod's recorded lifecycle into a manifest and events for the replay. */
#pragma once

#include "sim/import/writer.h"

struct pod_record {
    const char *namespace;
    struct string_buffer name;   /* in the replay */
    struct string_buffer object; /* packed: the last version before binding */
    struct string_buffer
        gated_object; /* packed: the version before any gate was removed, or empty */
    struct string_buffer node;
    bool is_pinned;      /* created with spec.nodeName */
    bool is_copyable;    /* --copies applies to it */
    bool is_victim;      /* preempted within the window */
    bool has_controller; /* its DaemonSet is part of the replay, and creates the new pods */
    const struct pod_record *replaces;

    /* Each is 0 if it has not happened. */
    int64_t created, bound, started, finished, deleted, removed;
    int64_t estimated_duration; /* of a job that never finished, or 0 */
    int64_t grace;              /* deletion grace period, or GRACE_UNKNOWN */
};

#define GRACE_UNKNOWN INT64_C(-1)

/* Returns true if the known lifetime of `pod` overlaps the window. */
bool pod_record_is_in_window(const struct writer *writer, const struct pod_record *pod);

/* Writes `pod` when it or the recording has ended. Its end in the replay is that of
 * `last_replacement`, which is `pod` itself unless it is a victim that was replaced. */
void pod_write(struct writer *writer, const struct pod_record *pod,
               const struct pod_record *last_replacement);

/* Writes the event `verb` for `pod` with `argument`, such as "ungate" with "gates". */
void pod_write_change(struct writer *writer, const struct pod_record *pod, int64_t time,
                      const char *verb, const struct value *argument);
