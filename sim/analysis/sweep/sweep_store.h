/* Saves and loads sweep databases; schema.sql defines the tables. */
#pragma once

#include "sim/analysis/sweep/effects.h"
#include "sim/store/database.h"

/* Sets `path` to `output` or, if that is NULL, to a name derived from the fingerprint, so that the
 * same command resumes the sweep and no other replaces it. */
bool sweep_resolve_output_path(const struct sweep *sweep, const char *output,
                               struct string_buffer *path, struct error *error);

/* Writes `sweep` to `path` atomically. `effects` may be NULL. */
bool sweep_save(const struct sweep *sweep, const struct sweep_effects *effects, const char *path,
                struct error *error);

/* Like sweep_save, and computes the effects unless `sweep` is one of several shards. */
bool sweep_save_final(const struct sweep *sweep, const char *path, struct error *error);

/* Loads `path` into the zeroed `sweep`, which needs sweep_free even on failure. */
bool sweep_load(struct sweep *sweep, const char *path, struct error *error);

/* Copies the finished cells of `source`, a part of the same sweep, that belong to
 * `sweep->shard`. */
void sweep_merge_cells(struct sweep *sweep, const struct sweep *source);

/* Returns true if the schema of a sweep database defines the table or view `name`. */
bool sweep_schema_defines(const char *name);
