#include "engine/simulation/device_observer.h"

#include "engine/apiserver/apiserver.h"
#include "engine/cluster/dra/claims.h"
#include "engine/cluster/dra/selectors.h"

/* The local devices of one node, or the devices that are local to none. */
struct device_group {
    VECTOR(struct device_counts) counts; /* by class */
    bool is_stale;
};

struct device_observer {
    struct apiserver *api;
    struct device_class_usages usages;
    VECTOR(struct device_group) nodes; /* by id */
    VECTOR(const struct node *) stale_nodes;
    struct device_group shared;
    bool are_all_stale;
    VECTOR(int64_t) free_counters; /* scratch */
};

static struct device_group *get_group(struct device_observer *observer, const struct node *node)
{
    while (observer->nodes.count <= (uint32_t)node->id)
        VECTOR_PUSH(&observer->nodes, (struct device_group){0});
    return &observer->nodes.items[node->id];
}

static void mark_stale(struct device_observer *observer, const struct node *node)
{
    struct device_group *group = get_group(observer, node);
    if (!group->is_stale)
        VECTOR_PUSH(&observer->stale_nodes, node);
    group->is_stale = true;
}

/* Counting */

static void add_counts(struct device_counts *sum, const struct device_counts *term, int sign)
{
    sum->total += sign * term->total;
    sum->allocated += sign * term->allocated;
    sum->unavailable += sign * term->unavailable;
    sum->fragmented += sign * term->fragmented;
}

static void set_counts(struct device_observer *observer, struct device_group *group,
                       uint32_t class_index, struct device_counts counts)
{
    while (group->counts.count <= class_index)
        VECTOR_PUSH(&group->counts, (struct device_counts){0});
    struct device_counts *current = &observer->usages.classes.items[class_index].current;
    add_counts(current, &group->counts.items[class_index], -1);
    add_counts(current, &counts, +1);
    group->counts.items[class_index] = counts;
}

static void count_device(struct device_counts *counts, const struct node_device *device,
                         bool lacks_counters)
{
    counts->total++;
    if (device_usage_is_allocated(device->usage))
        counts->allocated++;
    else
        counts->unavailable += lacks_counters || taints_find_untolerated(device->taints, NULL);
}

static void compute_free_counters(struct device_observer *observer, const struct node_devices *view)
{
    observer->free_counters.count = 0;
    EACH_IN (counter, &view->counters)
        VECTOR_PUSH(&observer->free_counters, counter->value);
    EACH_IN (device, &view->devices)
        for (size_t i = 0; i < LIST_COUNT(device->spec->consumed_counters); i++) {
            const struct counter_use *use =
                &view->counter_uses.items[device->first_counter_use + i];
            int64_t *amount = &VECTOR_AT(&observer->free_counters, use->index);
            if (device_usage_is_allocated(device->usage))
                *amount -= MIN(*amount, use->amount);
        }
}

static bool lacks_counters(const struct device_observer *observer, const struct node_devices *view,
                           const struct node_device *device)
{
    for (size_t i = 0; i < LIST_COUNT(device->spec->consumed_counters); i++) {
        const struct counter_use *use = &view->counter_uses.items[device->first_counter_use + i];
        if (use->amount > VECTOR_AT(&observer->free_counters, use->index))
            return true;
    }
    return false;
}

/* Returns NULL if the class has been deleted. */
static const struct device_class_object *find_class(const struct device_observer *observer,
                                                    uint32_t class_index)
{
    return dra_find_class(observer->api->cluster->dra,
                          observer->usages.classes.items[class_index].name);
}

static struct device_counts count_local_devices(const struct device_observer *observer,
                                                const struct node_devices *view,
                                                const struct device_class_object *class)
{
    struct device_counts counts = {0};
    struct device_matcher matcher = {.cluster = observer->api->cluster,
                                     .selectors = class->selectors};
    EACH_IN (device, &view->devices)
        if (device->slice->access.node_name &&
            device_matcher_evaluate(&matcher, device) == CEL_TRUE)
            count_device(&counts, device, lacks_counters(observer, view, device));
    counts.fragmented = counts.allocated ? device_counts_get_free(&counts) : 0;
    return counts;
}

static void recount_node(struct device_observer *observer, const struct node *node)
{
    const struct node_devices *view =
        node_exists(node) ? dra_get_node_devices(observer->api->cluster, node) : NULL;
    if (view)
        compute_free_counters(observer, view);
    struct device_group *group = get_group(observer, node);
    for (uint32_t i = 0; i < observer->usages.classes.count; i++) {
        const struct device_class_object *class = view ? find_class(observer, i) : NULL;
        set_counts(observer, group, i,
                   class ? count_local_devices(observer, view, class) : (struct device_counts){0});
    }
    group->is_stale = false;
}

static void count_shared_slice(const struct cluster *cluster, const struct slice_spec *slice,
                               const struct device_class_object *class,
                               struct device_counts *counts)
{
    const struct device_pool *pool = dra_get_pool(cluster, slice->driver, slice->pool);
    EACH_IN (member, &pool->members.slices)
        if ((*member)->spec.generation > slice->generation)
            return;
    struct device_matcher matcher = {.cluster = cluster, .selectors = class->selectors};
    EACH (spec, slice->devices) {
        struct node_device device = {.spec = spec, .slice = slice};
        if (device_matcher_evaluate(&matcher, &device) != CEL_TRUE)
            continue;
        device.usage = dra_get_usage(cluster, pool, spec->name);
        device.taints = dra_get_device_taints(cluster, pool, spec);
        count_device(counts, &device, false);
    }
}

