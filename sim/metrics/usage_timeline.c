#include "sim/metrics/usage_timeline.h"

#include "engine/apiserver/apiserver.h"
#include "engine/base/heap.h"
#include "engine/cluster/cluster.h"
#include "engine/model/request.h"
#include "sim/metrics/gpu_usage.h"
#include "sim/metrics/threshold_sum.h"

#include <math.h>

enum {
    INTERVAL_COUNT = 400, /* about the resolution of a chart */
};

/* In processing order for equal timestamps. */
enum step {
    STEP_POD_CREATED,
    STEP_POD_ENDS,
    STEP_POD_ENDS_UNBOUND,
    STEP_NODE_CHANGES,
    STEP_RESIZE_REVERTS, /* at the binding, since a pod is counted with its final requests */
    STEP_POD_BINDS,
    STEP_RESIZE_APPLIES,
};

struct replay {
    struct run_statistics *statistics;
    const struct cluster *cluster;
    struct heap steps; /* by time, enum step and sequence */
    struct usage_sample now;
    int64_t interval_length; /* 0 if no samples are kept */
    uint32_t node_capacity, node_change_count;
    int32_t nodes_without_pool; /* the engine accounts for pool nodes' hours */
    double free_cpu, stranded_cpu;
    double free_cpu_hours, stranded_cpu_hours;
    /* Optional: the free cpu hours of every past state of a node, by its free cpu and memory. */
    struct threshold_sum *history;
};

static double get_free(const struct allocation *allocation)
{
    return MAX(allocation->allocatable - allocation->requested, 0);
}

static double get_stranded(const struct run_statistics *statistics, const struct allocation *node,
                           int slot)
{
    const struct resource_usage *usage = &statistics->resources.items[slot];
    bool fits_typical_pod = get_free(&node[slot]) >= usage->typical.amount &&
                            get_free(&node[SLOT_PODS]) >= 1 &&
                            get_free(&node[SLOT_CPU]) >= usage->typical.cpu &&
                            get_free(&node[SLOT_MEMORY]) >= usage->typical.memory;
    return fits_typical_pod ? 0 : get_free(&node[slot]);
}

static double get_hours_since_change(const struct replay *replay, int32_t id)
{
    return (double)(replay->now.time - replay->statistics->nodes[id].changed_at) / (double)HOUR;
}

static int64_t get_free_units(const struct allocation *allocation)
{
    return (int64_t)MIN(get_free(allocation), 0x1p62);
}

/* A node without a free pod slot gets a coordinate that is below every typical pod. */
static void add_to_history(struct replay *replay, int32_t id)
{
    const struct allocation *node = run_statistics_get_allocations(replay->statistics, id);
    double cpu_hours = get_hours_since_change(replay, id) * get_free(&node[SLOT_CPU]);
    int64_t coordinates[] = {get_free(&node[SLOT_PODS]) >= 1 ? get_free_units(&node[SLOT_CPU]) : -1,
                             get_free_units(&node[SLOT_MEMORY])};
    if (cpu_hours > 0)
        threshold_sum_add(replay->history, coordinates, cpu_hours);
}

/* Call with `sign` -1 before node `id` changes and +1 afterwards. */
static void count_node(struct replay *replay, int32_t id, int sign)
{
    struct node_usage *node = &replay->statistics->nodes[id];
    const struct allocation *allocations = run_statistics_get_allocations(replay->statistics, id);
    if (!node->exists)
        return;
    if (replay->history && sign < 0)
        add_to_history(replay, id);
    node->changed_at = replay->now.time;
    replay->now.nodes_used += node->workload_pod_count ? sign : 0;
    replay->free_cpu += sign * get_free(&allocations[SLOT_CPU]);
    replay->stranded_cpu += sign * get_stranded(replay->statistics, allocations, SLOT_CPU);
}

/* Like count_node, for the totals that adding or removing a pod does not recompute. */
static void count_capacity(struct replay *replay, int32_t id, int sign)
{
    const struct node_usage *node = &replay->statistics->nodes[id];
    const struct allocation *allocation = run_statistics_get_allocations(replay->statistics, id);
    if (!node->exists)
        return;
    replay->now.nodes += sign;
    replay->nodes_without_pool += node->pool ? 0 : sign;
    EACH_IN (usage, &replay->statistics->resources) {
        usage->total.requested += sign * allocation->requested;
        usage->total.allocatable += sign * allocation++->allocatable;
    }
}

static void set_allocatable(struct replay *replay, int32_t id, const struct amounts *amounts)
{
    struct allocation *allocations = run_statistics_get_allocations(replay->statistics, id);
    for (uint32_t slot = 0; slot < replay->statistics->resources.count; slot++) {
        symbol_t name = replay->statistics->resources.items[slot].name;
        allocations[slot].allocatable = (double)resource_to_units(name, amounts_get(amounts, name));
    }
}

