/* Code shared by the readers of the kinds of resource.k8s.io. */
#pragma once

#include "engine/model/dra.h"
#include "sim/load/kinds/kinds.h"

enum {
    MAX_DEVICE_LIST_ENTRIES = 32, /* of selectors, requests, constraints and attributes */
};

/* The tables of shared types, for CHILDREN. */
extern const struct field device_selector_fields[];
extern const struct field device_taint_fields[];
extern const struct field slice_spec_fields[];

field_reader read_device_taint;     /* struct taint */
field_reader read_device_selectors; /* const struct device_selectors * */

/* struct slice_spec. It does not require the pool or a node selection, which a ResourceSlice must
 * have. */
field_reader read_slice_spec;

/* Splits `name` at its slash. `*domain` is unchanged if it has none. */
void split_attribute_name(struct reader *in, const char *name, symbol_t *domain, symbol_t *rest);

/* Returns true if the document has the layout of v1beta1 or earlier, in which a device's fields are
 * under `basic`, and those of a request are not under `exactly`. */
bool has_legacy_device_layout(const struct reader *in);

/* Fails on untrusted input unless `map` has exactly one of the space-separated `keys`. */
bool require_one_field(struct reader *in, const struct value *map, const char *keys);

/* Fails if the list or map `value` has more than `limit` entries. */
bool check_entry_limit(struct reader *in, const struct value *value, uint32_t limit);

/* Fails on untrusted input if two maps of `list` have the same `name`. */
bool check_unique_names(struct reader *in, const struct value *list);
