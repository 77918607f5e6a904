/* The DaemonSet overhead of each pool. */
#include "engine/apiserver/admission/admission.h"
#include "engine/autoscaling/karpenter/internal.h"

/* The pod counts against every claim of `pool` if any node of the pool could run it. */
static bool is_daemon_compatible(struct karpenter *karpenter, struct pool *pool,
                                 struct pod_shape *daemon)
{
    if (!pool->requirements ||
        taints_find_untolerated(pool->object->template.taints, daemon->rules->tolerations))
        return false;
    for (; daemon; daemon = shape_relax(&karpenter->shapes, daemon)) {
        const struct requirements *requirements =
            requirements_intersect(pool, pool->requirements, daemon->strict_requirements);
        if (requirements && type_set_count(pool, requirements->types))
            return true;
    }
    return false;
}

static void sum_daemon_overhead(struct karpenter *karpenter, struct pool *pool)
{
    pool->daemon_requests.count = pool->daemon_ports.count = 0;
    while (pool->daemon_requests.count < karpenter->hosts.resource_count)
        VECTOR_PUSH(&pool->daemon_requests, 0);
    EACH_IN (daemon, &karpenter->hosts.daemons) {
        if (!is_daemon_compatible(karpenter, pool, *daemon))
            continue;
        shape_add_requests(*daemon, pool->daemon_requests.items);
        EACH (port, (*daemon)->rules->ports)
            VECTOR_PUSH(&pool->daemon_ports, *port);
    }
}

void daemons_refresh(struct karpenter *karpenter)
{
    struct apiserver *api = karpenter->api;
    struct host_table *hosts = &karpenter->hosts;
    hosts->daemons.count = 0;
    EACH_IN (entry, &apiserver_list_objects(api, KIND_DAEMON_SET)->entries) {
        const struct pod_object *sample = apiserver_get_sample_pod(api, (*entry)->object);
        struct pod_spec spec = sample ? sample->spec : (struct pod_spec){0};
        if (sample && !admission_admit_pod(api, sample, &spec) && !spec.rules->resource_claims)
            VECTOR_PUSH(&hosts->daemons, shape_from_spec(&karpenter->shapes, &spec));
    }
    hosts->resource_count = api->cluster->columns.resources.count;
    hosts->are_daemons_stale = false;
    EACH_IN (pool, &karpenter->pools)
        sum_daemon_overhead(karpenter, *pool);
}
