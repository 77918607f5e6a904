/* Iterates over query results. Errors are sticky: after the first, queries return no rows, so the
 * caller checks once at the end:
 *
 *     struct database_reader reader = {database, error};
 *     for (struct rows rows = rows_query(&reader, "SELECT ..."); rows_next(&rows);)
 *         puts(row_get_text(&rows, 0));
 *     return !reader.failed;
 */
#pragma once

#include "engine/base/interner.h"
#include "sim/store/database.h"

#include <stdint.h>

struct database_reader {
    sqlite3 *database;
    struct error *error;
    bool failed;
};

struct rows {
    struct database_reader *reader;
    sqlite3_stmt *statement;
};

struct rows rows_query(struct database_reader *reader, const char *sql);

/* Must be called until it returns false, which releases the query. Use LIMIT for fewer rows. */
bool rows_next(struct rows *rows);

/* Returns "" for NULL. Valid until the next row. */
const char *row_get_text(const struct rows *rows, int column);

/* Returns NULL if the cell is NULL or empty. */
symbol_t row_get_symbol(const struct rows *rows, int column, struct interner *interner);

/* Returns NaN for NULL. */
double row_get_number(const struct rows *rows, int column);

/* Returns the first column of the single row of `sql`, or NaN if there is no row. */
double rows_query_number(struct database_reader *reader, const char *sql);

/* Returns false if `table` or its `column` does not exist, as in a database of an earlier release.
 */
bool rows_has_column(const struct database_reader *reader, const char *table, const char *column);

/* Returns the number of rows of `table`, or 0 if the database predates it. */
size_t rows_count_if_present(struct database_reader *reader, const char *table);
