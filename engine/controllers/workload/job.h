/* The Job controller's side of the calls in apiserver/subresources.h. */
#pragma once

#include "engine/controllers/workload/controller.h"

struct job_handle *job_get_handle(struct controller *self);
struct job_status job_get_status(const struct job_handle *handle);
void job_set_override(struct job_handle *handle, const struct job_override *override);
