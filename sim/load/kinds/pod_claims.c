/* A pod's references to resource claims, in its spec and in its status. */
#include "sim/load/kinds/dra.h"
#include "sim/load/kinds/pod_internal.h"

const struct field pod_claim_fields[] = {
    REQUIRED("name", read_dns_label, struct pod_claim_ref, name, REDACT(NAME)),
    OPTIONAL("resourceClaimName", read_dns_subdomain, struct pod_claim_ref, claim_name,
             REDACT(NAME)),
    OPTIONAL("resourceClaimTemplateName", read_dns_subdomain, struct pod_claim_ref, template_name,
             REDACT(NAME)),
    {0},
};

static bool read_claim_status(struct reader *in, const struct value *value, void *out)
{
    return read_fields(in, value, pod_claim_fields, out);
}

static bool read_claim_ref(struct reader *in, const struct value *value, void *out)
{
    const struct pod_claim_ref *ref = out;
    return read_fields(in, value, pod_claim_fields, out) &&
           (!ref->claim_name != !ref->template_name ||
            reader_fail(in, value,
                        "expected exactly one of resourceClaimName and resourceClaimTemplateName"));
}

bool read_pod_claims(struct reader *in, const struct value *value, void *out)
{
    return check_entry_limit(in, value, MAX_CLAIMS_PER_POD) &&
           read_list(in, value, read_claim_ref, sizeof(struct pod_claim_ref), out) &&
           check_unique_names(in, value);
}

bool read_pod_claim_statuses(struct reader *in, const struct value *value, void *out)
{
    return read_list(in, value, read_claim_status, sizeof(struct pod_claim_ref), out);
}

const struct field extended_claim_status_fields[] = {
    OPTIONAL("resourceClaimName", read_symbol, struct pod_history, extended_claim, REDACT(NAME)),
    ACCEPTED("requestMappings"),
    {0},
};
