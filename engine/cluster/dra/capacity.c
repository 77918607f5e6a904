#include "engine/cluster/dra/capacity.h"

#include "engine/model/quantity.h"

static int64_t round_up_to_range(const struct features *features,
                                 const struct consumable_capacity *capacity, int64_t requested)
{
    if (requested < capacity->min)
        return capacity->min;
    if (capacity->step <= 0)
        return requested;
    /* Without the gate, upstream rounds each of the three numbers up to a whole unit first. */
    int64_t unit = features->dra_fractional_capacity_range ? 1 : MILLI;
    int64_t min = (capacity->min - 1 + unit) / unit, step = (capacity->step - 1) / unit + 1;
    int64_t excess = (requested - 1 + unit) / unit - min;
    int64_t step_count = excess / step + (excess % step != 0);
    int64_t rounded;
    return __builtin_mul_overflow(step_count, step, &rounded) ||
                   __builtin_mul_overflow(quantity_add(rounded, min), unit, &rounded)
               ? INT64_MAX
               : rounded;
}

int64_t capacity_get_consumption(const struct features *features,
                                 const struct consumable_capacity *capacity,
                                 const struct amounts *requests)
{
    const struct amount *request = amounts_find(requests, capacity->name);
    if (!request)
        return capacity->default_request != CAPACITY_UNSET ? capacity->default_request
                                                           : capacity->value;
    if (request->milli > capacity->value)
        return INT64_MAX;
    if (capacity->min != CAPACITY_UNSET) {
        int64_t rounded = round_up_to_range(features, capacity, request->milli);
        return capacity->max != CAPACITY_UNSET && rounded > capacity->max ? INT64_MAX : rounded;
    }
    EACH (value, capacity->valid_values)
        if (request->milli <= *value)
            return *value;
    return capacity->valid_values ? INT64_MAX : request->milli;
}

int64_t capacity_get_free(const struct consumable_capacity *capacity,
                          const struct device_usage *usage)
{
    EACH_IN (consumed, &usage->consumed_capacity)
        if (consumed->name == capacity->name)
            return capacity->value - consumed->milli;
    return capacity->value;
}

bool capacity_fits(const struct features *features, const struct slice_device *device,
                   const struct device_usage *usage, const struct amounts *requests)
{
    size_t defined_count = 0;
    EACH (capacity, device->consumable) {
        defined_count += amounts_find(requests, capacity->name) != NULL;
        if (capacity_get_consumption(features, capacity, requests) >
            capacity_get_free(capacity, usage))
            return false;
    }
    return defined_count == LIST_COUNT(requests);
}
