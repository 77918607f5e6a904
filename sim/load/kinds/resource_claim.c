/* The ResourceClaim and ResourceClaimTemplate kinds. */
#include "sim/load/kinds/dra.h"

#define CLAIM_FINALIZER "resource.kubernetes.io/delete-protection"

/* Requests */

struct request_draft {
    struct device_subrequest exact; /* first, so that a subrequest's rows can read into it */
    const struct value *subrequests;
};

static bool read_allocation_mode(struct reader *in, const struct value *value, void *out)
{
    return read_either(in, value, "ExactCount", "All", out);
}

static bool read_device_count(struct reader *in, const struct value *value, void *out)
{
    return read_int32_between(in, value, 0, INT32_MAX, out);
}

static const struct field capacity_request_fields[] = {
    OPTIONAL("requests", read_amounts, struct device_subrequest, capacity, REDACT(DEVICE)),
    {0},
};

#define REQUEST(key, reader, ...) OPTIONAL(key, reader, struct device_subrequest, __VA_ARGS__)

/* clang-format off */
#define NAME_FIELD REQUEST("name", read_dns_label, name, IS_REQUIRED, REDACT(NAME))
#define ADMIN_ACCESS_FIELD REQUEST("adminAccess", read_bool, has_admin_access)
#define REQUEST_BODY_FIELDS \
    REQUEST("deviceClassName", read_symbol, class_name, REDACT(NAME)), \
    REQUEST("selectors", read_device_selectors, selectors, CHILDREN(device_selector_fields)), \
    REQUEST("allocationMode", read_allocation_mode, requests_all, REDACT(NONE)), \
    REQUEST("count", read_device_count, count), \
    REQUEST("tolerations", read_tolerations, tolerations, CHILDREN(toleration_fields), \
            GATE(dra_device_taints)), \
    NESTED("capacity", capacity_request_fields, GATE(dra_consumable_capacity))
/* clang-format on */

static const struct field exact_fields[] = {REQUEST_BODY_FIELDS, ADMIN_ACCESS_FIELD, {0}};
static const struct field subrequest_fields[] = {NAME_FIELD, REQUEST_BODY_FIELDS, {0}};

static const struct field request_fields[] = {
    NAME_FIELD,
    NESTED("exactly", exact_fields),
    OPTIONAL("firstAvailable", read_list_value, struct request_draft, subrequests,
             CHILDREN(subrequest_fields)),
    REQUEST_BODY_FIELDS, /* v1beta1 */
    ADMIN_ACCESS_FIELD,
    {0},
};

static bool finish_subrequest(struct reader *in, const struct value *value,
                              struct device_subrequest *subrequest)
{
    if (!subrequest->class_name)
        return reader_fail_field(in, value, "deviceClassName", "required");
    if (subrequest->requests_all && subrequest->count)
        return reader_fail_field(in, value, "count", "must not be set with allocationMode All");
    subrequest->count = MAX(subrequest->count, 1);
    return true;
}

static bool read_subrequests(struct reader *in, const struct value *list,
                             struct device_request *request)
{
    if (!check_entry_limit(in, list, MAX_SUBREQUESTS) || !check_unique_names(in, list))
        return false;
    struct device_subrequest *items = reader_alloc_scratch(in, list->length, sizeof *items);
    struct string_buffer name = {0};
    bool ok = true;
    for (size_t i = 0; i < list->length; i++) {
        ok &= read_fields(in, &list->children[i], subrequest_fields, &items[i]) &&
              finish_subrequest(in, &list->children[i], &items[i]);
        string_buffer_clear(&name);
        string_buffer_printf(&name, "%s/%s", request->name, items[i].name ? items[i].name : "");
        items[i].name = intern_string(in->interner, string_buffer_get(&name));
    }
    string_buffer_free(&name);
    request->subrequests = intern_list(in->interner, items, list->length, sizeof *items);
    return ok;
}

static bool check_request_layout(struct reader *in, const struct value *value)
{
    if (has_legacy_device_layout(in))
        return require_one_field(in, value, "deviceClassName firstAvailable");
    EACH_CHILD (child, value)
        if (fields_find_kept(exact_fields, child->key))
            return reader_fail_untrusted(in, child, "unknown field; it belongs under 'exactly'");
    return require_one_field(in, value, "exactly firstAvailable");
}

