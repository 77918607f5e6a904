#include "engine/cel/rewrite.h"

#include "engine/cel/lexer.h"

/* A token, the two before it, and the next. */
struct token_window {
    struct cel_token earlier, previous, current, next;
};

static bool is_builtin_name(const struct token_window *window)
{
    static const char *const globals[] = {"device", "cel", "sets", "optional"};
    static const char *const fields[] = {"driver", "attributes", "capacity",
                                         "allowMultipleAllocations"};
    bool is_builtin = cel_token_equals(&window->next, "(");
    for (size_t i = 0; i < COUNT_OF(globals); i++)
        is_builtin |= cel_token_equals(&window->current, globals[i]);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        is_builtin |= cel_token_equals(&window->current, fields[i]);
    return is_builtin;
}

static enum cel_text_role get_string_role(const struct token_window *window)
{
    if (!cel_token_equals(&window->previous, "("))
        return CEL_TEXT_STRING;
    if (cel_token_equals(&window->earlier, "quantity"))
        return CEL_TEXT_QUANTITY;
    return cel_token_equals(&window->earlier, "semver") ? CEL_TEXT_VERSION : CEL_TEXT_STRING;
}

static void append_literal(struct string_buffer *out, const char *text)
{
    string_buffer_append(out, "'");
    for (; *text; text++) {
        if (*text == '\'' || *text == '\\' || (unsigned char)*text < ' ')
            string_buffer_printf(out, "\\x%02x", (unsigned char)*text);
        else
            string_buffer_append_sized(out, text, 1);
    }
    string_buffer_append(out, "'");
}

void cel_rewrite(const char *expression, cel_text_replacer *replace, void *context,
                 struct string_buffer *out)
{
    struct arena arena = {0};
    struct error error;
    struct cel_compiler compiler = {.arena = &arena, .source = expression, .error = &error};
    struct cel_token none = {.start = expression, .end = expression};
    struct token_window window = {none, none, none, cel_scan_token(&compiler, expression)};
    while (window.next.kind != CEL_TOKEN_END) {
        window = (struct token_window){window.previous, window.current, window.next,
                                       cel_scan_token(&compiler, window.next.end)};
        const struct cel_token *token = &window.current;
        const char *text =
            arena_copy_string(&arena, token->start, (size_t)(token->end - token->start));
        if (window.previous.kind != CEL_TOKEN_END && window.previous.end != token->start)
            string_buffer_append(out, " ");
        if (token->kind == CEL_TOKEN_LITERAL && token->value.kind == CEL_KIND_STRING)
            append_literal(out, replace(context, token->value.text, get_string_role(&window)));
        else if (token->kind == CEL_TOKEN_IDENTIFIER && !is_builtin_name(&window))
            string_buffer_append(out, replace(context, text, CEL_TEXT_NAME));
        else
            string_buffer_append(out, text);
    }
    arena_free(&arena);
}
