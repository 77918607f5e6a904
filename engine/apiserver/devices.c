#include "engine/apiserver/devices.h"

#include "engine/apiserver/internal.h"

void apiserver_create_pod_claims(struct apiserver *api, const struct pod *pod)
{
    dra_resolve_pod_claims(get_server(api)->cluster, pod);
}

void apiserver_set_unknown_consumers(struct apiserver *api, const struct object *claim,
                                     int32_t count)
{
    dra_set_unknown_consumers(get_server(api)->cluster, claim, count);
}
