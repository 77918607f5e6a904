/* Annotations that are not stored in `struct object`. */
#pragma once

#include "engine/model/recorded.h"
#include "sim/load/reader.h"

#define ANNOTATION_AT "schedsim/at"
#define ANNOTATION_DURATION "schedsim/duration"
#define ANNOTATION_HEALTH "schedsim/health"
#define ANNOTATION_RECORDED_NODE "schedsim/recorded-node"

/* Namespace annotations through which optional admission plugins constrain pod placement. */
#define PLACEMENT_ANNOTATIONS                                                                      \
    "openshift.io/node-selector scheduler.alpha.kubernetes.io/node-selector "                      \
    "scheduler.alpha.kubernetes.io/defaultTolerations "                                            \
    "scheduler.alpha.kubernetes.io/tolerationsWhitelist"

/* Returns the annotation `key` of `object`, a document or a template, or NULL if it is absent. */
const struct value *find_annotation(const struct value *object, const char *key);

/* Returns the annotations of `object`, or NULL. */
const struct value *find_annotations(const struct value *object);
