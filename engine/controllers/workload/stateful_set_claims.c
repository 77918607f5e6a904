#include "engine/controllers/workload/stateful_set_claims.h"

static void ensure_claim(struct controller *self, const struct claim_template *template,
                         symbol_t name)
{
    struct interner *interner = get_interner(self);
    if (apiserver_find_object(get_api(self), KIND_CLAIM, self->namespace, name))
        return;
    struct claim_object *claim = claim_from_template(interner, template, self->namespace, name);
    EACH (label, self->object->stateful.claim_labels)
        claim->meta.labels = labels_with(interner, claim->meta.labels, label->key, label->value);
    claim->meta.at = get_now(self);
    apiserver_apply_object(get_api(self), &claim->meta);
}

void stateful_set_create_claims(struct controller *self, struct pod_object *pod)
{
    EACH (template, self->object->stateful.claims) {
        symbol_t name = join_name(self, template->name, pod->meta.name);
        pod->spec.volumes =
            pod_volumes_with_claim(get_interner(self), pod->spec.volumes, template->name, name);
        ensure_claim(self, template, name);
    }
}

void stateful_set_recreate_deleted_claims(struct controller *self, const struct pod *pod)
{
    EACH (template, self->object->stateful.claims) {
        symbol_t name = join_name(self, template->name, pod_name(pod));
        if (apiserver_has_seen_object(get_api(self), KIND_CLAIM, self->namespace, name))
            ensure_claim(self, template, name);
    }
}

void stateful_set_delete_claims(struct controller *self, symbol_t pod)
{
    EACH (template, self->object->stateful.claims) {
        symbol_t name = join_name(self, template->name, pod);
        const struct object *claim =
            apiserver_find_object(get_api(self), KIND_CLAIM, self->namespace, name);
        if (claim)
            apiserver_delete_object(get_api(self), claim);
    }
}
