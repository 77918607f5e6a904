/* Converts a recording into an input file in two passes.
 *
 * First a reader (formats/) turns the files into observations, which the spool sorts. Then the
 * timeline replays them and tracks each live object, and the writer emits the workload: when each
 * pod was created, how long it ran, and which objects changed or were deleted. */
#pragma once

#include "engine/base/duration.h"
#include "sim/load/reader.h"

#include "engine/base/error.h"

#include <zlib.h>

#define AUDIT_POLICY_FILE "docs/audit-policy.yaml"

/* A Unix time in nanoseconds or, if `is_relative`, an offset from the start of the recording. */
struct timestamp {
    bool is_given, is_relative;
    int64_t time;
};

struct string_array {
    const char *const *items;
    size_t count;
};

struct import_options {
    const char *format;
    struct string_array files, dumps;
    struct string_array columns; /* each "FIELD=HEADING" */
    struct timestamp from, to;
    double rate;
    int copies;
    bool without_node_changes;
};

/* Initialize to zero; the caller frees `notes`. Counts include copies. */
struct import_report {
    int64_t start, length; /* of the window; `start` is 0 if the recording has only offsets */
    size_t pods, initial_pods, placements, nodes, other_objects, events;
    size_t victims, replacements, renamed;
    size_t dropped_claims, pods_with_dropped_claims;
    size_t pods_on_unknown_nodes, pods_without_spec, pods_without_daemon_set;
    size_t estimated_pods, unestimated_pods; /* unfinished jobs */
    struct diagnostics notes;
};

/* Writes the converted recording to `out`. The caller checks `out` for write errors. */
bool import_recording(const struct import_options *options, gzFile out,
                      struct import_report *report, struct error *error);