static void change_node(struct replay *replay, const struct logged_node_change *change)
{
    int32_t id = change->node->id;
    struct node_usage *node = &replay->statistics->nodes[id];
    count_node(replay, id, -1);
    count_capacity(replay, id, -1);
    node->created_at = MIN(node->created_at, change->time);
    node->deleted_at = change->exists ? NEVER : change->time;
    node->exists = change->exists;
    billing_meter_add_nodes(&node->meter, change->time,
                            (change->exists && !change->pool) - node->meter.node_count);
    if (change->exists) {
        node->pool = change->pool;
        set_allocatable(replay, id, change->allocatable);
    }
    if (replay->statistics->gpus)
        gpu_usage_change_node(replay->statistics->gpus, change);
    count_capacity(replay, id, +1);
    count_node(replay, id, +1);
}

static void add_requested(struct run_statistics *statistics, int32_t node, int slot, double amount)
{
    run_statistics_get_allocations(statistics, node)[slot].requested += amount;
    if (statistics->nodes[node].exists)
        statistics->resources.items[slot].total.requested += amount;
}

static void update_node_peaks(struct run_statistics *statistics, int32_t id)
{
    struct node_usage *node = &statistics->nodes[id];
    const struct allocation *allocations = run_statistics_get_allocations(statistics, id);
    node->peak_cpu = MAX(node->peak_cpu, allocations[SLOT_CPU].requested);
    node->peak_memory = MAX(node->peak_memory, allocations[SLOT_MEMORY].requested);
}

static void count_resize(struct replay *replay, const struct resize_record *resize, int sign)
{
    struct run_statistics *statistics = replay->statistics;
    int32_t id = resize->pod->node->id;
    count_node(replay, id, -1);
    for (int slot = SLOT_CPU; slot <= SLOT_MEMORY; slot++) {
        symbol_t name = statistics->resources.items[slot].name;
        add_requested(statistics, id, slot,
                      sign * ((double)pod_request_assigned_units(resize->after, name) -
                              (double)pod_request_assigned_units(resize->before, name)));
    }
    count_node(replay, id, +1);
    if (sign > 0)
        update_node_peaks(statistics, id);
}

/* Returns true if node `id` provides the resource in `slot` through devices, which are counted by
 * their class instead. */
static bool is_provided_by_devices(const struct replay *replay, int32_t id, int slot)
{
    const struct resource *resource = replay->cluster->columns.resources.items[slot];
    const struct node_object *node = replay->cluster->nodes.items[id]->object;
    return resource->is_device_backed && node &&
           !amounts_get(node->state.allocatable, resource->name);
}

static void count_pod(struct replay *replay, uint32_t pod, int32_t id, int sign)
{
    struct run_statistics *statistics = replay->statistics;
    const struct pod_usage *pod_usage = &statistics->pod_usages[pod];
    struct node_usage *node = &statistics->nodes[id];
    count_node(replay, id, -1);
    add_requested(statistics, id, SLOT_PODS, sign);
    add_requested(statistics, id, SLOT_CPU, sign * pod_usage->cpu);
    add_requested(statistics, id, SLOT_MEMORY, sign * pod_usage->memory);
    for (uint32_t i = 0; i < pod_usage->extra_count; i++) {
        const struct extra_request *extra = &statistics->extras.items[pod_usage->first_extra + i];
        if (!is_provided_by_devices(replay, id, extra->slot))
            add_requested(statistics, id, extra->slot, sign * extra->amount);
    }
    if (statistics->gpus)
        gpu_usage_count_pod(statistics->gpus, pod, sign);
    node->workload_pod_count += pod_usage->uses_node ? sign : 0;
    count_node(replay, id, +1);
    replay->now.bound += sign;
    update_node_peaks(statistics, id);
}

/* Called after all changes at one timestamp, so that transient states do not count as peaks. */
static void update_peaks(struct replay *replay)
{
    double *metrics = replay->statistics->metrics;
    struct usage_sample *now = &replay->now;
    now->peak_waiting = MAX(now->peak_waiting, now->waiting);
    metrics[METRIC_PEAK_WAITING] = MAX(metrics[METRIC_PEAK_WAITING], now->waiting);
    metrics[METRIC_PEAK_NODES_USED] = MAX(metrics[METRIC_PEAK_NODES_USED], now->nodes_used);
    EACH_IN (usage, &replay->statistics->resources)
        if (usage->total.allocatable > 0 &&
            usage->total.requested > usage->peak_share * usage->total.allocatable)
            usage->peak_share = usage->total.requested / usage->total.allocatable;
}

