/* The workload registry: existence, ownership, and the sync queue. */
#include "engine/base/random.h"
#include "engine/controllers/workload/controller.h"

/* An owner that is no workload, such as a Node, never exists, so it is never synced. */
static const struct controller_type unmodelled_type = {.size = sizeof(struct controller)};

static const struct controller_type *const types[KIND_COUNT] = {
    [KIND_OTHER] = &pod_copier_type,
    [KIND_DEPLOYMENT] = &deployment_type,
    [KIND_ROLLOUT] = &deployment_type,
    [KIND_REPLICA_SET] = &replica_set_type,
    [KIND_REPLICATION_CONTROLLER] = &replica_set_type,
    [KIND_STATEFUL_SET] = &stateful_set_type,
    [KIND_DAEMON_SET] = &daemon_set_type,
    [KIND_JOB] = &job_type,
    [KIND_CRON_JOB] = &cron_job_type,
};

/* Syncing */

void controller_enqueue(struct controller *self)
{
    if (self->dirty || !self->object)
        return;
    self->dirty = true;
    VECTOR_PUSH(&self->workloads->dirty, self);
}

static void on_resync_timer(struct apiserver *api, struct timer *timer)
{
    (void)api;
    controller_enqueue(CONTAINER_OF(timer, struct controller, resync_timer));
}

void controller_schedule_resync(struct controller *self, int64_t at)
{
    if (!self->resync_timer.armed || self->resync_timer.at != at)
        timer_set(get_api(self), &self->resync_timer, TIMER_REACTION, at);
}

/* Returns the replicas for a manifest without `replicas`, applied over a dump that has its pods but
 * not the workload. */
static int32_t count_live_replicas(const struct controller *self)
{
    int64_t count = controller_count_active(self);
    EACH_IN (child, &self->children)
        count += MAX((*child)->replicas, 0);
    return count ? (int32_t)MIN(count, INT32_MAX) : 1;
}

static void replace_job(struct controller *self);

/* The replicas of a Job or CronJob are no scale. */
void controller_publish_scale(const struct controller *self)
{
    if (self->type != &job_type && self->type != &cron_job_type)
        apiserver_bump_scale_version(get_api(self));
}

void controller_sync(struct controller *self)
{
    if (self->object && self->replacement)
        replace_job(self);
    if (!self->object || self->object->meta.deleting)
        return;
    if (self->replicas == COUNT_UNSET)
        self->replicas = count_live_replicas(self);
    self->type->sync(self);
}

void workloads_reconcile(struct workloads *workloads)
{
    if (workloads->missing_owners.count || workloads->has_new_adopters)
        adoption_reconcile(workloads);
    evidence_reconcile(workloads);
    /* The queue grows during the iteration. */
    for (uint32_t i = 0; i < workloads->dirty.count; i++) {
        struct controller *self = workloads->dirty.items[i];
        self->dirty = false;
        controller_sync(self);
    }
    workloads->dirty.count = 0;
    job_reuse_release_retired(workloads);
    if (!workloads->has_checked_status)
        workloads_check_dumped_status(workloads);
    workloads->has_checked_status = true;
}

/* Applying and deleting */

static const struct owner *intern_identity(struct interner *interner, enum kind kind, symbol_t name)
{
    struct owner owner = {intern_string(interner, kind_descriptors[kind].name), name, kind, 0};
    return intern_struct(interner, &owner, sizeof owner);
}

static struct controller *allocate_controller(struct workloads *workloads,
                                              const struct controller_type *type)
{
    if (type == &job_type && workloads->reusable[REUSABLE_JOB].blocks.count)
        return memset(reusable_memory_allocate(workloads, REUSABLE_JOB, type->size), 0, type->size);
    struct controller *self =
        arena_alloc_zeroed(interner_get_arena(workloads->api->interner), type->size);
    VECTOR_PUSH(&workloads->in_order, self);
    return self;
}

void controller_free_contents(struct controller *self)
{
    if (self->type->free_state)
        self->type->free_state(self);
    VECTOR_FREE(&self->children);
    VECTOR_FREE(&self->owned_pods);
    VECTOR_FREE(&self->finished_pods);
    VECTOR_FREE(&self->pod_ids);
    heap_free(&self->ranking);
    map_free(&self->pods_per_node);
}

