/* ResourceQuotas. */
#include "sim/load/kinds/kinds.h"

enum {
    MAX_SCOPES = 100,
};

static bool check_quota_name(struct reader *in, const struct value *entry)
{
    static const char standard[] =
        "cpu memory ephemeral-storage pods requests.cpu requests.memory requests.storage "
        "requests.ephemeral-storage limits.cpu limits.memory limits.ephemeral-storage storage "
        "services services.nodeports services.loadbalancers replicationcontrollers "
        "resourcequotas secrets configmaps persistentvolumeclaims";
    if (strchr(entry->key, '/') || strstr(entry->key, "hugepages-") ||
        word_list_contains(entry->key, standard))
        return true;
    struct suggestion suggestion = {.word = entry->key};
    suggestion_add_candidates(&suggestion, standard);
    return reader_fail_unknown(in, entry, "not a standard resource for a quota", &suggestion);
}

/* Only the pod-related entries of a quota are modelled. */
static bool is_unenforced_quota(const char *name)
{
    return strstr(name, "requests.storage") || strstr(name, "persistentvolumeclaims") ||
           strstr(name, "replicationcontrollers") || strstr(name, "resource.k8s.io") ||
           strstr(name, "deviceclass.resource.kubernetes.io/") ||
           (strstr(name, "count/") && (strstr(name, ".apps") || strstr(name, ".batch")));
}

static bool read_hard(struct reader *in, const struct value *value, void *out)
{
    if (!read_amounts(in, value, out))
        return false;
    bool ok = true;
    EACH_CHILD (entry, value) {
        ok &= in->trusted || check_quota_name(in, entry);
        if (is_unenforced_quota(entry->key))
            reader_add_caveat(in, CAVEAT_NOT_MODELLED, entry,
                              "quotas on claims and on numbers of workloads are not enforced");
    }
    return ok;
}

static bool read_scope_name(struct reader *in, const struct value *value, void *out)
{
    static const char *const names[] = {
        "Terminating",
        "NotTerminating",
        "BestEffort",
        "NotBestEffort",
        "PriorityClass",
        "CrossNamespacePodAffinity",
        "VolumeAttributesClass",
        NULL,
    };
    int index;
    return (in->trusted || read_choice(in, value, names, &index)) && read_symbol(in, value, out);
}

static bool read_scope_operator(struct reader *in, const struct value *value, void *out)
{
    static const char *const names[] = {"In", "NotIn", "Exists", "DoesNotExist", NULL};
    return read_choice(in, value, names, out);
}

static const struct field scope_fields[] = {
    REQUIRED("scopeName", read_scope_name, struct requirement, key, REDACT(NONE)),
    REQUIRED("operator", read_scope_operator, struct requirement, op, REDACT(NONE)),
    OPTIONAL("values", read_symbols, struct requirement, values, REDACT(NAME)),
    {0},
};

/* Appends each item of `list`, a scope name if `bare` or else an expression, to the selector at
 * `out`. */
static bool add_scopes(struct reader *in, const struct value *list, bool bare, void *out)
{
    const struct selector **scopes = out;
    if (!reader_expect(in, list, VALUE_LIST))
        return false;
    if (list->length > MAX_SCOPES)
        return reader_fail(in, list, "exceeds the limit of %d entries", MAX_SCOPES);
    EACH_CHILD (item, list) {
        struct requirement scope = {.op = OPERATOR_EXISTS};
        if (bare ? !read_scope_name(in, item, &scope.key)
                 : !read_fields(in, item, scope_fields, &scope))
            return false;
        if ((scope.op <= OPERATOR_NOT_IN) != (scope.values != NULL))
            return reader_fail_field(in, item, "values",
                                     "required for In and NotIn, and not allowed otherwise");
        *scopes = intern_list_append(in->interner, *scopes, &scope, sizeof scope);
    }
    return true;
}

static bool read_scopes(struct reader *in, const struct value *value, void *out)
{
    return add_scopes(in, value, true, out);
}

static bool read_scope_expressions(struct reader *in, const struct value *value, void *out)
{
    return add_scopes(in, value, false, out);
}

static const struct field selector_fields[] = {
    OPTIONAL("matchExpressions", read_scope_expressions, struct resource_quota_object, scopes,
             CHILDREN(scope_fields)),
    {0},
};

static const struct field spec_fields[] = {
    OPTIONAL("hard", read_hard, struct resource_quota_object, hard, REDACT(NONE)),
    OPTIONAL("scopes", read_scopes, struct resource_quota_object, scopes, REDACT(NONE)),
    NESTED("scopeSelector", selector_fields),
    {0},
};

static const struct field status_fields[] = {
    OPTIONAL("used", read_amounts, struct resource_quota_object, used, REDACT(NONE)),
    ACCEPTED("hard"),
    {0},
};

static const struct field quota_fields[] = {
    OBJECT_FIELDS,
    NESTED("spec", spec_fields),
    NESTED("status", status_fields),
    {0},
};

const struct kind_loader resource_quota_loader = {
    .fields = quota_fields,
    .size = sizeof(struct resource_quota_object),
};
