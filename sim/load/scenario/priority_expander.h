/* The rules of cluster-autoscaler's priority expander, from a Scenario or from its ConfigMap. */
#pragma once

#include "engine/model/autoscaler_settings.h"
#include "sim/load/parser/documents.h"
#include "sim/load/reader.h"

#define PRIORITY_CONFIG_MAP "cluster-autoscaler-priority-expander"

/* The priority of a name that no rule matches. */
#define NO_PRIORITY INT32_MIN

/* const struct priority_rules *, from a map of priorities to lists of regular expressions. */
field_reader read_priority_rules;

bool is_priority_config_map(const struct document *document);

/* Reads the YAML text in `data.priorities` of the ConfigMap `root`, at which `in` must point. */
bool read_priority_config_map(struct reader *in, const struct value *root,
                              const struct priority_rules **out);

bool priority_rule_matches(const struct priority_rule *rule, const char *group_name);

/* Returns the highest priority whose pattern matches `group_name`, or NO_PRIORITY. */
int32_t priority_rules_get_priority(const struct priority_rules *rules, const char *group_name);
