#include "sim/store/rows.h"

#include <math.h>

static void record_failure(struct database_reader *reader)
{
    if (!reader->failed)
        database_set_error(reader->database, reader->error);
    reader->failed = true;
}

struct rows rows_query(struct database_reader *reader, const char *sql)
{
    struct rows rows = {.reader = reader};
    if (!reader->failed &&
        sqlite3_prepare_v2(reader->database, sql, -1, &rows.statement, NULL) != SQLITE_OK)
        record_failure(reader);
    return rows;
}

bool rows_next(struct rows *rows)
{
    int result = rows->statement ? sqlite3_step(rows->statement) : SQLITE_DONE;
    if (result == SQLITE_ROW)
        return true;
    if (result != SQLITE_DONE)
        record_failure(rows->reader);
    sqlite3_finalize(rows->statement);
    rows->statement = NULL;
    return false;
}

const char *row_get_text(const struct rows *rows, int column)
{
    const char *text = (const char *)sqlite3_column_text(rows->statement, column);
    return text ? text : "";
}

symbol_t row_get_symbol(const struct rows *rows, int column, struct interner *interner)
{
    const char *text = row_get_text(rows, column);
    return *text ? intern_string(interner, text) : NULL;
}

double row_get_number(const struct rows *rows, int column)
{
    return sqlite3_column_type(rows->statement, column) == SQLITE_NULL
               ? NAN
               : sqlite3_column_double(rows->statement, column);
}

double rows_query_number(struct database_reader *reader, const char *sql)
{
    double number = NAN;
    for (struct rows rows = rows_query(reader, sql); rows_next(&rows);)
        number = row_get_number(&rows, 0);
    return number;
}

bool rows_has_column(const struct database_reader *reader, const char *table, const char *column)
{
    return sqlite3_table_column_metadata(reader->database, NULL, table, column, NULL, NULL, NULL,
                                         NULL, NULL) == SQLITE_OK;
}

size_t rows_count_if_present(struct database_reader *reader, const char *table)
{
    char *lookup = sqlite3_mprintf("SELECT count(*) FROM sqlite_master WHERE name = %Q", table);
    char *query = sqlite3_mprintf("SELECT count(*) FROM \"%w\"", table);
    double count = rows_query_number(reader, lookup) > 0 ? rows_query_number(reader, query) : 0;
    sqlite3_free(query);
    sqlite3_free(lookup);
    return count > 0 ? (size_t)count : 0;
}
