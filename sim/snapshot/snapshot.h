/* Trims the objects in a stream of documents and writes them as one List. */
#pragma once

#include "sim/load/parser/documents.h"
#include "sim/load/reader.h"
#include "sim/snapshot/device_documents.h"
#include "sim/snapshot/priority_config_map.h"

#include <zlib.h>

/* Initialize as {.file, .as_json, .pseudonyms}. */
struct snapshot {
    gzFile file;
    bool as_json;
    struct pseudonyms *pseudonyms; /* NULL disables anonymization */

    size_t written, omitted;
    struct diagnostics errors, notes;

    struct reader in;
    struct device_documents deferred; /* only with `pseudonyms` */
    struct arena arena;
    struct string_buffer text;
    struct priority_config_map priority_config_map;
};

/* The handler stops at the first invalid object; it fills `snapshot->errors`, not its `error`
 * argument. */
struct document_handler snapshot_make_handler(struct snapshot *snapshot);

/* Records the server's `git_version`, without a vendor's suffix. Ignores NULL and unparsable text.
 */
void snapshot_add_server_version(struct snapshot *snapshot, const char *git_version);

/* Writes the end of the List. Write errors are reported by the state of `snapshot->file`. */
void snapshot_finish(struct snapshot *snapshot);

/* Does not close `snapshot->file`. */
void snapshot_free(struct snapshot *snapshot);
