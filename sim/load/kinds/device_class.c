/* The DeviceClass kind. */
#include "sim/load/kinds/dra.h"

static const struct field class_spec_fields[] = {
    OPTIONAL("selectors", read_device_selectors, struct device_class_object, selectors,
             CHILDREN(device_selector_fields)),
    OPTIONAL("extendedResourceName", read_qualified_name, struct device_class_object,
             extended_resource, REDACT(NONE), GATE(dra_extended_resource)),
    ACCEPTED("config suitableNodes"),
    {0},
};

static const struct field class_fields[] = {
    OBJECT_FIELDS,
    NESTED("spec", class_spec_fields),
    {0},
};

static const struct object *read_class(struct reader *in, const struct value *root,
                                       const struct object *meta)
{
    struct device_class_object *class = OBJECT_NEW(in, meta, struct device_class_object);
    const struct value *created =
        value_find_non_null(value_find(root, "metadata"), "creationTimestamp");
    read_fields(in, root, class_fields, class);
    if (created)
        read_time(in, created, &class->created);
    return &class->meta;
}

const struct kind_loader device_class_loader = {.fields = class_fields, .read = read_class};
