#include "tests/support/cel_device.h"

#include "engine/model/quantity.h"

#define DRIVER "gpu.nvidia.com"

struct cel_device create_example_device(struct interner *interner)
{
    static const struct device_attribute attributes[] = {
        {DRIVER, "type", DEVICE_ATTRIBUTE_STRING, 0, "gpu"},
        {DRIVER, "productName", DEVICE_ATTRIBUTE_STRING, 0, "NVIDIA A100-SXM4-80GB"},
        {"dra.net", "ifName", DEVICE_ATTRIBUTE_STRING, 0, "eth1"},
        {DRIVER, "profile", DEVICE_ATTRIBUTE_STRING, 0, "1g.10gb"},
        {DRIVER, "empty", DEVICE_ATTRIBUTE_STRING, 0, NULL},
        {DRIVER, "index", DEVICE_ATTRIBUTE_INT, 3, NULL},
        {DRIVER, "healthy", DEVICE_ATTRIBUTE_BOOL, 1, NULL},
        {DRIVER, "driverVersion", DEVICE_ATTRIBUTE_VERSION, 0, "550.54.15"},
        {DRIVER, "cudaComputeCapability", DEVICE_ATTRIBUTE_VERSION, 0, "8.0.0-rc.1+b7"},
        {"resource.kubernetes.io", "pcieRoot", DEVICE_ATTRIBUTE_STRING, 0, "pci0000:00"},
        {"dra.net", "rdma", DEVICE_ATTRIBUTE_BOOL, 1, NULL},
        {"dra.net", "numaNode", DEVICE_ATTRIBUTE_INT, 0, NULL},
        {"gpu.intel.com", "family", DEVICE_ATTRIBUTE_STRING, 0, "Max"},
        {"gpu.amd.com", "partitionProfile", DEVICE_ATTRIBUTE_STRING, 0, "spx_nps1"},
    };
    static const struct device_capacity capacities[] = {
        {DRIVER, "memory", 80 * MILLI << 30},
        {DRIVER, "multiprocessors", 108 * MILLI},
        {DRIVER, "power", 1500},
        {"gpu.intel.com", "millicores", 1000 * MILLI},
        {"gpu.amd.com", "memory", 196592 * MILLI << 20},
    };
    return (struct cel_device){
        .driver = DRIVER,
        .attributes = intern_list(interner, attributes, COUNT_OF(attributes), sizeof *attributes),
        .capacities = intern_list(interner, capacities, COUNT_OF(capacities), sizeof *capacities),
    };
}
