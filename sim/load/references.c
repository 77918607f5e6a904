#include "sim/load/references.h"

#include "engine/model/node_slices.h"
#include "engine/model/workload.h"
#include "engine/simulation/stream.h"
#include "sim/load/catalog.h"
#include "sim/load/kinds/kinds.h"
#include "sim/load/kinds/rollout.h"
#include "sim/load/load.h"

#include <ctype.h>

#define LABEL_ADMIN_ACCESS "resource.kubernetes.io/admin-access"

struct reference_checker {
    struct load *load;
    struct catalog *catalog;
    const struct object *referrer; /* the object being checked */
    struct map missing;            /* (kind, namespace), name -> index in `inventory.missing` */
    struct map streams;            /* by namespace and name */
    struct map device_pools;       /* by driver and name, those that have a slice */
    struct map admin_namespaces;   /* by name, those that allow admin access to devices */
    bool has_devices;              /* a slice, a node pool or an instance type supplies some */
    bool has_errors;               /* an apparently missing object may have been rejected */
    bool serves_classless_claims;  /* by a default StorageClass or a volume without a class */
    int64_t pods;
    const struct priority_class_object *default_class;
};

static void add_missing(struct reference_checker *checker, const char *kind, symbol_t namespace,
                        symbol_t name, const char *consequence)
{
    if (checker->has_errors)
        return;
    struct inventory *inventory = &checker->load->inventory;
    const void *scope[] = {kind, namespace};
    const void *key =
        intern_struct(checker->load->input.interner, (const void *)scope, sizeof scope);
    size_t index = map_get_index(&checker->missing, key, name);
    if (index == MAP_NO_INDEX) {
        index = inventory->missing.count;
        map_put_index(&checker->missing, key, name, index);
        VECTOR_PUSH(&inventory->missing,
                    (struct missing_object){kind, namespace, name, 0, consequence});
    }
    inventory->missing.items[index].referrer_count++;
}

void require_object(struct reference_checker *checker, enum kind kind, symbol_t name,
                    const char *consequence)
{
    symbol_t namespace = kind_descriptors[kind].namespaced ? checker->referrer->namespace : NULL;
    if (name && *name && !catalog_has(checker->catalog, kind, namespace, name))
        add_missing(checker, kind_descriptors[kind].name, namespace, name, consequence);
}

static void require_owner(struct reference_checker *checker)
{
    const struct owner *owner = checker->referrer->owner;
    const char *consequence = checker->referrer->kind == KIND_POD
                                  ? "their pods will not be recreated"
                                  : "what they own will not be scaled, updated or recreated";
    /* A node owns its static pods. */
    if (!owner || owner->kind == KIND_NODE || checker->load->input.recorded)
        return;
    if (owner->kind != KIND_OTHER)
        require_object(checker, owner->kind, owner->name, consequence);
    else if (checker->referrer->kind == KIND_POD)
        add_missing(checker, owner->kind_name, checker->referrer->namespace, owner->name,
                    "this kind is not modelled, so a lost pod is replaced by a copy");
}

static bool may_be_pool_node(const struct input *input, symbol_t name)
{
    EACH_IN (pool, &input->node_pools)
        if (strncmp(name, pool->name, strlen(pool->name)) == 0)
            return true;
    return false;
}

static void require_storage_class(struct reference_checker *checker, const struct claim_spec *spec,
                                  symbol_t volume_name)
{
    if (volume_name)
        return;
    require_object(checker, KIND_STORAGE_CLASS, spec->class_name,
                   "their claims cannot be provisioned");
    if (!spec->class_name && !checker->serves_classless_claims)
        add_missing(checker, kind_descriptors[KIND_STORAGE_CLASS].name, NULL,
                    intern_string(checker->load->input.interner, "a default class"),
                    "claims without a storageClassName cannot be provisioned");
}

static void require_resource_claims(struct reference_checker *checker, const struct pod_object *pod)
{
    const char *consequence = "pods that use them cannot be placed";
    const struct pod_claim_refs *statuses = pod->history ? pod->history->claim_statuses : NULL;
    /* A lost pod of an unmodelled owner is replaced by a copy, which needs the template. */
    bool is_copied = pod->meta.owner && pod->meta.owner->kind == KIND_OTHER;
    EACH (status, statuses)
        require_object(checker, KIND_RESOURCE_CLAIM, status->claim_name,
                       "the devices of their pods count as free");
    EACH (entry, pod->spec.rules->resource_claims) {
        require_object(checker, KIND_RESOURCE_CLAIM, entry->claim_name, consequence);
        if (!statuses || is_copied)
            require_object(checker, KIND_RESOURCE_CLAIM_TEMPLATE, entry->template_name,
                           consequence);
    }
    if (pod->spec.rules->resource_claims && !checker->has_devices)
        add_missing(checker, kind_descriptors[KIND_RESOURCE_SLICE].name, NULL,
                    intern_string(checker->load->input.interner, "of any driver"),
                    "no node has devices for resource claims");
}

