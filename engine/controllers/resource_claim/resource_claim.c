/* The resourceclaim controller. The device tracker releases claims; this component creates them,
 * reconciles a dump's reservedFor with its pods, and reports the devices of each bound pod.
 *
 * Upstream: pkg/controller/resourceclaim. */
#include "engine/apiserver/apiserver.h"
#include "engine/apiserver/devices.h"
#include "engine/controllers/resource_claim/taint_eviction.h"

struct claim_controller {
    struct apiserver *api;
    VECTOR(const struct resource_claim_object *) reserved_claims; /* to reconcile */
    struct map awaited_templates; /* by namespace and name: the first pod that lacked it */
    struct taint_eviction eviction;
};

static const struct result_column allocation_columns[] = {
    {"namespace", RESULT_TEXT}, {"claim", RESULT_TEXT},  {"pod", RESULT_TEXT},
    {"request", RESULT_TEXT},   {"driver", RESULT_TEXT}, {"pool", RESULT_TEXT},
    {"device", RESULT_TEXT},
};

static const struct result_table allocations_table = {"device_allocations", allocation_columns,
                                                      COUNT_OF(allocation_columns)};

static void *open_controller(struct apiserver *api)
{
    struct claim_controller *controller = memory_alloc_zeroed(1, sizeof *controller);
    controller->api = api;
    return controller;
}

static void close_controller(void *state)
{
    struct claim_controller *controller = state;
    VECTOR_FREE(&controller->reserved_claims);
    map_free(&controller->awaited_templates);
    taint_eviction_free(&controller->eviction);
    free(controller);
}

static void record_awaited_templates(struct claim_controller *controller, struct pod *pod)
{
    symbol_t namespace = pod_namespace(pod);
    EACH (entry, pod->spec.rules->resource_claims)
        if (entry->template_name &&
            !map_get(&controller->api->cluster->dra->templates, namespace, entry->template_name) &&
            !map_get(&controller->awaited_templates, namespace, entry->template_name))
            map_put(&controller->awaited_templates, namespace, entry->template_name, pod);
}

static void report_late_template(struct claim_controller *controller, const struct object *template)
{
    struct apiserver *api = controller->api;
    const struct pod *pod =
        map_get(&controller->awaited_templates, template->namespace, template->name);
    if (!pod || pod->created_at == api->cluster->now)
        return;
    symbol_t subject = apiserver_format_message(api, "ResourceClaimTemplate %s/%s",
                                                template->namespace, template->name);
    apiserver_add_caveat(api, CAVEAT_ASSUMED, subject,
                         "%s is created after pods that use it. They get their claims at once, but "
                         "the real controller retries with a backoff of up to 1000s.",
                         subject);
}

static void handle_object(void *state, const struct object *before, const struct object *after)
{
    struct claim_controller *controller = state;
    enum kind kind = (after ? after : before)->kind;
    if (kind == KIND_RESOURCE_CLAIM_TEMPLATE) {
        if (after)
            report_late_template(controller, after);
        return;
    }
    if (kind != KIND_RESOURCE_CLAIM) {
        taint_eviction_handle_object(&controller->eviction, after);
        return;
    }
    const struct resource_claim_object *claim = (const struct resource_claim_object *)after;
    if (claim && claim->reserved_for)
        VECTOR_PUSH(&controller->reserved_claims, claim);
}

static void report_allocations(struct apiserver *api, const struct pod *pod,
                               const struct resource_claim *claim)
{
    EACH (device, claim->allocation->devices)
        apiserver_emit_row(api, &allocations_table,
                           (union result_value[]){{claim->namespace},
                                                  {claim->name},
                                                  {pod_name(pod)},
                                                  {device->request},
                                                  {device->driver},
                                                  {device->pool},
                                                  {device->device}});
}

static void report_unallocated_claim(struct apiserver *api, const struct pod *pod)
{
    symbol_t subject =
        apiserver_format_message(api, "Pod %s/%s", pod_namespace(pod), pod_name(pod));
    apiserver_add_caveat(api, CAVEAT_NOT_MODELLED, subject,
                         "%s is bound with an unallocated resource claim. It holds no devices, and "
                         "a kubelet would not start it.",
                         subject);
}

static void handle_pod(void *state, struct pod *pod, enum pod_event event)
{
    struct claim_controller *controller = state;
    struct apiserver *api = controller->api;
    if (event == POD_EVENT_ADDED) {
        const struct pod_history *history = pod->object->history;
        if (pod->spec.rules->resource_claims || (history && history->extended_claim))
            apiserver_create_pod_claims(api, pod);
        record_awaited_templates(controller, pod);
        return;
    }
    const struct pod_claims *claims = dra_find_pod_claims(api->cluster->dra, pod);
    EACH (claim, claims)
        if (*claim && (*claim)->allocation)
            report_allocations(api, pod, *claim);
        else if (*claim && (*claim)->spec && !pod->object->meta.from_cluster)
            report_unallocated_claim(api, pod);
    if (claims)
        taint_eviction_check_pod(&controller->eviction, api, pod);
}

/* A consumer that the input omits may still run, so its claim keeps the devices. */
static void reconcile_claims(void *state)
{
    struct claim_controller *controller = state;
    struct apiserver *api = controller->api;
    EACH_IN (entry, &controller->reserved_claims) {
        const struct object *meta = &(*entry)->meta;
        int32_t unknown_count = 0;
        EACH (name, (*entry)->reserved_for)
            unknown_count += !apiserver_find_pod(api, meta->namespace, *name);
        apiserver_set_unknown_consumers(api, meta, unknown_count);
        if (!unknown_count)
            continue;
        symbol_t subject =
            apiserver_format_message(api, "ResourceClaim %s/%s", meta->namespace, meta->name);
        apiserver_add_caveat(api, CAVEAT_MISSING_OBJECT, subject,
                             "%s is reserved for pods that are not in the input, so its devices "
                             "are never released.",
                             subject);
    }
    controller->reserved_claims.count = 0;
    taint_eviction_sync(&controller->eviction, api);
}

const struct component resource_claim_component = {
    .name = "resourceclaim",
    .open = open_controller,
    .close = close_controller,
    .kinds = WATCH(KIND_RESOURCE_CLAIM) | WATCH(KIND_RESOURCE_CLAIM_TEMPLATE) |
             WATCH(KIND_RESOURCE_SLICE) | WATCH(KIND_DEVICE_TAINT_RULE),
    .on_object = handle_object,
    .pod_events = WATCH(POD_EVENT_ADDED) | WATCH(POD_EVENT_PREBOUND) | WATCH(POD_EVENT_BOUND),
    .on_pod = handle_pod,
    .reconcile = reconcile_claims,
};
