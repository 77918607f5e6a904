/* The state of one load, shared by the files that implement load.h. */
#pragma once

#include "sim/load/catalog.h"
#include "sim/load/custom_resources.h"
#include "sim/load/load.h"
#include "sim/load/scenario/scenario.h"

/* A StatefulSet that an operator would create for a dumped resource. */
struct generated_set {
    const struct value *root;
    symbol_t file;
    uint32_t file_index;
};

struct loader {
    struct load *out;
    struct load_options options;
    struct reader in;
    struct catalog catalog;
    struct scenarios *scenarios;
    struct map files_read; /* by real path */
    struct map skipped;    /* kind -> index in `inventory.skipped` */
    struct custom_resources custom_resources;
    symbol_t configuration_file;
    VECTOR(struct generated_set) generated_sets;
    struct arena trees;
    size_t provisional_error_count; /* errors that another Kubernetes version may not have */
    bool is_incomplete;             /* some input was not read to its end */
};

enum source_role {
    ROLE_INPUT,
    ROLE_CONFIGURATION,
    ROLE_EVENT,
    ROLE_SAMPLE,
};

/* sources.c */

bool loader_must_stop(const struct loader *loader);

/* Reads `text`, or the path `name` if `text` is NULL. */
void loader_read_source(struct loader *loader, enum source_role role, const char *name,
                        const char *text, size_t length);

/* The `include` of `struct scenario_host`; `context` is the loader. */
bool loader_include_path(void *context, const char *path);

void loader_reject_source(struct loader *loader, const char *name, const char *cause);

/* dispatch.c */

void loader_add_document(struct loader *loader, const struct document *document);

void loader_add_configuration(struct loader *loader, const struct value *root);

/* Other objects in the sample file, such as the pod's PriorityClass, are added to the input. */
void loader_add_sample(struct loader *loader, const struct document *document);

void loader_add_missing_generated_sets(struct loader *loader);

/* options.c */

/* Applies the options that affect how documents are read. */
void loader_apply_options(struct loader *loader);

/* Reads the configuration, the sample and the events that the options name. */
void loader_read_option_sources(struct loader *loader);
