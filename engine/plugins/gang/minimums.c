#include "engine/plugins/gang/minimums.h"

#include "engine/model/quantity.h"

int32_t gang_count_members(const struct matcher *members)
{
    uint32_t count = 0;
    EACH_IN (class, &members->classes)
        count += (*class)->pods.count;
    return (int32_t)count;
}

static int32_t count_gated(const struct cluster *cluster, const struct matcher *members,
                           int32_t member_count, struct gated_count *gated)
{
    if (gated->member_count == member_count && gated->pod_id_limit == cluster->pod_id_limit &&
        gated->cluster_version == cluster->version)
        return gated->count;
    *gated = (struct gated_count){0, member_count, cluster->pod_id_limit, cluster->version};
    EACH_IN (class, &members->classes)
        EACH_IN (pod, &(*class)->pods)
            gated->count += (*pod)->spec.rules->gates != NULL;
    return gated->count;
}

/* Returns the cluster-wide amount of resource `name` that is free or requested by `members`. */
static double get_available_amount(const struct cluster *cluster, const struct matcher *members,
                                   symbol_t name)
{
    const struct columns *columns = &cluster->columns;
    const struct resource *resource = map_get(&columns->resources_by_name, name, NULL);
    double available = 0;
    for (int position = 0; position < columns->count; position++) {
        int64_t milli = amounts_get(columns->nodes[position]->state.allocatable, name);
        available += resource ? resource->allocatable[position] - resource->requested[position]
                              : (double)resource_to_units(name, milli);
    }
    EACH_IN (class, &members->classes)
        EACH_IN (pod, &(*class)->pods)
            available += (*pod)->node ? pod_get_request(*pod, resource).requested : 0;
    return available;
}

static void append_resource_gap(const struct cluster *cluster, const struct matcher *members,
                                struct amount requested, struct string_buffer *gaps)
{
    double gap = (double)resource_to_units(requested.name, requested.milli) -
                 get_available_amount(cluster, members, requested.name);
    if (gap <= 0)
        return;
    string_buffer_printf(gaps, "%s%s ",
                         string_buffer_length(gaps) ? ", " : "resource gap: ", requested.name);
    quantity_format(gaps, (int64_t)MIN(requested.name == resource_cpu ? gap : gap * MILLI, 0x1p62));
}

void gang_check_minimums(const struct cluster *cluster, const struct pod_group_object *group,
                         const struct matcher *members, struct gated_count *gated,
                         const struct pod *pod, struct string_buffer *message)
{
    int32_t member_count = gang_count_members(members);
    if (member_count < group->min_member) {
        string_buffer_printf(
            message,
            "pre-filter pod %s cannot find enough sibling pods, current pods number: %d, "
            "minMember of group: %d",
            pod_name(pod), member_count, group->min_member);
    } else if (member_count - count_gated(cluster, members, member_count, gated) <
               group->min_member) {
        string_buffer_printf(
            message, "pre-filter pod %s cannot proceed due to gated pods in the same PodGroup",
            pod_name(pod));
    } else if (group->min_resources) {
        EACH (requested, group->min_resources)
            if (requested->name != resource_pods)
                append_resource_gap(cluster, members, *requested, message);
        append_resource_gap(cluster, members,
                            (struct amount){resource_pods, group->min_member * MILLI}, message);
    }
}
