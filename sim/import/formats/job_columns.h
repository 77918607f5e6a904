/* Maps the columns of a job history to fields. */
#pragma once

#include "sim/import/formats/cells.h"
#include "sim/import/formats/csv_table.h"

enum job_field {
    JOB_NAME,
    JOB_NAMESPACE,
    JOB_SUBMIT,
    JOB_START,
    JOB_END,
    JOB_DURATION,
    JOB_CPU,
    JOB_MEMORY,
    JOB_GPU,
    JOB_PRIORITY,
    JOB_NODE,
    JOB_STATE,
    JOB_QUEUE,
    JOB_ID,
    JOB_NODE_COUNT,
    JOB_FIELD_COUNT,
};

struct job_columns {
    int index[JOB_FIELD_COUNT]; /* or NO_COLUMN */
    struct cell_format formats[JOB_FIELD_COUNT];
    bool has_unknown_unit[JOB_FIELD_COUNT]; /* so a bare number is an error */
    const char *overrides[JOB_FIELD_COUNT]; /* the heading from --column, or NULL */
    bool is_slurm;                          /* the headings are those of sacct */
};

/* Parses the --column values in `overrides`. */
bool job_columns_parse_overrides(struct job_columns *columns, struct string_array overrides,
                                 struct error *error);

/* Looks up each field in the current row of `table`. Returns true if that row is a header. */
bool job_columns_find(struct job_columns *columns, const struct csv_table *table);

/* Fails if the header lacks a required column. Adds a note that lists the unused columns. */
bool job_columns_check(struct job_columns *columns, const struct csv_table *table);
