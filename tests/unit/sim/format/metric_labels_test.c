#include "sim/analysis/compare/comparison.h"
#include "sim/format/metric_labels.h"
#include "sim/metrics/queue_metrics.h"
#include "tests/support/unit.h"

static void check_labels(const struct metric_info *infos, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!metric_label_find(infos[i].name))
            fail_msg("%s has no label", infos[i].name);
}

static void every_metric_has_a_label(void **state)
{
    (void)state;
    check_labels(metric_infos, METRIC_COUNT);
    check_labels(queue_metric_infos, QUEUE_METRIC_COUNT);
    check_labels(workload_metric_infos, WORKLOAD_METRIC_COUNT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_metric_has_a_label)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
