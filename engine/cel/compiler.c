#include "engine/cel/compiler.h"

#include "engine/cel/ast.h"

#include <glib.h>
#include <stdio.h>

void *cel_report_invalid(struct cel_compiler *compiler, const char *position, const char *format,
                         ...)
{
    if (compiler->status != CEL_OK)
        return NULL;
    compiler->status = CEL_INVALID;
    int line = 1, column = 1;
    for (const char *c = compiler->source; c < position; c = g_utf8_next_char(c)) {
        line += *c == '\n';
        column = *c == '\n' ? 1 : column + 1;
    }
    char *text = compiler->error->text;
    size_t size = sizeof compiler->error->text;
    size_t length = (size_t)snprintf(text, size, "line %d, column %d: ", line, column);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, size - length, format, arguments);
    va_end(arguments);
    return NULL;
}

void *cel_report_unsupported(struct cel_compiler *compiler, const char *format, ...)
{
    if (compiler->status != CEL_OK)
        return NULL;
    compiler->status = CEL_UNSUPPORTED;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(compiler->error->text, sizeof compiler->error->text, format, arguments);
    va_end(arguments);
    return NULL;
}

enum cel_status cel_compile(struct arena *arena, const char *expression, struct cel_options options,
                            const struct cel_program **program, struct error *error)
{
    *program = NULL;
    if (strnlen(expression, CEL_MAX_LENGTH + 1) > CEL_MAX_LENGTH) {
        error_set(error, "may not be more than %d bytes", CEL_MAX_LENGTH);
        return CEL_INVALID;
    }
    if (!g_utf8_validate(expression, -1, NULL)) {
        error_set(error, "expected UTF-8 text");
        return CEL_INVALID;
    }
    struct cel_compiler compiler = {arena, expression, options, CEL_OK, error};
    struct cel_node *root = cel_parse(&compiler);
    if (root && cel_check(&compiler, root))
        *program = arena_copy(arena, &(struct cel_program){root}, sizeof **program);
    return compiler.status;
}
