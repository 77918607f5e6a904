#include "sim/import/formats/job_columns.h"

#include <ctype.h>
#include <glib.h>

#define STRINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Qualifiers of a time's heading that name no unit. */
#define TIME_QUALIFIERS "utc gmt unix epoch hhmmss"

struct unit {
    const char *word, *suffix;
};

static const char *find_unit(const struct unit *units, const char *word)
{
    while (units->word && strcmp(units->word, word) != 0)
        units++;
    return units->suffix;
}

static const char *find_cpu_unit(const char *word)
{
    static const struct unit units[] = {
        {"cores", ""},     {"milli", "m"}, {"millis", "m"}, {"millicores", "m"},
        {"millicpu", "m"}, {"mcpu", "m"},  {"m", "m"},      {0}};
    return find_unit(units, word);
}

static const char *find_memory_unit(const char *word)
{
    static const struct unit units[] = {
        {"bytes", ""},      {"kib", "Ki"}, {"mib", "Mi"}, {"gib", "Gi"},      {"tib", "Ti"},
        {"ki", "Ki"},       {"mi", "Mi"},  {"gi", "Gi"},  {"ti", "Ti"},       {"kb", "k"},
        {"mb", "M"},        {"gb", "G"},   {"tb", "T"},   {"kilobytes", "k"}, {"megabytes", "M"},
        {"gigabytes", "G"}, {0},
    };
    return find_unit(units, word);
}

/* A heading may have a unit: "Memory (GiB)", "cpu_milli", "runtimeMin". */
static const struct {
    const char *const *headings; /* by priority; the first is the field's name */
    const char *(*find_unit)(const char *word);
} fields[JOB_FIELD_COUNT] = {
    [JOB_NAME] = {STRINGS("name", "job name", "pod name", "pod", "job", "job id", "id",
                          "job id raw"),
                  NULL},
    [JOB_NAMESPACE] = {STRINGS("namespace"), NULL},
    [JOB_SUBMIT] = {STRINGS("submit", "submit time", "submitted", "submitted at", "submission time",
                            "arrival", "arrival time", "created", "created at", "creation time",
                            "at"),
                    cell_find_time_unit},
    [JOB_START] = {STRINGS("start", "start time", "started", "started at"), cell_find_time_unit},
    [JOB_END] = {STRINGS("end", "end time", "ended", "ended at", "finish", "finish time",
                         "finished", "finished at"),
                 cell_find_time_unit},
    [JOB_DURATION] = {STRINGS("duration", "run time", "elapsed raw", "elapsed"),
                      cell_find_time_unit},
    [JOB_CPU] = {STRINGS("cpu", "cpus", "cores", "cpu request", "req cpus", "ncpus", "alloc cpus"),
                 find_cpu_unit},
    [JOB_MEMORY] = {STRINGS("memory", "mem", "memory request", "req mem"), find_memory_unit},
    [JOB_GPU] = {STRINGS("gpu", "gpus", "num gpu", "gpu count", "req tres", "alloc tres"), NULL},
    [JOB_PRIORITY] = {STRINGS("priority", "priority class", "priority class name"), NULL},
    [JOB_NODE] = {STRINGS("node", "node name"), NULL},
    [JOB_STATE] = {STRINGS("state", "status", "phase"), NULL},
    [JOB_QUEUE] = {STRINGS("queue", "queue name", "local queue"), NULL},
    [JOB_ID] = {STRINGS("job id", "job id raw"), NULL},
    [JOB_NODE_COUNT] = {STRINGS("nnodes", "req nodes", "alloc nodes"), NULL},
};

static const char *get_field_name(enum job_field field)
{
    return fields[field].headings[0];
}

