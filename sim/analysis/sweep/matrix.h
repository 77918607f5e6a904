/* The parameters of a sweep. A variant has one value from each axis; variants are numbered with the
 * first axis varying fastest. */
#pragma once

#include "sim/analysis/quota_change.h"
#include "sim/simulation.h"

enum {
    MAX_CELLS = 1000000, /* variants times seeds */
};

#define CONFIG_AXIS_NAME "config"

enum axis_kind {
    AXIS_CONFIG,
    AXIS_POOL,
    AXIS_REPLICAS,
    AXIS_RATE,
    AXIS_QUOTA,
    AXIS_LOAD,
    AXIS_SEED,
    AXIS_VERSION,
    AXIS_INPUT, /* a file or directory that is read after the others */
};

struct axis_value {
    symbol_t label;
    const struct configuration *configuration;
    double number;
    struct alternative_load *alternative; /* owned; NULL if the base load has this value */
};

struct axis {
    symbol_t name; /* "config", "pool/general" */
    VECTOR(struct axis_value) values;
    /* The target of the axis. Unset in a sweep loaded from a database. */
    enum axis_kind kind;
    size_t index; /* into the input's node pools, objects or streams */
    struct quota_ref quota;
};

/* A zeroed matrix has one variant. */
struct matrix {
    VECTOR(struct axis) axes;
};

/* The input as loaded under another Kubernetes version or with another file, and the same axes
 * resolved against it. */
struct alternative_load {
    struct load load;
    struct matrix matrix;
};

/* Returns the number of variants, capped at MAX_CELLS + 1. */
size_t matrix_count_variants(const struct matrix *matrix);

bool matrix_has_axis(const struct matrix *matrix, enum axis_kind kind);

/* Returns the variant that `variant` is compared with: the same, except that its first axis with a
 * non-initial value is reset to the initial value. Returns 0 for variant 0. */
size_t matrix_get_reference(const struct matrix *matrix, size_t variant);

/* Appends the name of `variant`, such as "binpack.yaml, pool/general=20". */
void matrix_format_variant(const struct matrix *matrix, size_t variant, struct string_buffer *out);

/* Returns a shallow copy of `base` with the values of `variant`, and sets the seed in `options` if
 * that is an axis. `base` is not modified: changed parts are copied into `arena`. The result must
 * not be passed to load_free. */
struct load matrix_derive_load(const struct matrix *matrix, size_t variant, const struct load *base,
                               struct arena *arena, struct simulation_options *options);

void matrix_free(struct matrix *matrix);
