#include "sim/format/html/report.h"
#include "sim/format/html/sections/section.h"
#include "sim/util/registry.h"

/* In page order. */
/* clang-format off */
#define REPORT_SECTIONS(X) \
    X(report_overview) \
    X(report_timeline) \
    X(report_waits) \
    X(report_queues) \
    X(report_heat_map) \
    X(report_resources) \
    X(report_devices) \
    X(report_autoscalers) \
    X(report_pending) \
    X(report_preemptions) \
    X(report_cost) \
    X(report_node_autoscaling) \
    X(report_run_parameters) \
    /* end of list */
/* clang-format on */
DEFINE_REGISTRY(struct report_section, sections, REPORT_SECTIONS);

void report_write_run(struct page *page, struct database_reader *run, const char *name)
{
    struct report_source source = {.reader = run};
    run_reader_get_metrics(run, source.metrics);
    run_reader_get_caveats(run, &source.caveats);
    page_begin(page, "Run", name);
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        sections[i]->write(page, &source);
    page_end(page);
    caveat_list_free(&source.caveats);
}
