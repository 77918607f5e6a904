#include "engine/plugins/gpu/gpu_policies.h"

#include "engine/base/bitset.h"
#include "engine/plugins/score_batch.h"

#include <math.h>

/* The capacity of the largest node in the paper's trace, which normalizes every node. */
#define MAX_NODE_CPU 128000.0
enum {
    MAX_NODE_GPU = 8 * WHOLE_GPU,
};

static bool is_fractional(const struct gpu_request *request)
{
    return request->count && request->milli < WHOLE_GPU;
}

/* In summation order. */
enum fragmentation_cause {
    INSUFFICIENT_BOTH,
    INSUFFICIENT_GPU,
    INSUFFICIENT_CPU,
    NO_GPU_REQUESTED,
    NO_GPU_REQUESTED_INSUFFICIENT_CPU,
    WRONG_MODEL,
    CAUSE_COUNT,
};

double gpu_compute_fragmentation(const struct devices *devices, double free_cpu,
                                 const struct typical_pods *typical_pods)
{
    /* Idle and fully allocated devices are handled separately, which shortens the inner loop. */
    int32_t partial_free[MAX_GPUS_PER_NODE];
    int partial_count = 0;
    for (int i = 0; i < devices->count; i++)
        if (devices->free[i] > 0 && devices->free[i] < WHOLE_GPU)
            partial_free[partial_count++] = devices->free[i];
    int idle_count = devices_count_fitting(devices, WHOLE_GPU);
    int32_t total = devices_sum_free(devices);
    if (!total)
        return 0;

    double by_cause[CAUSE_COUNT] = {0};
    EACH (pod, typical_pods) {
        bool has_cpu = free_cpu >= (double)pod->cpu;
        int fitting_count = idle_count;
        int32_t fragment_milli = 0;
        for (int i = 0; i < partial_count; i++) {
            fitting_count += partial_free[i] >= pod->gpu.milli;
            fragment_milli += partial_free[i] < pod->gpu.milli ? partial_free[i] : 0;
        }
        if (!pod->gpu.count)
            by_cause[has_cpu ? NO_GPU_REQUESTED : NO_GPU_REQUESTED_INSUFFICIENT_CPU] +=
                pod->weight * total;
        else if (pod->gpu.models && !symbols_contain(pod->gpu.models, devices->model))
            by_cause[WRONG_MODEL] += pod->weight * total;
        else if (has_cpu)
            by_cause[INSUFFICIENT_GPU] +=
                pod->weight * (fitting_count >= pod->gpu.count ? fragment_milli : total);
        else
            by_cause[fitting_count >= pod->gpu.count ? INSUFFICIENT_CPU : INSUFFICIENT_BOTH] +=
                pod->weight * total;
    }
    double sum = 0;
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        sum += by_cause[cause];
    return sum;
}

int32_t gpu_score_descent(double descent)
{
    return (int32_t)(1 / (1 + exp(-descent / WHOLE_GPU)) * MAX_SCORE);
}

struct device_choice {
    int32_t score;
    uint64_t chosen;
};

static void try_devices(const struct gpu_candidate *candidate, double before, uint64_t chosen,
                        struct device_choice *best)
{
    struct devices devices = *candidate->devices;
    devices_allocate(&devices, chosen, candidate->request->milli, +1);
    double after = gpu_compute_fragmentation(&devices, candidate->free_cpu - candidate->cpu,
                                             candidate->typical_pods);
    int32_t score = gpu_score_descent(before - after);
    if (score > best->score)
        *best = (struct device_choice){score, chosen};
}

static bool is_duplicate_device(const struct devices *devices, int device)
{
    for (int i = 0; i < device; i++)
        if (devices->free[i] == devices->free[device])
            return true;
    return false;
}

/* FGD: returns the allocation that reduces fragmentation most. */
static struct device_choice find_steepest_descent(const struct gpu_candidate *candidate)
{
    const struct devices *devices = candidate->devices;
    double before =
        gpu_compute_fragmentation(devices, candidate->free_cpu, candidate->typical_pods);
    struct device_choice best = {.score = -1};
    for (int i = 0; i < devices->count && is_fractional(candidate->request); i++)
        if (devices->free[i] >= candidate->request->milli && !is_duplicate_device(devices, i))
            try_devices(candidate, before, bit_mask(i), &best);
    if (best.score < 0)
        try_devices(candidate, before, devices_select_best_fit(devices, candidate->request), &best);
    return best;
}