bool job_columns_parse_overrides(struct job_columns *columns, struct string_array overrides,
                                 struct error *error)
{
    for (size_t i = 0; i < overrides.count; i++) {
        const char *override = overrides.items[i];
        size_t length = strcspn(override, "=");
        enum job_field field = 0;
        while (field < JOB_FIELD_COUNT && (strncmp(override, get_field_name(field), length) != 0 ||
                                           get_field_name(field)[length]))
            field++;
        if (field == JOB_FIELD_COUNT || !override[length] || !override[length + 1])
            return error_set(
                error,
                "--column: expected FIELD=HEADING, where FIELD is name, namespace, submit, "
                "start, end, duration, cpu, memory, gpu, priority, node, state or queue; got '%s'",
                override);
        columns->overrides[field] = override + length + 1;
    }
    return true;
}

/* Returns the first `length` bytes of `text` in lower case, without ASCII punctuation or spaces.
 * The caller frees it. */
static char *normalize_heading(const char *text, size_t length)
{
    char *normalized = memory_alloc_zeroed(length + 1, 1);
    char *out = normalized;
    for (size_t i = 0; i < length; i++)
        if (!isascii(text[i]) || isalnum(text[i]))
            *out++ = g_ascii_tolower(text[i]);
    return normalized;
}

static bool is_time_qualifier(enum job_field field, const char *word)
{
    return fields[field].find_unit == cell_find_time_unit &&
           word_list_contains(word, TIME_QUALIFIERS);
}

/* Returns true, and records the column, if `table` has `heading` with an optional unit suffix. */
static bool find_heading(struct job_columns *columns, const struct csv_table *table,
                         enum job_field field, const char *heading)
{
    columns->index[field] = csv_table_find_column(table, heading);
    char *prefix = normalize_heading(heading, strlen(heading));
    for (uint32_t i = 0;
         fields[field].find_unit && columns->index[field] == NO_COLUMN && i < table->cells.count;
         i++) {
        char *candidate = normalize_heading(table->cells.items[i], strlen(table->cells.items[i]));
        const char *word = g_str_has_prefix(candidate, prefix) ? candidate + strlen(prefix) : NULL;
        if (word && ((columns->formats[field].unit = fields[field].find_unit(word)) ||
                     is_time_qualifier(field, word)))
            columns->index[field] = (int)i;
        free(candidate);
    }
    free(prefix);
    return columns->index[field] != NO_COLUMN;
}

static bool is_word_start(const char *heading, size_t index)
{
    return g_ascii_isalpha(heading[index]) &&
           (!index || !g_ascii_isalpha(heading[index - 1]) ||
            (g_ascii_isupper(heading[index]) && g_ascii_islower(heading[index - 1])));
}

/* Returns the unit that a word of `heading` names, or NULL. "MiB" is one word, "memMiB" two. */
static const char *find_heading_unit(enum job_field field, const char *heading)
{
    const char *unit = NULL;
    for (size_t start = strlen(heading); fields[field].find_unit && !unit && start--;) {
        if (!is_word_start(heading, start))
            continue;
        size_t end = start;
        while (g_ascii_isalpha(heading[end]))
            end++;
        char *word = normalize_heading(heading + start, end - start);
        bool means_minimum = !start && heading[end] && strcmp(word, "min") == 0;
        unit = means_minimum ? NULL : fields[field].find_unit(word);
        free(word);
    }
    return unit;
}

static void find_field(struct job_columns *columns, const struct csv_table *table,
                       enum job_field field)
{
    const char *override = columns->overrides[field];
    columns->formats[field] = (struct cell_format){.separator = table->separator};
    if (!override) {
        const char *const *heading = fields[field].headings;
        while (*heading && !find_heading(columns, table, field, *heading))
            heading++;
        return;
    }
    columns->index[field] = csv_table_find_column(table, override);
    const char *heading = csv_table_get_cell(table, columns->index[field]);
    const char *unit = find_heading_unit(field, heading);
    columns->formats[field].unit = unit ? unit : find_heading_unit(field, override);
}

