/* The wording of the answer of `upgrade`. */
#pragma once

#include "sim/format/answer/answer.h"

/* `result` is a struct upgrade_result. */
void upgrade_describe(const void *result, const struct caveat_list *caveats, struct answer *answer);
