#include "sim/format/fit.h"

#include "sim/format/lists.h"
#include "sim/format/summary_format.h"
#include "sim/util/embed.h"

enum {
    MAX_ROWS = 8,
};

static const char *get_display_name(const struct named_count *count)
{
    return count->name ? count->name : "(none)";
}

static const char *get_limit_text(const struct fit_result *fit)
{
    return fit->limit == FIT_LIMIT_NO_NODES ? "there are no nodes" : fit->limiting_reason;
}

struct count_table {
    const char *chart_title, *heading, *unit, *table_name;
    const struct named_counts *counts;
};

static void add_counts(struct answer *answer, struct count_table table)
{
    const struct named_count *counts = table.counts->list.items;
    uint32_t count = table.counts->list.count;
    if (!count || (count == 1 && !counts->name))
        return;
    answer_begin_chart(answer, table.chart_title, UNIT_COUNT);
    for (uint32_t i = 0; i < MIN(count, MAX_ROWS); i++)
        answer_add_value(answer, get_display_name(&counts[i]), (double)counts[i].count);
    answer_begin_section(answer, table.chart_title);
    answer_begin_table(answer, "lr", (const char *[]){table.heading, table.unit, NULL});
    for (uint32_t i = 0; i < MIN(count, MAX_ROWS); i++) {
        answer_add_cell(answer, "%s", get_display_name(&counts[i]));
        answer_add_cell(answer, "%lld", (long long)counts[i].count);
    }
    answer_add_omission(answer, count, MAX_ROWS, table.table_name);
}

static void add_stranded(struct answer *answer, const struct fit_result *fit)
{
    struct string_buffer amount = {0};
    answer_begin_section(answer, "Still free then, and of no use to this pod");
    answer_begin_table(answer, "lrr", (const char *[]){"Stranded", "Free", "Share", NULL});
    EACH_IN (stranded, &fit->stranded) {
        string_buffer_clear(&amount);
        summary_append_amount(&amount, stranded->resource, stranded->free);
        answer_add_cell(answer, "%s", stranded->resource);
        answer_add_cell(answer, "%s", string_buffer_get(&amount));
        answer_add_metric(answer, UNIT_SHARE, stranded->free / stranded->allocatable);
    }
    string_buffer_free(&amount);
}

static void add_decision(struct answer *answer, const struct fit_result *fit)
{
    const struct object *subject = fit->subject;
    const char *kind = kind_descriptors[subject->kind].name;
    if (fit->copy_count)
        answer_add_block(answer, BLOCK_DECISION, STYLE_GOOD,
                         "Room for %lld more pod%s like %s %s/%s, without preempting.",
                         (long long)fit->copy_count, get_plural_suffix(fit->copy_count), kind,
                         subject->namespace, subject->name);
    else
        answer_add_block(answer, BLOCK_DECISION, STYLE_WARNING,
                         "No room for another pod like %s %s/%s, without preempting.", kind,
                         subject->namespace, subject->name);
}

static void describe_answer(const void *result, const struct caveat_list *caveats,
                            struct answer *answer)
{
    const struct fit_result *fit = result;
    answer_add_caveats(answer, caveats);
    add_decision(answer, fit);
    answer_add_block(answer, BLOCK_LINE, STYLE_PLAIN, "What stops the next: %s",
                     get_limit_text(fit));
    if (fit->pending_before)
        answer_add_block(answer, BLOCK_LINE, STYLE_PLAIN, "Pods that are pending already: %zu",
                         fit->pending_before);
    add_counts(answer,
               (struct count_table){"New pods by pool", "Pool", "Pods", "fit_pools", &fit->pools});
    add_counts(answer,
               (struct count_table){"New pods by zone", "Zone", "Pods", "fit_zones", &fit->zones});
    add_counts(answer, (struct count_table){"Nodes that reject the next pod", "The next one fails",
                                            "Nodes", "fit_limits", &fit->rejection_counts});
    if (fit->stranded.count)
        add_stranded(answer, fit);
}

static void write_counts(struct json *json, const char *key, const struct named_counts *counts)
{
    json_begin_object(json, key);
    EACH_IN (count, &counts->list)
        json_write_integer(json, get_display_name(count), count->count);
    json_end_object(json);
}

static void write_json(const void *result, struct json *json)
{
    const struct fit_result *fit = result;
    json_write_integer(json, "fits", fit->copy_count);
    json_write_string(json, "runs_out", get_limit_text(fit));
    json_write_integer(json, "pending_before", (int64_t)fit->pending_before);
    write_counts(json, "pools", &fit->pools);
    write_counts(json, "zones", &fit->zones);
    write_counts(json, "limits", &fit->rejection_counts);
    json_begin_object(json, "stranded");
    EACH_IN (stranded, &fit->stranded)
        json_write_real(json, stranded->resource, stranded->free);
    json_end_object(json);
}

EMBED(fit_tables_sql, "sim/format/fit.sql");

const struct analysis_format fit_format = {"fit", describe_answer, write_json, NULL,
                                           fit_tables_sql};
