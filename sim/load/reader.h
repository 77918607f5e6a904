/* Converts trees to structs, using the tables of fields.h.
 *
 * A reader records an error and returns false, and its caller continues, so one pass reports every
 * error. An error identifies only the offending value; the field path is computed from the tree
 * afterwards, at no cost for valid input. */
#pragma once

#include "engine/base/compiler.h"
#include "engine/base/interner.h"
#include "engine/base/map.h"
#include "engine/base/string_buffer.h"
#include "engine/model/caveat.h"
#include "engine/model/well_known_names.h"
#include "sim/load/fields.h"
#include "sim/load/suggestion.h"
#include "sim/load/value.h"
#include "sim/load/version_choice.h"

enum {
    MAX_DIAGNOSTICS = 200, /* further ones are only counted */
    MAX_ENTRIES = 10000,   /* bounds the cost of checks that compare all pairs of entries */
};

/* Messages such as "web.yaml:14: Pod shop/web: spec.priority: expected an integer, got 'two'". */
struct diagnostics {
    VECTOR(char *) lines;
    size_t count; /* including those beyond MAX_DIAGNOSTICS */
};

void diagnostics_add(struct diagnostics *diagnostics, const char *line);
void diagnostics_free(struct diagnostics *diagnostics);

/* Initialize as {.interner, .errors, .notes}, and call reader_begin for each tree. */
struct reader {
    struct interner *interner;
    struct diagnostics *errors;
    struct diagnostics *notes;  /* warnings that do not affect the result */
    struct caveat_log *caveats; /* may be NULL */

    const struct features *features;   /* NULL enables every gate; read it with reader_is_enabled */
    struct version_choice *version;    /* the owner of `features`; may be NULL */
    const struct added_plugins *added; /* plugins that a configuration may enable; may be NULL */

    symbol_t default_namespace; /* for objects that have none; NULL means "default" */

    const struct value *root;
    const char *file;
    uint32_t file_index;        /* into the input's files */
    const char *kind;           /* the tree's name in messages; may be NULL */
    bool trusted;               /* from a cluster: skips validation and accepts unknown fields */
    bool reject_unknown;        /* rejects unknown fields even if `trusted` */
    bool reject_duplicate_keys; /* rejects a key that appears twice in a map */
    bool limit_entries;         /* rejects a list or map with more than MAX_ENTRIES */

    int64_t latest_time; /* the maximum seen by read_past_time */
    struct arena scratch;
    struct map generated;          /* generateName prefix -> generator state */
    struct map compiled_selectors; /* CEL expression -> struct device_selector */
    VECTOR(const char *) noted;    /* by reader_note_once */
};

/* Starts reading the tree `root`: clears the flags and releases the scratch memory. */
void reader_begin(struct reader *in, const struct value *root, const char *file, const char *kind);
void reader_free(struct reader *in);

static inline symbol_t reader_get_default_namespace(const struct reader *in)
{
    return in->default_namespace ? in->default_namespace : namespace_default;
}

/* Returns zeroed memory that is valid until the next reader_begin. */
void *reader_alloc_scratch(struct reader *in, size_t count, size_t size);

