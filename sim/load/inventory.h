/* Counts of the input's loaded objects, skipped kinds and missing references. */
#pragma once

#include "engine/base/string_buffer.h"
#include "engine/model/caveat.h"
#include "engine/model/input.h"

struct skipped_kind {
    symbol_t name; /* "ConfigMap", "Rollout.argoproj.io" */
    size_t count;
    bool affects_scheduling; /* creates, scales or places pods or nodes, so the result may be
                                incomplete */
};

/* An object that is referenced but not in the input. */
struct missing_object {
    const char *kind;
    symbol_t namespace, name;
    size_t referrer_count;
    const char *consequence; /* "its pods will not be recreated" */
};

struct inventory {
    size_t read[KIND_COUNT];
    size_t repeated; /* duplicate objects, which count once */
    size_t scenarios;
    bool has_config;
    size_t pods_with_resource_claims; /* pods and templates */

    /* Both in order of first appearance. */
    VECTOR(struct skipped_kind) skipped;
    VECTOR(struct missing_object) missing;
};

/* Appends "shop/web", or the name alone if `namespace` is NULL. */
void append_qualified_name(struct string_buffer *out, symbol_t namespace, symbol_t name);

/* Appends "3 Node, 1 Pod". */
void inventory_describe_read(const struct inventory *inventory, struct string_buffer *out);

/* Appends "4 ConfigMap, 1 Ingress.networking.k8s.io" for the kinds that do not affect scheduling,
 * if any. */
void inventory_describe_skipped(const struct inventory *inventory, struct string_buffer *out);

/* Adds a caveat if the input has unmodelled kinds that affect scheduling. */
void inventory_add_unmodelled_caveat(const struct inventory *inventory, struct caveat_list *out);

/* Adds that caveat, and one per kind of missing object with up to `max_examples` names. */
void inventory_add_caveats(const struct inventory *inventory, size_t max_examples,
                           struct caveat_list *out);

void inventory_free(struct inventory *inventory);
