#include "sim/load/kinds/kueue_quotas.h"

#include "engine/model/quantity.h"

#define QUOTA_FIELD(name, reader, ...)                                                             \
    OPTIONAL(name, reader, struct flavor_resource_quota, __VA_ARGS__, REDACT(NONE))

static const struct field resource_quota_fields[] = {
    QUOTA_FIELD("name", read_qualified_name, name, IS_REQUIRED),
    QUOTA_FIELD("nominalQuota", read_quantity, nominal, IS_REQUIRED),
    QUOTA_FIELD("borrowingLimit", read_quantity, borrowing_limit),
    QUOTA_FIELD("lendingLimit", read_quantity, lending_limit),
    {0},
};

static bool read_resource_quota(struct reader *in, const struct value *value, void *out)
{
    struct flavor_resource_quota *quota = out;
    quota->borrowing_limit = quota->lending_limit = QUOTA_UNLIMITED;
    return read_fields(in, value, resource_quota_fields, quota);
}

static bool check_length(struct reader *in, const struct value *list, uint32_t min, uint32_t max)
{
    return reader_expect(in, list, VALUE_LIST) &&
           ((list->length >= min && list->length <= max) ||
            reader_fail(in, list, "must have %u to %u items, got %u", min, max, list->length));
}

static bool read_resource_quotas(struct reader *in, const struct value *list, void *out)
{
    return check_length(in, list, 1, MAX_GROUP_RESOURCES) &&
           read_list(in, list, read_resource_quota, sizeof(struct flavor_resource_quota), out);
}

static const struct field flavor_quota_fields[] = {
    REQUIRED("name", read_dns_subdomain, struct flavor_quota, name, REDACT(NAME)),
    REQUIRED("resources", read_resource_quotas, struct flavor_quota, resources,
             CHILDREN(resource_quota_fields)),
    {0},
};

static bool read_flavor_quota(struct reader *in, const struct value *value, void *out)
{
    return read_fields(in, value, flavor_quota_fields, out);
}

static bool read_flavor_quotas(struct reader *in, const struct value *list, void *out)
{
    return check_length(in, list, 1, MAX_GROUP_FLAVORS) &&
           read_list(in, list, read_flavor_quota, sizeof(struct flavor_quota), out);
}

static bool read_covered_resources(struct reader *in, const struct value *list, void *out)
{
    return check_length(in, list, 1, MAX_GROUP_RESOURCES) && read_symbols(in, list, out);
}

const struct field resource_group_fields[] = {
    REQUIRED("coveredResources", read_covered_resources, struct resource_group, covered_resources,
             REDACT(NONE)),
    REQUIRED("flavors", read_flavor_quotas, struct resource_group, flavors,
             CHILDREN(flavor_quota_fields)),
    {0},
};

static bool lists_covered_resources(const struct flavor_quota *flavor,
                                    const struct symbols *covered)
{
    if (flavor->resources->count != covered->count)
        return false;
    for (size_t i = 0; i < covered->count; i++)
        if (flavor->resources->items[i].name != covered->items[i])
            return false;
    return true;
}

static bool read_resource_group(struct reader *in, const struct value *value, void *out)
{
    struct resource_group *group = out;
    if (!read_fields(in, value, resource_group_fields, group))
        return false;
    const struct value *flavors = value_find(value, "flavors");
    for (uint32_t i = 0; i < flavors->length; i++)
        if (!lists_covered_resources(&group->flavors->items[i], group->covered_resources))
            return reader_fail_field(in, &flavors->children[i], "resources",
                                     "must list the coveredResources, in the same order");
    return true;
}

/* Adds `name` to the set `names` of `category`. Fails at `at` if it is there already. */
static bool check_unique(struct reader *in, const struct value *at, struct map *names,
                         const char *category, symbol_t name)
{
    if (map_get(names, category, name))
        return reader_fail(in, at, "the %s '%s' is listed twice", category, name);
    map_put(names, category, name, names);
    return true;
}

bool read_resource_groups(struct reader *in, const struct value *list, void *out)
{
    if (!check_length(in, list, 0, MAX_RESOURCE_GROUPS) ||
        !read_list(in, list, read_resource_group, sizeof(struct resource_group), out))
        return false;
    const struct resource_groups *groups = *(const struct resource_groups **)out;
    struct map names = {0};
    bool ok = true;
    EACH (group, groups) {
        const struct value *at = &list->children[group - groups->items];
        EACH (resource, group->covered_resources)
            ok = ok && check_unique(in, at, &names, "resource", *resource);
        EACH (flavor, group->flavors)
            ok = ok && check_unique(in, at, &names, "flavor", flavor->name);
    }
    map_free(&names);
    return ok;
}

/* A weight may be finer than the thousandths of a quantity. */
static bool read_weight(struct reader *in, const struct value *value, void *out)
{
    int64_t milli = 0;
    if (!read_quantity(in, value, &milli))
        return false;
    char *suffix;
    double number = strtod(value->text, &suffix);
    if (!*suffix)
        *(double *)out = number;
    else if (*suffix == 'n' || *suffix == 'u')
        *(double *)out = number * (*suffix == 'n' ? 1e-9 : 1e-6);
    else
        *(double *)out = (double)milli / (double)MILLI;
    return true;
}

const struct field fair_sharing_fields[] = {
    OPTIONAL("weight", read_weight, struct cohort_object, quota.weight, REDACT(NONE)),
    {0},
};

static void check_limits(struct reader *in, const struct value *at, const struct quota_spec *spec,
                         const struct flavor_quota *flavor, bool is_leaf)
{
    EACH (quota, flavor->resources) {
        if (!spec->cohort &&
            (quota->borrowing_limit != QUOTA_UNLIMITED || quota->lending_limit != QUOTA_UNLIMITED))
            reader_fail_untrusted(in, at,
                                  "%s in flavor %s: a borrowingLimit or lendingLimit needs %s",
                                  quota->name, flavor->name, is_leaf ? "a cohort" : "a parentName");
        else if (is_leaf && quota->lending_limit > quota->nominal)
            reader_fail_untrusted(in, at,
                                  "%s in flavor %s: the lendingLimit exceeds the nominalQuota",
                                  quota->name, flavor->name);
    }
}

bool read_quota_object(struct reader *in, const struct value *root, struct object *meta,
                       struct quota_spec *spec)
{
    spec->weight = 1;
    if (!read_fields(in, root, kind_get_loader(meta->kind)->fields, meta))
        return false;
    EACH (group, spec->groups)
        EACH (flavor, group->flavors)
            check_limits(in, value_find(value_find(root, "spec"), "resourceGroups"), spec, flavor,
                         meta->kind == KIND_CLUSTER_QUEUE);
    return true;
}
