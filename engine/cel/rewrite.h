/* Replaces the names and strings in an expression. */
#pragma once

#include "engine/base/string_buffer.h"

enum cel_text_role {
    CEL_TEXT_NAME, /* of a variable, an attribute or a capacity */
    CEL_TEXT_STRING,
    CEL_TEXT_QUANTITY, /* the literal argument of quantity() */
    CEL_TEXT_VERSION,  /* the literal argument of semver() */
};

/* Returns the replacement of `text`, which must stay valid until the next call. */
typedef const char *cel_text_replacer(void *context, const char *text, enum cel_text_role role);

/* Appends `expression`, which must compile, to `out` on one line and without comments. */
void cel_rewrite(const char *expression, cel_text_replacer *replace, void *context,
                 struct string_buffer *out);
