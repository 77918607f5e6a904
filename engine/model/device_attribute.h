/* The attributes and capacities of a device in a ResourceSlice. */
#pragma once

#include "engine/base/compiler.h"
#include "engine/base/interner.h"

#include <stdint.h>

enum device_attribute_type {
    DEVICE_ATTRIBUTE_INT,
    DEVICE_ATTRIBUTE_BOOL,
    DEVICE_ATTRIBUTE_STRING,
    DEVICE_ATTRIBUTE_VERSION,
};

NO_PADDING_BEGIN
struct device_attribute {
    symbol_t domain; /* the driver's name if the slice gives no domain */
    symbol_t name;
    int64_t type;   /* enum device_attribute_type */
    int64_t number; /* an int, or a bool as 0 or 1 */
    symbol_t text;  /* a string, NULL if empty, or a version */
};

struct device_capacity {
    symbol_t domain; /* the driver's name if the slice gives no domain */
    symbol_t name;
    int64_t milli;
};
NO_PADDING_END

LIST_OF(device_attributes, struct device_attribute);
LIST_OF(device_capacities, struct device_capacity);
