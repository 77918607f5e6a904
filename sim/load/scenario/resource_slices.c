/* The resourceSlices of a node pool or an instance type. */
#include "engine/model/node_slices.h"
#include "sim/load/kinds/dra.h"
#include "sim/load/scenario/internal.h"

static bool read_local_slice(struct reader *in, const struct value *value, struct slice_spec *spec)
{
    static const char *const node_keys[] = {"nodeName", "nodeSelector", "allNodes",
                                            "perDeviceNodeSelection"};
    for (size_t i = 0; i < COUNT_OF(node_keys); i++)
        if (value_find(value, node_keys[i]))
            return reader_fail_field(in, value, node_keys[i],
                                     "must not be set: each new node gets its own slice");
    return read_slice_spec(in, value, spec);
}

bool read_resource_slices(struct reader *in, const struct value *list, void *out)
{
    if (!reader_expect(in, list, VALUE_LIST))
        return false;
    if (list->length > MAX_ENTRIES)
        return reader_fail(in, list, "exceeds the limit of %d entries", MAX_ENTRIES);
    struct slice_spec *specs = reader_alloc_scratch(in, list->length, sizeof *specs);
    bool ok = true;
    for (size_t i = 0; i < list->length; i++)
        ok &= read_local_slice(in, &list->children[i], &specs[i]);
    *(const struct slice_specs **)out = slice_specs_make(in->interner, specs, list->length);
    return ok;
}
