/* The HorizontalPodAutoscaler controller and KEDA's operator, with the load that drives them. */
#pragma once

#include "engine/apiserver/component.h"
#include "engine/model/hpa.h"

extern const struct component hpa_component;

/* In increasing order of precedence. */
enum load_origin {
    LOAD_UNAVAILABLE, /* the dump shows that the metric fails */
    LOAD_IMPLIED,     /* the target, at the starting replica count */
    LOAD_DUMPED,
    LOAD_SCENARIO,
};

struct hpa_statistics {
    const struct hpa_object *hpa; /* its latest version */
    enum load_origin load_origin; /* the highest among its metrics */
    int32_t initial_replicas, lowest_replicas, highest_replicas, final_replicas;
    int32_t needed_replicas; /* the most that the load needed to meet every target */
    int64_t limited_time;    /* at maxReplicas, while the load needed more */
    int64_t unserved_time;   /* with fewer Ready pods than the load needed */
    bool is_unserved;        /* at the end */
};

struct hpa_statistics_list {
    VECTOR(struct hpa_statistics) entries;
};

/* Appends the statistics up to `end` of each autoscaler that has had a target to `out`. */
void hpa_list_statistics(const struct apiserver *api, int64_t end, struct hpa_statistics_list *out);

/* Multiplies the loads of `workload` by `factor`, instead of by any earlier factor. */
void hpa_set_load_factor(struct apiserver *api, const struct object *workload, double factor);

/* Wakes the autoscalers of `workload`, whose replicas were set by something else. */
void hpa_notify_scaled(struct apiserver *api, const struct object *workload);

/* Returns true if the workload of `pod` has had an autoscaler. */
bool hpa_scales_pod(const struct apiserver *api, const struct pod *pod);

/* Returns true if the selector of an autoscaled workload matches `pod`, which is in the cluster. */
bool hpa_counts_pod(const struct apiserver *api, const struct pod *pod);

/* Returns the fraction of the current replicas of the workload of `pod` that its load requires. The
 * others depend on when pods were placed. It is 1 for a workload without an autoscaler. */
double hpa_get_required_share(const struct apiserver *api, const struct pod *pod);