struct controller *workloads_get_or_create(struct workloads *workloads, symbol_t namespace,
                                           const struct owner *owner)
{
    struct controller *self = map_get(&workloads->by_identity, namespace, owner);
    if (self)
        return self;
    const struct controller_type *type = types[owner->kind] ? types[owner->kind] : &unmodelled_type;
    self = allocate_controller(workloads, type);
    self->workloads = workloads;
    self->type = type;
    self->identity = owner;
    self->namespace = namespace;
    self->replicas = COUNT_UNSET;
    self->resync_timer.fire = on_resync_timer;
    map_put(&workloads->by_identity, namespace, owner, self);
    job_reuse_count_identity(self, +1);
    return self;
}

/* Only Deployment -> ReplicaSet and CronJob -> Job are linked, so ownership cannot form a cycle. */
static void attach_to_parent(struct controller *self)
{
    const struct owner *owner = self->object->meta.owner;
    enum kind kind = self->identity->kind;
    if (!owner)
        return;
    if (kind_is_workload(owner->kind) &&
        !(kind == KIND_REPLICA_SET && kind_owns_replica_sets(owner->kind)) &&
        !(kind == KIND_JOB && owner->kind == KIND_CRON_JOB))
        return;
    self->parent = workloads_get_or_create(self->workloads, self->namespace, owner);
    VECTOR_PUSH(&self->parent->children, self);
    EACH_IN (owned, &self->owned_pods)
        workloads_log_reassignment(self->workloads, (*owned)->pod);
}

void controller_detach(struct controller *self)
{
    if (!self->parent)
        return;
    VECTOR_REMOVE(&self->parent->children, self);
    controller_enqueue(self->parent);
}

/* Default spreading counts the pods that these kinds select. */
static void publish_selector(const struct controller *self, const struct selector *selector)
{
    enum kind kind = self->identity->kind;
    if (kind_has_replicas(kind) && !kind_owns_replica_sets(kind))
        apiserver_set_owner_selector(get_api(self), kind, self->namespace, self->identity->name,
                                     selector);
}

uint64_t compute_template_revision(const struct workload_object *object, symbol_t restarted_at)
{
    return hash_mix(object->fingerprint, restarted_at ? hash_string(restarted_at) : 0);
}

static void enqueue_with_parent(struct controller *self)
{
    controller_enqueue(self);
    if (self->parent)
        controller_enqueue(self->parent);
}

/* The API server rejects a new template for a started Job. A user who applies one expects it to
 * run, so it is treated as `kubectl replace --force`. */
static bool needs_replacement(const struct controller *self, const struct workload_object *object)
{
    return self->object && object->meta.kind == KIND_JOB && !self->object->job.suspended &&
           self->object->fingerprint != object->fingerprint;
}

struct controller *workloads_apply(struct workloads *workloads,
                                   const struct workload_object *object)
{
    const struct object *meta = &object->meta;
    const struct owner *identity =
        intern_identity(workloads->api->interner, meta->kind, meta->name);
    struct controller *self = workloads_get_or_create(workloads, meta->namespace, identity);
    self->replacement = needs_replacement(self, object) ? object : NULL;
    if (self->replacement) {
        controller_enqueue(self);
        return self;
    }

    const struct workload_object *before = self->object;
    self->object = object;
    if (object->replicas != COUNT_UNSET)
        self->replicas = object->replicas;
    if (object->restarted_at)
        self->restarted_at = object->restarted_at;
    self->revision = compute_template_revision(object, self->restarted_at);
    self->min_ready = object->min_ready;
    self->pod_template = NULL;
    backoff_clear(self);
    publish_selector(self, object->selector);
    if (!before) {
        self->original = object;
        map_put(&workloads->by_name[meta->kind], meta->namespace, meta->name, self);
        attach_to_parent(self);
    }
    controller_publish_scale(self);
    if (self->type->on_applied)
        self->type->on_applied(self, before);
    (before ? adoption_detect_rollbacks : adoption_claim_pods)(self);
    enqueue_with_parent(self);
    return self;
}

