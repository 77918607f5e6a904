/* Reads a CSV job history with one pod per row. */
#include "sim/import/formats/formats.h"

#include "engine/model/kueue.h"
#include "engine/model/quantity.h"
#include "engine/model/validation.h"
#include "sim/import/formats/cells.h"
#include "sim/import/formats/job_columns.h"
#include "sim/import/formats/manifests.h"
#include "sim/import/formats/slurm.h"
#include "sim/import/formats/valid_names.h"

#define GPU_RESOURCE "nvidia.com/gpu"
#define NULL_VALUES                                                                                \
    "- Unknown None NULL null N/A n/a NA NaN nan NaT \\N" /* cells that count as empty */

/* Spreadsheet serial dates are days since 1900; this range covers 2010 to 2050. */
#define FIRST_SERIAL_DATE (40179 * SECOND)
#define LAST_SERIAL_DATE (54789 * SECOND)

enum {
    MAX_POD_NAME_LENGTH = 200,
    MAX_NAMESPACE_LENGTH = 63,
    MAX_QUEUE_LENGTH = 63, /* of a label value */
    MAX_PRIORITY = 1000000000,
    MIN_MEMORY_BYTES = 1 << 20, /* a smaller value must be missing its unit */
};

struct history {
    struct job_columns columns;
    struct valid_names pod_names, namespaces, queues;
    struct string_buffer job_id; /* of the last row that was not a step */
    size_t row_count, rows_without_requests, multi_node_rows, rows_without_node_count;
    size_t rows_without_queue;
    bool has_times, has_unambiguous_times; /* the latter: not a spreadsheet serial date */
    struct arena arena;
    struct string_buffer buffer;
};

static bool is_header(struct csv_table *table)
{
    return job_columns_find(&((struct history *)table->context)->columns, table);
}

static bool check_header(struct csv_table *table)
{
    return job_columns_check(&((struct history *)table->context)->columns, table);
}

static const char *get_cell(const struct csv_table *table, enum job_field field)
{
    const struct history *history = table->context;
    const char *text = csv_table_get_cell(table, history->columns.index[field]);
    return field != JOB_NAME && field != JOB_NAMESPACE && word_list_contains(text, NULL_VALUES)
               ? ""
               : text;
}

/* Returns true if `reason` is NULL; otherwise rejects the cell of `field` with it. */
static bool check_cell(const struct csv_table *table, enum job_field field, const char *reason)
{
    const struct history *history = table->context;
    return !reason || csv_table_reject_cell(table, history->columns.index[field], reason);
}

static const struct cell_format *get_format(const struct csv_table *table, enum job_field field)
{
    return &((const struct history *)table->context)->columns.formats[field];
}

/* The dates of all columns have one order of day and month. */
static void scan_row(struct csv_table *table)
{
    struct history *history = table->context;
    struct cell_format *formats = history->columns.formats;
    bool has_day_first = false;
    bool has_month_first = false;
    for (enum job_field field = JOB_SUBMIT; field <= JOB_PRIORITY; field++) {
        cell_format_scan(&formats[field], get_cell(table, field));
        has_day_first |= formats[field].has_day_first;
        has_month_first |= formats[field].has_month_first;
    }
    for (enum job_field field = JOB_SUBMIT; field <= JOB_END; field++) {
        formats[field].has_day_first = has_day_first;
        formats[field].has_month_first = has_month_first;
    }
    valid_names_reserve(&history->pod_names, get_cell(table, JOB_NAME));
    valid_names_reserve(&history->namespaces, get_cell(table, JOB_NAMESPACE));
    valid_names_reserve(&history->queues, get_cell(table, JOB_QUEUE));
}

static bool is_bare_number(const char *text)
{
    return !text[strspn(text, "0123456789.,")];
}

static bool check_time_unit(const struct csv_table *table, enum job_field field)
{
    const struct history *history = table->context;
    return !history->columns.has_unknown_unit[field] || !is_bare_number(get_cell(table, field)) ||
           check_cell(table, field, "the heading's unit is unknown; expected ms, s, min, h or d");
}

