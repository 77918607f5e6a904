/* Declarations shared by the readers of a Scenario's sections. */
#pragma once

#include "engine/base/map.h"
#include "sim/load/reader.h"
#include "sim/load/scenario/scenario.h"

/* A subtree that is resolved after all objects are read, with its source file. */
struct deferred {
    uint32_t index; /* of the event, node pool or load */
    const struct value *tree;
    symbol_t file;
};

/* An object that a patch or a later manifest may change. */
struct patchable {
    const struct object *object;
    const char *packed;       /* its tree; NULL if another workload controls it */
    const char *last_applied; /* the annotation of a dumped object, or NULL */
    const char *manifest;     /* the packed manifest that was applied last, or NULL */
    uint32_t order;
};

struct scenarios {
    struct input *input;
    struct reader *in;
    struct scenario_host host;

    struct arena arena;
    VECTOR(struct deferred) like_references, instance_type_references, patches, loads;
    struct deferred autoscaler, priority_config_map;
    VECTOR(struct patchable) patchables;
    struct map merged_manifests; /* manifest -> its result of apply_manifest */
    struct string_buffer pack_buffer;

    int64_t pool_nodes; /* total so far */
    double stream_pods; /* expected total so far */
    int include_depth;
    struct map names; /* of node pools and streams */
};

extern const struct field autoscaler_fields[], karpenter_fields[];

/* The attributes of one item of each list. */
extern const struct field instance_type_element;
extern const struct field node_pool_element, stream_element, load_element, event_element,
    expectation_element;

/* Each reads one item of its list into the input. */
bool read_event(struct scenarios *scenarios, const struct value *tree);
bool read_instance_type(struct scenarios *scenarios, const struct value *tree);
bool read_node_pool(struct scenarios *scenarios, const struct value *tree);
bool read_stream(struct scenarios *scenarios, const struct value *tree);
bool read_load(struct scenarios *scenarios, const struct value *tree);
bool read_expectation(struct scenarios *scenarios, const struct value *tree);

/* `tree` may be NULL. */
bool read_autoscaler(struct scenarios *scenarios, const struct value *tree);
bool read_karpenter(struct scenarios *scenarios, const struct value *tree);
bool check_autoscaler(struct scenarios *scenarios);

/* Reads the `merge` field of `event`, which must be the next event added to the input. */
bool read_patch(struct scenarios *scenarios, const struct value *tree,
                struct scenario_event *event);

/* Reads `merge` for a node, a pod or a namespace. */
bool read_live_patch(struct reader *in, const struct value *merge, struct scenario_event *event);

/* double: a price, not negative. */
field_reader read_cost;

/* double, from 3 or "3x". */
field_reader read_load_factor;

/* Fails unless each load entry names a metric of an autoscaler of its workload. */
bool check_loads(struct scenarios *scenarios);

/* Appends `path`, which is relative to the directory of `file` unless it is absolute. */
void append_relative_path(struct string_buffer *out, const char *file, const char *path);

bool resolve_like_references(struct scenarios *scenarios);

/* Completes the pools that name an instance type, and prices the pools that have no hourlyCost. */
bool resolve_instance_types(struct scenarios *scenarios);

/* Merges each patch, and each manifest of an existing object, into that object. */
bool resolve_patches(struct scenarios *scenarios);

/* Returns the packed form of `root`, which lasts as long as `scenarios`. */
const char *store_tree(struct scenarios *scenarios, const struct value *root);

/* Merges the manifest `next` into the object `live`, and updates `next`. `trees` is
 * scratch memory. */
bool apply_manifest(struct scenarios *scenarios, struct arena *trees, const struct patchable *live,
                    struct patchable *next);

/* Puts the results of apply_manifest into the input. */
void replace_merged_manifests(struct scenarios *scenarios);

struct deferred defer_tree(struct scenarios *scenarios, uint32_t index, const struct value *tree);

/* Points the reader at `deferred`, which messages refer to as `what`. */
void resume_deferred(struct scenarios *scenarios, const struct deferred *deferred,
                     const char *what);

/* Reserves `name` within `scope`. Fails at the `name` field of `tree` if it is already used. */
bool reserve_name(struct scenarios *scenarios, const struct value *tree, symbol_t scope,
                  symbol_t name);

/* Reads a `const struct slice_specs *`. */
field_reader read_resource_slices;

/* The row for the resourceSlices of `type`. */
#define RESOURCE_SLICES_FIELD(type)                                                                \
    OPTIONAL(                                                                                      \
        "resourceSlices", read_resource_slices, type, slices,                                      \
        SCHEMA("type: array, items: {type: object, required: [driver]}"),                          \
        DESCRIPTION("The devices of each node: ResourceSlice specs without a node selection."))