/* Records an error at `at`, a value in the root, or at the root if `at` is NULL. Returns false. */
bool reader_fail(struct reader *in, const struct value *at, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Records an error at the field `key` of `map`, which may be absent. `key` may be a path, "a.b". */
bool reader_fail_field(struct reader *in, const struct value *map, const char *key,
                       const char *format, ...) PRINTF_LIKE(4, 5);

/* Like reader_fail, for a rule that the API server enforces: returns true on trusted input. */
bool reader_fail_untrusted(struct reader *in, const struct value *at, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Records a caveat for every output: "<file>:<line>: <object>: <field>: <format expanded>.", with
 * `at` as in reader_fail. `format` is the topic (see struct caveat_log). */
void reader_add_caveat(struct reader *in, enum caveat_kind kind, const struct value *at,
                       const char *format, ...) PRINTF_LIKE(4, 5);

/* Records a warning for standard error. Anything that can change a result is a caveat instead. */
void reader_note(struct reader *in, const struct value *at, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Records the note `text` for its first occurrence only. `text` must be static; it is compared by
 * address. */
void reader_note_once(struct reader *in, const struct value *at, const char *text);

/* Fails with "<message>; did you mean 'x'?", omitting the question if `suggestion` has no match. */
bool reader_fail_unknown(struct reader *in, const struct value *at, const char *message,
                         const struct suggestion *suggestion);

/* Fails with "<message>, got '<value>'". */
bool reader_reject(struct reader *in, const struct value *value, const char *message);

/* Returns true if `value` has `type`; otherwise fails with "expected a list, got 'x'". */
bool reader_expect(struct reader *in, const struct value *value, enum value_type type);

/* Like value_find, but a null counts as absent, as it does in Kubernetes. */
const struct value *value_find_non_null(const struct value *map, const char *key);

/* Returns the text of `map[key]` if it is a string, else NULL. */
const char *value_get_string(const struct value *map, const char *key);

/* For fields where Kubernetes treats "" as absent. */
static inline bool value_is_empty_string(const struct value *value)
{
    return value->type == VALUE_STRING && !value->length;
}

/* Tables */

/* Returns true if the fields behind `gate` are read. */
static inline bool reader_is_enabled(const struct reader *in, feature_gate_t gate)
{
    if (gate && in->version)
        version_choice_use_gate(in->version, gate);
    return !in->features || features_is_enabled(in->features, gate);
}

/* Fills `out` from `map`, in input order. An absent or null field leaves its member unchanged, so
 * set defaults first. Unless the input is trusted, an unknown key is an error with a suggestion. A
 * table has at most 64 rows. */
bool read_fields(struct reader *in, const struct value *map, const struct field *fields, void *out);

/* Reads each item of `list` into `item_size` zeroed bytes, interns the LIST_OF, and stores its
 * address in `*out`, or NULL if it is empty. */
bool read_list(struct reader *in, const struct value *list, field_reader *read_item,
               size_t item_size, void *out);

/* Sets the enum or int at `out` to the index of `value` in the NULL-terminated `names`. */
bool read_choice(struct reader *in, const struct value *value, const char *const *names, void *out);

/* Sets the bool at `out` according to whether `value` is `false_name` or `true_name`. */
bool read_either(struct reader *in, const struct value *value, const char *false_name,
                 const char *true_name, void *out);

/* These set the int64_t and the int32_t at `out`. */
bool read_integer_between(struct reader *in, const struct value *value, int64_t min, int64_t max,
                          void *out);
bool read_int32_between(struct reader *in, const struct value *value, int32_t min, int32_t max,
                        void *out);

/* Like read_seconds, but stores `if_negative` for a negative number. */
bool read_signed_seconds(struct reader *in, const struct value *value, int64_t if_negative,
                         void *out);

/* Scalar readers, with the type that each stores. Values are not coerced: "3" is not an integer,
 * and 3 is not a string. */

field_reader read_value;      /* const struct value *: the tree itself, for deferred reading */
field_reader read_list_value; /* the same; it must be a list */
field_reader read_present;    /* bool: true for any value */
field_reader read_nonempty;   /* bool: set to true if the list is not empty */
field_reader read_bool;       /* bool */
field_reader read_int32;      /* int32_t */
field_reader read_int64;      /* int64_t */
field_reader read_count;      /* int32_t, not negative */
field_reader read_real;       /* double, finite */
field_reader read_symbol;     /* symbol_t; NULL if it is empty */
field_reader read_symbols;    /* const struct symbols *; an empty string stays in the list */
field_reader read_quantity;   /* int64_t thousandths, not negative; from a string or a number */
field_reader read_duration;   /* int64_t nanoseconds, from "1h30m" or 0 */
field_reader read_seconds;    /* int64_t nanoseconds, from an integer that is not negative */
field_reader read_time;       /* int64_t Unix seconds, from RFC 3339 */
field_reader read_past_time;  /* the same; also advances `latest_time` */
field_reader track_past_time; /* stores nothing; only advances `latest_time` */

/* symbol_t, like read_symbol, validated by validation.h unless the input is trusted. */
field_reader read_dns_label;
field_reader read_dns_subdomain;
field_reader read_optional_subdomain; /* an empty string, common in Helm charts, is absent */
field_reader read_qualified_name;
field_reader read_label_value;