/* Deferred to a sync, by which time the dumped pods belong to the old Job. */
static void replace_job(struct controller *self)
{
    const struct object *meta = &self->replacement->meta;
    apiserver_report(get_api(self), &notice_replaced,
                     "Job %s/%s has a new template, so it restarts", meta->namespace, meta->name);
    controller_delete(self);
    apiserver_store_object(get_api(self), meta);
    workloads_apply(self->workloads, self->replacement);
}

struct workload_object *controller_build_child(struct controller *parent, enum kind kind,
                                               symbol_t name)
{
    struct workload_object *child =
        reusable_memory_allocate(parent->workloads, REUSABLE_WORKLOAD_OBJECT, sizeof *child);
    *child = *parent->object;
    child->meta = (struct object){
        .kind = kind,
        .name = name,
        .namespace = parent->namespace,
        .labels = child->template.meta.labels,
        .owner = parent->identity,
        .at = get_now(parent),
    };
    child->restarted_at = parent->restarted_at;
    child->history = (struct workload_history){0};
    return child;
}

struct controller *controller_add_child(struct controller *parent,
                                        const struct workload_object *object)
{
    apiserver_store_object(get_api(parent), &object->meta);
    return workloads_apply(parent->workloads, object);
}

/* The struct remains for the pods that refer to it; a new workload of the same name gets
 * another. */
void controller_delete(struct controller *self)
{
    if (self->type->on_deleted)
        self->type->on_deleted(self);
    apiserver_unstore_object(get_api(self), &self->object->meta);
    map_remove(&self->workloads->by_identity, self->namespace, self->identity);
    map_remove(&self->workloads->by_name[self->identity->kind], self->namespace,
               self->identity->name);
    job_reuse_count_identity(self, -1);
    self->object = NULL;
    controller_publish_scale(self);
    publish_selector(self, NULL);
    timer_cancel(&self->resync_timer);
    backoff_clear(self);
    controller_detach(self);
    while (self->children.count)
        controller_delete(self->children.items[0]);
    controller_delete_all_pods(self);
    EACH_IN (pod, &self->finished_pods)
        apiserver_delete_pod(get_api(self), *pod, POD_DELETED, 0, NULL);
    VECTOR_FREE(&self->finished_pods);
    job_reuse_retire(self);
}

void controller_scale(struct controller *self, int32_t replicas)
{
    self->replicas = replicas;
    controller_publish_scale(self);
    backoff_clear(self);
    enqueue_with_parent(self);
}

/* Queries */

struct controller *workloads_find(const struct workloads *workloads, enum kind kind,
                                  symbol_t namespace, symbol_t name)
{
    return map_get(&workloads->by_name[kind], namespace, name);
}

size_t workloads_get_count(const struct workloads *workloads)
{
    return workloads->in_order.count;
}

struct controller *workloads_get_at(const struct workloads *workloads, size_t index)
{
    return workloads->in_order.items[index];
}

const struct workload_object *controller_get_object(const struct controller *self)
{
    return self->object;
}

const struct controller *controller_get_root(const struct controller *self)
{
    return self->parent && self->parent->object ? self->parent : self;
}

symbol_t controller_describe(const struct controller *self)
{
    return apiserver_format_message(get_api(self), "%s %s/%s", self->identity->kind_name,
                                    self->namespace, self->identity->name);
}

int32_t controller_get_desired_count(const struct controller *self)
{
    if (self->object && self->type->get_desired_count)
        return self->type->get_desired_count(self);
    return self->replicas == COUNT_UNSET ? count_live_replicas(self) : self->replicas;
}

const struct pod_object *controller_get_sample_pod(struct controller *self)
{
    return controller_get_pod_template(self);
}

int32_t workloads_get_desired_count(const struct apiserver *api, const struct pod *pod)
{
    const struct controller *self = workloads_get_pod_record(workloads_get(api), pod).controller;
    return self ? controller_get_desired_count(controller_get_root(self)) : 0;
}
