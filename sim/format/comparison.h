/* Prints a comparison. */
#pragma once

#include "sim/analysis/compare/comparison.h"
#include "sim/format/document_writer.h"
#include "sim/format/verdict.h"

struct comparison_view {
    const struct comparison *comparison;
    const char *names[SIDE_COUNT]; /* of the runs */
    struct metric_changes changes; /* assessed */
};

/* Names each run by the base name of its path in `paths`, or by the path if those are equal. */
struct comparison_view comparison_view_make(const struct comparison *comparison,
                                            const char *const paths[SIDE_COUNT]);
void comparison_view_free(struct comparison_view *view);

/* The first prints the verdict and the caveats; the second the tables that follow them. */
void comparison_print_verdict(const struct comparison_view *view, struct document_writer *writer);
void comparison_print_details(const struct comparison_view *view, struct document_writer *writer);

void comparison_print_json(const struct comparison *comparison, FILE *stream);
