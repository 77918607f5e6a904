/* Writes an in-memory database to a file. Replaces only a schedsim database or an empty file. */
#pragma once

#include "engine/base/error.h"
#include "sim/store/inserter.h"

/* Fails if database_writer_save could not write `path`. Call it before a long computation. */
bool database_check_output_path(const char *path, struct error *error);

/* Writes the database of `writer` to `path` atomically, unless one of its statements has failed. */
bool database_writer_save(struct database_writer *writer, const char *path, struct error *error);
