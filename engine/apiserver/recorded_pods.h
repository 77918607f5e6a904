/* A recording has pods but not their workloads, so simulation/pod_recreation.c does what those
 * would do after an eviction that the recording lacks. */
#pragma once

#include "engine/apiserver/apiserver.h"

/* Returns true if `pod` is part of a recording, and would be recreated if a drain evicted it. */
bool recorded_pod_is_replaceable(const struct apiserver *api, const struct pod *pod);

/* Returns true if `pod` is replaceable and a drain has evicted it. Other evictions do not count: a
 * recording has the replacements for its taints, and a copy would bypass Kueue's admission. */
bool recorded_pod_needs_replacement(const struct apiserver *api, const struct pod *pod);
