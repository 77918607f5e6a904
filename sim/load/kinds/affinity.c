/* A pod's affinities and topology spread constraints. */
#include "engine/model/deferred_labels.h"
#include "sim/load/kinds/pod_internal.h"

#define REQUIRED_TERMS "requiredDuringSchedulingIgnoredDuringExecution"
#define PREFERRED_TERMS "preferredDuringSchedulingIgnoredDuringExecution"

static bool read_label_keys(struct reader *in, const struct value *value, void *out)
{
    if (!read_list(in, value, read_qualified_name, sizeof(symbol_t), out))
        return false;
    const struct symbols *keys = *(const struct symbols **)out;
    EACH (key, keys)
        deferred_labels_exclude_key(in->interner, *key);
    return true;
}

static bool read_namespaces(struct reader *in, const struct value *value, void *out)
{
    return read_list(in, value, read_dns_label, sizeof(symbol_t), out);
}

static bool check_label_keys(struct reader *in, const struct value *term, const char *field,
                             const struct symbols *keys, const struct selector *selector)
{
    return !keys || selector ||
           reader_fail_field(in, term, field, "must not be given without a labelSelector");
}

static const struct field term_fields[] = {
    OPTIONAL("labelSelector", read_selector, struct pod_term, selector,
             CHILDREN(label_selector_fields)),
    OPTIONAL("namespaces", read_namespaces, struct pod_term, namespaces, REDACT(NAME)),
    OPTIONAL("namespaceSelector", read_selector, struct pod_term, namespace_selector,
             CHILDREN(label_selector_fields)),
    REQUIRED("topologyKey", read_qualified_name, struct pod_term, topology_key, REDACT(KEY)),
    OPTIONAL("matchLabelKeys", read_label_keys, struct pod_term, match_label_keys, REDACT(KEY)),
    OPTIONAL("mismatchLabelKeys", read_label_keys, struct pod_term, mismatch_label_keys,
             REDACT(KEY)),
    {0},
};

static bool check_term(struct reader *in, const struct value *value, const struct pod_term *term)
{
    EACH (key, term->match_label_keys)
        if (symbols_contain(term->mismatch_label_keys, *key))
            return reader_fail_field(in, value, "matchLabelKeys",
                                     "'%s' is among the mismatchLabelKeys too", *key);
    return check_label_keys(in, value, "matchLabelKeys", term->match_label_keys, term->selector) &&
           check_label_keys(in, value, "mismatchLabelKeys", term->mismatch_label_keys,
                            term->selector);
}

static bool read_term(struct reader *in, const struct value *value, void *out)
{
    return read_fields(in, value, term_fields, out) && (in->trusted || check_term(in, value, out));
}

static const struct field weighted_term_fields[] = {
    REQUIRED("weight", read_weight, struct pod_term, weight),
    CUSTOM("podAffinityTerm", read_term, IS_REQUIRED, CHILDREN(term_fields)),
    {0},
};

static bool read_weighted_term(struct reader *in, const struct value *value, void *out)
{
    return read_fields(in, value, weighted_term_fields, out);
}

static bool read_required(struct reader *in, const struct value *value, void *out)
{
    return read_list(in, value, read_term, sizeof(struct pod_term), out);
}

static bool read_preferred(struct reader *in, const struct value *value, void *out)
{
    return read_list(in, value, read_weighted_term, sizeof(struct pod_term), out);
}

static const struct field node_affinity_fields[] = {
    OPTIONAL(REQUIRED_TERMS, read_node_selector, struct pod_rules, required_nodes,
             CHILDREN(node_selector_fields)),
    OPTIONAL(PREFERRED_TERMS, read_node_preferences, struct pod_rules, preferred_nodes,
             CHILDREN(node_preference_fields)),
    {0},
};

static const struct field pod_affinity_fields[] = {
    OPTIONAL(REQUIRED_TERMS, read_required, struct pod_rules, terms[TERMS_REQUIRED_AFFINITY],
             CHILDREN(term_fields)),
    OPTIONAL(PREFERRED_TERMS, read_preferred, struct pod_rules, terms[TERMS_PREFERRED_AFFINITY],
             CHILDREN(weighted_term_fields)),
    {0},
};

static const struct field anti_affinity_fields[] = {
    OPTIONAL(REQUIRED_TERMS, read_required, struct pod_rules, terms[TERMS_REQUIRED_ANTI_AFFINITY],
             CHILDREN(term_fields)),
    OPTIONAL(PREFERRED_TERMS, read_preferred, struct pod_rules,
             terms[TERMS_PREFERRED_ANTI_AFFINITY], CHILDREN(weighted_term_fields)),
    {0},
};