static bool read_request(struct reader *in, const struct value *value, void *out)
{
    struct device_request *request = out;
    struct request_draft draft = {0};
    if (!read_fields(in, value, request_fields, &draft) || !check_request_layout(in, value))
        return false;
    request->name = draft.exact.name;
    if (!request->name)
        return reader_fail_field(in, value, "name", "required");
    if (value_first_child(draft.subrequests))
        return read_subrequests(in, draft.subrequests, request);
    const struct value *exactly = value_find_non_null(value, "exactly");
    bool ok = finish_subrequest(in, exactly ? exactly : value, &draft.exact);
    request->subrequests = intern_list(in->interner, &draft.exact, 1, sizeof draft.exact);
    return ok;
}

static bool read_requests(struct reader *in, const struct value *value, void *out)
{
    return check_entry_limit(in, value, MAX_DEVICE_LIST_ENTRIES) &&
           read_list(in, value, read_request, sizeof(struct device_request), out) &&
           check_unique_names(in, value);
}

/* Constraints */

static bool read_constraint_attribute(struct reader *in, const struct value *value, void *out)
{
    struct device_constraint *constraint = out;
    if (!reader_expect(in, value, VALUE_STRING))
        return false;
    constraint->is_distinct = strcmp(value->key, "distinctAttribute") == 0;
    split_attribute_name(in, value->text, &constraint->domain, &constraint->attribute);
    return constraint->domain ||
           reader_reject(in, value, "expected a name with a domain, such as example.com/model");
}

static const struct field constraint_fields[] = {
    OPTIONAL("requests", read_symbols, struct device_constraint, requests, REDACT(NAME)),
    CUSTOM("matchAttribute", read_constraint_attribute, REDACT(DEVICE)),
    CUSTOM("distinctAttribute", read_constraint_attribute, REDACT(DEVICE),
           GATE(dra_consumable_capacity)),
    {0},
};

static bool read_constraint(struct reader *in, const struct value *value, void *out)
{
    struct device_constraint *constraint = out;
    if (!read_fields(in, value, constraint_fields, out) ||
        !require_one_field(in, value, "matchAttribute distinctAttribute"))
        return false;
    if (constraint->attribute)
        return true;
    constraint->requests = intern_empty_list(); /* a dropped constraint covers no request */
    return reader_fail_untrusted(in, value, "distinctAttribute needs DRAConsumableCapacity");
}

static bool read_constraints(struct reader *in, const struct value *value, void *out)
{
    return check_entry_limit(in, value, MAX_DEVICE_LIST_ENTRIES) &&
           read_list(in, value, read_constraint, sizeof(struct device_constraint), out);
}

static bool has_request(const struct device_claim *claim, symbol_t name)
{
    EACH (request, claim->requests)
        EACH (subrequest, request->subrequests)
            if (name == request->name || name == subrequest->name)
                return true;
    return false;
}

/* Specs */

static const struct field device_claim_fields[] = {
    OPTIONAL("requests", read_requests, struct device_claim, requests, CHILDREN(request_fields)),
    OPTIONAL("constraints", read_constraints, struct device_claim, constraints,
             CHILDREN(constraint_fields)),
    ACCEPTED("config"),
    {0},
};

static const struct field claim_spec_fields[] = {
    NESTED("devices", device_claim_fields),
    ACCEPTED("controller"),
    {0},
};

static bool read_spec(struct reader *in, const struct value *value, void *out)
{
    struct device_claim claim = {0};
    if (!read_fields(in, value, claim_spec_fields, &claim))
        return false;
    *(const struct device_claim **)out = intern_struct(in->interner, &claim, sizeof claim);
    EACH (constraint, claim.constraints)
        EACH (name, constraint->requests)
            if (!has_request(&claim, *name))
                return reader_fail_untrusted(
                    in, value_find(value_find(value, "devices"), "constraints"),
                    "the claim has no request named '%s'", *name);
    return true;
}

/* Status */

#define RESULT(key, reader, ...) OPTIONAL(key, reader, struct allocated_device, __VA_ARGS__)

static const struct field result_fields[] = {
    RESULT("request", read_symbol, request, IS_REQUIRED, REDACT(NAME)),
    RESULT("driver", read_symbol, driver, IS_REQUIRED, REDACT(KEY)),
    RESULT("pool", read_symbol, pool, IS_REQUIRED, REDACT(NAME)),
    RESULT("device", read_symbol, device, IS_REQUIRED, REDACT(NAME)),
    RESULT("adminAccess", read_bool, has_admin_access),
    RESULT("tolerations", read_tolerations, tolerations, CHILDREN(toleration_fields),
           GATE(dra_device_taints)),
    RESULT("shareID", read_present, is_shared, GATE(dra_consumable_capacity)),
    RESULT("consumedCapacity", read_amounts, consumed_capacity, REDACT(DEVICE),
           GATE(dra_consumable_capacity)),
    ACCEPTED("bindingConditions bindingFailureConditions"),
    {0},
};