bool job_columns_find(struct job_columns *columns, const struct csv_table *table)
{
    int found_count = 0;
    for (enum job_field field = 0; field < JOB_FIELD_COUNT; field++) {
        find_field(columns, table, field);
        found_count += field <= JOB_NODE && columns->index[field] != NO_COLUMN;
    }
    columns->is_slurm = csv_table_find_column(table, "ReqMem") != NO_COLUMN ||
                        (table->separator == '|' && columns->index[JOB_ID] != NO_COLUMN);
    columns->formats[JOB_CPU].has_binary_prefixes =
        columns->formats[JOB_MEMORY].has_binary_prefixes =
            columns->formats[JOB_NODE_COUNT].has_binary_prefixes = columns->is_slurm;
    return found_count >= 2 && (columns->index[JOB_SUBMIT] != NO_COLUMN || found_count > 2);
}

/* Reading a time in seconds although its heading has "(weeks)" would be silently wrong. */
static bool has_unknown_time_unit(const struct job_columns *columns, const struct csv_table *table,
                                  enum job_field field)
{
    const char *bracket = strpbrk(csv_table_get_cell(table, columns->index[field]), "([");
    if (!bracket || fields[field].find_unit != cell_find_time_unit || columns->formats[field].unit)
        return false;
    char *word = normalize_heading(bracket, strlen(bracket));
    bool is_unknown = !is_time_qualifier(field, word);
    free(word);
    return is_unknown;
}

static bool is_column_used(const struct job_columns *columns, int column)
{
    for (enum job_field field = 0; field < JOB_FIELD_COUNT; field++)
        if (columns->index[field] == column)
            return true;
    return false;
}

static bool note_unused_columns(const struct job_columns *columns, const struct csv_table *table)
{
    struct string_buffer unused = {0};
    bool ok = true;
    for (int column = 0; ok && column < (int)table->cells.count; column++) {
        const char *heading = csv_table_get_cell(table, column);
        if (!*heading || is_column_used(columns, column))
            continue;
        if (is_column_used(columns, csv_table_find_column(table, heading)))
            ok = error_set(table->error, "%s:%u: two columns have the heading '%s'", table->file,
                           table->line, heading);
        string_buffer_printf(&unused, "%s%.40s", string_buffer_length(&unused) ? ", " : "",
                             heading);
    }
    if (ok && string_buffer_length(&unused))
        recording_add_note(table->recording, "%s: unused columns: %.400s", table->file,
                           string_buffer_get(&unused));
    string_buffer_free(&unused);
    return ok;
}

static bool reject_missing_column(const struct csv_table *table, const char *description,
                                  enum job_field field)
{
    return error_set(table->error, "%s:%u: no column has %s; select one with --column %s=HEADING",
                     table->file, table->line, description, get_field_name(field));
}

bool job_columns_check(struct job_columns *columns, const struct csv_table *table)
{
    const int *index = columns->index;
    for (enum job_field field = 0; field < JOB_FIELD_COUNT; field++)
        if (columns->overrides[field] && index[field] == NO_COLUMN)
            return error_set(table->error, "%s:%u: no column has the heading '%s'", table->file,
                             table->line, columns->overrides[field]);
    for (enum job_field field = 0; field < JOB_FIELD_COUNT; field++)
        columns->has_unknown_unit[field] = has_unknown_time_unit(columns, table, field);
    if (index[JOB_SUBMIT] == NO_COLUMN)
        return reject_missing_column(table, "the time of submission", JOB_SUBMIT);
    if (index[JOB_DURATION] == NO_COLUMN &&
        (index[JOB_START] == NO_COLUMN || index[JOB_END] == NO_COLUMN))
        return reject_missing_column(table, "the run time, as a duration or a start and an end",
                                     JOB_DURATION);
    if (index[JOB_CPU] == NO_COLUMN && index[JOB_MEMORY] == NO_COLUMN &&
        index[JOB_GPU] == NO_COLUMN)
        return reject_missing_column(table, "cpu, memory or gpu", JOB_CPU);
    return note_unused_columns(columns, table);
}
