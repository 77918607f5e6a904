/* The store for every kind but Pod. `namespace` is NULL for cluster-scoped kinds. */
#pragma once

#include "engine/base/vector.h"
#include "engine/model/object.h"

struct apiserver;

/* One name that has been used. */
struct store_entry {
    const struct object *object; /* the latest version; may be only its metadata unless it exists */
    bool exists;
};

struct store_entries {
    VECTOR(const struct store_entry *) entries;
};

/* Returns the object, or NULL unless it exists now. */
const struct object *apiserver_find_object(const struct apiserver *api, enum kind kind,
                                           symbol_t namespace, symbol_t name);

/* Returns true if the object exists or has existed. */
bool apiserver_has_seen_object(const struct apiserver *api, enum kind kind, symbol_t namespace,
                               symbol_t name);

/* Returns the live list of the entries of `kind`, in order of first creation. */
const struct store_entries *apiserver_list_objects(const struct apiserver *api, enum kind kind);

/* Creates or replaces `object` as `kubectl apply` would, and notifies the watchers of its kind.
 * `object` must last as long as the simulation. A missing namespace is created. A change to an
 * immutable field fails the run. */
void apiserver_apply_object(struct apiserver *api, const struct object *object);

/* Deletes the object with the kind and name of `object`, if it exists, and notifies the watchers.
 */
void apiserver_delete_object(struct apiserver *api, const struct object *object);

/* The same without notification, for a controller that applies the effects itself and needs
 * `object` to be found, for example as the target of an event. */
void apiserver_store_object(struct apiserver *api, const struct object *object);
void apiserver_unstore_object(struct apiserver *api, const struct object *object);

/* Makes the store stop referring to the deleted `object`, so that its memory can be reused. */
void apiserver_keep_only_metadata(struct apiserver *api, const struct object *object);

/* Like apiserver_keep_only_metadata, but leaves no record that `object` has existed. Must not be
 * called during an iteration over the objects of its kind. */
void apiserver_forget_object(struct apiserver *api, const struct object *object);

/* Replaces the labels of `namespace`, which must exist, and notifies the watchers. */
void apiserver_set_namespace_labels(struct apiserver *api, const struct object *namespace,
                                    const struct labels *labels);
