/* Consumable capacity: how much of a device a request takes, and whether that fits. */
#pragma once

#include "engine/cluster/dra/node_devices.h"
#include "engine/model/features.h"

/* Returns the amount of `capacity` that a request for `requests` consumes, after the rounding of
 * the requestPolicy. Returns INT64_MAX if the policy does not allow the request. */
int64_t capacity_get_consumption(const struct features *features,
                                 const struct consumable_capacity *capacity,
                                 const struct amounts *requests);

/* Returns the amount of `capacity` that no allocated claim consumes. */
int64_t capacity_get_free(const struct consumable_capacity *capacity,
                          const struct device_usage *usage);

/* Returns true if `device` has each capacity of `requests`, and `usage` leaves enough of all.
 */
bool capacity_fits(const struct features *features, const struct slice_device *device,
                   const struct device_usage *usage, const struct amounts *requests);
