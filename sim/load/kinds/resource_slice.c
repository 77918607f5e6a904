/* The ResourceSlice kind. */
#include "engine/cel/cel.h"
#include "sim/load/kinds/dra.h"

#define NODE_ACCESS_KEYS "nodeName nodeSelector allNodes"

/* Attributes */

static bool read_int_attribute(struct reader *in, const struct value *value, void *out)
{
    return read_int64(in, value, &((struct device_attribute *)out)->number);
}

static bool read_bool_attribute(struct reader *in, const struct value *value, void *out)
{
    bool flag = false;
    bool ok = read_bool(in, value, &flag);
    ((struct device_attribute *)out)->type = DEVICE_ATTRIBUTE_BOOL;
    ((struct device_attribute *)out)->number = flag;
    return ok;
}

static bool read_string_attribute(struct reader *in, const struct value *value, void *out)
{
    ((struct device_attribute *)out)->type = DEVICE_ATTRIBUTE_STRING;
    return read_symbol(in, value, &((struct device_attribute *)out)->text);
}

static bool read_version_attribute(struct reader *in, const struct value *value, void *out)
{
    ((struct device_attribute *)out)->type = DEVICE_ATTRIBUTE_VERSION;
    return read_symbol(in, value, &((struct device_attribute *)out)->text) &&
           (cel_is_valid_version(value->text) ||
            reader_reject(in, value, "expected a semantic version, such as 1.2.3"));
}

static const struct field attribute_fields[] = {
    CUSTOM("int", read_int_attribute),
    CUSTOM("bool", read_bool_attribute),
    CUSTOM("string", read_string_attribute),
    CUSTOM("version", read_version_attribute),
    {0},
};

static bool read_attributes(struct reader *in, const struct value *map, void *out)
{
    struct slice_device *device = out;
    if (!reader_expect(in, map, VALUE_MAP) || !check_entry_limit(in, map, MAX_DEVICE_LIST_ENTRIES))
        return false;
    struct device_attribute *items = reader_alloc_scratch(in, map->length, sizeof *items);
    size_t count = 0;
    bool ok = true;
    EACH_CHILD (entry, map) {
        struct device_attribute *attribute = &items[count];
        *attribute = (struct device_attribute){device->driver, .type = DEVICE_ATTRIBUTE_INT};
        split_attribute_name(in, entry->key, &attribute->domain, &attribute->name);
        ok &= read_fields(in, entry, attribute_fields, attribute) &&
              require_one_field(in, entry, "int bool string version");
        if (attribute->type != DEVICE_ATTRIBUTE_INT || value_find(entry, "int"))
            count++;
        else if (in->trusted)
            reader_add_caveat(in, CAVEAT_NOT_MODELLED, entry,
                              "an attribute of this type is not modelled, and is dropped");
    }
    device->attributes = intern_list(in->interner, items, count, sizeof *items);
    return ok;
}

/* Capacities */

static bool read_valid_values(struct reader *in, const struct value *value, void *out)
{
    return read_list(in, value, read_quantity, sizeof(int64_t), out);
}

static const struct field range_fields[] = {
    REQUIRED("min", read_quantity, struct consumable_capacity, min),
    OPTIONAL("max", read_quantity, struct consumable_capacity, max),
    OPTIONAL("step", read_quantity, struct consumable_capacity, step),
    {0},
};

static const struct field policy_fields[] = {
    OPTIONAL("default", read_quantity, struct consumable_capacity, default_request),
    OPTIONAL("validValues", read_valid_values, struct consumable_capacity, valid_values),
    NESTED("validRange", range_fields),
    {0},
};

static const struct field capacity_fields[] = {
    REQUIRED("value", read_quantity, struct consumable_capacity, value),
    NESTED("requestPolicy", policy_fields, GATE(dra_consumable_capacity)),
    {0},
};

static bool read_capacities(struct reader *in, const struct value *map, void *out)
{
    struct slice_device *device = out;
    if (!reader_expect(in, map, VALUE_MAP) || !check_entry_limit(in, map, MAX_DEVICE_LIST_ENTRIES))
        return false;
    struct device_capacity *plain = reader_alloc_scratch(in, map->length, sizeof *plain);
    struct consumable_capacity *full = reader_alloc_scratch(in, map->length, sizeof *full);
    bool ok = true;
    for (size_t i = 0; i < map->length; i++) {
        const struct value *entry = &map->children[i];
        full[i] = (struct consumable_capacity){intern_string(in->interner, entry->key),
                                               0,
                                               CAPACITY_UNSET,
                                               CAPACITY_UNSET,
                                               CAPACITY_UNSET,
                                               CAPACITY_UNSET,
                                               NULL};
        /* v1alpha3 has a bare quantity. */
        ok &= entry->type != VALUE_MAP && has_legacy_device_layout(in)
                  ? read_quantity(in, entry, &full[i].value)
                  : read_fields(in, entry, capacity_fields, &full[i]);
        plain[i] = (struct device_capacity){device->driver, .milli = full[i].value};
        split_attribute_name(in, entry->key, &plain[i].domain, &plain[i].name);
    }
    device->capacities = intern_list(in->interner, plain, map->length, sizeof *plain);
    if (reader_is_enabled(in, FEATURE_GATE(dra_consumable_capacity)))
        device->consumable = intern_list(in->interner, full, map->length, sizeof *full);
    return ok;
}

