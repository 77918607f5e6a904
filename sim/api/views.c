#include "engine/plugins/external/views.h"

#include "engine/model/deferred_labels.h"

#include <glib.h>

/* `text` is not interned, so it is compared by value. */
static bool equals_text(symbol_t symbol, const char *text)
{
    return *symbol == *text && strcmp(symbol, text) == 0;
}

static const char *find_label_value(const struct labels *labels, const char *key)
{
    EACH (label, labels)
        if (equals_text(label->key, key))
            return label->value;
    return NULL;
}

static int64_t saturate_to_int64(double amount)
{
    return amount < 0x1p63 ? (int64_t)amount : INT64_MAX;
}

const char *schedsim_pod_namespace(const schedsim_pod_t *pod)
{
    return pod_namespace(to_internal_pod(pod));
}

const char *schedsim_pod_name(const schedsim_pod_t *pod)
{
    return pod_name(to_internal_pod(pod));
}

int32_t schedsim_pod_priority(const schedsim_pod_t *pod)
{
    return pod_priority(to_internal_pod(pod));
}

const char *schedsim_pod_label(const schedsim_pod_t *pod, const char *key)
{
    const char *value = find_label_value(to_internal_pod(pod)->labels, key);
    if (!deferred_labels_is_placeholder(value))
        return value;
    /* A pod has no reference to the interner of its run. */
    struct string_buffer text = {0};
    deferred_labels_format_value(&text, value, to_internal_pod(pod)->object);
    value = g_intern_string(string_buffer_get(&text));
    string_buffer_free(&text);
    return value;
}

const char *schedsim_pod_annotation(const schedsim_pod_t *pod, const char *key)
{
    return find_label_value(to_internal_pod(pod)->object->meta.annotations, key);
}

/* For a pod that has left the cluster, and so has no cached requests. */
static int64_t get_spec_request(const struct pod_resources *resources, const char *resource)
{
    struct resource_names names = {0};
    int64_t units = equals_text(resource_pods, resource);
    pod_request_names(resources, &names);
    EACH_IN (name, &names.names)
        if (equals_text(*name, resource))
            units = pod_request_assigned_units(resources, *name);
    VECTOR_FREE(&names.names);
    return units;
}

int64_t schedsim_pod_request(const schedsim_pod_t *pod, const char *resource)
{
    const struct pod_requests *demand = to_internal_pod(pod)->requests;
    EACH (request, demand)
        if (equals_text(request->resource->name, resource))
            return saturate_to_int64(request->requested);
    return demand ? 0 : get_spec_request(to_internal_pod(pod)->spec.resources, resource);
}

const char *schedsim_pod_status(const schedsim_pod_t *pod)
{
    return pod_status_names[to_internal_pod(pod)->status];
}

const char *schedsim_pod_message(const schedsim_pod_t *pod)
{
    return to_internal_pod(pod)->message;
}

const char *schedsim_pod_node(const schedsim_pod_t *pod)
{
    return to_internal_pod(pod)->scheduled_at == NEVER ? NULL : to_internal_pod(pod)->node->name;
}

int64_t schedsim_pod_created_at(const schedsim_pod_t *pod)
{
    return to_internal_pod(pod)->created_at;
}

int64_t schedsim_pod_scheduled_at(const schedsim_pod_t *pod)
{
    return to_internal_pod(pod)->scheduled_at;
}

int64_t schedsim_pod_ended_at(const schedsim_pod_t *pod)
{
    return to_internal_pod(pod)->ended_at;
}

const char *schedsim_node_name(const schedsim_node_t *node)
{
    return node->node->name;
}

const char *schedsim_node_label(const schedsim_node_t *node, const char *key)
{
    return find_label_value(node->node->state.labels, key);
}

int64_t schedsim_node_allocatable(const schedsim_node_t *node, const char *resource)
{
    EACH (amount, node->node->state.allocatable)
        if (equals_text(amount->name, resource))
            return resource_to_units(amount->name, amount->milli);
    return 0;
}

int64_t schedsim_node_requested(const schedsim_node_t *node, const char *resource)
{
    double sum = 0;
    if (node->simulated || !node_exists(node->node)) {
        for (size_t i = 0; i < schedsim_node_pod_count(node); i++)
            sum += (double)schedsim_pod_request(schedsim_node_pod(node, i), resource);
        return saturate_to_int64(sum);
    }
    EACH_IN (column, &node->cluster->columns.resources)
        if (equals_text((*column)->name, resource))
            return saturate_to_int64((*column)->requested[node->node->position]);
    return 0;
}

size_t schedsim_node_pod_count(const schedsim_node_t *node)
{
    return node->simulated ? node->simulated->pods.count : node->node->pods.count;
}

const schedsim_pod_t *schedsim_node_pod(const schedsim_node_t *node, size_t index)
{
    if (index >= schedsim_node_pod_count(node))
        return NULL;
    return to_public_pod(node->simulated ? node->simulated->pods.items[index]
                                         : node->node->pods.items[index]);
}
