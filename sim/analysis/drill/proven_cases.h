/* Finds the cases of a drill that certainly have no impact, and so need no simulation. */
#pragma once

#include "sim/analysis/drill/drill.h"

/* Sets `is_proven` in those cases of `drill`. Fails only if a worker does. */
bool drill_mark_proven_cases(struct drill_result *drill, struct error *error);
