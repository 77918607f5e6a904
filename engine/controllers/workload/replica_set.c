/* A ReplicaSet or ReplicationController maintains a number of active pods: a pending pod is never
 * replaced, and a terminating one is replaced immediately. Upstream: controller/replicaset. */
#include "engine/controllers/workload/replica_set.h"

#include "engine/controllers/workload/controller.h"

struct replica_set {
    struct controller controller;
    int32_t created_count; /* in the earlier batches of the current slow start */
};

void replica_sets_enable_slow_start(struct apiserver *api)
{
    workloads_get(api)->uses_slow_start = true;
}

static void sync_replica_set(struct controller *self)
{
    struct replica_set *set = CONTAINER_OF(self, struct replica_set, controller);
    int32_t missing = self->replicas - controller_count_active(self);
    if (missing < 0)
        controller_delete_excess_pods(self, -missing);
    int32_t batch_size =
        self->workloads->uses_slow_start ? MIN(missing, set->created_count + 1) : missing;
    int32_t count = 0;
    for (; count < batch_size && controller_can_create(self); count++) {
        struct pod_object *pod = controller_build_pod(self);
        pod->meta.name = controller_generate_name(self, NO_INDEX);
        controller_create_pod(self, pod, NO_INDEX, self->revision);
    }
    bool has_next_batch = count == batch_size && count < missing;
    set->created_count = has_next_batch ? set->created_count + count : 0;
    if (has_next_batch)
        controller_enqueue(self);
}

const struct controller_type replica_set_type = {
    .size = sizeof(struct replica_set),
    .sync = sync_replica_set,
};