static int32_t score_best_fit(const struct gpu_candidate *candidate)
{
    int32_t remaining = devices_sum_free(candidate->devices) -
                        candidate->request->count * candidate->request->milli;
    double share = 0.5 * (candidate->free_cpu - candidate->cpu) / MAX_NODE_CPU +
                   0.5 * remaining / MAX_NODE_GPU;
    return (int32_t)(MAX_SCORE * (1 - MAX(MIN(share, 1e4), -1e4)));
}

static int32_t score_dot_product(const struct gpu_candidate *candidate)
{
    double free_gpu = devices_sum_free(candidate->devices);
    double gpu = candidate->request->count * candidate->request->milli;
    double product = (candidate->free_cpu / MAX_NODE_CPU) * (candidate->cpu / MAX_NODE_CPU) +
                     (free_gpu / MAX_NODE_GPU) * (gpu / MAX_NODE_GPU);
    return (int32_t)(MAX_SCORE * (1 - MAX(MIN(product / 2, 1), 0)));
}

/* Prefers partially allocated devices, then idle devices of used nodes, then idle nodes. */
static int32_t score_packing(const struct gpu_candidate *candidate)
{
    const struct devices *devices = candidate->devices;
    if (!candidate->request->count)
        return 0;
    if (devices_count_fitting(devices, WHOLE_GPU) == devices->count)
        return MAX(MAX_SCORE / 3 - devices->count, devices->count);
    int32_t free =
        devices->free[__builtin_ctzll(devices_select_best_fit(devices, candidate->request))];
    if (free == WHOLE_GPU)
        return MAX(MAX_SCORE / 2 - candidate->request->count, MAX_SCORE / 3);
    return MAX_SCORE - MAX(free, 0) / 100;
}

/* All fractional requests form one class; whole-device requests form one class per count. */
static int get_request_class(const struct gpu_request *request)
{
    return is_fractional(request) ? 0 : request->count;
}

static int32_t score_clustering(const struct gpu_candidate *candidate)
{
    if (!candidate->request->count)
        return 0;
    bool has_same_class = false;
    bool has_other_class = false;
    EACH_IN (pod, &candidate->node->pods) {
        const struct gpu_request *other = (*pod)->spec.rules->gpu;
        has_same_class |=
            other && get_request_class(other) == get_request_class(candidate->request);
        has_other_class |=
            other && get_request_class(other) != get_request_class(candidate->request);
    }
    int32_t quarter = MAX_SCORE / 4;
    int32_t allocated = MAX(MAX_NODE_GPU - devices_sum_free(candidate->devices), 0);
    return quarter * (2 * has_same_class + !has_other_class) + quarter * allocated / MAX_NODE_GPU;
}

int32_t gpu_policy_score_node(enum gpu_policy policy, const struct gpu_candidate *candidate)
{
    switch (policy) {
    case GPU_FGD:
        return find_steepest_descent(candidate).score;
    case GPU_BEST_FIT:
        return score_best_fit(candidate);
    case GPU_DOT_PRODUCT:
        return score_dot_product(candidate);
    case GPU_PACKING:
        return score_packing(candidate);
    case GPU_CLUSTERING:
        return score_clustering(candidate);
    default:
        return 0;
    }
}

uint64_t gpu_policy_choose_devices(enum gpu_policy policy, const struct gpu_candidate *candidate,
                                   uint32_t random_value)
{
    const struct devices *devices = candidate->devices;
    int fitting_count = devices_count_fitting(devices, candidate->request->milli);
    if (policy == GPU_FGD)
        return find_steepest_descent(candidate).chosen;
    if (policy == GPU_RANDOM && is_fractional(candidate->request) && fitting_count) {
        uint32_t skip_count = random_value % (uint32_t)fitting_count;
        for (int i = 0; i < devices->count; i++)
            if (devices->free[i] >= candidate->request->milli && !skip_count--)
                return bit_mask(i);
    }
    return devices_select_best_fit(devices, candidate->request);
}
