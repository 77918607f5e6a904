/* The PreFilter checks of a PodGroup's minMember and minResources. */
#pragma once

#include "engine/model/pod_group.h"
#include "engine/plugins/plugin.h"

/* The number of gated members, valid while the other members have their values. */
struct gated_count {
    int32_t count, member_count;
    uint32_t pod_id_limit;
    uint64_t cluster_version;
};

int32_t gang_count_members(const struct matcher *members);

/* Writes to `message` why the `members` of `group` fail its minMember or minResources; writes
 * nothing if they pass. `pod` is the member being scheduled. */
void gang_check_minimums(const struct cluster *cluster, const struct pod_group_object *group,
                         const struct matcher *members, struct gated_count *gated,
                         const struct pod *pod, struct string_buffer *message);
