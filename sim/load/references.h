/* Checks that span several objects and run after all of them are read. */
#pragma once

#include "engine/model/object.h"

struct catalog;
struct load;
struct reference_checker;

/* Counts the objects of `load`, lists missing references in its inventory, and records cross-object
 * errors. */
void check_references(struct load *load, struct catalog *catalog);

/* Checks the references of `object`; see `struct kind_loader`. */
typedef void reference_check(struct reference_checker *checker, const struct object *object);

/* Reports `name` as missing, with the static text `consequence`, unless the input has such an
 * object of `kind` in the namespace of the object being checked. A NULL or empty `name` is ignored.
 */
void require_object(struct reference_checker *checker, enum kind kind, symbol_t name,
                    const char *consequence);

/* Reports the device pool `driver`/`pool` as missing unless the input has a slice of it. */
void require_device_pool(struct reference_checker *checker, symbol_t driver, symbol_t pool);

/* Rejects the claim or template being checked unless its namespace allows adminAccess. */
void require_admin_access(struct reference_checker *checker);

reference_check check_pod_references;
reference_check check_workload_references;
reference_check check_claim_references;
reference_check check_default_priority_class;
