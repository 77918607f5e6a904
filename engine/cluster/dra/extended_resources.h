/* Extended resources that the devices of a DeviceClass back.
 *
 * Upstream: framework/plugins/dynamicresources/extendeddynamicresources.go. */
#pragma once

#include "engine/cluster/dra/dra.h"

/* Returns true if `pod` requests a resource that dra_find_extended_class knows. */
bool extended_resources_are_requested(const struct cluster *cluster, const struct pod *pod);

/* Returns the claim for those resources, with one request for each container that needs devices. */
const struct device_claim *extended_resources_build_claim(const struct cluster *cluster,
                                                          const struct pod *pod);

struct device_totals {
    int32_t count, allocated_count;
};

/* Counts the devices of `class` in the slices that select `node`. As upstream, those of outdated,
 * incomplete and invalid pools count too. */
struct device_totals extended_resources_count_devices(const struct cluster *cluster,
                                                      const struct device_class_object *class,
                                                      const struct node *node);
