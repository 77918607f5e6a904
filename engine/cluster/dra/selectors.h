/* Evaluates device selectors, once for each list of selectors and each distinct list of devices. */
#pragma once

#include "engine/base/error.h"
#include "engine/cel/cel.h"
#include "engine/cluster/dra/node_devices.h"

/* Starts the error of a selector that is outside the supported subset of CEL. */
#define UNSUPPORTED_SELECTOR_PREFIX "schedsim does not support"

/* Evaluates `selectors` in order up to the first that is not true, whose index it stores in
 * `*index`. Fills `error` for CEL_ERROR, which is also the result of an unsupported selector. */
enum cel_result device_selectors_evaluate(const struct device_selectors *selectors,
                                          const struct slice_device *device, size_t *index,
                                          struct error *error);

/* Returns the first of `selectors` that is outside the supported subset of CEL, or NULL. */
const struct device_selector *
device_selectors_find_unsupported(const struct device_selectors *selectors);

/* Matches many devices against one list. Initialize as {cluster, selectors}. */
struct device_matcher {
    const struct cluster *cluster;
    const struct device_selectors *selectors;
    const struct slice_devices *devices; /* of the previous call */
    uint8_t *results;
};

/* Returns the cached result of device_selectors_evaluate. */
enum cel_result device_matcher_evaluate(struct device_matcher *matcher,
                                        const struct node_device *device);

/* Returns a value that is equal for lists of selectors that read the same attributes. */
const void *device_selectors_get_attribute_key(const struct cluster *cluster,
                                               const struct device_selectors *selectors);

/* Returns an interned copy of `devices` with only what `selectors` read. Nodes whose devices differ
 * in other attributes, such as UUIDs, thus share their results. */
const struct slice_devices *device_selectors_project(const struct cluster *cluster,
                                                     const struct device_selectors *selectors,
                                                     const struct slice_devices *devices);
