/* The result of `fit`, `drill`, `size` or `upgrade`, and its three outputs: text, JSON and a
 * database. The database's tables are derived from the JSON, so the two cannot disagree. */
#pragma once

#include "sim/analysis/options.h"
#include "sim/format/answer/answer.h"
#include "sim/util/json.h"

struct analysis_format {
    const char *command;
    void (*describe)(const void *result, const struct caveat_list *caveats, struct answer *answer);
    /* Both write members of the top-level object. The second is optional, and adds those that only
     * the database has. */
    void (*write_json)(const void *result, struct json *json);
    void (*write_stored_json)(const void *result, struct json *json);
    const char *tables_sql; /* creates the command's tables from `output.json` */
};

struct analysis_output {
    const struct analysis_format *format;
    const void *result;
    const struct caveat_list *caveats;
    const struct run *run; /* if not NULL, the database is also one of this run */
};

void analysis_output_print(const struct analysis_output *output, FILE *stream);
void analysis_output_print_json(const struct analysis_output *output, FILE *stream);
