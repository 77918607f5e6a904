/* A trial placement reads chains of pointers from its pod, and is bound by memory latency if pods
 * come in random order. A caller that knows the next pods prefetches those chains link by link. */
#pragma once

#include "engine/base/prefetch.h"
#include "engine/cluster/index/pod_index.h"

enum {
    POD_LINK_COUNT = 6,
};

static ALWAYS_INLINE void prefetch_matcher_link(const struct matcher *matcher, int link)
{
    if (link == 0) {
        prefetch_bytes(matcher, sizeof *matcher);
        return;
    }
    const struct node_counts *counts = matcher->placed[PODS_NOT_TERMINATING];
    if (link == 1) {
        __builtin_prefetch(matcher->clauses);
        __builtin_prefetch((const void *)matcher->budgets.items);
        __builtin_prefetch(counts);
        return;
    }
    EACH_IN (budget, &matcher->budgets)
        prefetch_bytes(*budget, CACHE_LINE);
    if (counts) {
        __builtin_prefetch(matcher->clauses->items->selector);
        __builtin_prefetch(counts->entries.items);
        __builtin_prefetch((const void *)counts->subscribers.items);
    }
}

/* Prefetches what is `link` pointers away from `pod`, which is in the cluster. That reads the
 * earlier links. `link` is below POD_LINK_COUNT. */
static ALWAYS_INLINE void prefetch_pod_link(const struct pod *pod, int link)
{
    if (link == 0) {
        prefetch_bytes(pod, sizeof *pod);
    } else if (link == 1) {
        prefetch_bytes(pod->object, sizeof *pod->object);
        prefetch_bytes(pod->spec.rules, sizeof *pod->spec.rules);
        prefetch_bytes(pod->class, sizeof *pod->class);
    } else if (link == 2) {
        __builtin_prefetch(pod->object->meta.owner);
        __builtin_prefetch(pod->labels);
        __builtin_prefetch((const void *)pod->class->matchers.items);
        __builtin_prefetch((const void *)(pod->class->pods.items + pod->class->pods.count));
        prefetch_bytes(pod->spec.rules->spread, CACHE_LINE);
    } else {
        EACH_IN (matcher, &pod->class->matchers)
            prefetch_matcher_link(*matcher, link - 3);
    }
}
