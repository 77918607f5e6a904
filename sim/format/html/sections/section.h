/* A section of a run's HTML report is one file in this directory and one line in REPORT_SECTIONS
 * (run_report.c). */
#pragma once

#include "sim/format/html/queries.h"
#include "sim/format/summary_format.h"

enum {
    REPORT_MAX_ROWS = 25, /* the default row limit of a table */
};

/* The display name of the workload of a row of `table`, which has the columns of `pods`. */
#define WORKLOAD_NAME_SQL(table)                                                                   \
    "coalesce(" table ".workload_kind || ' ' || " table ".namespace || '/' || " table ".workload," \
    " 'bare pods in ' || " table ".namespace)"

struct report_source {
    struct database_reader *reader;
    double metrics[METRIC_COUNT];
    struct caveat_list caveats;
};

struct report_section {
    /* Starts with page_begin_section, or writes nothing if the section does not apply to `run`. */
    void (*write)(struct page *page, struct report_source *run);
};

/* These are also on the page of an analysis. */
extern const struct report_section report_timeline;
void report_write_inputs(struct page *page, struct database_reader *reader);
