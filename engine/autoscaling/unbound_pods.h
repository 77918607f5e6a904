/* The pending and gated pods, in order of id, each with a node autoscaler's state for it. */
#pragma once

#include "engine/apiserver/apiserver.h"

/* `entry_type` is a struct with the member `struct pod *pod`. A zeroed list is empty. */
#define UNBOUND_PODS(entry_type)                                                                   \
    struct {                                                                                       \
        VECTOR(entry_type) entries;                                                                \
        uint32_t seen_pod_count;                                                                   \
    }

static inline bool pod_is_unbound(const struct pod *pod)
{
    return pod->status <= POD_GATED;
}

/* Removes the pods that are no longer unbound from `list`, and adds the pods that `api` has created
 * since the last update, with zeroed state. */
#define UNBOUND_PODS_UPDATE(list, api)                                                             \
    do {                                                                                           \
        const struct pod_list *all_ = apiserver_get_pods(api);                                     \
        for (; (list)->seen_pod_count < all_->pods.count; (list)->seen_pod_count++)                \
            if (pod_is_unbound(all_->pods.items[(list)->seen_pod_count]))                          \
                VECTOR_PUSH(&(list)->entries,                                                      \
                            (__typeof__(*(list)->entries.items)){                                  \
                                .pod = all_->pods.items[(list)->seen_pod_count]});                 \
        uint32_t kept_count_ = 0;                                                                  \
        EACH_IN (entry_, &(list)->entries)                                                         \
            if (pod_is_unbound(entry_->pod))                                                       \
                (list)->entries.items[kept_count_++] = *entry_;                                    \
        (list)->entries.count = kept_count_;                                                       \
    } while (0)
