#include "sim/cli/sweep_report.h"

#include "sim/format/sweep.h"

enum exit_status report_sweep(const struct invocation *invocation, const struct sweep *sweep,
                              const struct conditions *conditions, const char *path, bool markdown,
                              struct error *error)
{
    struct sweep_effects effects = sweep_effects_compute(sweep);
    struct violations violations = {0};
    bool is_checked = conditions_check(conditions, &effects, &violations, error);
    struct document_writer writer = {.stream = stdout, .format = document_get_format(markdown)};
    if (invocation->json) {
        sweep_print_json(&effects, &violations, path, stdout);
    } else if (invocation->quiet) {
        sweep_print_violations(&effects, &violations, &writer);
    } else {
        sweep_print_verdict(&effects, &writer);
        sweep_print_means(&effects, &writer);
        sweep_print_violations(&effects, &violations, &writer);
        document_write_paragraph(&writer, STYLE_PLAIN, "Results: %s", path);
    }
    enum exit_status status = violations.list.count ? EXIT_NEGATIVE : EXIT_OK;
    VECTOR_FREE(&violations.list);
    sweep_effects_free(&effects);
    return sweep_check_cells(sweep, error) && is_checked ? status : EXIT_ERROR;
}
