/* The findings of `size` as text, which its text and JSON output share. */
#pragma once

#include "sim/analysis/size/size.h"

/* Appends `finding`, without a newline. */
void size_finding_format(const struct size_constraints *constraints,
                         const struct size_finding *finding, struct string_buffer *out);

/* Appends one line for each finding of `size`, leaving out the rest of a long series. */
void size_findings_format(const struct size_result *size, struct string_buffer *out);
