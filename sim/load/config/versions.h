/* What differs between the versions of the configuration format. */
#pragma once

#include "sim/load/config/config.h"
#include "sim/load/parser/tree.h"
#include "sim/load/reader.h"

/* Indexed by enum config_version; NULL-terminated. */
extern const char *const config_api_versions[];

/* Returns the version of the configuration that `in` is reading. */
enum config_version config_get_input_version(const struct reader *in);

/* Fails if `map` has the field `key`, which was added in v1, and the input version is older. */
bool reject_field_before_v1(struct reader *in, const struct value *map, const char *key);

struct plugin_entries;

/* Returns the plugins that `version` enables by default in `set`, an extension point or
 * MULTI_POINT; NULL if there are none. */
const struct plugin_entries *config_get_default_plugins(const struct reader *in,
                                                        enum config_version version, int set);

/* Returns true if `name` is a per-cloud volume limit plugin, which NodeVolumeLimits replaced. */
bool plugin_is_retired(const char *name);

/* Reports the use of the retired plugin `name`: an error in v1 without LegacyVolumeLimits, and
 * otherwise a note. */
bool report_retired(struct reader *in, const struct value *source, const char *name);

/* The state for writing a configuration. */
struct config_writer {
    struct interner *interner;
    struct tree tree;
    enum config_version version;
    struct string_buffer *notes; /* may be NULL */
    const char *profile;         /* the one being written, or NULL */
};

/* Adds a line to the notes. */
void writer_add_note(struct config_writer *out, const char *format, ...) PRINTF_LIKE(2, 3);

/* Returns true if the output version has the field `key`, which was added in v1. Otherwise, if
 * `is_set`, adds a note that the field is dropped. */
bool writer_has_v1_field(struct config_writer *out, const char *key, bool is_set);

void config_writer_add_duration(struct config_writer *out, const char *key, int64_t duration);

struct plugin;

/* Returns false if `plugin` has its Score and its default weight only in later versions. */
bool config_allows_score(const struct reader *in, const struct plugin *plugin);
