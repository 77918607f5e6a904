#include "sim/load/right_sizing/right_sizing.h"

#include "engine/model/patch.h"
#include "engine/model/quantity.h"
#include "engine/model/request_scaling.h"
#include "engine/model/workload.h"
#include "engine/simulation/stream.h"
#include "sim/load/right_sizing/recommendations.h"

#define MIN_FACTOR 0.001
#define MAX_FACTOR 1000.0

enum {
    MAX_OWNER_DEPTH = 4,
};

struct resizer {
    struct interner *interner;
    double cpu_factor, memory_factor;
    struct recommendations recommendations;
    struct map owners[KIND_COUNT]; /* of workloads, by namespace and name */
    struct map resized;            /* without recommendations: pod_resources -> the new ones */
};

static void *copy_bytes(struct resizer *resizer, const void *data, size_t size)
{
    return arena_copy(interner_get_arena(resizer->interner), data, size);
}

#define COPY_LIST(resizer, list)                                                                   \
    copy_bytes(resizer, list, sizeof *(list) + (list)->count * sizeof *(list)->items)

/* Factors */

static double *find_factor(struct resizer *resizer, const char *name, size_t length)
{
    if (length == strlen(resource_cpu) && strncmp(name, resource_cpu, length) == 0)
        return &resizer->cpu_factor;
    if (length == strlen(resource_memory) && strncmp(name, resource_memory, length) == 0)
        return &resizer->memory_factor;
    return NULL;
}

static bool parse_factors(struct resizer *resizer, const char *text)
{
    for (char *end;; text = end + 1) {
        text += strspn(text, " ");
        size_t length = strcspn(text, "=");
        double *factor = find_factor(resizer, text, length);
        if (!factor || !text[length])
            return false;
        *factor = strtod(text + length + 1, &end);
        end += *end == 'x';
        if (!(*factor >= MIN_FACTOR && *factor <= MAX_FACTOR) || (*end && *end != ','))
            return false;
        if (!*end)
            return true;
    }
}

static double get_factor(const struct resizer *resizer, symbol_t name)
{
    if (name == resource_cpu)
        return resizer->cpu_factor;
    return name == resource_memory ? resizer->memory_factor : 1;
}

/* Amounts */

static const struct amounts *scale_amounts(struct resizer *resizer, const struct amounts *amounts)
{
    struct amounts *scaled = amounts ? COPY_LIST(resizer, amounts) : NULL;
    for (size_t i = 0; i < LIST_COUNT(amounts); i++)
        scaled->items[i].milli = request_scale(amounts->items[i].name, amounts->items[i].milli,
                                               get_factor(resizer, amounts->items[i].name));
    return scaled;
}

/* A limit must not be below its request. */
static const struct amounts *raise_limits(struct resizer *resizer, const struct amounts *limits,
                                          const struct amounts *requests)
{
    struct amounts *raised = limits ? COPY_LIST(resizer, limits) : NULL;
    for (size_t i = 0; i < LIST_COUNT(limits); i++)
        raised->items[i].milli =
            MAX(limits->items[i].milli, amounts_get(requests, limits->items[i].name));
    return raised;
}

/* Looks at `object` and then at its owners, such as a ReplicaSet and its Deployment. */
static const struct amounts *find_recommended(struct resizer *resizer, const struct object *object,
                                              symbol_t container)
{
    struct owner self = {kind_descriptors[object->kind].name, object->name, object->kind, 0};
    const struct owner *owner = &self;
    for (int depth = 0; owner && depth < MAX_OWNER_DEPTH; depth++) {
        struct recommendation *entry = recommendations_find(
            &resizer->recommendations, owner->kind_name, object->namespace, owner->name, container);
        if (entry) {
            entry->is_used = true;
            return entry->requests;
        }
        owner = depth ? map_get(&resizer->owners[owner->kind], object->namespace, owner->name)
                      : object->owner;
    }
    return NULL;
}

static bool resize_container(struct resizer *resizer, const struct object *object,
                             struct container *container)
{
    const struct amounts *requests = scale_amounts(
        resizer,
        amounts_with_defaults(resizer->interner, find_recommended(resizer, object, container->name),
                              container->requests));
    if (amounts_equal(requests, container->requests))
        return false;
    container->requests = requests;
    container->limits = raise_limits(resizer, container->limits, requests);
    container->status_requests = NULL;
    return true;
}

/* Returns `resources` itself if nothing changes. `object` is the pod or the workload. */
static const struct pod_resources *resize_resources(struct resizer *resizer,
                                                    const struct object *object,
                                                    const struct pod_resources *resources)
{
    const struct pod_resources *known = map_get(&resizer->resized, resources, NULL);
    if (known)
        return known;
    struct pod_resources resized = *resources;
    struct containers *containers = COPY_LIST(resizer, resources->containers);
    resized.requests = scale_amounts(resizer, resources->requests);
    resized.limits = raise_limits(resizer, resources->limits, resized.requests);
    bool is_changed = !amounts_equal(resized.requests, resources->requests);
    for (size_t i = 0; i < containers->count; i++)
        is_changed |= resize_container(resizer, object, &containers->items[i]);
    resized.containers = containers;
    resized.status_totals = NULL;
    resized.given_requests = scale_amounts(resizer, resources->given_requests);
    resized.given_limits = raise_limits(resizer, resources->given_limits, resized.requests);
    known = is_changed ? copy_bytes(resizer, &resized, sizeof resized) : resources;
    if (!resizer->recommendations.list.count)
        map_put(&resizer->resized, resources, NULL, (void *)known);
    return known;
}

