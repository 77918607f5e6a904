/* Equal resources of two pods usually share an address, but which ones do differs between
 * processes. A result that depends on their equality must compare interned copies. */
#pragma once

#include "engine/model/pod.h"

/* Returns a copy of `resources` whose address is the same for all equal values. */
const struct pod_resources *pod_resources_intern(struct interner *interner,
                                                 const struct pod_resources *resources);
