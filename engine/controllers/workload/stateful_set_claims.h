/* The claims of the pods of a StatefulSet, one for each of its volumeClaimTemplates. */
#pragma once

#include "engine/controllers/workload/controller.h"

/* Adds the claims to the volumes of `pod`, and creates those that do not exist. */
void stateful_set_create_claims(struct controller *self, struct pod_object *pod);

/* A claim that never existed is one that the dump omits. */
void stateful_set_recreate_deleted_claims(struct controller *self, const struct pod *pod);

void stateful_set_delete_claims(struct controller *self, symbol_t pod);
