#include "engine/model/resources.h"

#include "engine/base/string_buffer.h"
#include "engine/model/quantity.h"
#include "engine/model/validation.h"
#include "engine/model/well_known_names.h"

static int compare_amount_names(const void *a, const void *b)
{
    return strcmp(((const struct amount *)a)->name, ((const struct amount *)b)->name);
}

const struct amounts *amounts_make(struct interner *interner, struct amount *items, size_t count)
{
    sort_array(items, count, sizeof *items, compare_amount_names);
    return intern_list_cached(interner, items, count, sizeof *items);
}

const struct amounts *amounts_with_defaults(struct interner *interner,
                                            const struct amounts *amounts,
                                            const struct amounts *defaults)
{
    if (!amounts || !defaults)
        return amounts ? amounts : defaults;
    VECTOR(struct amount) merged = {0};
    EACH (amount, amounts)
        VECTOR_PUSH(&merged, *amount);
    EACH (amount, defaults)
        if (!amounts_find(amounts, amount->name))
            VECTOR_PUSH(&merged, *amount);
    if (merged.count > amounts->count)
        amounts = amounts_make(interner, merged.items, merged.count);
    VECTOR_FREE(&merged);
    return amounts;
}

bool amounts_equal(const struct amounts *a, const struct amounts *b)
{
    if (!a || !b)
        return a == b;
    return a->count == b->count && memcmp(a->items, b->items, a->count * sizeof *a->items) == 0;
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool resource_is_compute(symbol_t name)
{
    return name == resource_cpu || name == resource_memory || name == resource_ephemeral_storage;
}

bool resource_is_huge_pages(const char *name)
{
    return starts_with(name, "hugepages-");
}

bool resource_is_extended(const char *name)
{
    if (!strchr(name, '/') || strstr(name, "kubernetes.io/") || starts_with(name, "requests."))
        return false;
    struct string_buffer quota_name = {0};
    string_buffer_append(&quota_name, "requests.");
    string_buffer_append(&quota_name, name);
    bool extended = !validate_qualified_name(string_buffer_get(&quota_name));
    string_buffer_free(&quota_name);
    return extended;
}

bool resource_is_scalar(const char *name)
{
    return resource_is_huge_pages(name) || starts_with(name, "attachable-volumes-") ||
           strstr(name, "kubernetes.io/") || resource_is_extended(name);
}

int64_t resource_to_units(symbol_t name, int64_t milli)
{
    return name == resource_cpu ? milli : quantity_round_up(milli);
}
