/* Finds out which request, selector or constraint keeps a pod's claims off a node. */
#pragma once

#include "engine/cluster/dra/allocator.h"
#include "engine/plugins/filter_failure.h"

/* Appends failures with `reason` for the claims of `allocator`, which do not fit on `node`. */
void explain_failed_allocation(const struct allocator *allocator, const struct node *node,
                               const struct reason *reason, struct filter_failures *failures);

/* Appends a failure with `reason` if the allocated `claim` is not available on `node`. */
void explain_allocated_claim(const struct resource_claim *claim, const struct node *node,
                             const struct reason *reason, struct filter_failures *failures);
