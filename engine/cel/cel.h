/* The Common Expression Language of device selectors. docs/devices.md lists the supported subset.
 * Upstream: k8s.io/dynamic-resource-allocation/cel. */
#pragma once

#include "engine/base/arena.h"
#include "engine/base/error.h"
#include "engine/model/dra.h"

enum {
    CEL_MAX_LENGTH = 10240, /* bytes of an expression, as in the API server */
    CEL_MAX_DEPTH = 250,    /* nesting of an expression, as in the API server */
    CEL_MAX_COST = 1000000, /* steps of one evaluation */
};

/* Immutable, so threads and runs may share it. */
struct cel_program;

struct cel_options {
    bool consumable_capacity; /* declares device.allowMultipleAllocations */
};

enum cel_status {
    CEL_OK,
    CEL_INVALID,     /* the API server rejects the expression */
    CEL_UNSUPPORTED, /* it uses a construct outside the supported subset */
};

/* Compiles `expression` into `*program`, which lives in `arena`. For CEL_INVALID, `error` has the
 * cause and its position. For CEL_UNSUPPORTED, it names the construct: "the function url()". */
enum cel_status cel_compile(struct arena *arena, const char *expression, struct cel_options options,
                            const struct cel_program **program, struct error *error);

/* The value of the variable `device`. */
struct cel_device {
    const char *driver;
    const struct device_attributes *attributes;
    const struct device_capacities *capacities;
    bool allow_multiple_allocations;
};

static inline struct cel_device cel_device_from_slice(const struct slice_device *device)
{
    return (struct cel_device){device->driver, device->attributes, device->capacities,
                               device->allows_multiple_allocations};
}

enum cel_result {
    CEL_FALSE,
    CEL_TRUE,
    CEL_ERROR,
};

/* For CEL_ERROR, `error` has upstream's text, "no such key: model", or starts with "schedsim does
 * not support" if a computed value is outside the supported subset. Callers should cache results.
 */
enum cel_result cel_evaluate(const struct cel_program *program, const struct cel_device *device,
                             struct error *error);

/* Returns true if `text` is a semantic version, as a version attribute must be. */
bool cel_is_valid_version(const char *text);
