/* The database of `fit`, `drill`, `size` or `upgrade`. */
#pragma once

#include "sim/format/answer/analysis_output.h"
#include "sim/store/rows.h"

/* Writes `output` to `path` atomically. Replaces only a schedsim database or an empty file.
 * `flags` are those that modify the input or the simulation. */
bool analysis_database_save(const struct analysis_output *output,
                            const struct analysis_options *options, const char *flags,
                            const char *path, struct error *error);

/* Returns true if the database has an answer. That of `upgrade` is also a run. */
bool analysis_database_has_answer(const struct database_reader *reader);

/* Fills the empty `answer`. A failure is recorded in `reader`. */
void analysis_database_read_answer(struct database_reader *reader, struct answer *answer);
