/* Names with a random suffix, as the API server creates them for metadata.generateName. */
#pragma once

#include "engine/base/interner.h"

#include <stdint.h>

enum {
    GENERATED_NAME_MAX_PREFIX_LENGTH = 58,
    GENERATED_NAME_SUFFIX_LENGTH = 5,
    GENERATED_NAME_SIZE = GENERATED_NAME_MAX_PREFIX_LENGTH + GENERATED_NAME_SUFFIX_LENGTH + 1,
    REVISION_HASH_LENGTH = 10,
};

/* Writes to `name` the truncated `prefix`, followed by the low digits of `number` in base 27. */
void generated_name_format(char name[GENERATED_NAME_SIZE], const char *prefix, uint64_t number);

/* These give the encoding of `revision` in names and labels, such as pod-template-hash. */
void generated_name_format_revision(char hash[REVISION_HASH_LENGTH + 1], uint64_t revision);
symbol_t generated_name_intern_revision(struct interner *interner, uint64_t revision);
