/* The functions and operators. Each file of this directory has a table of overloads, in which those
 * of one function are adjacent. */
#pragma once

#include "engine/cel/ast.h"

enum {
    CEL_MAX_PARAMETERS = 4,
};

enum cel_overload_flag {
    CEL_GLOBAL = 0,
    CEL_METHOD = 1 << 0,      /* the first parameter is the receiver */
    CEL_CONVERSION = 1 << 1,  /* computed at compile time for a literal */
    CEL_ALTERNATIVE = 1 << 2, /* has no implementation: the evaluator short-circuits it */
    /* Upstream has three texts for arguments of the wrong type. The default lists their types. */
    CEL_PLAIN_ERROR = 1 << 3,    /* "no such overload" */
    CEL_OPERATOR_ERROR = 1 << 4, /* the same, with the name if no overload takes the first one */
};

/* The arguments have the kinds of the overload's parameters. */
struct cel_call {
    struct cel_context *context;
    const struct cel_node *node;
    const struct cel_value *arguments;
    size_t argument_count;
};

struct cel_overload {
    const char *name; /* NULL ends a table */
    unsigned flags;
    const struct cel_type *result, *parameters[CEL_MAX_PARAMETERS];
    struct cel_value (*implementation)(const struct cel_call *call);
};

extern const struct cel_overload cel_operators[], cel_conversions[], cel_string_functions[],
    cel_collection_functions[], cel_quantity_functions[];

/* Returns the first overload of the function `name`, or NULL if it is not supported. */
const struct cel_overload *cel_find_function(const char *name);

/* Returns the next overload of the same function, or NULL. */
const struct cel_overload *cel_get_next_overload(const struct cel_overload *overload);

bool cel_overload_has_form(const struct cel_overload *overload, bool has_receiver,
                           size_t argument_count);

/* Calls the overload of `node`'s function that takes the kinds of `arguments`. */
struct cel_value cel_call_function(struct cel_context *context, const struct cel_node *node,
                                   const struct cel_value *arguments);
