/* Stands in for a controller of an unmodelled kind: it replaces each lost pod with a copy. */
#include "engine/controllers/workload/controller.h"

struct pod_copier {
    struct controller base;
    VECTOR(const struct pod_object *) lost_pods;
};

/* A pod that names its node in matchFields belongs to a per-node controller. */
static bool is_per_node(const struct pod_object *pod)
{
    EACH (term, pod->spec.rules->required_nodes)
        if (term->fields)
            return true;
    return false;
}

void pod_copier_start(struct controller *self)
{
    const struct pod_object *pod = self->owned_pods.items[0]->pod->object;
    if (is_per_node(pod))
        return;
    struct workload_object *object =
        ARENA_NEW(interner_get_arena(get_interner(self)), struct workload_object);
    object->meta = (struct object){.name = self->identity->name, .namespace = self->namespace};
    object->template = (struct pod_object){.meta = pod->meta, .spec = pod->spec, .duration = NEVER};
    object->replicas = self->replicas = controller_count_active(self);
    self->object = self->original = object;
    controller_publish_scale(self);
}

/* A pod with volumes is replaced once it has ended, as in a StatefulSet; any other as soon as it
 * terminates, as in a ReplicaSet. */
static void on_stage_changed(struct controller *self, struct owned_pod *owned, enum stage before)
{
    const struct pod *pod = owned->pod;
    bool is_lost =
        pod->spec.volumes ? owned->stage == STAGE_ENDED : owned->stage >= STAGE_TERMINATING;
    if (!is_lost || before == STAGE_NONE || owned->accounted || pod->object->meta.deleting ||
        pod->status == POD_COMPLETED || pod->status == POD_FAILED)
        return;
    owned->accounted = true;
    VECTOR_PUSH(&((struct pod_copier *)self)->lost_pods, pod->object);
}

static void create_copies(struct controller *self)
{
    struct pod_copier *copier = (struct pod_copier *)self;
    bool has_namespace =
        apiserver_find_object(get_api(self), KIND_NAMESPACE, NULL, self->namespace);
    while (has_namespace && copier->lost_pods.count && controller_can_create(self)) {
        const struct pod_object *lost = copier->lost_pods.items[copier->lost_pods.count - 1];
        struct pod_object *copy = controller_build_pod(self);
        *copy =
            (struct pod_object){.meta = lost->meta, .spec = lost->spec, .duration = lost->duration};
        copy->meta.name = controller_generate_name(self, NO_INDEX);
        copy->meta.at = get_now(self);
        copier->lost_pods.count -= controller_create_pod(self, copy, NO_INDEX, 0);
    }
}

static void free_state(struct controller *self)
{
    VECTOR_FREE(&((struct pod_copier *)self)->lost_pods);
}

const struct controller_type pod_copier_type = {
    .size = sizeof(struct pod_copier),
    .on_stage_changed = on_stage_changed,
    .sync = create_copies,
    .free_state = free_state,
};
