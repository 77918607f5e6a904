/* Devices as further resources for the bounds and estimates of `size`. There is a slot for each
 * class, and one for each distinct request. Demand is underestimated and capacity overestimated, so
 * a bound on a slot is a necessary condition. */
#pragma once

#include "sim/simulation.h"

enum {
    MAX_DEVICE_SLOTS = 24, /* further requests are not counted */
};

struct device_slot {
    symbol_t class_name; /* NULL if the slot is for a request */
    const struct device_subrequests *alternatives;
};

struct device_slots {
    const struct cluster *cluster;
    struct device_slot items[MAX_DEVICE_SLOTS];
    uint32_t count;
};

/* Returns the slots for the claims of the pods of `simulation`. */
struct device_slots device_slots_collect(const struct simulation *simulation);

/* Adds the devices that `pod` needs to `by_slot`. */
void device_slots_add_demand(const struct device_slots *slots, const struct pod *pod,
                             double *by_slot);

/* Returns the capacity of `node` in the slot at `index`. */
double device_slots_get_capacity(const struct device_slots *slots, uint32_t index,
                                 const struct node *node);

/* Returns how much of the extended resource `name` the devices of `node` can provide. */
double device_count_extended_resource(const struct cluster *cluster, symbol_t name,
                                      const struct node *node);