/* Objects */

static const struct object *resize_object(struct resizer *resizer, const struct object *object)
{
    if (kind_is_workload(object->kind)) {
        struct workload_object *workload = copy_bytes(resizer, object, sizeof *workload);
        const struct pod_resources *original = workload->template.spec.resources;
        workload->template.spec.resources = resize_resources(resizer, object, original);
        if (workload->template.spec.resources != original)
            workload->original_resources = original;
        return &workload->meta;
    }
    if (object->kind != KIND_POD || object_get_annotation(object, "kubernetes.io/config.mirror"))
        return object;
    struct pod_object *pod = copy_bytes(resizer, object, sizeof *pod);
    pod->spec.resources = resize_resources(resizer, object, pod->spec.resources);
    return &pod->meta;
}

static struct scenario_event resize_event(struct resizer *resizer, struct scenario_event event)
{
    if (!event.patch || !event.patch->versions)
        return event;
    struct patch *patch = copy_bytes(resizer, event.patch, sizeof *patch);
    struct object_versions *versions = COPY_LIST(resizer, patch->versions);
    for (size_t i = 0; i < versions->count; i++)
        versions->items[i] = resize_object(resizer, versions->items[i]);
    patch->versions = versions;
    event.patch = patch;
    return event;
}

static const struct stream *resize_stream(struct resizer *resizer, const struct stream *original)
{
    struct stream *stream = copy_bytes(resizer, original, sizeof *stream);
    stream->template.spec.resources =
        resize_resources(resizer, &stream->template.meta, stream->template.spec.resources);
    struct sampled_requests *requests =
        stream->requests ? COPY_LIST(resizer, stream->requests) : NULL;
    for (size_t i = 0; i < LIST_COUNT(requests); i++)
        requests->items[i].factor = get_factor(resizer, requests->items[i].name);
    stream->requests = requests;
    return stream;
}

static void resize_input(struct resizer *resizer, struct load *load)
{
    struct input *input = &load->input;
    const struct input *original = load->before_right_sizing =
        copy_bytes(resizer, input, sizeof *input);
    memset(&input->objects, 0, sizeof input->objects);
    memset(&input->events, 0, sizeof input->events);
    memset(&input->streams, 0, sizeof input->streams);
    EACH_IN (entry, &original->objects) {
        const struct object *object = *entry;
        if (kind_is_workload(object->kind) && object->owner)
            map_put(&resizer->owners[object->kind], object->namespace, object->name,
                    (void *)object->owner);
    }
    EACH_IN (object, &original->objects)
        VECTOR_PUSH(&input->objects, resize_object(resizer, *object));
    EACH_IN (event, &original->events)
        VECTOR_PUSH(&input->events, resize_event(resizer, *event));
    EACH_IN (stream, &original->streams)
        VECTOR_PUSH(&input->streams, resize_stream(resizer, *stream));
    if (load->sample)
        load->sample = resize_object(resizer, load->sample);
}

static void report_unused(const struct recommendations *recommendations, struct reader *in)
{
    const struct recommendation *first = NULL;
    uint32_t count = 0;
    EACH_IN (entry, &recommendations->list)
        if (!entry->is_used && !count++)
            first = entry;
    if (first && count == recommendations->list.count)
        reader_fail(in, NULL,
                    "no recommendation matches a container of the input, such as %s of %s %s/%s",
                    first->container, first->kind, first->namespace, first->workload);
    else if (first)
        reader_add_caveat(in, CAVEAT_MISSING_OBJECT, NULL,
                          "%u %s no container of the input, such as %s of %s %s/%s", count,
                          count == 1 ? "recommendation matches" : "recommendations match",
                          first->container, first->kind, first->namespace, first->workload);
}

void right_sizing_apply(struct load *load, struct reader *in, const struct load_options *options)
{
    if (!options->request_factors && !options->requests_path)
        return;
    struct resizer resizer = {load->input.interner, .cpu_factor = 1, .memory_factor = 1};
    reader_begin(in, NULL, "--scale-requests", NULL);
    if (options->request_factors && !parse_factors(&resizer, options->request_factors)) {
        reader_fail(in, NULL,
                    "expected factors from 0.001 to 1000, such as cpu=0.7,memory=0.9, got '%s'",
                    options->request_factors);
    } else if (!options->requests_path ||
               recommendations_read(&resizer.recommendations, in, options->requests_path)) {
        if (options->requests_path)
            VECTOR_PUSH(&load->input.files, resizer.recommendations.file);
        resize_input(&resizer, load);
        report_unused(&resizer.recommendations, in);
    }
    recommendations_free(&resizer.recommendations);
    map_free(&resizer.resized);
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        map_free(&resizer.owners[kind]);
}

void right_sizing_free(struct load *load)
{
    struct input *original = load->before_right_sizing;
    if (!original)
        return;
    VECTOR_FREE(&original->objects);
    VECTOR_FREE(&original->events);
    VECTOR_FREE(&original->streams);
}
