/* The pod and workload tables. */
#include "engine/model/deferred_labels.h"
#include "sim/metrics/grouping.h"
#include "sim/metrics/queue_workloads.h"
#include "sim/store/tables.h"
#include "sim/util/embed.h"

struct workload {
    int64_t id;
    symbol_t namespace;
    const struct owner *owner;
    uint32_t pods, running, pending, preempted;
    VECTOR(int64_t) waits;
};

struct workloads {
    struct map by_name; /* by namespace and owner */
    VECTOR(struct workload *) all;
};

/* Returns the workload's id. */
static struct cell count_in_workload(struct workloads *workloads, const struct pod *pod,
                                     const struct simulation *simulation)
{
    const struct owner *owner = pod_get_workload(simulation, pod);
    struct workload *workload = map_get(&workloads->by_name, pod_namespace(pod), owner);
    if (!workload) {
        workload = memory_alloc_zeroed(1, sizeof *workload);
        *workload = (struct workload){workloads->all.count, pod_namespace(pod), .owner = owner};
        map_put(&workloads->by_name, pod_namespace(pod), owner, workload);
        VECTOR_PUSH(&workloads->all, workload);
    }
    workload->pods++;
    workload->running += pod->status == POD_RUNNING;
    workload->pending += pod->status == POD_PENDING;
    workload->preempted += pod->status == POD_PREEMPTED;
    if (pod_was_placed(pod))
        VECTOR_PUSH(&workload->waits, pod->scheduled_at - pod_get_wait_start(simulation, pod));
    return cell_integer(workload->id);
}

/* Also frees `workloads`. */
static void write_workloads(struct tables *tables, struct workloads *workloads)
{
    struct inserter rows = {&tables->writer, .table = "workload_rows"};
    EACH_IN (entry, &workloads->all) {
        struct workload *workload = *entry;
        const struct owner *owner = workload->owner;
        double waits[METRIC_COUNT];
        metrics_compute_waits(waits, workload->waits.items, workload->waits.count);
        INSERT(&rows, cell_integer(workload->id), cell_text(workload->namespace),
               cell_text(owner ? owner->kind_name : NULL), cell_text(owner ? owner->name : NULL),
               cell_integer(workload->pods), cell_integer(workload->running),
               cell_integer(workload->pending), cell_integer(workload->preempted),
               cell_integer(workload->waits.count), cell_real(waits[METRIC_WAIT_MEAN]),
               cell_real(waits[METRIC_WAIT_P50]), cell_real(waits[METRIC_WAIT_P90]),
               cell_real(waits[METRIC_WAIT_P99]), cell_real(waits[METRIC_WAIT_MAX]));
        VECTOR_FREE(&workload->waits);
        free(workload);
    }
    inserter_finish(&rows);
    map_free(&workloads->by_name);
    VECTOR_FREE(&workloads->all);
}

/* Causes are interned so that equal strings get one id. */
struct causes {
    struct interner *interner;
    struct map by_message;
    struct string_buffer scratch;
};

static symbol_t get_cause(struct causes *causes, const struct simulation *simulation,
                          const struct pod *pod)
{
    symbol_t message = pod->message;
    symbol_t cause = map_get(&causes->by_message, message, NULL);
    if (!cause) {
        string_buffer_clear(&causes->scratch);
        pod_describe_cause(simulation, pod, "the run ended before its first attempt",
                           &causes->scratch);
        cause = intern_string(causes->interner, string_buffer_get(&causes->scratch));
        map_put(&causes->by_message, message, NULL, (void *)cause);
    }
    return cause;
}

static void write_waiting(struct tables *tables)
{
    size_t remaining = 0;
    for (int status = 0; status < POD_RUNNING; status++)
        remaining += tables->statistics->statuses[status];
    struct inserter rows = {&tables->writer, .table = "waiting_rows"};
    struct causes causes = {.interner = interner_open(NULL)};
    for (size_t id = 0; remaining; id++) {
        const struct pod *pod = simulation_get_pod(tables->run->simulation, id);
        if (pod->status >= POD_RUNNING)
            continue;
        INSERT(&rows, cell_integer(pod->id),
               tables_intern_text(tables, get_cause(&causes, tables->run->simulation, pod)));
        remaining--;
    }
    inserter_finish(&rows);
    map_free(&tables->text_ids); /* its keys point into the interner */
    interner_close(causes.interner);
    map_free(&causes.by_message);
    string_buffer_free(&causes.scratch);
}

/* Returns the text_rows id of the labels of `pod`. */
static struct cell get_labels_id(struct tables *tables, const struct pod *pod)
{
    if (!deferred_labels_hash(pod->labels, pod->object))
        return tables_intern_description(tables, pod->labels, tables_describe_labels);
    struct string_buffer value = {0};
    string_buffer_clear(&tables->scratch);
    json_reset(tables->json);
    json_begin_object(tables->json, NULL);
    EACH (label, pod->labels) {
        string_buffer_clear(&value);
        deferred_labels_format_value(&value, label->value, pod->object);
        json_write_string(tables->json, label->key, string_buffer_get(&value));
    }
    json_end_object(tables->json);
    string_buffer_free(&value);
    return tables_add_text(tables);
}

void tables_write_pods(struct tables *tables)
{
    const struct simulation *simulation = tables->run->simulation;
    struct inserter rows = {&tables->writer, .table = "pod_rows"};
    struct inserter requests = {&tables->writer, .table = "pod_request_rows"};
    struct workloads workloads = {0};
    for (size_t id = 0, count = simulation_get_pod_count(simulation); id < count; id++) {
        const struct pod *pod = simulation_get_pod(simulation, id);
        const struct pod_usage *pod_usage = &tables->statistics->pod_usages[id];
        bool has_node = pod->node && pod->scheduled_at != NEVER;
        INSERT(&rows, cell_rowid(&rows, pod->id), cell_text(pod_name(pod)),
               count_in_workload(&workloads, pod, simulation), get_labels_id(tables, pod),
               tables_intern_text(tables, pod->spec.rules->scheduler_name),
               cell_integer(pod_priority(pod)), cell_integer(pod->status),
               cell_nullable_integer(has_node ? pod->node->id : NO_NODE, NO_NODE),
               cell_integer(pod->created_at), cell_nullable_integer(pod->scheduled_at, NEVER),
               cell_nullable_integer(pod->ended_at, NEVER),
               tables_intern_text(tables, pod->message), cell_integer(pod->attempts),
               cell_amount(pod_usage->cpu), cell_amount(pod_usage->memory));
        for (uint32_t i = 0; i < pod_usage->extra_count; i++) {
            struct extra_request extra =
                tables->statistics->extras.items[pod_usage->first_extra + i];
            INSERT(&requests, cell_integer(pod->id), cell_integer(extra.slot),
                   cell_amount(extra.amount));
        }
    }
    inserter_finish(&rows);
    inserter_finish(&requests);
    write_workloads(tables, &workloads);
}

EMBED(pods_schema, "sim/store/tables/pods.sql");

const struct table_group tables_pods = {pods_schema, .write = write_waiting};
