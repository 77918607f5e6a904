/* Calls that are syntax: has(), cel.bind() and the comprehensions. */
#pragma once

#include "engine/cel/ast.h"

/* Rewrites `call` if it is a macro or a function in a namespace, and returns the resulting node.
 * Returns NULL after reporting a failure. */
struct cel_node *cel_expand_macro(struct cel_compiler *compiler, struct cel_node *call);
