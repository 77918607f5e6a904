/* The state that the lexer, the parser and the type checker share. */
#pragma once

#include "engine/cel/cel.h"

struct cel_compiler {
    struct arena *arena;
    const char *source;
    struct cel_options options;
    enum cel_status status;
    struct error *error;
};

/* Both record the first failure only, and return NULL. `position` points into the source. */
void *cel_report_invalid(struct cel_compiler *compiler, const char *position, const char *format,
                         ...) PRINTF_LIKE(3, 4);
void *cel_report_unsupported(struct cel_compiler *compiler, const char *format, ...)
    PRINTF_LIKE(2, 3);