/* Parses the cell of `field` into `*time`, which is unchanged if the cell is empty. */
static bool read_timestamp(struct csv_table *table, enum job_field field, int64_t *time)
{
    struct history *history = table->context;
    const char *text = get_cell(table, field);
    struct timestamp timestamp;
    if (!*text)
        return true;
    if (!check_time_unit(table, field) ||
        !check_cell(table, field, cell_parse_timestamp(text, get_format(table, field), &timestamp)))
        return false;
    if (history->has_times && timestamp.is_relative != table->recording->has_offsets)
        return check_cell(table, field,
                          "expected dates throughout, or times since the start throughout");
    history->has_times = true;
    history->has_unambiguous_times |= timestamp.time < FIRST_SERIAL_DATE ||
                                      timestamp.time > LAST_SERIAL_DATE ||
                                      get_format(table, field)->unit || !is_bare_number(text);
    table->recording->has_offsets = timestamp.is_relative;
    *time = timestamp.time + (timestamp.is_relative ? OFFSET_ORIGIN : 0);
    return true;
}

/* Returns true if the row says that the job was still pending or running. */
static bool is_unfinished(const struct csv_table *table)
{
    const struct history *history = table->context;
    const char *state = get_cell(table, JOB_STATE);
    return strcmp(csv_table_get_cell(table, history->columns.index[JOB_END]), "Unknown") == 0 ||
           word_list_contains(state, "RUNNING Running running PENDING Pending pending SUSPENDED");
}

/* A job with an end but no start was cancelled while pending. */
static bool read_times(struct csv_table *table, struct object_status *object_status)
{
    const struct history *history = table->context;
    int64_t end = 0;
    int64_t duration = 0;
    if (!read_timestamp(table, JOB_SUBMIT, &object_status->created) ||
        !read_timestamp(table, JOB_START, &object_status->bound) ||
        !read_timestamp(table, JOB_END, &end))
        return false;
    if (!object_status->created)
        return check_cell(table, JOB_SUBMIT, "expected a time");
    if (object_status->bound && object_status->bound < object_status->created)
        return check_cell(table, JOB_START, "expected a time no earlier than the submission");
    int64_t start = MAX(object_status->created, object_status->bound);
    if (end && end < start)
        return check_cell(table, JOB_END, "expected a time no earlier than the start");
    if (end && !object_status->bound && history->columns.index[JOB_START] != NO_COLUMN) {
        object_status->deleted = end;
    } else if (*get_cell(table, JOB_DURATION)) {
        if (!check_time_unit(table, JOB_DURATION) ||
            !check_cell(table, JOB_DURATION,
                        cell_parse_duration(get_cell(table, JOB_DURATION),
                                            get_format(table, JOB_DURATION), &duration)))
            return false;
        object_status->elapsed = duration;
        object_status->finished = !end && is_unfinished(table) ? 0 : start + duration;
    } else {
        object_status->finished = end;
        /* An empty duration alone may be a missing value, which says nothing about the run time. */
        object_status->elapsed =
            history->columns.index[JOB_END] != NO_COLUMN || is_unfinished(table) ? NEVER : 0;
    }
    return true;
}

static bool read_job_quantity(struct csv_table *table, enum job_field field, int64_t *milli)
{
    const struct cell_format *format = get_format(table, field);
    const char *text = get_cell(table, field);
    if (!*text)
        return true;
    const char *reason = field == JOB_GPU && strchr(text, '=')
                             ? slurm_parse_gpus(text, milli)
                             : cell_parse_amount(text, format, milli);
    if (!reason && field == JOB_MEMORY && !format->unit && *milli &&
        *milli < MIN_MEMORY_BYTES * MILLI)
        reason = "expected a unit, as in 512Mi, or a heading with one, as in memory_mib";
    if (!reason && field == JOB_GPU && *milli % MILLI)
        reason = "expected an integer";
    return check_cell(table, field, reason);
}

