/* Keeps the sorted list of the hosts that accept each pod shape, from the change log. */
#include "engine/autoscaling/karpenter/internal.h"

static bool accepts_shape(const struct host *host, const struct pod_shape *shape)
{
    if (host->is_removed || host->is_deleting)
        return false;
    for (uint32_t i = 0; i < shape->request_count; i++)
        if (shape->requests[i].amount > host->free.items[shape->requests[i].resource->slot])
            return false;
    if (shape->rules->ports)
        EACH_IN (used, &host->node->ports)
            if (ports_conflict(shape->rules->ports, used))
                return false;
    return !taints_find_any_untolerated(host->taints, shape->rules->tolerations) &&
           (!shape->requirements ||
            selector_matches(shape->requirements, host->node->state.labels));
}

static int compare_hosts(const void *left, const void *right)
{
    const struct host *a = *(struct host *const *)left;
    const struct host *b = *(struct host *const *)right;
    return a->is_initialized != b->is_initialized ? COMPARE(b->is_initialized, a->is_initialized)
                                                  : strcmp(a->node->name, b->node->name);
}

void host_list_merge(struct host_list *hosts, struct host_list *added,
                     int (*compare)(const void *, const void *))
{
    uint32_t end = hosts->list.count;
    VECTOR_SORT(&added->list, compare);
    VECTOR_RESERVE(&hosts->list, end + added->list.count);
    hosts->list.count += added->list.count;
    struct host **items = hosts->list.items;
    for (uint32_t i = added->list.count; i--;) {
        struct host **host = &added->list.items[i];
        uint32_t low = 0;
        for (uint32_t remaining = end; remaining;) {
            uint32_t half = remaining / 2;
            if (compare((const void *)&items[low + half], (const void *)host) < 0)
                low += remaining - half;
            remaining = half;
        }
        memmove((void *)&items[low + i + 1], (const void *)&items[low],
                (end - low) * VECTOR_ITEM_SIZE(&hosts->list));
        items[low + i] = *host;
        end = low;
    }
    VECTOR_FREE(&added->list);
}

void hosts_update_shape(const struct host_table *hosts, struct pod_shape *shape)
{
    struct host_match *match = shape->match;
    uint64_t position = match->log_position;
    uint64_t end = hosts_get_log_end(hosts);
    if (position == end)
        return;
    match->log_position = end;
    struct host_list added = {0};
    uint32_t kept_count = 0;
    if (position < hosts->log_start) {
        EACH_IN (host, &hosts->all.list)
            if (accepts_shape(*host, shape))
                VECTOR_PUSH(&added.list, *host);
    } else {
        EACH_IN (host, &match->hosts.list)
            if ((*host)->log_position <= position)
                match->hosts.list.items[kept_count++] = *host;
        for (; position < end; position++) {
            struct host *host = hosts->change_log.list.items[position - hosts->log_start];
            if (host->log_position == position + 1 && accepts_shape(host, shape))
                VECTOR_PUSH(&added.list, host);
        }
    }
    match->hosts.list.count = kept_count;
    host_list_merge(&match->hosts, &added, compare_hosts);
}
