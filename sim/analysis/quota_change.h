/* Changes one quota of a ClusterQueue or a Cohort, for `sweep` and `explain`. */
#pragma once

#include "engine/base/error.h"
#include "engine/model/kueue.h"

enum quota_field {
    QUOTA_FIELD_NOMINAL,
    QUOTA_FIELD_BORROWING_LIMIT,
    QUOTA_FIELD_LENDING_LIMIT,
    QUOTA_FIELD_COUNT,
};

/* As in Kueue's API. */
extern const char *const quota_field_names[QUOTA_FIELD_COUNT];

struct quota_ref {
    symbol_t flavor, resource;
    enum quota_field field;
};

static inline bool quota_refs_equal(struct quota_ref a, struct quota_ref b)
{
    return a.flavor == b.flavor && a.resource == b.resource && a.field == b.field;
}

/* Resolves `path`, "[FLAVOR/]RESOURCE[/FIELD]", in the ClusterQueue or Cohort `object`. */
bool quota_ref_parse(const struct object *object, const char *path, struct quota_ref *out,
                     struct error *error);

/* Returns a copy of the ClusterQueue or Cohort `object` in which `ref` is `milli`. */
struct object *quota_object_with_value(struct arena *arena, const struct object *object,
                                       struct quota_ref ref, int64_t milli);
