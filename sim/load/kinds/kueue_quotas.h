/* The fields that a Cohort and a ClusterQueue share: parent, resource groups and weight. */
#pragma once

#include "engine/model/kueue.h"
#include "sim/load/kinds/kinds.h"

extern const struct field resource_group_fields[], fair_sharing_fields[];

bool read_resource_groups(struct reader *in, const struct value *list, void *out);

/* A ClusterQueue is read through these too, since it starts like a Cohort. */
#define PARENT_FIELD(name)                                                                         \
    OPTIONAL(name, read_optional_subdomain, struct cohort_object, quota.cohort, REDACT(NAME))
#define QUOTA_SPEC_FIELDS                                                                          \
    OPTIONAL("resourceGroups", read_resource_groups, struct cohort_object, quota.groups,           \
             CHILDREN(resource_group_fields)),                                                     \
        NESTED("fairSharing", fair_sharing_fields)

static_assert(offsetof(struct cohort_object, quota) == offsetof(struct cluster_queue_object, quota),
              "a ClusterQueue must start like a Cohort");

/* Reads `root` into the Cohort or ClusterQueue that has `meta` and `spec`, and checks its limits.
 */
bool read_quota_object(struct reader *in, const struct value *root, struct object *meta,
                       struct quota_spec *spec);
