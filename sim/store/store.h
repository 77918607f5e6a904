/* Writes a run to a results database. schema.sql and tables/ define the tables and views. */
#pragma once

#include "sim/metrics/run_statistics.h"
#include "sim/store/database.h"

/* Returns a read-only in-memory database of `run`, or NULL on failure. Close it with
 * sqlite3_close. */
sqlite3 *store_create_in_memory(const struct run *run, const struct run_statistics *statistics,
                                struct error *error);

/* The default output directory. */
#define RESULTS_DIRECTORY "results"

bool results_directory_create(struct error *error);

/* Opens a results file that is written atomically. Call it before the run, so that an unwritable
 * `path` fails early. With `replace`, an existing schedsim database or empty file is replaced;
 * without, a number is appended to the name. Returns NULL on failure. */
struct store *store_open(const char *path, bool replace, struct error *error);

/* Streams the scores that `run` records, if any, to `store`. */
void store_record_scores(struct store *store, struct run *run);

/* Optional: writes the scores and logs of `run` on another thread while it advances. Its attempts
 * and rows then leave `run`, so no other store can write it. */
void store_stream_run(struct store *store, struct run *run);

/* Optional, after store_stream_run: writes the pods while it computes `statistics`, as
 * run_statistics_compute does. */
void store_compute_statistics(struct store *store, struct run_statistics *statistics,
                              int64_t until);

/* Writes the remaining tables and publishes the file. */
bool store_commit(struct store *store, const struct run *run,
                  const struct run_statistics *statistics, struct error *error);

/* Valid from store_commit until store_close. */
const char *store_get_path(const struct store *store);
sqlite3 *store_get_database(const struct store *store);

/* Discards the file unless it was committed. Accepts NULL. */
void store_close(struct store *store);
