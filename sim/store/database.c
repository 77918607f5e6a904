#include "sim/store/database.h"

#include "engine/base/string_buffer.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

enum {
    APPLICATION_ID_BASE = 0x53636800, /* "Sch", and the kind in the last byte */
    KIND_MASK = 0xff,
};

/* The SQLite file header. Integers are big-endian. */
struct file_header {
    char magic[16];
    char before[44];
    uint32_t user_version, incremental_vacuum, application_id;
};

bool database_set_error(sqlite3 *database, struct error *error)
{
    const char *path = sqlite3_db_filename(database, "main");
    return error_set(error, "%s: %s", path && *path ? path : "results", sqlite3_errmsg(database));
}

bool database_set_format(sqlite3 *database, enum database_kind kind, struct error *error)
{
    char sql[96];
    snprintf(sql, sizeof sql, "PRAGMA application_id = %d; PRAGMA user_version = %d",
             APPLICATION_ID_BASE | (int)kind, FORMAT_VERSION);
    return sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK ||
           database_set_error(database, error);
}

/* Reads the header directly, so that SQLite never opens a foreign file. Sets `kind` to 0 for
 * one. */
static bool read_header(const char *path, unsigned *kind, uint32_t *version, struct error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(error, "%s: a database must be a regular file", path);
    FILE *file = fopen(path, "re");
    if (!file)
        return error_set(error, "cannot read %s: %s", path, strerror(errno));
    struct file_header header = {0};
    bool is_complete = fread(&header, sizeof header, 1, file) == 1;
    fclose(file);
    uint32_t id = ntohl(header.application_id);
    bool is_schedsim = is_complete &&
                       memcmp(header.magic, "SQLite format 3", sizeof header.magic) == 0 &&
                       (id & ~(uint32_t)KIND_MASK) == APPLICATION_ID_BASE;
    *kind = is_schedsim ? id & KIND_MASK : 0;
    *version = ntohl(header.user_version);
    return true;
}

bool database_is_schedsim_file(const char *path)
{
    unsigned kind = 0;
    uint32_t version = 0;
    struct error ignored;
    return read_header(path, &kind, &version, &ignored) && kind;
}

bool database_check_replaceable(const char *path, struct error *error)
{
    struct stat status;
    if (strcmp(path, "-") == 0)
        return error_set(error,
                         "cannot write a database to standard output; set --output to a file");
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return true;
    return database_is_schedsim_file(path) ||
           error_set(error, "%s is not a schedsim database, so it is not replaced", path);
}

static bool check_format(const char *path, unsigned kinds, struct error *error)
{
    unsigned kind = 0;
    uint32_t version = 0;
    if (!read_header(path, &kind, &version, error))
        return false;
    if (!kind)
        return error_set(error, "%s is not a schedsim database; create one with 'schedsim run'",
                         path);
    if (version > FORMAT_VERSION)
        return error_set(error,
                         "%s has format version %u, and this schedsim reads up to %d: "
                         "use a newer schedsim",
                         path, version, FORMAT_VERSION);
    if (!(kind & kinds))
        return error_set(error, "%s does not contain a %s%s", path,
                         kinds & DATABASE_RUN ? "single run" : "sweep",
                         kind == DATABASE_ANALYSIS ? ", but the answer of fit, drill or size: "
                                                     "read it with 'report' or 'query'"
                                                   : "");
    return true;
}

bool database_serialize(sqlite3 *database, FILE *stream)
{
    sqlite3_int64 size = 0;
    unsigned char *bytes = sqlite3_serialize(database, "main", &size, 0);
    if (!bytes)
        return false;
    fwrite(bytes, 1, (size_t)size, stream);
    sqlite3_free(bytes);
    return true;
}

void database_set_read_only(sqlite3 *database)
{
    sqlite3_db_config(database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    /* Otherwise a misspelt "column" would be parsed as a string literal. */
    sqlite3_db_config(database, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_limit(database, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_exec(database, "PRAGMA query_only = 1", NULL, NULL, NULL);
}

sqlite3 *database_open(const char *path, unsigned kinds, struct error *error)
{
    if (!check_format(path, kinds, error))
        return NULL;
    /* SQLite interprets some names, such as "file:" URIs. */
    struct string_buffer name = {0};
    string_buffer_printf(&name, "%s%s", *path == '/' ? "" : "./", path);
    sqlite3 *database = NULL;
    int result = sqlite3_open_v2(string_buffer_get(&name), &database,
                                 SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL);
    string_buffer_free(&name);
    if (result == SQLITE_OK) {
        database_set_read_only(database);
        result = sqlite3_exec(database, "SELECT count(*) FROM sqlite_master", NULL, NULL, NULL);
    }
    if (result == SQLITE_OK)
        return database;
    error_set(error, "cannot read %s: %s", path, sqlite3_errmsg(database));
    sqlite3_close(database);
    return NULL;
}

enum database_kind database_get_kind(sqlite3 *database)
{
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(database, "PRAGMA application_id", -1, &statement, NULL);
    int id = sqlite3_step(statement) == SQLITE_ROW ? sqlite3_column_int(statement, 0) : 0;
    sqlite3_finalize(statement);
    return (enum database_kind)(id & KIND_MASK);
}

sqlite3_stmt *database_prepare_query(sqlite3 *database, const char *sql, struct error *error)
{
    sqlite3_stmt *query = NULL;
    sqlite3_stmt *second = NULL;
    const char *rest = NULL;
    const char *reason = NULL;
    if (sqlite3_prepare_v2(database, sql, -1, &query, &rest) != SQLITE_OK)
        reason = sqlite3_errmsg(database);
    else if (!query)
        reason = "expected a statement";
    else if (!sqlite3_stmt_readonly(query) || !sqlite3_column_count(query))
        reason = "only a query is allowed, since results are read-only";
    else if (sqlite3_prepare_v2(database, rest, -1, &second, NULL) != SQLITE_OK || second)
        reason = "only one statement is allowed";
    if (reason)
        error_set(error, "SQL: %s", reason);
    sqlite3_finalize(second);
    if (!reason)
        return query;
    sqlite3_finalize(query);
    return NULL;
}

bool database_schema_defines(const char *schema, const char *name)
{
    sqlite3 *database = NULL;
    sqlite3_stmt *query = NULL;
    sqlite3_open(":memory:", &database);
    sqlite3_exec(database, schema, NULL, NULL, NULL);
    sqlite3_prepare_v2(database, "SELECT 1 FROM sqlite_master WHERE name = ? COLLATE NOCASE", -1,
                       &query, NULL);
    sqlite3_bind_text(query, 1, name, -1, SQLITE_STATIC);
    bool is_defined = sqlite3_step(query) == SQLITE_ROW;
    sqlite3_finalize(query);
    sqlite3_close(database);
    return is_defined;
}
