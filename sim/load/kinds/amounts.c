/* Resource lists, and validation of requests against limits. */
#include "engine/model/quantity.h"
#include "engine/model/validation.h"
#include "sim/load/kinds/pod_internal.h"
#include "sim/load/suggestion.h"

#define CONTAINER_RESOURCES "cpu memory ephemeral-storage"

/* Validates one entry of a resource list in a manifest. */
typedef bool amount_check(struct reader *in, const struct value *entry, struct amount amount);

static bool check_any_amount(struct reader *in, const struct value *entry, struct amount amount)
{
    if (amount.name == resource_memory && amount.milli % MILLI && strchr(entry->text, 'm'))
        reader_note_once(in, entry, "m means thousandths of a byte; mebibytes are written Mi");
    if (resource_is_compute(amount.name))
        return true;
    const char *error = validate_qualified_name(amount.name);
    if (error)
        return reader_fail(in, entry, "bad resource name: %s", error);
    if (amount.milli % MILLI && amount.milli != INT64_MAX &&
        (amount.name == resource_pods || resource_is_extended(amount.name)))
        return reader_reject(in, entry, "must be an integer");
    return true;
}

/* Fails if the key of `entry` is a misspelling of one of `names`. "gpu" is not taken for "cpu". */
static bool check_not_misspelled(struct reader *in, const struct value *entry, const char *names)
{
    struct suggestion suggestion = {.word = entry->key};
    if (entry->key && strcasecmp(entry->key, "gpu") != 0)
        suggestion_add_candidates(&suggestion, names);
    return !suggestion.best ||
           reader_fail_unknown(in, entry, "not a standard resource", &suggestion);
}

static bool check_huge_pages(struct reader *in, const struct value *entry, struct amount amount)
{
    int64_t page = 0;
    if (quantity_parse(strchr(amount.name, '-') + 1, &page) || page <= 0 || page % MILLI)
        return reader_fail(in, entry, "expected a page size, as in hugepages-2Mi");
    return quantity_round_up(amount.milli) % (page / MILLI) == 0 ||
           reader_reject(in, entry, "must be a multiple of the page size");
}

static bool check_container_amount(struct reader *in, const struct value *entry,
                                   struct amount amount)
{
    if (!check_any_amount(in, entry, amount))
        return false;
    if (resource_is_compute(amount.name))
        return true;
    if (strchr(amount.name, '/'))
        return resource_is_scalar(amount.name) ||
               reader_fail(in, entry, "not a valid name for an extended resource");
    if (resource_is_huge_pages(amount.name))
        return check_huge_pages(in, entry, amount);
    return check_not_misspelled(in, entry, CONTAINER_RESOURCES) &&
           reader_fail(in, entry,
                       "not a standard resource; others need a domain, as in nvidia.com/gpu");
}

/* The API server accepts any name here, but a misspelled one would leave the node without the
 * resource. */
static bool check_node_amount(struct reader *in, const struct value *entry, struct amount amount)
{
    if (!check_any_amount(in, entry, amount))
        return false;
    return resource_is_compute(amount.name) || amount.name == resource_pods ||
           check_not_misspelled(in, entry, CONTAINER_RESOURCES " pods");
}

static bool read_checked_amounts(struct reader *in, const struct value *value, amount_check *check,
                                 const struct amounts **out)
{
    if (!reader_expect(in, value, VALUE_MAP))
        return false;
    struct amount *items = reader_alloc_scratch(in, value->length, sizeof *items);
    bool ok = true;
    for (uint32_t i = 0; i < value->length; i++) {
        const struct value *entry = &value->children[i];
        items[i].name = intern_string(in->interner, entry->key);
        ok &= (entry->type == VALUE_NULL || read_quantity(in, entry, &items[i].milli)) &&
              (in->trusted || check(in, entry, items[i]));
    }
    *out = amounts_make(in->interner, items, value->length);
    return ok;
}

bool read_amounts(struct reader *in, const struct value *value, void *out)
{
    return read_checked_amounts(in, value, check_any_amount, out);
}

bool read_container_amounts(struct reader *in, const struct value *value, void *out)
{
    return read_checked_amounts(in, value, check_container_amount, out);
}

bool read_node_amounts(struct reader *in, const struct value *value, void *out)
{
    static const char limit_prefix[] = "attachable-volumes-csi-";
    EACH_CHILD (entry, value)
        if (entry->key && strncmp(entry->key, limit_prefix, strlen(limit_prefix)) == 0 &&
            reader_is_enabled(in, FEATURE_GATE(legacy_volume_limits)))
            reader_add_caveat(in, CAVEAT_NOT_MODELLED, entry,
                              "this volume limit is ignored; only those of a CSINode apply");
    return read_checked_amounts(in, value, check_node_amount, out);
}

static bool check_request(struct reader *in, const struct value *value,
                          const struct amount *request, const struct amounts *limits)
{
    const struct amount *limit = amounts_find(limits, request->name);
    if (limit && limit->milli == request->milli)
        return true;
    bool overcommits =
        resource_is_compute(request->name) || strstr(request->name, "kubernetes.io/");
    if (overcommits && (!limit || limit->milli > request->milli))
        return true;
    const struct value *entry = value_find(value_find(value, "requests"), request->name);
    if (!limit)
        return reader_fail(in, entry, "needs an equal limit, as it cannot be overcommitted");
    return reader_fail(in, entry, "must be %s the limit of %.40s, got %.40s",
                       overcommits ? "at most" : "equal to",
                       value_find(value_find(value, "limits"), request->name)->text, entry->text);
}

static const struct field claim_reference_fields[] = {KEPT("name", REDACT(NAME)), {0}};

const struct field requirements_fields[] = {
    OPTIONAL("requests", read_container_amounts, struct requirements, requests, REDACT(NONE)),
    OPTIONAL("limits", read_container_amounts, struct requirements, limits, REDACT(NONE)),
    KEPT("claims", CHILDREN(claim_reference_fields)),
    {0},
};

bool read_requirements(struct reader *in, const struct value *value, void *out)
{
    struct requirements *requirements = out;
    if (!read_fields(in, value, requirements_fields, requirements))
        return false;
    bool ok = true;
    EACH (request, requirements->requests)
        ok &= in->trusted || check_request(in, value, request, requirements->limits);
    return ok;
}