static bool read_memory(struct csv_table *table, int64_t cpu_milli, int64_t *milli)
{
    struct history *history = table->context;
    const char *text = get_cell(table, JOB_MEMORY);
    int64_t node_milli = 0;
    if (history->columns.is_slurm && !read_job_quantity(table, JOB_NODE_COUNT, &node_milli))
        return false;
    history->multi_node_rows += node_milli > MILLI;
    if (!history->columns.is_slurm || !*text)
        return read_job_quantity(table, JOB_MEMORY, milli);
    history->rows_without_node_count += !node_milli && text[strlen(text) - 1] == 'n';
    return check_cell(
        table, JOB_MEMORY,
        slurm_parse_memory(text, get_format(table, JOB_MEMORY), cpu_milli, node_milli, milli));
}

/* Returns the row's PriorityClass name, or NULL on error. For a number, adds a class of that
 * value. */
static const char *read_priority_class(struct csv_table *table)
{
    struct history *history = table->context;
    const char *text = get_cell(table, JOB_PRIORITY);
    char *end;
    long long value = strtoll(text, &end, 10);
    if (!*text || end == text)
        return !*text || check_cell(table, JOB_PRIORITY, validate_dns_subdomain(text)) ? text
                                                                                       : NULL;
    /* pandas writes 10.0 in a column of integers that has an empty cell. */
    if ((*end && strcmp(end, ".0") != 0 && strcmp(end, ",0") != 0) || value > MAX_PRIORITY ||
        value < INT32_MIN) {
        check_cell(table, JOB_PRIORITY, "expected an integer up to 1000000000, or a PriorityClass");
        return NULL;
    }
    string_buffer_clear(&history->buffer);
    string_buffer_printf(&history->buffer, "priority-%s%lld", value < 0 ? "minus-" : "",
                         llabs(value));
    struct tree class = manifest_begin(&history->arena, string_buffer_get(&history->buffer));
    tree_close(&class);
    tree_add_integer(&class, "value", value);
    recording_add_initial_object(table->recording, KIND_PRIORITY_CLASS, tree_finish(&class));
    return arena_copy_string(&history->arena, string_buffer_get(&history->buffer),
                             string_buffer_length(&history->buffer));
}

static struct tree begin_pod(struct csv_table *table)
{
    struct history *history = table->context;
    const char *name = get_cell(table, JOB_NAME);
    const char *namespace = get_cell(table, JOB_NAMESPACE);
    string_buffer_clear(&history->buffer);
    string_buffer_printf(&history->buffer, "job-%zu", history->row_count);
    struct tree pod =
        manifest_begin(&history->arena, *name ? valid_names_convert(&history->pod_names, name)
                                              : string_buffer_get(&history->buffer));
    if (*namespace)
        tree_add_string(&pod, "namespace", valid_names_convert(&history->namespaces, namespace));
    const char *queue = get_cell(table, JOB_QUEUE);
    history->rows_without_queue += !*queue && history->columns.index[JOB_QUEUE] != NO_COLUMN;
    if (*queue) {
        tree_open(&pod, "labels", VALUE_MAP);
        tree_add_string(&pod, LABEL_KUEUE_QUEUE, valid_names_convert(&history->queues, queue));
        tree_close(&pod);
    }
    tree_close(&pod);
    return pod;
}

