/* The plural of nouns in messages. */
#pragma once

#include <stdint.h>

/* Returns "" for a `count` of 1, otherwise "s". */
static inline const char *get_plural_suffix(int64_t count)
{
    return count == 1 ? "" : "s";
}
