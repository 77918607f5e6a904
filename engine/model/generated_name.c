#include "engine/model/generated_name.h"

#include <string.h>

/* Writes `length` digits of `number` to `out`, least significant first, and a terminator. */
static void encode_number(char *out, size_t length, uint64_t number, const char *alphabet)
{
    uint64_t base = strlen(alphabet);
    for (size_t i = 0; i < length; i++, number /= base)
        out[i] = alphabet[number % base];
    out[length] = '\0';
}

void generated_name_format(char name[GENERATED_NAME_SIZE], const char *prefix, uint64_t number)
{
    size_t length = strnlen(prefix, GENERATED_NAME_MAX_PREFIX_LENGTH);
    memcpy(name, prefix, length);
    encode_number(name + length, GENERATED_NAME_SUFFIX_LENGTH, number,
                  "bcdfghjklmnpqrstvwxz2456789");
}

void generated_name_format_revision(char hash[REVISION_HASH_LENGTH + 1], uint64_t revision)
{
    encode_number(hash, REVISION_HASH_LENGTH, revision, "456789bcdf");
}

symbol_t generated_name_intern_revision(struct interner *interner, uint64_t revision)
{
    char hash[REVISION_HASH_LENGTH + 1];
    generated_name_format_revision(hash, revision);
    return intern_string(interner, hash);
}
