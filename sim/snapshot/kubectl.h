/* Reads a live cluster through the user's kubectl, which handles authentication. */
#pragma once

#include "engine/base/string_buffer.h"
#include "engine/model/object.h"
#include "sim/load/parser/documents.h"

struct kubectl {
    const char *program;              /* searched on PATH unless it contains a slash */
    const char *kubeconfig, *context; /* NULL selects kubectl's default */
    const char *priority_namespace;   /* of the priority expander's ConfigMap; NULL skips it */
    bool without[KIND_COUNT];
    bool required[KIND_COUNT]; /* optional kinds to list whatever discovery shows */
};

/* Passes to `handler` every object of the modelled kinds and of those that may be caveats, then an
 * UnlistedResource for each resource that is forbidden or in `without`. kubectl's other messages go
 * to standard error. */
bool kubectl_read(const struct kubectl *kubectl, const struct document_handler *handler,
                  struct error *error);

/* Appends the API server's gitVersion to `out`, or nothing if kubectl does not report it. */
void kubectl_read_server_version(const struct kubectl *kubectl, struct string_buffer *out);
