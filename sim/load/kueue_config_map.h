/* The Configuration of Kueue's controller is a file, which a cluster keeps in a ConfigMap. It is
 * loaded as an object of KIND_KUEUE_CONFIGURATION, named "kueue". */
#pragma once

#include "sim/load/parser/documents.h"
#include "sim/load/reader.h"

/* Returns `document`, or the equivalent object if it is a Configuration or its ConfigMap. In that
 * case it becomes the root of `in`, and is valid until the next reader_begin. */
const struct document *kueue_unwrap_configuration(struct reader *in,
                                                  const struct document *document);
