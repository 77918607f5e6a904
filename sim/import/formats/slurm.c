#include "sim/import/formats/slurm.h"

#include "engine/model/quantity.h"

#include <glib.h>

bool slurm_is_step(const char *id, struct string_buffer *job_id)
{
    const char *dot = strchr(id, '.');
    size_t length = string_buffer_length(job_id);
    if (dot &&
        (word_list_contains(dot + 1, "batch extern interactive") ||
         (length && dot == id + length && strncmp(id, string_buffer_get(job_id), length) == 0)))
        return true;
    string_buffer_clear(job_id);
    string_buffer_append(job_id, id);
    return false;
}

const char *slurm_parse_memory(const char *text, const struct cell_format *format,
                               int64_t cpu_milli, int64_t node_milli, int64_t *milli)
{
    size_t length = strlen(text);
    char scope = text[length - 1];
    if (scope == 'c' && !cpu_milli)
        return "memory per cpu needs a column with the cpus, such as NCPUS";
    int64_t factor = MAX((scope == 'c' ? cpu_milli : scope == 'n' ? node_milli : 0) / MILLI, 1);
    char *amount = g_strndup(text, length - (strchr("cn?", scope) != NULL));
    struct cell_format amount_format = *format;
    if (!format->unit && !amount[strspn(amount, "0123456789.")])
        amount_format.unit = "Mi";
    const char *reason = cell_parse_amount(amount, &amount_format, milli);
    g_free(amount);
    return !reason && __builtin_mul_overflow(*milli, factor, milli) ? "the total is too large"
                                                                    : reason;
}

const char *slurm_parse_gpus(const char *text, int64_t *milli)
{
    char **entries = g_strsplit(text, ",", -1);
    bool is_valid = true;
    bool has_total = false;
    *milli = 0;
    for (char **entry = entries; *entry && is_valid && !has_total; entry++) {
        has_total = g_str_has_prefix(*entry, "gres/gpu=");
        if (!has_total && !g_str_has_prefix(*entry, "gres/gpu:"))
            continue;
        const char *separator = strchr(*entry, '=');
        gint64 count = 0;
        is_valid =
            separator && g_ascii_string_to_signed(separator + 1, 10, 0, INT32_MAX, &count, NULL);
        *milli = quantity_add(has_total ? 0 : *milli, count * MILLI);
    }
    g_strfreev(entries);
    return is_valid ? NULL : "expected an integer after gres/gpu=";
}
