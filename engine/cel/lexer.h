/* Splits an expression into tokens. */
#pragma once

#include "engine/cel/compiler.h"
#include "engine/cel/value.h"

enum cel_token_kind {
    CEL_TOKEN_END,
    CEL_TOKEN_IDENTIFIER,
    CEL_TOKEN_PUNCTUATION, /* and the keyword `in` */
    CEL_TOKEN_LITERAL,
};

struct cel_token {
    enum cel_token_kind kind;
    const char *start, *end;
    struct cel_value value; /* an int's magnitude is in `unsigned_integer` */
};

/* Returns the first token at or after `position`. After an error, that is CEL_TOKEN_END. */
struct cel_token cel_scan_token(struct cel_compiler *compiler, const char *position);

bool cel_token_equals(const struct cel_token *token, const char *text);
