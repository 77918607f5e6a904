/* The syntax tree. The parser builds it, the type checker annotates it, the evaluator walks it. */
#pragma once

#include "engine/cel/compiler.h"
#include "engine/cel/value.h"

enum cel_node_kind {
    CEL_NODE_LITERAL,
    CEL_NODE_VARIABLE,
    CEL_NODE_SELECT, /* operand.name; the operands are the operand and the name as a string */
    CEL_NODE_HAS,    /* has(operand.name), with the same operands */
    CEL_NODE_INDEX,  /* operand[key] */
    CEL_NODE_CALL,   /* a function or an operator; a receiver is the first operand */
    CEL_NODE_LIST,
    CEL_NODE_MAP, /* keys and values alternate */
    CEL_NODE_AND, /* any number of operands */
    CEL_NODE_OR,
    CEL_NODE_CONDITIONAL,
    /* These declare the variable `name` for every operand but the first. */
    CEL_NODE_BIND,       /* the value and the body */
    CEL_NODE_ALL,        /* the range and the predicate */
    CEL_NODE_EXISTS,     /* the same */
    CEL_NODE_EXISTS_ONE, /* the same */
    CEL_NODE_TRANSFORM,  /* filter() and map(): the range, the predicate and the new element */
};

struct cel_node {
    enum cel_node_kind kind;
    int height;
    const char *position; /* in the source, so valid only while compiling */
    const char *name;     /* of a variable or a function; "_+_" for an operator */
    bool has_receiver;
    bool is_optional; /* operand.?name, operand[?key] */
    struct cel_node **operands;
    size_t operand_count;
    struct cel_value value; /* of a literal */

    /* Set by the type checker. */
    const struct cel_type *type;
    const struct cel_overload *overloads; /* the first one of the function */
    const struct cel_regex *regex;        /* of matches() with a literal pattern */
};

struct cel_program {
    const struct cel_node *root;
};

/* Returns the tree of `compiler->source`, or NULL after reporting a failure. */
struct cel_node *cel_parse(struct cel_compiler *compiler);

/* Checks the types in `root` and resolves its functions. Returns false after reporting a failure.
 */
bool cel_check(struct cel_compiler *compiler, struct cel_node *root);
