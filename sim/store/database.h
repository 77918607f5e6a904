/* Identifies and opens results databases. Their content is untrusted. */
#pragma once

#include "engine/base/error.h"

#include <sqlite3.h>
#include <stdio.h>

enum {
    FORMAT_VERSION = 1, /* PRAGMA user_version */
};

/* Bit flags, so that a reader can accept several. Each kind has its own PRAGMA application_id. */
enum database_kind {
    DATABASE_RUN = 1 << 0,
    DATABASE_SWEEP = 1 << 1,
    DATABASE_ANALYSIS = 1 << 2, /* of fit, drill or size; that of upgrade is a run */
};

/* Sets the application id and the format version of a new database. */
bool database_set_format(sqlite3 *database, enum database_kind kind, struct error *error);

bool database_is_schedsim_file(const char *path);

/* Fails if `path` is a non-empty file that is not a schedsim database. */
bool database_check_replaceable(const char *path, struct error *error);

/* Opens `path` read-only. Returns NULL if it is not one of `kinds` or has a newer format. Close it
 * with sqlite3_close. */
sqlite3 *database_open(const char *path, unsigned kinds, struct error *error);
enum database_kind database_get_kind(sqlite3 *database);

/* Writes the image of `database` to `stream`. Fails only if out of memory. */
bool database_serialize(sqlite3 *database, FILE *stream);

/* Prevents statements from modifying `database` or attaching files. database_open and
 * store_create_in_memory call it. */
void database_set_read_only(sqlite3 *database);

/* Prepares the user's `sql`. Returns NULL unless it is a single read-only statement. */
sqlite3_stmt *database_prepare_query(sqlite3 *database, const char *sql, struct error *error);

/* Sets `error` to the file name and last error of `database`. Returns false. */
bool database_set_error(sqlite3 *database, struct error *error);

/* Returns true if the CREATE statements of `schema` define the table or view `name`. */
bool database_schema_defines(const char *schema, const char *name);
