#include "engine/apiserver/subresources.h"

#include "engine/apiserver/internal.h"

void apiserver_set_workload_provider(struct apiserver *api, struct workload_provider provider)
{
    api->subresources.workloads = provider;
}

struct scale apiserver_get_scale(const struct apiserver *api, enum kind kind, symbol_t namespace,
                                 symbol_t name)
{
    const struct workload_provider *provider = &api->subresources.workloads;
    return provider->get_scale(provider->state, kind, namespace, name);
}

void apiserver_scale_workload(struct apiserver *api, const struct object *workload,
                              int32_t replicas)
{
    const struct workload_provider *provider = &api->subresources.workloads;
    provider->set_scale(provider->state, workload, replicas);
    apiserver_bump_eviction_version(api);
}

void apiserver_bump_scale_version(struct apiserver *api)
{
    get_server(api)->cluster->budget_changes.scale_version++;
}

const struct workload_object *apiserver_get_pod_controller(const struct apiserver *api,
                                                           const struct pod *pod)
{
    const struct workload_provider *provider = &api->subresources.workloads;
    return provider->get_pod_controller(provider->state, pod);
}

bool apiserver_would_replace_pod(const struct apiserver *api, const struct pod *pod)
{
    const struct workload_object *workload = apiserver_get_pod_controller(api, pod);
    return workload && !workload->meta.deleting && !workload->job.externally_managed;
}

const struct pod_object *apiserver_get_sample_pod(const struct apiserver *api,
                                                  const struct object *workload)
{
    const struct workload_provider *provider = &api->subresources.workloads;
    return provider->get_sample_pod(provider->state, workload);
}

const struct owner *apiserver_get_root_owner(const struct apiserver *api, const struct pod *pod)
{
    const struct workload_provider *provider = &api->subresources.workloads;
    return provider->get_root_owner(provider->state, pod);
}

bool apiserver_is_workload_as_dumped(const struct apiserver *api, const struct object *workload)
{
    const struct workload_provider *provider = &api->subresources.workloads;
    return provider->is_as_dumped(provider->state, workload);
}

struct job_handle *apiserver_find_job(const struct apiserver *api, symbol_t namespace,
                                      symbol_t name)
{
    const struct workload_provider *provider = &api->subresources.workloads;
    return provider->find_job(provider->state, namespace, name);
}

struct job_handle *apiserver_find_pod_job(const struct apiserver *api, const struct pod *pod)
{
    const struct workload_provider *provider = &api->subresources.workloads;
    return provider->find_pod_job(provider->state, pod);
}

struct job_status apiserver_get_job_status(const struct apiserver *api,
                                           const struct job_handle *job)
{
    return api->subresources.workloads.get_job_status(job);
}

void apiserver_override_job(struct apiserver *api, struct job_handle *job,
                            const struct job_override *override)
{
    api->subresources.workloads.override_job(job, override);
}

void apiserver_set_budget_provider(struct apiserver *api, struct budget_provider provider)
{
    api->subresources.budgets = provider;
}

const struct matcher *apiserver_add_budget(struct apiserver *api, struct budget *budget,
                                           symbol_t namespace, const struct selector *selector)
{
    struct matcher *matcher = apiserver_get_matcher(api, namespace, selector);
    matcher_add_budget(matcher, budget);
    budget_changes_invalidate_all(&get_server(api)->cluster->budget_changes);
    return matcher;
}

void apiserver_remove_budget(struct apiserver *api, struct budget *budget, symbol_t namespace,
                             const struct selector *selector)
{
    struct matcher *matcher = apiserver_get_matcher(api, namespace, selector);
    matcher_remove_budget(matcher, budget);
    budget_changes_invalidate_all(&get_server(api)->cluster->budget_changes);
}

int32_t apiserver_get_disruptions_allowed(const struct apiserver *api, const struct budget *budget)
{
    const struct budget_provider *provider = &api->subresources.budgets;
    return provider->get_disruptions_allowed(provider->state, budget);
}

int32_t apiserver_get_budget_shortfall(const struct apiserver *api, const struct budget *budget)
{
    const struct budget_provider *provider = &api->subresources.budgets;
    return provider->get_shortfall(provider->state, budget);
}

void apiserver_record_budget_change(struct apiserver *api, struct budget *budget,
                                    const struct pod *pod)
{
    budget_changes_add(&get_server(api)->cluster->budget_changes,
                       (struct budget_change){budget, pod->node});
    apiserver_bump_eviction_version(api);
}

symbol_t apiserver_get_eviction_refusal(const struct apiserver *api, const struct pod *pod)
{
    const struct budget_provider *provider = &api->subresources.budgets;
    return provider->get_eviction_refusal(provider->state, pod);
}

symbol_t apiserver_evict_pod(struct apiserver *api, struct pod *pod, int64_t grace)
{
    symbol_t refusal = pod->terminating || pod_is_in_pending_phase(pod)
                           ? NULL
                           : apiserver_get_eviction_refusal(api, pod);
    if (refusal)
        return refusal;
    get_pod_record(pod)->evicted_by_api |= !pod->terminating && !pod_has_ended(pod);
    apiserver_delete_pod(api, pod, POD_EVICTED, grace,
                         intern_string(api->interner, "Eviction API: evicting"));
    return NULL;
}

bool pod_has_budget(const struct pod *pod)
{
    EACH_IN (matcher, &pod->class->matchers)
        if ((*matcher)->budgets.count)
            return true;
    return false;
}

uint64_t apiserver_get_eviction_version(const struct apiserver *api)
{
    return api->subresources.eviction_version;
}

void apiserver_bump_eviction_version(struct apiserver *api)
{
    api->subresources.eviction_version++;
}
