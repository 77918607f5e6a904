#include "engine/cel/device.h"

#include "engine/cel/quantity.h"

struct entry {
    const char *domain, *name;
    struct cel_value value;
};

/* Returns the map from name to value of the `count` `entries` that are in `domain`. */
static struct cel_value collect_domain(struct cel_context *context, const struct entry *entries,
                                       size_t count, const char *domain)
{
    struct cel_value *items = cel_allocate_values(context, 2 * count), *next = items;
    for (size_t i = 0; i < count; i++) {
        if (strcmp(entries[i].domain, domain) != 0)
            continue;
        *next++ = CEL_STRING(entries[i].name);
        *next++ = entries[i].value;
    }
    return CEL_COLLECTION(MAP, items, (uint32_t)(next - items) / 2);
}

static struct cel_value group_by_domain(struct cel_context *context, const struct entry *entries,
                                        size_t count)
{
    struct cel_value *items = cel_allocate_values(context, 2 * count), *next = items;
    struct cel_value map = {.kind = CEL_KIND_MAP, .items = items, .has_default = true};
    for (size_t i = 0; i < count; i++) {
        struct cel_value domain = CEL_STRING(entries[i].domain);
        if (cel_find_key(context, &map, &domain))
            continue;
        *next++ = domain;
        *next++ = collect_domain(context, entries + i, count - i, domain.text);
        map.count++;
    }
    return map;
}

static struct cel_value convert_attribute(const struct device_attribute *attribute)
{
    switch (attribute->type) {
    case DEVICE_ATTRIBUTE_INT:
        return CEL_INT(attribute->number);
    case DEVICE_ATTRIBUTE_BOOL:
        return CEL_BOOL(attribute->number != 0);
    case DEVICE_ATTRIBUTE_VERSION:
        return (struct cel_value){.kind = CEL_KIND_VERSION, .text = attribute->text};
    default:
        return CEL_STRING(attribute->text ? attribute->text : "");
    }
}

struct cel_value cel_create_device(struct cel_context *context, const struct cel_device *device)
{
    size_t attribute_count = LIST_COUNT(device->attributes);
    size_t capacity_count = LIST_COUNT(device->capacities);
    struct entry *entries =
        arena_alloc(context->arena, (attribute_count + capacity_count) * sizeof *entries);
    struct entry *next = entries;
    EACH (attribute, device->attributes)
        *next++ = (struct entry){attribute->domain, attribute->name, convert_attribute(attribute)};
    EACH (capacity, device->capacities)
        *next++ =
            (struct entry){capacity->domain, capacity->name, cel_create_quantity(capacity->milli)};
    struct cel_value fields[] = {
        CEL_STRING("attributes"),
        group_by_domain(context, entries, attribute_count),
        CEL_STRING("driver"),
        CEL_STRING(device->driver),
        CEL_STRING("capacity"),
        group_by_domain(context, entries + attribute_count, capacity_count),
        CEL_STRING("allowMultipleAllocations"),
        CEL_BOOL(device->allow_multiple_allocations),
    };
    return CEL_COLLECTION(MAP, arena_copy(context->arena, fields, sizeof fields),
                          COUNT_OF(fields) / 2);
}
