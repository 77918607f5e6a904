/* The internal form of a configuration: the same for every version, with that version's defaults
 * merged in. multiPoint is not expanded, so that the form can be written back to a file. Each
 * `source` is the document node that was read, or NULL for a default. */
#pragma once

#include "sim/load/config/component_config.h"
#include "sim/load/config/config.h"

enum {
    MULTI_POINT = POINT_COUNT,
    SET_COUNT,
};

struct plugin_entry {
    symbol_t name;
    int64_t weight; /* 0 if unset */
    const struct value *source;
};

LIST_OF(plugin_entries, struct plugin_entry);

struct plugin_set {
    const struct plugin_entries *enabled, *disabled;
};

/* An entry of pluginConfig. */
struct args_entry {
    symbol_t plugin;
    const struct value *given;    /* the args as written, or NULL */
    const struct args_type *type; /* NULL for args that are only passed through */
    const void *args;             /* with defaults; NULL without a type */
};

LIST_OF(args_entries, struct args_entry);

struct profile_spec {
    symbol_t name;
    const struct value *source;
    const struct reader *reader; /* for its added plugins and its gates */
    int64_t percentage;          /* negative to use the global value */
    struct plugin_set sets[SET_COUNT];
    const struct args_entries *args; /* those given, then the defaults of other enabled plugins */
};

LIST_OF(profile_specs, struct profile_spec);

struct config_spec {
    int32_t percentage;
    int64_t initial_backoff_seconds, max_backoff_seconds;
    const struct profile_specs *profiles;
    struct component_config component;
};
