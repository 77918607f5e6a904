/* The parts of the output of `size` that list a choice's nodes by pool or by instance type. */
#pragma once

#include "sim/analysis/size/plan.h"
#include "sim/format/answer/answer.h"
#include "sim/util/json.h"

/* Returns the name by which users know `pool` of `plan`: its own, or its instance type's. */
const char *size_get_pool_name(const struct size_plan *plan, const struct node_pool *pool);

/* Appends "6 general and 9 highmem nodes" for `result`, a mix of `plan`, or nothing if it has no
 * nodes. */
void size_format_counts(const struct size_plan *plan, const struct size_result *result,
                        struct string_buffer *out);

/* Adds a table of the nodes of `result`, a mix of `plan`, by zone. */
void size_add_node_table(struct answer *answer, const struct size_plan *plan,
                         const struct size_result *result);

/* Adds a chart of the nodes of the answer. */
void size_add_node_chart(struct answer *answer, const struct size_plan *plan);

/* Writes the members "pools" and "zones" of `result`, a mix of `plan`. */
void size_write_nodes_json(struct json *json, const struct size_plan *plan,
                           const struct size_result *result);
