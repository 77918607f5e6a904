#include "sim/store/database_file.h"

#include "sim/store/database.h"
#include "sim/util/output.h"

#include <sys/stat.h>

bool database_check_output_path(const char *path, struct error *error)
{
    struct stat status;
    struct output output = {0};
    /* Opening a pipe twice would end its reader's input. */
    bool is_pipe = stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
    bool ok =
        database_check_replaceable(path, error) && (is_pipe || output_open(&output, path, error));
    output_discard(&output);
    return ok;
}

bool database_writer_save(struct database_writer *writer, const char *path, struct error *error)
{
    struct output file;
    if (!database_check_replaceable(path, error) || !output_open(&file, path, error))
        return false;
    if (writer->result == SQLITE_OK && !database_serialize(writer->database, file.stream))
        writer->result = SQLITE_NOMEM;
    if (writer->result == SQLITE_OK)
        return output_commit(&file, error);
    output_discard(&file);
    return error_set(error, "cannot write %s: %s", path, sqlite3_errstr(writer->result));
}
