/* Manifests of dynamic resource allocation, for the driver d.io. */
#pragma once

#include "tests/support/fixture.h"

#define DRA_OBJECT(kind, name, meta, body) DOCUMENT("resource.k8s.io/v1", kind, name, meta, body)
#define DEVICE_CLASS(name, spec) DRA_OBJECT("DeviceClass", name, "", "spec: {" spec "}")
#define SELECTOR(expression) "selectors: [{cel: {expression: \"" expression "\"}}]"

/* The only slice of the pool of `node`. */
#define SLICE_WITH(node, meta, devices)                                                            \
    DRA_OBJECT("ResourceSlice", node, meta,                                                        \
               "spec: {driver: d.io, nodeName: " node ", devices: [" devices "], "                 \
               "pool: {name: " node ", generation: 1, resourceSliceCount: 1}}")
#define SLICE(node, devices) SLICE_WITH(node, "", devices)

/* The spec of a claim with the request r for the class gpu. */
#define RESOURCE_CLAIM_SPEC(fields)                                                                \
    "spec: {devices: {requests: [{name: r, exactly: {deviceClassName: gpu, " fields "}}]}}"
#define RESOURCE_CLAIM(name, fields)                                                               \
    DRA_OBJECT("ResourceClaim", name, "", RESOURCE_CLAIM_SPEC(fields))
#define RESOURCE_CLAIM_TEMPLATE(name, meta, fields)                                                \
    DRA_OBJECT("ResourceClaimTemplate", name, meta, "spec: {" RESOURCE_CLAIM_SPEC(fields) "}")

/* For the `spec` of a pod. */
#define USES_CLAIM(name) "resourceClaims: [{name: c, resourceClaimName: " name "}], "
#define USES_TEMPLATE(name) "resourceClaims: [{name: c, resourceClaimTemplateName: " name "}], "