static void end_interval(struct replay *replay)
{
    struct run_statistics *statistics = replay->statistics;
    VECTOR_PUSH(&statistics->samples, replay->now);
    EACH_IN (usage, &statistics->resources)
        VECTOR_PUSH(&statistics->sample_allocations, usage->total);
    if (statistics->gpus)
        gpu_usage_end_interval(statistics->gpus, statistics);
    replay->now.peak_waiting = 0;
}

/* Time zero has its own interval. */
static int64_t get_interval(const struct replay *replay, int64_t time)
{
    return time ? 1 + time / replay->interval_length : 0;
}

static void advance_to(struct replay *replay, int64_t time)
{
    struct usage_sample *now = &replay->now;
    if (time <= now->time)
        return;
    update_peaks(replay);
    if (replay->interval_length && get_interval(replay, time) != get_interval(replay, now->time))
        end_interval(replay);
    double *metrics = replay->statistics->metrics;
    double hours = (double)(time - now->time) / (double)HOUR;
    metrics[METRIC_NODE_HOURS] += hours * replay->nodes_without_pool;
    metrics[METRIC_USED_NODE_HOURS] += hours * now->nodes_used;
    replay->free_cpu_hours += hours * replay->free_cpu;
    replay->stranded_cpu_hours += hours * replay->stranded_cpu;
    now->time = time;
}

static void push_step(struct replay *replay, int64_t time, enum step step, int64_t sequence,
                      const void *subject)
{
    if (time != NEVER)
        heap_push(&replay->steps, (struct heap_entry){time, step, sequence, (void *)subject});
}

static void apply_step(struct replay *replay, struct heap_entry step)
{
    const struct pod *pod = step.item;
    advance_to(replay, step.first);
    switch ((enum step)step.second) {
    case STEP_POD_CREATED:
        replay->now.waiting++;
        break;
    case STEP_NODE_CHANGES:
        change_node(replay, step.item);
        break;
    case STEP_RESIZE_REVERTS:
    case STEP_RESIZE_APPLIES:
        count_resize(replay, step.item, step.second == STEP_RESIZE_APPLIES ? +1 : -1);
        break;
    case STEP_POD_BINDS:
        replay->now.waiting--;
        count_pod(replay, pod->id, pod->node->id, +1);
        push_step(replay, pod->ended_at, STEP_POD_ENDS, pod->id, pod->node);
        break;
    case STEP_POD_ENDS_UNBOUND:
        replay->now.waiting--;
        break;
    case STEP_POD_ENDS:
        count_pod(replay, (uint32_t)step.third, ((const struct node *)step.item)->id, -1);
        break;
    }
}

static void replay_before(struct replay *replay, int64_t time)
{
    for (const struct heap_entry *next; (next = heap_peek(&replay->steps)) && next->first < time;) {
        struct heap_entry step = *next;
        heap_pop(&replay->steps);
        apply_step(replay, step);
    }
}

static void push_node_changes(struct replay *replay, const struct run *run)
{
    for (; replay->node_change_count < run->node_changes.count; replay->node_change_count++) {
        const struct logged_node_change *change =
            &run->node_changes.items[replay->node_change_count];
        push_step(replay, change->time, STEP_NODE_CHANGES, replay->node_change_count, change);
    }
}

static void push_resizes(struct replay *replay, const struct run *run)
{
    const struct resize_log *resizes =
        apiserver_get_resize_log(simulation_get_apiserver(run->simulation));
    EACH_IN (resize, &resizes->records) {
        int64_t sequence = resize - resizes->records.items;
        if (resize->pod->scheduled_at == resize->pod->ended_at)
            continue;
        push_step(replay, resize->pod->scheduled_at, STEP_RESIZE_REVERTS, sequence, resize);
        push_step(replay, resize->time, STEP_RESIZE_APPLIES, sequence, resize);
    }
}

/* Queues the step that ends the wait of `pod`, if there is one, and returns its new state. A pod
 * that had finished in the input never used its node, whenever it is deleted. */
static enum replayed_state push_wait_end(struct replay *replay, const struct pod *pod)
{
    int64_t ended_at = pod_had_finished(pod->object) ? pod->created_at : pod->ended_at;
    if (pod->scheduled_at < ended_at)
        push_step(replay, pod->scheduled_at, STEP_POD_BINDS, pod->id, pod);
    else
        push_step(replay, ended_at, STEP_POD_ENDS_UNBOUND, pod->id, pod);
    if (ended_at != NEVER)
        return REPLAYED_END;
    return pod->scheduled_at == NEVER ? REPLAYED_CREATION : REPLAYED_BINDING;
}

