/* Builds, names and creates pods from a workload's template. */
#include "engine/base/random.h"
#include "engine/controllers/workload/controller.h"
#include "engine/model/generated_name.h"

#include <stdio.h>

static symbol_t intern_name(struct controller *self)
{
    struct string_buffer *name = &self->workloads->name_buffer;
    return intern_string_sized(get_interner(self), string_buffer_get(name),
                               string_buffer_length(name));
}

symbol_t join_name(struct controller *self, const char *prefix, const char *suffix)
{
    struct string_buffer *name = &self->workloads->name_buffer;
    string_buffer_clear(name);
    string_buffer_append(name, prefix);
    string_buffer_append(name, "-");
    string_buffer_append(name, suffix);
    return intern_name(self);
}

symbol_t format_number(struct controller *self, int64_t number)
{
    string_buffer_clear(&self->workloads->name_buffer);
    string_buffer_append_integer(&self->workloads->name_buffer, number);
    return intern_name(self);
}

symbol_t format_revision(struct controller *self, uint64_t revision)
{
    return generated_name_intern_revision(get_interner(self), revision);
}

/* Returns the generateName of the pod with `index`, valid until the next name is built. The
 * workload's name is truncated so that the index is not. */
static const char *format_name_prefix(struct controller *self, int32_t index)
{
    struct string_buffer *prefix = &self->workloads->name_buffer;
    char digits[sizeof "-2147483648"] = "";
    if (index != NO_INDEX)
        (void)snprintf(digits, sizeof digits, "%d", index);
    size_t max_length = GENERATED_NAME_MAX_PREFIX_LENGTH - (*digits ? strlen(digits) + 2 : 0);
    string_buffer_clear(prefix);
    string_buffer_append_sized(prefix, self->identity->name,
                               strnlen(self->identity->name, max_length));
    string_buffer_append(prefix, "-");
    if (*digits) {
        string_buffer_append(prefix, digits);
        string_buffer_append(prefix, "-");
    }
    return string_buffer_get(prefix);
}

symbol_t controller_generate_name(struct controller *self, int32_t index)
{
    const char *prefix = format_name_prefix(self, index);
    if (!self->generated_name_count)
        self->name_seed =
            hash_mix(self->workloads->seed,
                     hash_mix(hash_string(self->namespace), hash_string(self->identity->name)));
    symbol_t symbol = NULL;
    /* Every name in the input and the run is interned, so a string that is not interned is
     * unused. */
    while (!symbol) {
        char name[GENERATED_NAME_SIZE];
        generated_name_format(name, prefix,
                              hash_mix(self->name_seed, self->generated_name_count++));
        symbol = intern_new_string(get_interner(self), name);
    }
    return symbol;
}

void set_label(struct controller *self, struct pod_object *pod, symbol_t key, symbol_t value)
{
    pod->meta.labels = labels_with(get_interner(self), pod->meta.labels, key, value);
}

const struct pod_object *controller_get_pod_template(struct controller *self)
{
    if (self->pod_template)
        return self->pod_template;
    struct pod_object *pod =
        reusable_memory_allocate(self->workloads, REUSABLE_POD_TEMPLATE, sizeof *pod);
    *pod = self->object->template;
    pod->meta = (struct object){
        .kind = KIND_POD,
        .name = self->identity->name,
        .namespace = self->namespace,
        .labels = pod->meta.labels,
        .annotations = pod->meta.annotations,
        .owner = self->identity,
    };
    evidence_apply(self, self->object, pod);
    if (self->type->decorate_pod)
        self->type->decorate_pod(self, pod);
    self->pod_template = pod;
    return pod;
}

bool controller_can_create(struct controller *self)
{
    int64_t earliest = self->object->template.meta.at;
    if (earliest > get_now(self)) {
        controller_schedule_resync(self, earliest);
        return false;
    }
    return !self->backoff.waits_for_change && !self->backoff.timer.armed &&
           !apiserver_has_failed(get_api(self));
}

struct pod_object *controller_build_pod(struct controller *self)
{
    struct pod_object *pod = arena_copy(interner_get_arena(get_interner(self)),
                                        controller_get_pod_template(self), sizeof *pod);
    pod->meta.at = get_now(self);
    return pod;
}

static struct pod *submit_pod(struct controller *self, const struct pod_object *object)
{
    struct workloads *workloads = self->workloads;
    unsigned flags = CREATE_CONTROLLED;
    if (self->restart_count) {
        self->restart_count--;
        flags |= CREATE_RECURRING;
    }
    /* Even if a finite event shares the instant of the tick: an autoscaler's scan does, and the pod
     * would cause the next scan. */
    if (self->parent && self->parent->type == &cron_job_type && !self->original->meta.from_cluster)
        flags |= CREATE_RECURRING;
    /* Only the first of consecutive rejections is kept in the results. */
    if (self->backoff.delay)
        flags |= CREATE_DISCARD_REJECTED;

    symbol_t rejection = evidence_find_rejection(self);

    /* Watchers can ask for the pod's controller before apiserver_create_pod returns. */
    uint32_t record_count = workloads->pod_records.count;
    workloads_set_pod_record(workloads, apiserver_get_pods(workloads->api)->pods.count,
                             (struct pod_record){.controller = self});
    struct pod *pod = rejection ? apiserver_reject_pod(workloads->api, object, flags, rejection)
                                : apiserver_create_pod(workloads->api, object, flags);
    if (!pod)
        workloads->pod_records.count = record_count;
    return pod;
}

bool controller_create_pod(struct controller *self, const struct pod_object *object, int32_t index,
                           uint64_t revision)
{
    struct pod *pod = submit_pod(self, object);
    /* A kubelet rejection counts against a Job's backoffLimit instead. */
    if (!pod || pod->status == POD_REJECTED ||
        (pod->status == POD_FAILED && self->type != &job_type)) {
        backoff_record_rejection(self);
        return false;
    }
    self->backoff.delay = 0;
    struct owned_pod *owned = owned_pod_create(self, pod);
    owned->index = index;
    owned->revision = revision;
    owned_pod_update(owned);
    return true;
}