/* Counters */

struct counter_set_draft {
    symbol_t name;
    const struct value *counters;
};

static const struct field counter_fields[] = {CUSTOM("value", read_quantity, IS_REQUIRED), {0}};

static const struct field counter_set_fields[] = {
    REQUIRED("name", read_dns_label, struct counter_set_draft, name, REDACT(NAME)),
    REQUIRED("counters", read_value, struct counter_set_draft, counters, REDACT(DEVICE)),
    {0},
};

static const struct field counter_use_fields[] = {
    REQUIRED("counterSet", read_dns_label, struct counter_set_draft, name, REDACT(NAME)),
    REQUIRED("counters", read_value, struct counter_set_draft, counters, REDACT(DEVICE)),
    {0},
};

/* Flattens the `list` of counter sets, each of which has `fields`. */
static bool read_counter_sets(struct reader *in, const struct value *list,
                              const struct field *fields, const struct device_counters **out)
{
    if (!reader_expect(in, list, VALUE_LIST) ||
        !check_entry_limit(in, list, MAX_DEVICE_LIST_ENTRIES))
        return false;
    VECTOR(struct device_counter) counters = {0};
    bool ok = true;
    EACH_CHILD (item, list) {
        struct counter_set_draft set = {0};
        ok = ok && read_fields(in, item, fields, &set) &&
             reader_expect(in, set.counters, VALUE_MAP) &&
             check_entry_limit(in, set.counters, MAX_DEVICE_LIST_ENTRIES);
        EACH_CHILD (entry, (ok ? set.counters : NULL)) {
            struct device_counter counter = {set.name, intern_string(in->interner, entry->key), 0};
            read_fields(in, entry, counter_fields, &counter.value);
            VECTOR_PUSH(&counters, counter);
        }
    }
    *out = INTERN_VECTOR(in->interner, &counters);
    VECTOR_FREE(&counters);
    return ok;
}

static bool read_shared_counters(struct reader *in, const struct value *list, void *out)
{
    return read_counter_sets(in, list, counter_set_fields, out);
}

static bool read_consumed_counters(struct reader *in, const struct value *list, void *out)
{
    return read_counter_sets(in, list, counter_use_fields, out);
}

/* Devices */

static bool read_single_term(struct reader *in, const struct value *value, void *out)
{
    return read_node_selector(in, value, out) &&
           (LIST_COUNT(*(const struct node_selector **)out) == 1 ||
            reader_fail(in, value, "must have exactly one node selector term"));
}

static bool read_device_taints(struct reader *in, const struct value *value, void *out)
{
    return read_list(in, value, read_device_taint, sizeof(struct taint), out);
}

static bool read_binding_conditions(struct reader *in, const struct value *value, void *out)
{
    if (value_first_child(value))
        reader_add_caveat(in, CAVEAT_ASSUMED, value,
                          "these conditions are assumed to become true at once");
    return read_nonempty(in, value, out);
}

#define DEVICE(key, reader, ...) OPTIONAL(key, reader, struct slice_device, __VA_ARGS__)

/* clang-format off */
#define DEVICE_BODY_FIELDS \
    CUSTOM("attributes", read_attributes, REDACT(DEVICE)), \
    CUSTOM("capacity", read_capacities, REDACT(DEVICE)), \
    DEVICE("consumesCounters", read_consumed_counters, consumed_counters, \
           CHILDREN(counter_use_fields), GATE(dra_partitionable_devices)), \
    DEVICE("nodeName", read_dns_subdomain, access.node_name, REDACT(NAME), \
           GATE(dra_partitionable_devices)), \
    DEVICE("nodeSelector", read_single_term, access.selector, CHILDREN(node_selector_fields), \
           GATE(dra_partitionable_devices)), \
    DEVICE("allNodes", read_bool, access.all_nodes, GATE(dra_partitionable_devices)), \
    DEVICE("taints", read_device_taints, taints, CHILDREN(device_taint_fields), \
           GATE(dra_device_taints)), \
    DEVICE("bindsToNode", read_bool, binds_to_node, GATE(dra_device_binding_conditions)), \
    DEVICE("bindingConditions", read_binding_conditions, has_binding_conditions, \
           GATE(dra_device_binding_conditions)), \
    DEVICE("allowMultipleAllocations", read_bool, allows_multiple_allocations, \
           GATE(dra_consumable_capacity)), \
    ACCEPTED("bindingFailureConditions nodeAllocatableResourceMappings")
/* clang-format on */