struct replay *usage_timeline_open(struct run_statistics *statistics, const struct run *run,
                                   uint32_t node_capacity)
{
    statistics->nodes = memory_alloc_zeroed(node_capacity + 1, sizeof *statistics->nodes);
    statistics->node_allocations =
        memory_alloc_zeroed((size_t)(node_capacity + 1) * statistics->resources.count,
                            sizeof *statistics->node_allocations);
    for (uint32_t id = 0; id < node_capacity; id++)
        statistics->nodes[id].created_at = statistics->nodes[id].deleted_at = NEVER;
    struct replay *replay = memory_alloc_zeroed(1, sizeof *replay);
    replay->statistics = statistics;
    replay->cluster = simulation_get_cluster(run->simulation);
    replay->node_capacity = node_capacity;
    push_resizes(replay, run);
    return replay;
}

void usage_timeline_close(struct replay *replay)
{
    if (!replay)
        return;
    heap_free(&replay->steps);
    if (replay->history)
        threshold_sum_free(replay->history);
    free(replay->history);
    free(replay);
}

static void set_final_metrics(struct replay *replay)
{
    advance_to(replay, replay->statistics->end);
    update_peaks(replay);
    double *metrics = replay->statistics->metrics;
    metrics[METRIC_NODES] = replay->now.nodes;
    metrics[METRIC_NODES_USED] = replay->now.nodes_used;
    metrics[METRIC_FRAGMENTATION] = replay->stranded_cpu / fmax(replay->free_cpu, 1);
    metrics[METRIC_MEAN_FRAGMENTATION] = replay->free_cpu_hours > 0
                                             ? replay->stranded_cpu_hours / replay->free_cpu_hours
                                             : metrics[METRIC_FRAGMENTATION];
}

static double sum_stranded(const struct replay *replay, int slot)
{
    const struct run_statistics *statistics = replay->statistics;
    double sum = 0;
    for (int32_t id = 0; id < (int32_t)replay->node_capacity; id++)
        if (statistics->nodes[id].exists)
            sum += get_stranded(statistics, run_statistics_get_allocations(statistics, id), slot);
    return sum;
}

/* Pods are ordered by creation time, so the heap holds only live pods. */
void usage_timeline_measure(struct run_statistics *statistics, const struct run *run)
{
    struct replay *replay =
        usage_timeline_open(statistics, run, simulation_get_cluster(run->simulation)->nodes.count);
    replay->interval_length = statistics->end / INTERVAL_COUNT + 1;
    push_node_changes(replay, run);
    for (size_t id = 0, count = simulation_get_pod_count(run->simulation); id < count; id++) {
        const struct pod *pod = simulation_get_pod(run->simulation, id);
        replay_before(replay, pod->created_at);
        apply_step(replay, (struct heap_entry){.first = pod->created_at, STEP_POD_CREATED});
        push_wait_end(replay, pod);
    }
    replay_before(replay, NEVER);
    set_final_metrics(replay);
    end_interval(replay);
    for (uint32_t slot = 0; slot < statistics->resources.count; slot++)
        statistics->resources.items[slot].stranded = sum_stranded(replay, (int)slot);
    usage_timeline_close(replay);
}

enum replayed_state usage_timeline_add_pod(struct replay *replay, const struct pod *pod,
                                           enum replayed_state state)
{
    if (state == REPLAYED_NOTHING)
        push_step(replay, pod->created_at, STEP_POD_CREATED, pod->id, pod);
    if (state <= REPLAYED_CREATION)
        return push_wait_end(replay, pod);
    if (state == REPLAYED_BINDING)
        push_step(replay, pod->ended_at, STEP_POD_ENDS, pod->id, pod->node);
    return pod->ended_at == NEVER ? state : REPLAYED_END;
}

void usage_timeline_apply_changes(struct replay *replay, const struct run *run)
{
    push_node_changes(replay, run);
    replay_before(replay, NEVER);
}

void usage_timeline_keep_history(struct replay *replay)
{
    replay->history = memory_alloc_zeroed(1, sizeof *replay->history);
}

static double sum_stranded_hours(const struct replay *replay)
{
    const struct run_statistics *statistics = replay->statistics;
    const struct typical_requests *typical = &statistics->resources.items[SLOT_CPU].typical;
    double sum =
        threshold_sum_update(replay->history, (const double[]){typical->cpu, typical->memory});
    for (int32_t id = 0; id < (int32_t)replay->node_capacity; id++)
        if (statistics->nodes[id].exists)
            sum +=
                get_hours_since_change(replay, id) *
                get_stranded(statistics, run_statistics_get_allocations(statistics, id), SLOT_CPU);
    return sum;
}

void usage_timeline_recount_stranded(struct replay *replay)
{
    replay->stranded_cpu = sum_stranded(replay, SLOT_CPU);
    if (replay->history)
        replay->stranded_cpu_hours = sum_stranded_hours(replay);
}

struct run_statistics usage_timeline_peek(const struct replay *replay, int64_t end)
{
    struct run_statistics statistics = *replay->statistics;
    struct replay copy = *replay;
    statistics.end = end;
    copy.statistics = &statistics;
    set_final_metrics(&copy);
    return statistics;
}