void require_device_pool(struct reference_checker *checker, symbol_t driver, symbol_t pool)
{
    if (!map_get(&checker->device_pools, driver, pool))
        add_missing(checker, "device pool", driver, pool,
                    "claims have devices there that no ResourceSlice lists, so they cannot be "
                    "allocated again");
}

static void check_pod(struct reference_checker *checker, const struct pod_object *pod)
{
    const struct pod_rules *rules = pod->spec.rules;
    checker->load->inventory.pods_with_resource_claims += rules->resource_claims != NULL;
    require_resource_claims(checker, pod);
    if (pod->node_name && !may_be_pool_node(&checker->load->input, pod->node_name))
        require_object(checker, KIND_NODE, pod->node_name,
                       "pods that are bound to them cannot run");
    if (!pod->meta.from_cluster) {
        const char *consequence = "new pods that name them are rejected";
        if (rules->priority_class &&
            !word_list_contains(rules->priority_class,
                                "system-cluster-critical system-node-critical"))
            require_object(checker, KIND_PRIORITY_CLASS, rules->priority_class, consequence);
        require_object(checker, KIND_RUNTIME_CLASS, rules->runtime_class, consequence);
    }
    EACH (volume, pod->spec.volumes) {
        require_object(checker, KIND_CLAIM, volume->claim_name,
                       "pods that use them cannot be placed");
        if (volume->ephemeral && !pod->meta.from_cluster)
            require_storage_class(checker, volume->ephemeral->spec, volume->ephemeral->volume_name);
    }
}

static void reject_referrer(struct reference_checker *checker, const char *cause)
{
    const struct object *object = checker->referrer;
    struct string_buffer line = {0};
    string_buffer_printf(&line, "%s:%u: %s ", checker->load->input.files.items[object->file].name,
                         object->line, kind_descriptors[object->kind].name);
    append_qualified_name(&line, object->namespace, object->name);
    string_buffer_printf(&line, ": %s", cause);
    diagnostics_add(&checker->load->errors, string_buffer_get(&line));
    string_buffer_free(&line);
}

void require_admin_access(struct reference_checker *checker)
{
    const struct object *claim = checker->referrer;
    if (claim->from_cluster || map_get(&checker->admin_namespaces, claim->namespace, NULL))
        return;
    /* An event may label the namespace before a later claim arrives. */
    if (!claim->at && catalog_has(checker->catalog, KIND_NAMESPACE, NULL, claim->namespace))
        reject_referrer(checker,
                        "adminAccess: admin access to devices requires the "
                        "`" LABEL_ADMIN_ACCESS ": true` label on the containing namespace");
    else
        add_missing(checker, kind_descriptors[KIND_NAMESPACE].name, NULL, claim->namespace,
                    "they are assumed to have the label " LABEL_ADMIN_ACCESS
                    "=true, without which claims with adminAccess are rejected");
}

static void count_pods(struct reference_checker *checker, int64_t count)
{
    bool within = checker->pods <= MAX_PODS;
    checker->pods += count;
    if (!within || checker->pods <= MAX_PODS)
        return;
    struct string_buffer cause = {0};
    string_buffer_printf(&cause, "the input exceeds the limit of %d pods", MAX_PODS);
    reject_referrer(checker, string_buffer_get(&cause));
    string_buffer_free(&cause);
}

void check_workload_references(struct reference_checker *checker, const struct object *object)
{
    const struct workload_object *workload = (const struct workload_object *)object;
    require_owner(checker);
    struct pod_object pod = workload->template;
    bool idle = kind_has_replicas(workload->meta.kind) ? workload->replicas == 0
                                                       : workload->history.finished;
    if (idle)
        return;
    /* A claim template replaces the volume of the same name. */
    if (workload->stateful.claims)
        pod.spec.volumes = NULL;
    check_pod(checker, &pod);
    EACH (claim, workload->stateful.claims)
        require_storage_class(checker, claim->spec, claim->volume_name);
    if (!workload->meta.owner)
        count_pods(checker, MAX(workload->replicas,
                                MAX(workload->job.parallelism, workload->job.completions)));
}

void check_default_priority_class(struct reference_checker *checker, const struct object *object)
{
    const struct priority_class_object *class = (const struct priority_class_object *)object;
    const struct priority_class_object *other = checker->default_class;
    if (other && other->meta.name == class->meta.name)
        checker->default_class = other = NULL;
    if (class->global_default && other && !class->meta.from_cluster)
        reject_referrer(checker, "globalDefault: another PriorityClass is already the default");
    else if (class->global_default)
        checker->default_class = class;
}

void check_pod_references(struct reference_checker *checker, const struct object *object)
{
    const struct pod_object *pod = (const struct pod_object *)object;
    if (pod->history &&
        (pod->history->phase == PHASE_SUCCEEDED || pod->history->phase == PHASE_FAILED))
        return;
    require_owner(checker);
    check_pod(checker, pod);
    count_pods(checker, !object->owner);
}

