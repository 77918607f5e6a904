#include "sim/analysis/drill/case_caveats.h"

void drill_collect_new_caveats(const struct drill_result *drill, struct caveat_list *out)
{
    struct caveat_list current = {0};
    run_collect_runtime_caveats(drill->run, drill->pod_count_before, &current);
    bool holds_more_workloads =
        queue_workloads_count_held(drill->run->simulation) > drill->held_workload_count_before;
    /* A frozen run starts no drain, so a blocked one was blocked before, under another text. */
    EACH_IN (caveat, &current.entries)
        if (caveat->kind != PROBLEM_BLOCKED_DRAIN &&
            (caveat->kind != PROBLEM_NOT_ADMITTED || holds_more_workloads) &&
            !caveat_list_contains_text(&drill->caveats_before, caveat->text))
            caveat_list_add(out, caveat->kind, caveat->object, "%s", caveat->text);
    caveat_list_free(&current);
}

struct collector {
    struct caveat_log log;
    struct map listed_workloads;
    struct caveat_list listed_caveats; /* without the name of their case */
    struct string_buffer case_name, text;
};

static void add_text(struct collector *collector, enum caveat_kind kind, const char *object)
{
    caveat_log_add(&collector->log, caveat_kind_names[kind],
                   (struct caveat){kind, object, string_buffer_get(&collector->text)});
    string_buffer_clear(&collector->text);
}

static void add_outages(struct collector *collector, const struct failure_outcome *outcome)
{
    EACH_IN (impact, &outcome->impacts) {
        const struct workload_ref *workload = &impact->workload;
        if (impact->kind != IMPACT_OUTAGE ||
            map_get(&collector->listed_workloads, workload->namespace, workload->name))
            continue;
        map_put(&collector->listed_workloads, workload->namespace, workload->name, collector);
        struct string_buffer object = {0};
        workload_ref_format(workload, &object);
        string_buffer_printf(&collector->text, "Outage of %s with %s: %s.",
                             string_buffer_get(&object), string_buffer_get(&collector->case_name),
                             impact->reasons->items[0]);
        add_text(collector, PROBLEM_OUTAGE, string_buffer_get(&object));
        string_buffer_free(&object);
    }
}

static void add_caveats(struct collector *collector, const struct failure_outcome *outcome)
{
    EACH_IN (caveat, &outcome->caveats.entries) {
        if (caveat_list_contains_text(&collector->listed_caveats, caveat->text) ||
            caveat_log_omit_if_full(&collector->log, caveat_kind_names[caveat->kind]))
            continue;
        caveat_list_add(&collector->listed_caveats, caveat->kind, NULL, "%s", caveat->text);
        string_buffer_printf(&collector->text, "With %s: %s",
                             string_buffer_get(&collector->case_name), caveat->text);
        add_text(collector, caveat->kind, caveat->object);
    }
}

void drill_list_caveats(const struct drill_result *drill, struct caveat_list *out)
{
    struct collector collector = {0};
    EACH_IN (drill_case, &drill->cases)
        for (enum failure_mode mode = 0; mode < FAILURE_MODE_COUNT; mode++) {
            string_buffer_clear(&collector.case_name);
            EACH (value, drill_case->values)
                string_buffer_printf(&collector.case_name, "%s%s ",
                                     value == drill_case->values->items ? "" : "+ ", *value);
            string_buffer_append(&collector.case_name, failure_mode_names[mode]);
            add_outages(&collector, &drill_case->outcomes[mode]);
            add_caveats(&collector, &drill_case->outcomes[mode]);
        }
    caveat_log_list(&collector.log, out);
    caveat_log_free(&collector.log);
    map_free(&collector.listed_workloads);
    caveat_list_free(&collector.listed_caveats);
    string_buffer_free(&collector.case_name);
    string_buffer_free(&collector.text);
}
