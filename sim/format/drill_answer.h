/* The wording of the answer of `drill`. */
#pragma once

#include "sim/format/answer/answer.h"

/* `result` is a struct drill_result. */
void drill_describe(const void *result, const struct caveat_list *caveats, struct answer *answer);