static void recount_shared_devices(struct device_observer *observer)
{
    const struct cluster *cluster = observer->api->cluster;
    for (uint32_t i = 0; i < observer->usages.classes.count; i++) {
        const struct device_class_object *class = find_class(observer, i);
        struct device_counts counts = {0};
        for (uint32_t j = 0; class && j < cluster->dra->shared_slices.slices.count; j++)
            count_shared_slice(cluster, &cluster->dra->shared_slices.slices.items[j]->spec, class,
                               &counts);
        set_counts(observer, &observer->shared, i, counts);
    }
    observer->shared.is_stale = false;
}

static void record_sample(struct device_class_usage *usage, int64_t now)
{
    struct device_sample *last = &usage->samples.items[usage->samples.count - 1];
    if (last->time == now)
        last->counts = usage->current;
    else if (memcmp(&last->counts, &usage->current, sizeof usage->current) != 0)
        VECTOR_PUSH(&usage->samples, (struct device_sample){now, usage->current});
}

static void recount_stale_groups(void *state)
{
    struct device_observer *observer = state;
    if (observer->are_all_stale)
        EACH_IN (node, &observer->api->cluster->nodes)
            mark_stale(observer, *node);
    observer->shared.is_stale |= observer->are_all_stale;
    observer->are_all_stale = false;
    if (!observer->stale_nodes.count && !observer->shared.is_stale)
        return;
    EACH_IN (node, &observer->stale_nodes)
        recount_node(observer, *node);
    observer->stale_nodes.count = 0;
    if (observer->shared.is_stale)
        recount_shared_devices(observer);
    EACH_IN (usage, &observer->usages.classes)
        record_sample(usage, observer->api->cluster->now);
}

/* Notifications */

static void add_class(struct device_observer *observer, symbol_t name)
{
    EACH_IN (usage, &observer->usages.classes)
        if (usage->name == name)
            return;
    struct device_class_usage usage = {.name = name};
    VECTOR_PUSH(&usage.samples, (struct device_sample){0});
    VECTOR_PUSH(&observer->usages.classes, usage);
}

static void handle_object(void *state, const struct object *before, const struct object *after)
{
    struct device_observer *observer = state;
    if (after && after->kind == KIND_DEVICE_CLASS)
        add_class(observer, after->name);
    const struct object *object = after ? after : before;
    observer->are_all_stale |= object->kind != KIND_RESOURCE_CLAIM || !after ||
                               ((const struct resource_claim_object *)after)->allocation;
}

static void handle_pod(void *state, struct pod *pod, enum pod_event event)
{
    (void)event;
    struct device_observer *observer = state;
    const struct dra *dra = observer->api->cluster->dra;
    if (!pod->node || !dra_find_pod_claims(dra, pod))
        return;
    mark_stale(observer, pod->node);
    observer->shared.is_stale |= dra->shared_slices.slices.count > 0;
    /* PostFilter may have released a claim of the input that was allocated on another node. */
    EACH (claim, dra_find_pod_claims(dra, pod)) {
        const struct device_allocation *original =
            *claim && (*claim)->object ? (*claim)->object->allocation : NULL;
        const struct node *node =
            original ? cluster_find_node(observer->api->cluster, original->access.node_name) : NULL;
        if (node)
            mark_stale(observer, node);
    }
}

static void handle_node(void *state, struct node *node, enum node_event event,
                        const struct node_state *before)
{
    (void)before;
    if (event != NODE_EVENT_UPDATED)
        mark_stale(state, node);
}

/* Component */

static void *open_observer(struct apiserver *api)
{
    EACH_IN (object, &api->input->objects) {
        if ((*object)->kind != KIND_DEVICE_CLASS)
            continue;
        struct device_observer *observer = memory_alloc_zeroed(1, sizeof *observer);
        observer->api = api;
        return observer;
    }
    return NULL;
}

static void close_observer(void *state)
{
    struct device_observer *observer = state;
    EACH_IN (usage, &observer->usages.classes)
        VECTOR_FREE(&usage->samples);
    EACH_IN (group, &observer->nodes)
        VECTOR_FREE(&group->counts);
    VECTOR_FREE(&observer->usages.classes);
    VECTOR_FREE(&observer->nodes);
    VECTOR_FREE(&observer->stale_nodes);
    VECTOR_FREE(&observer->shared.counts);
    VECTOR_FREE(&observer->free_counters);
    free(observer);
}

const struct component device_observer_component = {
    .name = "device observer",
    .open = open_observer,
    .close = close_observer,
    .kinds = WATCH(KIND_DEVICE_CLASS) | WATCH(KIND_RESOURCE_SLICE) | WATCH(KIND_DEVICE_TAINT_RULE) |
             WATCH(KIND_RESOURCE_CLAIM),
    .on_object = handle_object,
    .pod_events = WATCH(POD_EVENT_PREBOUND) | WATCH(POD_EVENT_BOUND) | WATCH(POD_EVENT_ENDED),
    .on_pod = handle_pod,
    .on_node = handle_node,
    .reconcile = recount_stale_groups,
};

const struct device_class_usages *device_observer_get_usages(const struct apiserver *api)
{
    static const struct device_class_usages none;
    struct device_observer *observer = apiserver_get_component(api, &device_observer_component);
    if (!observer)
        return &none;
    recount_stale_groups(observer);
    return &observer->usages;
}

double device_class_usage_get_peak_share(const struct device_class_usage *usage)
{
    double peak = 0;
    EACH_IN (sample, &usage->samples)
        peak = MAX(peak, device_counts_get_share(&sample->counts));
    return peak;
}
