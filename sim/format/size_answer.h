/* The wording of the answer of `size`. */
#pragma once

#include "sim/format/answer/answer.h"

/* `result` is a struct size_plan. */
void size_describe(const void *result, const struct caveat_list *caveats, struct answer *answer);
