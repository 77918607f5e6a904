/* Writes to the state of resource claims, for the resourceclaim controller. They notify the
 * scheduler, but no component. */
#pragma once

#include "engine/cluster/dra/claims.h"

struct apiserver;

/* Generates the claims of `pod` from their templates. */
void apiserver_create_pod_claims(struct apiserver *api, const struct pod *pod);

/* See dra_set_unknown_consumers. */
void apiserver_set_unknown_consumers(struct apiserver *api, const struct object *claim,
                                     int32_t count);