const struct field affinity_fields[] = {
    NESTED("nodeAffinity", node_affinity_fields),
    NESTED("podAffinity", pod_affinity_fields),
    NESTED("podAntiAffinity", anti_affinity_fields),
    {0},
};

bool read_affinity(struct reader *in, const struct value *value, void *out)
{
    return read_fields(in, value, affinity_fields, out);
}

static bool read_positive(struct reader *in, const struct value *value, void *out)
{
    return read_int32_between(in, value, 1, INT32_MAX, out);
}

static bool read_min_domains(struct reader *in, const struct value *value, void *out)
{
    return (in->trusted ? read_int32 : read_positive)(in, value, out);
}

/* The API server only requires a constraint's topologyKey to be non-empty. */
static bool read_spread_key(struct reader *in, const struct value *value, void *out)
{
    return read_symbol(in, value, out) && (value->length || reader_fail(in, value, "required"));
}

static bool read_is_soft(struct reader *in, const struct value *value, void *out)
{
    return read_either(in, value, "DoNotSchedule", "ScheduleAnyway", out);
}

static bool read_is_ignored(struct reader *in, const struct value *value, void *out)
{
    return read_either(in, value, "Honor", "Ignore", out);
}

static bool read_is_honored(struct reader *in, const struct value *value, void *out)
{
    return read_either(in, value, "Ignore", "Honor", out);
}

const struct field spread_constraint_fields[] = {
    REQUIRED("maxSkew", read_positive, struct spread_constraint, max_skew),
    REQUIRED("topologyKey", read_spread_key, struct spread_constraint, topology_key, REDACT(KEY)),
    REQUIRED("whenUnsatisfiable", read_is_soft, struct spread_constraint, soft, REDACT(NONE)),
    OPTIONAL("labelSelector", read_selector, struct spread_constraint, selector,
             CHILDREN(label_selector_fields)),
    OPTIONAL("minDomains", read_min_domains, struct spread_constraint, min_domains),
    OPTIONAL("nodeAffinityPolicy", read_is_ignored, struct spread_constraint, ignore_affinity,
             REDACT(NONE)),
    OPTIONAL("nodeTaintsPolicy", read_is_honored, struct spread_constraint, honor_taints,
             REDACT(NONE)),
    OPTIONAL("matchLabelKeys", read_label_keys, struct spread_constraint, match_label_keys,
             REDACT(KEY)),
    {0},
};

bool read_spread_constraint(struct reader *in, const struct value *value, void *out)
{
    struct spread_constraint *constraint = out;
    if (!read_fields(in, value, spread_constraint_fields, constraint))
        return false;
    if (in->trusted)
        return true;
    if (constraint->min_domains && constraint->soft)
        return reader_fail_field(in, value, "minDomains", "needs whenUnsatisfiable DoNotSchedule");
    return check_label_keys(in, value, "matchLabelKeys", constraint->match_label_keys,
                            constraint->selector);
}

bool read_spread_constraints(struct reader *in, const struct value *value, void *out)
{
    if (!read_list(in, value, read_spread_constraint, sizeof(struct spread_constraint), out))
        return false;
    const struct spread_constraints *all = *(const struct spread_constraints **)out;
    EACH (later, all)
        for (const struct spread_constraint *earlier = all->items; earlier < later; earlier++)
            if (earlier->topology_key == later->topology_key && earlier->soft == later->soft)
                return reader_fail_untrusted(
                    in, &value->children[later - all->items],
                    "repeats a topologyKey with the same whenUnsatisfiable");
    return true;
}

static symbol_t find_shared_key(const struct selector *selector, const struct symbols *keys,
                                const struct labels *labels)
{
    EACH (key, keys)
        EACH (requirement, selector)
            if (requirement->key == *key && labels_get(labels, *key))
                return *key;
    return NULL;
}

symbol_t find_duplicate_match_key(const struct pod_rules *rules, const struct labels *labels)
{
    symbol_t key = NULL;
    for (int list = 0; list < TERM_LIST_COUNT; list++)
        EACH (term, rules->terms[list])
            key = key ? key : find_shared_key(term->selector, term->match_label_keys, labels);
    EACH (constraint, rules->spread)
        key =
            key ? key : find_shared_key(constraint->selector, constraint->match_label_keys, labels);
    return key;
}
