/* The DeviceTaintRule kind. */
#include "sim/load/kinds/dra.h"

static const struct field rule_selector_fields[] = {
    OPTIONAL("driver", read_symbol, struct device_taint_rule_object, driver, REDACT(KEY)),
    OPTIONAL("pool", read_symbol, struct device_taint_rule_object, pool, REDACT(NAME)),
    OPTIONAL("device", read_symbol, struct device_taint_rule_object, device, REDACT(NAME)),
    {0},
};

static bool read_rule_selector(struct reader *in, const struct value *value, void *out)
{
    ((struct device_taint_rule_object *)out)->has_selector = true;
    return read_fields(in, value, rule_selector_fields, out);
}

static const struct field rule_spec_fields[] = {
    CUSTOM("deviceSelector", read_rule_selector, REDACT(CONTENT), CHILDREN(rule_selector_fields)),
    REQUIRED("taint", read_device_taint, struct device_taint_rule_object, taint,
             CHILDREN(device_taint_fields)),
    {0},
};

static const struct field rule_fields[] = {
    OBJECT_FIELDS,
    REQUIRED_NESTED("spec", rule_spec_fields, GATE(dra_device_taint_rules)),
    ACCEPTED("status"),
    {0},
};

const struct kind_loader device_taint_rule_loader = {
    .fields = rule_fields,
    .size = sizeof(struct device_taint_rule_object),
};
