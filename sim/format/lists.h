/* Joined and truncated lists in text output. */
#pragma once

#include "engine/base/interner.h"
#include "engine/base/plural.h"
#include "sim/format/document_writer.h"

/* Appends the items of `list`, which may be NULL, with `separator` between them. */
void symbols_format(const struct symbols *list, const char *separator, struct string_buffer *out);

/* If `count` exceeds `shown_count`, writes a line after `indent` that refers to --json for the
 * rest. */
void document_write_omitted_count(struct document_writer *writer, const char *indent, size_t count,
                                  size_t shown_count);
