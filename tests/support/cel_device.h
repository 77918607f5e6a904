/* A device with attributes and capacities of every type, in several drivers' domains. */
#pragma once

#include "engine/cel/cel.h"

/* Returns the device, whose lists live in `interner`. */
struct cel_device create_example_device(struct interner *interner);
