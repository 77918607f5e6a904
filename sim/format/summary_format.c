#include "sim/format/summary_format.h"

static const char *const headline_clauses[CAVEAT_KIND_COUNT] = {
    [CAVEAT_NOT_PLACED] = "some pods were never attempted",
    [PROBLEM_BLOCKED_DRAIN] = "a drain is blocked",
    [PROBLEM_OUTAGE] = "a workload has an outage",
    [PROBLEM_REJECTED_PODS] = "pods were rejected",
    [PROBLEM_NOT_ADMITTED] = "some workloads are not admitted",
    [PROBLEM_STUCK] = "an operation is stuck",
};

bool summary_append_headline(struct string_buffer *out, const double *metrics,
                             const struct caveat_list *caveats)
{
    string_buffer_printf(out, "Placed %.0f pod%s in ", metrics[METRIC_PLACED],
                         metrics[METRIC_PLACED] == 1 ? "" : "s");
    metric_format(out, UNIT_SECONDS, metrics[METRIC_DURATION]);
    string_buffer_append(out, " of simulated time; ");
    unsigned kinds = caveat_list_get_kinds(caveats);
    bool has_failure = false;
    for (enum caveat_kind kind = 0; kind < CAVEAT_KIND_COUNT; kind++)
        if (headline_clauses[kind] && kinds >> kind & 1) {
            string_buffer_printf(out, "%s; ", headline_clauses[kind]);
            has_failure = true;
        }
    if (metrics[METRIC_PENDING] == 0)
        string_buffer_append(out, has_failure ? "0 pending." : "none left pending.");
    else
        string_buffer_printf(out, "%.0f left pending.", metrics[METRIC_PENDING]);
    return metrics[METRIC_PENDING] == 0 && !has_failure;
}

void summary_append_statuses(struct string_buffer *out, struct database_reader *reader)
{
    static const char sql[] =
        "SELECT pods, status FROM statuses WHERE pods ORDER BY status != 'running', id";
    const char *separator = "";
    for (struct rows rows = rows_query(reader, sql); rows_next(&rows); separator = ", ")
        string_buffer_printf(out, "%s%s %s", separator, row_get_text(&rows, 0),
                             row_get_text(&rows, 1));
}

void summary_append_amount(struct string_buffer *out, const char *resource, double amount)
{
    static const char *const prefixes[] = {"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
    bool is_bytes = strcmp(resource, resource_memory) == 0 ||
                    strcmp(resource, resource_ephemeral_storage) == 0 ||
                    resource_is_huge_pages(resource);
    size_t prefix = 0;
    for (; is_bytes && amount >= 1024 && prefix + 1 < COUNT_OF(prefixes); prefix++)
        amount /= 1024;
    metric_format(out, UNIT_COUNT, amount);
    string_buffer_append(out, prefixes[prefix]);
}
