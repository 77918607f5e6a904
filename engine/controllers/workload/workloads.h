/* The workload controllers: Deployment, ReplicaSet, ReplicationController, StatefulSet, DaemonSet,
 * Job and CronJob. They form one component, because they own each other's objects. Other components
 * use them through apiserver/subresources.h; the queries here are for reporting. */
#pragma once

#include "engine/apiserver/component.h"
#include "engine/apiserver/pods.h"
#include "engine/model/workload.h"

extern const struct component workloads_component;

struct workloads *workloads_get(const struct apiserver *api);

/* Returns the controller of the named workload, or NULL unless it exists. */
struct controller *workloads_find(const struct workloads *workloads, enum kind kind,
                                  symbol_t namespace, symbol_t name);

/* Iterate over every workload that has existed or was named as an owner, in order of first use. */
size_t workloads_get_count(const struct workloads *workloads);
struct controller *workloads_get_at(const struct workloads *workloads, size_t index);

/* Returns the last applied version of the workload, or NULL if it does not exist. */
const struct workload_object *controller_get_object(const struct controller *self);

/* Returns the next pod of the workload, before admission and for no particular node. */
const struct pod_object *controller_get_sample_pod(struct controller *self);

/* Returns the desired pod count of the top-level owner of `pod`, or 0 if it has none. */
int32_t workloads_get_desired_count(const struct apiserver *api, const struct pod *pod);

/* Returns the log of the pods whose top-level owner may have changed while they were running. */
const struct pod_list *workloads_get_reassigned_pods(const struct workloads *workloads);

/* Returns true if the controller of `pod` is a ReplicaSet that would replace it at once, or a
 * DaemonSet; and has all its pods available, and no rollout in progress. */
bool workloads_is_steady(const struct apiserver *api, const struct pod *pod);
