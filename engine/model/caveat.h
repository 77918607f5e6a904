/* One list holds everything that qualifies a result, and every output and verdict reads it. A
 * caveat is a reason why the result may differ from the real cluster's. A problem is a failure that
 * the simulated cluster has, and that the count of pending pods does not show. */
#pragma once

#include "engine/base/string_buffer.h"

#include <stdbool.h>

enum caveat_kind {
    CAVEAT_UNKNOWN,        /* read from a database that stores only the text */
    CAVEAT_NOT_MODELLED,   /* a kind, field, plugin or extender in the input is ignored */
    CAVEAT_NOT_PLACED,     /* pods that the scheduler does not attempt */
    CAVEAT_MISSING_OBJECT, /* referenced, but not in the input */
    CAVEAT_NOT_EXERCISED,  /* the run does not exercise what the command measures */
    CAVEAT_ASSUMED,        /* a value that the input lacks is estimated or defaulted */
    CAVEAT_DISAGREEMENT,   /* the status in a dump differs from the computed one */

    PROBLEM_BLOCKED_DRAIN,
    PROBLEM_OUTAGE,        /* a workload lacks the ready replicas that it needs */
    PROBLEM_REJECTED_PODS, /* by admission or the kubelet */
    PROBLEM_NOT_ADMITTED,  /* workloads that Kueue holds */
    PROBLEM_STUCK,         /* any other operation that cannot complete */
    CAVEAT_KIND_COUNT,
};

/* The names in JSON and in the database. */
extern const char *const caveat_kind_names[CAVEAT_KIND_COUNT];

struct caveat {
    enum caveat_kind kind;
    const char *object; /* the kind, object or plugin concerned; NULL for the whole run */
    const char *text;   /* a complete sentence, without a newline */
};

static inline bool caveat_is_problem(const struct caveat *caveat)
{
    return caveat->kind >= PROBLEM_BLOCKED_DRAIN;
}

/* A zeroed list is empty. It owns its strings. */
struct caveat_list {
    VECTOR(struct caveat) entries;
};

/* Appends an entry whose text is `format` expanded. Copies `object`, which may be NULL. */
void caveat_list_add(struct caveat_list *list, enum caveat_kind kind, const char *object,
                     const char *format, ...) PRINTF_LIKE(4, 5);

enum {
    /* Texts can vary with the seed, so those of many runs are merged only up to this count. */
    MAX_MERGED_CAVEATS = 30,
};

bool caveat_list_contains_text(const struct caveat_list *list, const char *text);

/* Appends the entries of `source` whose text `list` does not have yet. */
void caveat_list_merge(struct caveat_list *list, const struct caveat_list *source);

/* Returns the kind called `name`, or CAVEAT_UNKNOWN. */
enum caveat_kind caveat_find_kind(const char *name);

/* Returns a mask with the bit `1 << kind` for each kind in `list`. */
unsigned caveat_list_get_kinds(const struct caveat_list *list);

#define PROBLEM_KINDS (~0U << PROBLEM_BLOCKED_DRAIN)

size_t caveat_list_count_caveats(const struct caveat_list *list);
size_t caveat_list_count_problems(const struct caveat_list *list);

/* Appends the text of each entry that is not a problem to `out`, one per line. */
void caveat_list_append_lines(const struct caveat_list *list, struct string_buffer *out);

/* Appends each problem to `out` as a line of the form "kind: text". */
void caveat_list_append_problem_lines(const struct caveat_list *list, struct string_buffer *out);

void caveat_list_free(struct caveat_list *list);

/* A list that stays short when one cause affects many objects: it keeps the first few entries of
 * each topic, and counts the others. A topic is a static string, compared by address. A zeroed log
 * is empty. */
struct caveat_log {
    struct caveat_list list;
    VECTOR(struct caveat_topic) topics;
};

/* Returns true, and counts one omitted entry, if `log` keeps no more entries of `topic`. */
bool caveat_log_omit_if_full(struct caveat_log *log, const char *topic);

/* Copies `caveat` into `log`, unless its text is already there or `topic` is full. */
void caveat_log_add(struct caveat_log *log, const char *topic, struct caveat caveat);

/* Appends the entries of `log` to `out`. The last of a topic states the omitted count. */
void caveat_log_list(const struct caveat_log *log, struct caveat_list *out);

void caveat_log_free(struct caveat_log *log);
