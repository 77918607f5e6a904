#include "engine/cel/functions/functions.h"

const struct cel_overload *cel_find_function(const char *name)
{
    static const struct cel_overload *const tables[] = {
        cel_operators,          cel_conversions, cel_string_functions, cel_collection_functions,
        cel_quantity_functions,
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct cel_overload *overload = tables[i]; overload->name; overload++)
            if (strcmp(overload->name, name) == 0)
                return overload;
    return NULL;
}

const struct cel_overload *cel_get_next_overload(const struct cel_overload *overload)
{
    const struct cel_overload *next = overload + 1;
    return next->name && strcmp(next->name, overload->name) == 0 ? next : NULL;
}

bool cel_overload_has_form(const struct cel_overload *overload, bool has_receiver,
                           size_t argument_count)
{
    size_t parameter_count = 0;
    while (parameter_count < CEL_MAX_PARAMETERS && overload->parameters[parameter_count])
        parameter_count++;
    return parameter_count == argument_count && has_receiver == (overload->flags & CEL_METHOD);
}

/* Returns how many leading arguments of `call` have the kinds of the parameters of `overload`. */
static size_t count_matching_arguments(const struct cel_overload *overload,
                                       const struct cel_call *call)
{
    for (size_t i = 0; i < call->argument_count; i++) {
        enum cel_kind kind = overload->parameters[i]->kind;
        if (kind < CEL_KIND_ANY && kind != call->arguments[i].kind)
            return i;
    }
    return call->argument_count;
}

static struct cel_value report_mismatch(const struct cel_call *call, bool takes_first_argument)
{
    const struct cel_overload *function = call->node->overloads;
    if (function->flags & CEL_PLAIN_ERROR || call->node->regex)
        return CEL_NO_OVERLOAD;
    enum cel_kind first = call->arguments[0].kind;
    bool is_negated_bool = first == CEL_KIND_BOOL && strcmp(function->name, "-_") == 0;
    if (function->flags & CEL_OPERATOR_ERROR)
        return takes_first_argument || first == CEL_KIND_STRING || is_negated_bool
                   ? CEL_NO_OVERLOAD
                   : cel_fail(call->context, "no such overload: %s", function->name);
    struct string_buffer types = {0};
    for (size_t i = 0; i < call->argument_count; i++)
        string_buffer_printf(&types, "%s%s", i ? ", " : "",
                             cel_kind_get_name(call->arguments[i].kind));
    struct cel_value error = cel_fail(call->context, "no such overload: %s(%s)", function->name,
                                      string_buffer_get(&types));
    string_buffer_free(&types);
    return error;
}

struct cel_value cel_call_function(struct cel_context *context, const struct cel_node *node,
                                   const struct cel_value *arguments)
{
    struct cel_call call = {context, node, arguments, node->operand_count};
    for (size_t i = 0; i < call.argument_count; i++)
        if (arguments[i].kind == CEL_KIND_STRING || arguments[i].kind == CEL_KIND_VERSION)
            cel_add_text_cost(context, strlen(arguments[i].text));
    if (context->fatal_error)
        return CEL_FAILURE(context->fatal_error);
    bool takes_first_argument = false;
    const struct cel_overload *overload = node->overloads;
    do {
        if (!cel_overload_has_form(overload, node->has_receiver, call.argument_count))
            continue;
        size_t count = count_matching_arguments(overload, &call);
        if (count == call.argument_count)
            return overload->implementation(&call);
        takes_first_argument |= count > 0;
    } while ((overload = cel_get_next_overload(overload)));
    return report_mismatch(&call, takes_first_argument);
}
