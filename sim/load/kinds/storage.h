/* The readers of a pod's volumes and of claim templates. */
#pragma once

#include "engine/model/storage.h"
#include "sim/load/kinds/kinds.h"

extern const struct field pod_volume_fields[];
extern const struct field claim_fields[];

/* False for a volume, such as a ConfigMap, that a snapshot omits entirely: without its source it
 * would be an emptyDir. */
field_filter volume_affects_scheduling;

/* const struct pod_volumes *, from a pod's `volumes`. */
field_reader read_pod_volumes;

/* const struct symbols *: the references of the image volumes in the same list. */
field_reader read_image_volumes;

#define ANNOTATION_SAFE_LOCAL_VOLUMES "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"

/* Returns true if `volumes`, which may be NULL, has a hostPath, an emptyDir that is not in memory,
 * or a volume without a source, other than those that `safe_names` lists. That is the value of
 * ANNOTATION_SAFE_LOCAL_VOLUMES, or NULL. */
bool volumes_have_local_storage(const struct value *volumes, const struct value *safe_names);

/* const struct claim_templates *, from a StatefulSet's `volumeClaimTemplates`. */
field_reader read_claim_templates;
