#include "engine/autoscaling/karpenter/batch.h"

#include "engine/autoscaling/karpenter/internal.h"

struct batch_pod batch_pod_make(struct karpenter *karpenter, const struct pod *pod,
                                enum pod_origin origin)
{
    struct pod_shape *shape = shape_from_pod(&karpenter->shapes, pod);
    struct batch_pod result = {pod,
                               shape,
                               origin,
                               pod->class,
                               .has_volumes = pod->spec.volumes,
                               .cpu = shape->requests[SLOT_CPU].amount,
                               .memory = shape->requests[SLOT_MEMORY].amount,
                               .created_second = pod->created_at / SECOND,
                               .draw = hash_mix(karpenter->api->options->scheduler.seed, pod->id)};
    result.groups = topology_get_group_list(karpenter, &result);
    return result;
}

static int compare_batch_pods(const void *left, const void *right)
{
    const struct batch_pod *a = left;
    const struct batch_pod *b = right;
    if (a->cpu != b->cpu)
        return COMPARE(b->cpu, a->cpu);
    if (a->memory != b->memory)
        return COMPARE(b->memory, a->memory);
    return a->created_second != b->created_second ? COMPARE(a->created_second, b->created_second)
                                                  : COMPARE(a->draw, b->draw);
}

bool batch_pod_may_precede(const struct batch_pod *pod, const struct pod_shape *shape)
{
    struct batch_pod last = {.cpu = shape->requests[SLOT_CPU].amount,
                             .memory = shape->requests[SLOT_MEMORY].amount,
                             .created_second = INT64_MAX};
    return compare_batch_pods(pod, &last) < 0;
}

const struct batch_pod *batch_merge_next(struct batch_merge *merge)
{
    const struct batch_pod *first = merge->first->pods.items;
    const struct batch_pod *second = merge->second->pods.items;
    bool has_first = merge->first_index < merge->first->pods.count;
    if (merge->second_index < merge->second->pods.count &&
        (!has_first ||
         compare_batch_pods(&first[merge->first_index], &second[merge->second_index]) > 0))
        return &second[merge->second_index++];
    return has_first ? &first[merge->first_index++] : NULL;
}

void batch_sort(struct batch *batch)
{
    VECTOR_SORT(&batch->pods, compare_batch_pods);
}