static const struct field basic_fields[] = {DEVICE_BODY_FIELDS, {0}};

static const struct field device_fields[] = {
    DEVICE("name", read_dns_label, name, IS_REQUIRED, REDACT(NAME)),
    NESTED("basic", basic_fields),
    DEVICE_BODY_FIELDS,
    {0},
};

static bool read_device(struct reader *in, const struct value *value,
                        const struct slice_spec *slice, struct slice_device *device)
{
    device->driver = slice->driver;
    if (!read_fields(in, value, device_fields, device))
        return false;
    const struct value *basic = value_find_non_null(value, "basic");
    if (basic && !has_legacy_device_layout(in))
        return reader_fail_untrusted(in, basic, "unknown field; only v1beta1 has it");
    return !slice->selects_nodes_per_device ||
           require_one_field(in, basic ? basic : value, NODE_ACCESS_KEYS);
}

static bool read_devices(struct reader *in, const struct value *list, struct slice_spec *slice)
{
    if (!check_entry_limit(in, list, MAX_DEVICES_PER_SLICE))
        return false;
    struct slice_device *devices = reader_alloc_scratch(in, list->length, sizeof *devices);
    bool ok = check_unique_names(in, list);
    for (size_t i = 0; i < list->length; i++)
        ok &= read_device(in, &list->children[i], slice, &devices[i]);
    slice->devices = intern_list(in->interner, devices, list->length, sizeof *devices);
    return ok;
}

/* Slices */

struct slice_draft {
    struct slice_spec spec;
    const struct value *devices; /* read last, since they need the driver */
};

static bool read_slice_count(struct reader *in, const struct value *value, void *out)
{
    return read_integer_between(in, value, 1, INT64_MAX, out);
}

#define SLICE(key, reader, ...) OPTIONAL(key, reader, struct slice_draft, spec.__VA_ARGS__)

static const struct field pool_fields[] = {
    SLICE("name", read_symbol, pool, IS_REQUIRED, REDACT(NAME)),
    SLICE("generation", read_int64, generation),
    SLICE("resourceSliceCount", read_slice_count, slice_count, IS_REQUIRED),
    {0},
};

const struct field slice_spec_fields[] = {
    SLICE("driver", read_symbol, driver, IS_REQUIRED, REDACT(KEY)),
    NESTED("pool", pool_fields),
    SLICE("nodeName", read_dns_subdomain, access.node_name, REDACT(NAME)),
    SLICE("nodeSelector", read_single_term, access.selector, CHILDREN(node_selector_fields)),
    SLICE("allNodes", read_bool, access.all_nodes),
    SLICE("perDeviceNodeSelection", read_bool, selects_nodes_per_device,
          GATE(dra_partitionable_devices)),
    SLICE("sharedCounters", read_shared_counters, shared_counters, CHILDREN(counter_set_fields),
          GATE(dra_partitionable_devices)),
    OPTIONAL("devices", read_list_value, struct slice_draft, devices, CHILDREN(device_fields)),
    {0},
};

/* From 1.35, counter sets have their own slices. Before that, they are in that of their devices. */
static bool check_counter_layout(struct reader *in, const struct slice_draft *draft)
{
    const struct device_counters *counters = draft->spec.shared_counters;
    bool consumes_counters = false;
    EACH (device, draft->spec.devices)
        consumes_counters |= device->consumed_counters != NULL;
    if (!draft->spec.devices || (!counters && !consumes_counters))
        return true;
    if (reader_is_enabled(in, FEATURE_GATE(dra_complete_pools)))
        return !counters ||
               reader_fail_untrusted(in, draft->devices, "must not be set with sharedCounters");
    return counters || reader_fail_untrusted(in, draft->devices,
                                             "before 1.35, consumesCounters needs sharedCounters "
                                             "in the same slice");
}

bool read_slice_spec(struct reader *in, const struct value *value, void *out)
{
    struct slice_draft draft = {0};
    bool ok = read_fields(in, value, slice_spec_fields, &draft) &&
              (draft.spec.driver || reader_fail_field(in, value, "driver", "required")) &&
              (!draft.devices || read_devices(in, draft.devices, &draft.spec)) &&
              check_counter_layout(in, &draft);
    *(struct slice_spec *)out = draft.spec;
    return ok;
}

static bool read_complete_spec(struct reader *in, const struct value *value, void *out)
{
    return read_slice_spec(in, value, out) &&
           (((const struct slice_spec *)out)->pool ||
            reader_fail_field(in, value, "pool.name", "required")) &&
           require_one_field(in, value, NODE_ACCESS_KEYS " perDeviceNodeSelection");
}

static const struct field slice_fields[] = {
    OBJECT_FIELDS,
    REQUIRED("spec", read_complete_spec, struct resource_slice_object, spec,
             CHILDREN(slice_spec_fields)),
    {0},
};

const struct kind_loader resource_slice_loader = {
    .fields = slice_fields,
    .size = sizeof(struct resource_slice_object),
};
