#include "sim/analysis/sweep/sweep.h"

bool sweep_allocate_cells(struct sweep *sweep, struct error *error)
{
    size_t variant_count = matrix_count_variants(&sweep->matrix);
    if (sweep->seed_count < 1 || variant_count * (size_t)sweep->seed_count > MAX_CELLS)
        return error_set(error, "a sweep is limited to %d runs", MAX_CELLS);
    while (sweep->cells.count < variant_count * (size_t)sweep->seed_count)
        VECTOR_PUSH(&sweep->cells, (struct sweep_cell){0});
    return true;
}

void sweep_free(struct sweep *sweep)
{
    matrix_free(&sweep->matrix);
    VECTOR_FREE(&sweep->cells);
    interner_close(sweep->interner);
    *sweep = (struct sweep){0};
}

size_t sweep_count_done(const struct sweep *sweep)
{
    size_t done = 0;
    EACH_IN (cell, &sweep->cells)
        done += cell->is_done;
    return done;
}

size_t sweep_count_remaining(const struct sweep *sweep)
{
    size_t count = 0;
    for (size_t i = 0; i < sweep->cells.count; i++)
        count += shard_has_cell(sweep->shard, i) && !sweep->cells.items[i].is_done;
    return count;
}

bool sweep_check_cells(const struct sweep *sweep, struct error *error)
{
    const struct sweep_cell *first = NULL;
    size_t failed_count = 0;
    EACH_IN (cell, &sweep->cells)
        if (cell->error && !failed_count++)
            first = cell;
    if (!first)
        return true;
    struct string_buffer name = {0};
    matrix_format_variant(&sweep->matrix,
                          (size_t)(first - sweep->cells.items) / (size_t)sweep->seed_count, &name);
    error_set(error, "%zu %s excluded; the first is %s with seed %llu: %s", failed_count,
              failed_count == 1 ? "run failed and is" : "runs failed and are",
              string_buffer_get(&name), (unsigned long long)first->seed, first->error);
    string_buffer_free(&name);
    return false;
}

static symbol_t intern_lines(struct interner *interner, struct string_buffer *lines)
{
    symbol_t text =
        string_buffer_length(lines) ? intern_string(interner, string_buffer_get(lines)) : NULL;
    string_buffer_free(lines);
    return text;
}

void sweep_cell_set_caveats(struct sweep_cell *cell, const struct caveat_list *caveats,
                            struct interner *interner)
{
    struct string_buffer lines = {0};
    caveat_list_append_lines(caveats, &lines);
    cell->caveats = intern_lines(interner, &lines);
    caveat_list_append_problem_lines(caveats, &lines);
    cell->problems = intern_lines(interner, &lines);
}

static void merge_cell_caveats(const struct sweep_cell *cell, struct caveat_list *out)
{
    struct caveat_list caveats = {0};
    char *copy = strdup(cell->caveats);
    for (char *rest = copy, *line; (line = strsep(&rest, "\n")) && *line;)
        caveat_list_add(&caveats, CAVEAT_UNKNOWN, NULL, "%s", line);
    free(copy);
    caveat_list_merge(out, &caveats);
    caveat_list_free(&caveats);
}

static void add_cell_problems(const struct sweep *sweep, const struct sweep_cell *cell,
                              size_t variant, struct caveat_list *out)
{
    struct string_buffer name = {0};
    matrix_format_variant(&sweep->matrix, variant, &name);
    char *copy = strdup(cell->problems);
    for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
        const char *kind = strsep(&line, ":");
        if (line)
            caveat_list_add(out, caveat_find_kind(kind), NULL, "In %s, seed %llu:%s",
                            string_buffer_get(&name), (unsigned long long)cell->seed, line);
    }
    free(copy);
    string_buffer_free(&name);
}

void sweep_collect_cell_caveats(const struct sweep *sweep, struct caveat_list *out)
{
    EACH_IN (cell, &sweep->cells)
        if (cell->caveats && out->entries.count < MAX_MERGED_CAVEATS)
            merge_cell_caveats(cell, out);
    size_t max_count = out->entries.count + MAX_MERGED_CAVEATS;
    size_t next_variant = 0;
    EACH_IN (cell, &sweep->cells) {
        size_t variant = (size_t)(cell - sweep->cells.items) / (size_t)sweep->seed_count;
        if (cell->problems && variant >= next_variant && out->entries.count < max_count) {
            add_cell_problems(sweep, cell, variant, out);
            next_variant = variant + 1;
        }
    }
}

void sweep_collect_caveats(const struct sweep *sweep, struct caveat_list *out)
{
    sweep_collect_cell_caveats(sweep, out);
    size_t missing_count = 0;
    EACH_IN (cell, &sweep->cells)
        missing_count += !cell->is_done || cell->error;
    if (missing_count)
        caveat_list_add(out, CAVEAT_NOT_EXERCISED, NULL, "%zu of %u runs failed or are missing.",
                        missing_count, sweep->cells.count);
}