void check_claim_references(struct reference_checker *checker, const struct object *object)
{
    const struct claim_object *claim = (const struct claim_object *)object;
    require_object(checker, KIND_VOLUME, claim->volume_name, "pods that use them cannot be placed");
    require_storage_class(checker, claim->spec, claim->volume_name);
}

/* Returns the stream whose pods include one called `pod`, or NULL. */
static const struct stream *find_stream_of_pod(const struct reference_checker *checker,
                                               const struct object *pod)
{
    const char *dash = strrchr(pod->name, '-');
    if (!dash || !isdigit((unsigned char)dash[1]) || (dash[1] == '0' && dash[2]))
        return NULL;
    char *end;
    long long index = strtoll(dash + 1, &end, 10);
    symbol_t name = intern_string_sized(checker->load->input.interner, pod->name, dash - pod->name);
    const struct stream *stream = map_get(&checker->streams, pod->namespace, name);
    return stream && !*end && index < stream->count ? stream : NULL;
}

/* A stream names its pods NAME-INDEX, as a StatefulSet does. */
static void check_stream_conflict(struct reference_checker *checker, const struct object *object)
{
    const struct stream *stream = NULL;
    if (object->kind == KIND_POD)
        stream = find_stream_of_pod(checker, object);
    else if (object->kind == KIND_STATEFUL_SET)
        stream = map_get(&checker->streams, object->namespace, object->name);
    if (!stream)
        return;
    const struct object *meta = &stream->template.meta;
    struct string_buffer cause = {0};
    string_buffer_printf(&cause,
                         "conflicts with the stream %s (%s:%u), whose pods are named %s-0, %s-1 "
                         "and so on; rename the stream",
                         meta->name, checker->load->input.files.items[meta->file].name, meta->line,
                         meta->name, meta->name);
    reject_referrer(checker, string_buffer_get(&cause));
    string_buffer_free(&cause);
    map_remove(&checker->streams, meta->namespace, meta->name);
}

static void check_object(struct reference_checker *checker, const struct object *object)
{
    reference_check *check = kind_get_loader(object->kind)->check_references;
    checker->referrer = object;
    checker->load->inventory.read[object->kind]++;
    if (check)
        check(checker, object);
    if (checker->streams.count)
        check_stream_conflict(checker, object);
}

static bool serves_classless_claims(const struct input *input)
{
    EACH_IN (object, &input->objects)
        if (((*object)->kind == KIND_STORAGE_CLASS &&
             ((const struct storage_class_object *)*object)->is_default) ||
            ((*object)->kind == KIND_VOLUME &&
             ((const struct volume_object *)*object)->class_name == symbol_empty))
            return true;
    return false;
}

static void index_device_objects(struct reference_checker *checker)
{
    const struct input *input = &checker->load->input;
    symbol_t admin_label = intern_string(input->interner, LABEL_ADMIN_ACCESS);
    symbol_t admin_value = intern_string(input->interner, "true");
    EACH_IN (entry, &input->objects) {
        const struct object *object = *entry;
        if (object->kind == KIND_RESOURCE_SLICE) {
            const struct slice_spec *spec = &((const struct resource_slice_object *)object)->spec;
            map_put(&checker->device_pools, spec->driver, spec->pool, (void *)object);
        } else if (object->kind == KIND_NAMESPACE &&
                   labels_get(object->labels, admin_label) == admin_value) {
            map_put(&checker->admin_namespaces, object->name, NULL, (void *)object);
        }
    }
    checker->has_devices = checker->device_pools.count > 0;
    EACH_IN (pool, &input->node_pools)
        checker->has_devices |= LIST_COUNT(pool->slices) > 0;
    EACH_IN (type, &input->instance_types.types)
        checker->has_devices |= LIST_COUNT((*type)->slices) > 0;
}

void check_references(struct load *load, struct catalog *catalog)
{
    struct reference_checker checker = {.load = load,
                                        .catalog = catalog,
                                        .has_errors = load->errors.count,
                                        .serves_classless_claims =
                                            serves_classless_claims(&load->input)};
    EACH_IN (stream, &load->input.streams)
        map_put(&checker.streams, (*stream)->template.meta.namespace, (*stream)->template.meta.name,
                (void *)*stream);
    rollouts_resolve_workload_refs(load);
    index_device_objects(&checker);
    EACH_IN (object, &load->input.objects)
        check_object(&checker, *object);
    EACH_IN (stream, &load->input.streams) {
        checker.referrer = &(*stream)->template.meta;
        check_pod(&checker, &(*stream)->template);
    }
    map_free(&checker.device_pools);
    map_free(&checker.admin_namespaces);
    map_free(&checker.missing);
    map_free(&checker.streams);
}