static bool read_result(struct reader *in, const struct value *value, void *out)
{
    return read_fields(in, value, result_fields, out);
}

static bool read_results(struct reader *in, const struct value *value, void *out)
{
    return read_list(in, value, read_result, sizeof(struct allocated_device), out);
}

static const struct field allocated_devices_fields[] = {
    OPTIONAL("results", read_results, struct device_allocation, devices, CHILDREN(result_fields)),
    ACCEPTED("config"),
    {0},
};

static const struct field allocation_fields[] = {
    NESTED("devices", allocated_devices_fields),
    OPTIONAL("nodeSelector", read_node_selector, struct device_allocation, access.selector,
             CHILDREN(node_selector_fields)),
    ACCEPTED("allocationTimestamp controller"),
    {0},
};

static bool read_allocation(struct reader *in, const struct value *value, void *out)
{
    struct device_allocation *allocation =
        ARENA_NEW(interner_get_arena(in->interner), struct device_allocation);
    bool ok = read_fields(in, value, allocation_fields, allocation);
    allocation->access.all_nodes = !allocation->access.selector;
    *(const struct device_allocation **)out = allocation;
    return ok;
}

static const struct field consumer_fields[] = {
    CUSTOM("name", read_symbol, IS_REQUIRED, REDACT(NAME)),
    ACCEPTED("apiGroup resource uid"),
    {0},
};

static bool read_consumer(struct reader *in, const struct value *value, void *out)
{
    return read_fields(in, value, consumer_fields, out);
}

static bool read_consumers(struct reader *in, const struct value *value, void *out)
{
    return read_list(in, value, read_consumer, sizeof(symbol_t), out);
}

static const struct field claim_status_fields[] = {
    OPTIONAL("allocation", read_allocation, struct resource_claim_object, allocation,
             REDACT(CONTENT), CHILDREN(allocation_fields)),
    OPTIONAL("reservedFor", read_consumers, struct resource_claim_object, reserved_for,
             CHILDREN(consumer_fields)),
    ACCEPTED("devices deallocationRequested"),
    {0},
};

/* Kinds */

#define SPEC_FIELD                                                                                 \
    REQUIRED("spec", read_spec, struct resource_claim_object, spec, REDACT(CONTENT),               \
             CHILDREN(claim_spec_fields))

static const struct field claim_object_fields[] = {
    OBJECT_FIELDS,
    SPEC_FIELD,
    NESTED("status", claim_status_fields),
    {0},
};

/* The scheduler adds the finalizer with every allocation, and a snapshot drops finalizers. */
static const struct object *read_claim(struct reader *in, const struct value *root,
                                       const struct object *meta)
{
    struct resource_claim_object *claim = OBJECT_NEW(in, meta, struct resource_claim_object);
    read_fields(in, root, claim_object_fields, claim);
    const struct value *finalizers = value_find(value_find(root, "metadata"), "finalizers");
    claim->has_finalizer = in->trusted && !finalizers;
    EACH_CHILD (finalizer, finalizers)
        claim->has_finalizer |=
            finalizer->type == VALUE_STRING && strcmp(finalizer->text, CLAIM_FINALIZER) == 0;
    return &claim->meta;
}

static void check_resource_claim(struct reference_checker *checker, const struct object *object)
{
    const struct resource_claim_object *claim = (const struct resource_claim_object *)object;
    bool has_admin_access = false;
    EACH (request, (claim->spec ? claim->spec->requests : NULL))
        EACH (subrequest, request->subrequests) {
            has_admin_access |= subrequest->has_admin_access;
            if (!claim->allocation)
                require_object(checker, KIND_DEVICE_CLASS, subrequest->class_name,
                               "claims that name them cannot be allocated");
        }
    if (claim->allocation && !claim->reserved_for && object->owner &&
        object->owner->kind == KIND_POD)
        require_object(checker, KIND_POD, object->owner->name,
                       "their claims keep their devices, which the garbage collector would free");
    if (has_admin_access)
        require_admin_access(checker);
    EACH (device, (claim->allocation ? claim->allocation->devices : NULL))
        require_device_pool(checker, device->driver, device->pool);
}

const struct kind_loader resource_claim_loader = {
    .fields = claim_object_fields,
    .read = read_claim,
    .check_references = check_resource_claim,
};

static const struct field template_spec_fields[] = {SPEC_FIELD, ACCEPTED("metadata"), {0}};

static const struct field template_fields[] = {
    OBJECT_FIELDS,
    REQUIRED_NESTED("spec", template_spec_fields),
    {0},
};

const struct kind_loader resource_claim_template_loader = {
    .fields = template_fields,
    .size = sizeof(struct resource_claim_object),
    .check_references = check_resource_claim,
};
