/* Pseudonyms for devices and their selectors, such that each selector has the same result on each
 * device as before.
 *
 * A selector gets the pseudonyms of the strings that it compares. If that changes a result, as it
 * does for a prefix of a UUID, the selector instead reads a new attribute that holds its result. So
 * every slice must be added first, then every selector, and only then can slices be written. */
#pragma once

#include "engine/model/dra.h"
#include "sim/snapshot/pseudonyms.h"

/* The domain of the attributes that hold results. */
#define RESULT_ATTRIBUTE_DOMAIN "schedsim"

struct precomputed_selector {
    symbol_t attribute;
    const struct cel_program *program;
};

/* Initialize as {.pseudonyms, .interner}, with the interner of the slices. */
struct device_pseudonyms {
    struct pseudonyms *pseudonyms;
    struct interner *interner;
    struct map public_texts, domains, seen_devices;
    struct map expressions; /* original -> replacement */
    VECTOR(struct anonymized_device) devices;
    VECTOR(struct precomputed_selector) precomputed;
    struct string_buffer scratch;
};

void device_pseudonyms_add_slice(struct device_pseudonyms *names, const struct slice_spec *slice);

/* Each returns the replacement of `text`. */
symbol_t device_pseudonyms_get_text(struct device_pseudonyms *names, const char *text);
symbol_t device_pseudonyms_get_version(struct device_pseudonyms *names, const char *text);
symbol_t device_pseudonyms_get_qualified_name(struct device_pseudonyms *names, const char *text);
symbol_t device_pseudonyms_get_expression(struct device_pseudonyms *names, const char *text);

void device_pseudonyms_free(struct device_pseudonyms *names);
