/* The pods that end without a node, grouped by cause. */
#include "engine/base/plural.h"
#include "sim/format/rows_json.h"
#include "sim/format/summary/section.h"

#include <math.h>

enum {
    MAX_CAUSES = 4,
    MAX_WORKLOADS = 3, /* per cause */
};

/* Prints each cause, most frequent first, with its workloads on the next line. */
static void print_waiting(struct summary *summary)
{
    enum {
        STATUS,
        CAUSE,
        TOTAL,
        WORKLOADS,
        RANK,
        NAME,
        PODS
    };
    static const char sql[] =
        "SELECT status, cause, sum(pods) OVER same AS total, count(*) OVER same,"
        " row_number() OVER (same ORDER BY pods DESC, namespace, workload, example) AS "
        "rank, " WAITING_WORKLOAD_SQL ", pods"
        " FROM pending_causes WINDOW same AS (PARTITION BY status, cause)"
        " ORDER BY status != 'pending', total DESC, status, cause, rank";
    size_t causes = 0;
    for (struct rows rows = rows_query(&summary->reader, sql); rows_next(&rows);) {
        double rank = row_get_number(&rows, RANK);
        double workloads = row_get_number(&rows, WORKLOADS);
        causes += rank == 1;
        if (causes > MAX_CAUSES || rank > MAX_WORKLOADS)
            continue;
        if (rank == 1) {
            fputs(causes == 1 ? "\n" : "", summary->stream);
            terminal_print(summary->stream, STYLE_WARNING, "%s %s:", row_get_text(&rows, TOTAL),
                           row_get_text(&rows, STATUS));
            terminal_print(summary->stream, STYLE_PLAIN, " %s\n", row_get_text(&rows, CAUSE));
        }
        string_buffer_printf(&summary->line, "%s%s", rank == 1 ? "  " : ", ",
                             row_get_text(&rows, NAME));
        if (workloads > 1 && row_get_number(&rows, PODS) > 1)
            string_buffer_printf(&summary->line, " (%s)", row_get_text(&rows, PODS));
        if (rank == MAX_WORKLOADS && workloads > rank)
            string_buffer_printf(&summary->line, " and %.0f more", workloads - rank);
        if (rank == fmin(workloads, MAX_WORKLOADS))
            summary_end_line(summary, "", STYLE_PLAIN);
    }
    if (causes > MAX_CAUSES)
        fprintf(summary->stream, "and %zu more cause%s, in the view 'pending_causes'\n",
                causes - MAX_CAUSES, get_plural_suffix((int64_t)(causes - MAX_CAUSES)));
}

static void write_json(struct summary *summary, struct json *json)
{
    rows_json_write_objects(&summary->reader, "SELECT * FROM pending_causes LIMIT 100", json,
                            "pending_causes");
}

const struct summary_section summary_pending = {print_waiting, write_json};
