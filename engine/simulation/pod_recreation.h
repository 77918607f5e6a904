/* Recreates the recorded pods that a replay evicts, as their workloads would. A recreated pod
 * takes over the recorded events of the original, such as its deletion. */
#pragma once

#include "engine/apiserver/apiserver.h"

/* Returns the latest pod that was created in place of `pod`, or `pod` itself. */
struct pod *pod_recreation_get_latest(const struct apiserver *api, struct pod *pod);

/* Prevents the recreation of `pod`, which may already be terminating. */
void pod_recreation_cancel(const struct apiserver *api, const struct pod *pod);
