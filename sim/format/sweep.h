/* Formats a sweep as a document (text, Markdown, HTML) or as JSON. */
#pragma once

#include "sim/analysis/sweep/conditions.h"
#include "sim/format/document_writer.h"
#include "sim/format/verdict.h"

/* The first writes the verdict and the caveats; the second the table of means. */
void sweep_print_verdict(const struct sweep_effects *effects, struct document_writer *writer);
void sweep_print_means(const struct sweep_effects *effects, struct document_writer *writer);

struct metric_indexes {
    VECTOR(size_t) list; /* into `metrics` of struct sweep_effects */
};

/* Returns the metrics that are worth showing, by descending importance: the key ones that are not
 * zero throughout, and those with a significant change. */
struct metric_indexes sweep_list_shown_metrics(const struct sweep_effects *effects);

/* Appends one line, without a newline, that describes `violation`. */
void sweep_format_violation(const struct sweep_effects *effects, const struct violation *violation,
                            struct string_buffer *out);
void sweep_print_violations(const struct sweep_effects *effects,
                            const struct violations *violations, struct document_writer *writer);

/* In the following functions, `path` is the sweep's database. */
void sweep_print_json(const struct sweep_effects *effects, const struct violations *violations,
                      const char *path, FILE *stream);
void sweep_print_shard(const struct sweep *sweep, const char *path, FILE *stream);
void sweep_print_shard_json(const struct sweep *sweep, const char *path, FILE *stream);
