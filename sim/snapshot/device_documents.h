/* Holds back the objects that have devices or selectors until all are known, and then anonymizes
 * their fields of the class REDACT_DEVICE. */
#pragma once

#include "sim/load/parser/documents.h"
#include "sim/snapshot/device_pseudonyms.h"

struct device_document {
    struct document document;
    const struct object *object;
};

/* Initialize as {.names = {.pseudonyms, .interner}}. */
struct device_documents {
    struct device_pseudonyms names;
    VECTOR(struct device_document) list;
    struct arena arena;
};

/* Keeps a copy of `document`, which was read into `object`, and returns true if it is of a kind
 * that must be held back. */
bool device_documents_defer(struct device_documents *documents, const struct document *document,
                            const struct object *object);

/* Replaces the tree of each document in `documents->list`. */
void device_documents_anonymize(struct device_documents *documents);

void device_documents_free(struct device_documents *documents);