static bool read_row(struct csv_table *table)
{
    struct history *history = table->context;
    struct object_status object_status = {0};
    int64_t cpu = 0;
    int64_t memory = 0;
    int64_t gpus = 0;
    const char *class = NULL;
    if (slurm_is_step(get_cell(table, JOB_ID), &history->job_id))
        return true;
    if (history->columns.is_slurm && history->columns.index[JOB_ID] == NO_COLUMN &&
        word_list_contains(get_cell(table, JOB_NAME), "batch extern"))
        return check_cell(table, JOB_NAME,
                          "this may be a step of a job; add JobID to sacct's --format");
    history->row_count++;
    arena_reset(&history->arena);
    if (!read_times(table, &object_status) || !read_job_quantity(table, JOB_CPU, &cpu) ||
        !read_memory(table, cpu, &memory) || !read_job_quantity(table, JOB_GPU, &gpus) ||
        !(class = read_priority_class(table)))
        return false;

    history->rows_without_requests +=
        (history->columns.index[JOB_CPU] != NO_COLUMN && !*get_cell(table, JOB_CPU)) ||
        (history->columns.index[JOB_MEMORY] != NO_COLUMN && !*get_cell(table, JOB_MEMORY));
    struct tree pod = begin_pod(table);
    tree_open(&pod, "spec", VALUE_MAP);
    tree_add_string(&pod, "restartPolicy", "Never");
    if (*class)
        tree_add_string(&pod, "priorityClassName", class);
    manifest_open_resources(&pod);
    if (gpus) {
        tree_open(&pod, "limits", VALUE_MAP);
        manifest_add_quantity(&pod, GPU_RESOURCE, gpus);
        tree_close(&pod);
    }
    tree_open(&pod, "requests", VALUE_MAP);
    if (cpu)
        manifest_add_quantity(&pod, "cpu", cpu);
    if (memory)
        manifest_add_quantity(&pod, "memory", memory);
    manifest_add_pod(table->recording, tree_finish(&pod), object_status, get_cell(table, JOB_NODE));
    return true;
}

static void add_caveats(struct recording *recording, const struct history *history)
{
    if (history->rows_without_requests)
        recording_add_caveat(recording,
                             "%zu of %zu jobs give no cpu or no memory, so they request none",
                             history->rows_without_requests, history->row_count);
    if (history->rows_without_queue)
        recording_add_caveat(recording,
                             "%zu of %zu jobs give no queue, so no quota holds them unless a "
                             "LocalQueue is called default",
                             history->rows_without_queue, history->row_count);
    size_t collision_count = history->pod_names.collision_count +
                             history->namespaces.collision_count + history->queues.collision_count;
    if (collision_count)
        recording_add_note(recording,
                           "cells whose name or namespace got a suffix, since another becomes the "
                           "same valid name: %zu",
                           collision_count);
    if (history->multi_node_rows)
        recording_add_caveat(recording, "jobs on several nodes, each replayed as one pod: %zu",
                             history->multi_node_rows);
    if (history->rows_without_node_count)
        recording_add_caveat(recording,
                             "jobs with memory per node but no NNodes, taken to have one node: %zu",
                             history->rows_without_node_count);
}

bool read_job_history(struct recording *recording, struct error *error)
{
    struct history history = {
        .pod_names = {.max_length = MAX_POD_NAME_LENGTH, .fallback = "job"},
        .namespaces = {.max_length = MAX_NAMESPACE_LENGTH, .fallback = "namespace"},
        .queues = {.max_length = MAX_QUEUE_LENGTH, .fallback = "queue"}};
    struct csv_table table = {
        .recording = recording,
        .context = &history,
        .is_header = is_header,
        .on_header = check_header,
        .on_row = read_row,
        .scan_row = scan_row,
        .expected_header =
            "a header such as name,submit,duration,cpu,memory; --column names other headings",
        .error = error,
    };
    bool ok = job_columns_parse_overrides(&history.columns, recording->options->columns, error) &&
              csv_table_read_files(&table);
    if (ok && history.has_times && !history.has_unambiguous_times)
        ok = error_set(error,
                       "%s: the times could be seconds or a spreadsheet's day numbers; save dates "
                       "as 2025-01-31 08:00:00, or name the column submit_s",
                       table.file);
    add_caveats(recording, &history);
    if (recording->has_offsets)
        recording->start = OFFSET_ORIGIN;
    valid_names_free(&history.pod_names);
    valid_names_free(&history.namespaces);
    valid_names_free(&history.queues);
    string_buffer_free(&history.job_id);
    arena_free(&history.arena);
    string_buffer_free(&history.buffer);
    return ok;
}
