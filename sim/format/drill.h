/* The output of `drill`. */
#pragma once

#include "sim/analysis/drill/drill.h"
#include "sim/format/answer/analysis_output.h"

/* Its result is a struct drill_result. */
extern const struct analysis_format drill_format;

/* Appends "a" or "a + b". */
void drill_case_format_name(const struct drill_case *drill_case, struct string_buffer *out);

bool impact_has_cause(const struct impact *impact);
void impact_format_cause(const struct impact *impact, struct string_buffer *out);

/* Appends "Deployment shop/web: 3 of 12 short (Insufficient cpu)". */
void impact_format(const struct impact *impact, struct string_buffer *out);
