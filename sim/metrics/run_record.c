#include "sim/metrics/run_record.h"

#include "engine/cluster/node.h"

enum {
    ATTEMPTS_PER_DRAIN = 512,
};

static void forward_cycle_start(void *context, struct pod *pod)
{
    const struct observer *next = &((struct run *)context)->options.observer;
    next->on_cycle_start(next->context, pod);
}

static void record_attempt(void *context, const struct attempt *attempt)
{
    struct run *run = context;
    VECTOR_PUSH(&run->attempts, (struct logged_attempt){
                                    .seq = attempt->seq,
                                    .time = attempt->time,
                                    .message = attempt->message,
                                    .pod = attempt->pod->id,
                                    .node = attempt->node ? attempt->node->id : NO_NODE,
                                    .evaluated_nodes = attempt->evaluated_nodes,
                                    .feasible_nodes = attempt->feasible_nodes,
                                });
    for (size_t i = 0; i < attempt->victim_count; i++)
        VECTOR_PUSH(&run->victims, (struct logged_victim){attempt->seq, attempt->victims[i]->id,
                                                          attempt->nominated->id});
    if (attempt->score_count && run->scored)
        run->scored(run->context, attempt);
    if (run->drain_log && run->attempts.count >= ATTEMPTS_PER_DRAIN) {
        run->drain_log(run->context);
        run->attempts.count = run->rows.count = 0;
        arena_reset(&run->row_values);
    }
    const struct observer *next = &run->options.observer;
    if (next->on_attempt)
        next->on_attempt(next->context, attempt);
}

static void record_node_change(void *context, int64_t time, const struct node *node,
                               const struct node_pool *pool)
{
    struct run *run = context;
    VECTOR_PUSH(
        &run->node_changes,
        (struct logged_node_change){time, node, pool, node->state.allocatable, node_exists(node)});
    const struct observer *next = &run->options.observer;
    if (next->on_node)
        next->on_node(next->context, time, node, pool);
}

static void record_event(void *context, int64_t time, const struct notice_kind *kind,
                         const char *text)
{
    struct run *run = context;
    VECTOR_PUSH(&run->events,
                (struct logged_event){time, kind,
                                      arena_copy_string(&run->event_texts, text, strlen(text))});
    run->stuck_event_count += kind == &notice_stuck;
    const struct observer *next = &run->options.observer;
    if (next->on_notice)
        next->on_notice(next->context, time, kind, text);
}

static void remove_void_events(void *context)
{
    struct run *run = context;
    int64_t now = simulation_get_time(run->simulation);
    for (uint32_t i = run->events.count; i-- > 0 && run->events.items[i].time == now;)
        if (run->events.items[i].kind == &notice_stuck_drain)
            VECTOR_REMOVE_AT(&run->events, i);
}

static void record_row(void *context, int64_t time, const struct result_table *table,
                       const union result_value *values)
{
    struct run *run = context;
    const union result_value *copy =
        arena_copy(&run->row_values, values, table->column_count * sizeof *values);
    VECTOR_PUSH(&run->rows, (struct logged_row){time, table, copy});
    const struct observer *next = &run->options.observer;
    if (next->on_row)
        next->on_row(next->context, time, table, values);
}

void run_open(struct run *run, const struct load *load, struct simulation_options options)
{
    *run = (struct run){.load = load, .configuration = load->configuration, .options = options};
    options.observer = (struct observer){
        .context = run,
        .on_cycle_start = options.observer.on_cycle_start ? forward_cycle_start : NULL,
        .on_attempt = record_attempt,
        .on_node = record_node_change,
        .on_notice = record_event,
        .on_resume = remove_void_events,
        .on_row = record_row,
    };
    run->simulation = simulation_open(&load->input, &options);
}

void run_close(struct run *run)
{
    simulation_close(run->simulation);
    EACH_IN (load, &run->applied_loads) {
        (*load)->input.interner = NULL; /* owned by the simulation */
        load_free(*load);
        free(*load);
    }
    VECTOR_FREE(&run->applied_loads);
    VECTOR_FREE(&run->attempts);
    VECTOR_FREE(&run->victims);
    VECTOR_FREE(&run->node_changes);
    VECTOR_FREE(&run->events);
    VECTOR_FREE(&run->rows);
    arena_free(&run->event_texts);
    arena_free(&run->row_values);
}
