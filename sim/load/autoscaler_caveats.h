/* Input under which the simulated cluster-autoscaler may differ from the real one. */
#pragma once

#include "sim/load/load.h"

/* Adds a caveat for each profile of `load` whose filters are not the default ones, if
 * cluster-autoscaler is enabled. `load->input.config` must be set. */
void autoscaler_add_profile_caveats(struct load *load);
