/* Reads Scenarios into the input: settings, node pools, streams, events and expectations. One
 * `struct scenarios` serves a whole load, because Scenarios accumulate and may refer to objects
 * that are read later. Errors are reported through the reader. */
#pragma once

#include "engine/model/input.h"
#include "sim/load/fields.h"
#include "sim/load/parser/documents.h"

/* The JSON Schema keywords of a duration. */
#define DURATION_SCHEMA                                                                            \
    "anyOf: [{const: 0}, {type: string, "                                                          \
    "pattern: '^[+]?(0|(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|µs|μs|ms|s|m|h|d))+)$'}]"

/* The table of a Scenario document, from which docs/scenario.schema.json is generated. */
extern const struct field scenario_fields[];

enum {
    MAX_POOL_NODES = 100000, /* total over all pools */
};

/* Callbacks into the loader. */
struct scenario_host {
    void *context;
    /* Reads the file or directory `path` immediately, like a command-line operand, and then
     * restores the reader to the including document. */
    bool (*include)(void *context, const char *path);
    /* Reads `root` as `kind` without adding it to the input. Returns NULL on failure. */
    struct object *(*read_object)(void *context, enum kind kind, const struct value *root);
};

struct scenarios *scenarios_open(struct input *input, struct reader *in, struct scenario_host host);
void scenarios_close(struct scenarios *scenarios);

/* Reads the Scenario document `root`. The reader must be set to its file. */
bool scenarios_read(struct scenarios *scenarios, const struct value *root);

/* Reads one event in the format of --event. */
bool scenarios_read_event(struct scenarios *scenarios, const struct value *root);

/* Called for each object added to the input. Stores `root` if a patch could target it. */
void scenarios_register_object(struct scenarios *scenarios, const struct object *object,
                               const struct value *root);

/* Stores `document` and returns true if it is the priority expander's ConfigMap. */
bool scenarios_register_config_map(struct scenarios *scenarios, const struct document *document);

/* Resolves `like` references and patches. Call it after all input is read. */
bool scenarios_finish(struct scenarios *scenarios);
