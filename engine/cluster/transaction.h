/* Applies hypothetical changes to the live cluster, where the real filters see them, and undoes
 * them. A transaction is never committed: after its rollback, the run continues as if it had not
 * begun.
 *
 * While one is open, the cluster publishes no events, the simulation must not be stepped, and nodes
 * and pods change only through the functions here. Resource trackers log their own changes, so
 * what a plugin's Reserve does to volumes and devices is undone too. The image index, which only
 * scoring reads, keeps the state it had at the beginning. Transactions do not nest; use savepoints.
 *
 * After a change the version counters are not rolled back, because caches filled in the transaction
 * must become stale. So a run without an end time may retry its pending pods once more before it
 * stops.
 */
#pragma once

#include "engine/cluster/cluster.h"

/* Reverts one change. `data` is the copy that cluster_log_undo made. */
typedef void undo_function(struct cluster *cluster, const void *data);

/* The caller may read `cluster`; the other members are private. */
struct cluster_transaction {
    struct cluster *cluster;
    VECTOR(struct undo_entry) undo_log;
    struct arena arena;
    struct node_order_snapshot scan_order;
    uint64_t version;        /* of the cluster, at the beginning */
    uint32_t restored_count; /* of its node order, at the beginning */
    int added_node_count;
    bool is_rolling_back;
};

void cluster_transaction_begin(struct cluster_transaction *transaction, struct cluster *cluster);

/* Returns a savepoint for cluster_transaction_rollback_to. */
uint32_t cluster_transaction_savepoint(const struct cluster_transaction *transaction);

/* Undoes every change since `savepoint`. The transaction stays open. */
void cluster_transaction_rollback_to(struct cluster_transaction *transaction, uint32_t savepoint);

/* Undoes every change and ends `transaction`, which frees its placeholder pods. */
void cluster_transaction_rollback(struct cluster_transaction *transaction);

/* Returns the name that the next added node will have, for its hostname label. */
symbol_t cluster_transaction_get_next_node_name(const struct cluster_transaction *transaction);

/* Adds an empty node with `state`. */
struct node *cluster_transaction_add_node(struct cluster_transaction *transaction,
                                          struct node_state state);

/* Sets the `state` of `node`, which must keep its images. The scan order does not change. */
void cluster_transaction_update_node(struct cluster_transaction *transaction, struct node *node,
                                     struct node_state state);

/* Adds and returns an unplaced placeholder with the object, labels and spec of `pod`. Its id is
 * above that of every pod that the cluster has held. */
struct pod *cluster_transaction_add_pod(struct cluster_transaction *transaction,
                                        const struct pod *pod);

/* Puts the unplaced `pod` on `node`, whether or not it fits. */
void cluster_transaction_assume_pod(struct cluster_transaction *transaction, struct pod *pod,
                                    struct node *node);

/* Takes `pod` off its node. */
void cluster_transaction_unbind_pod(struct cluster_transaction *transaction, struct pod *pod);

/* For resource trackers and Reserve: makes a rollback call `undo` with a copy of the `size` bytes
 * at `data`. Entries run in reverse order. Does nothing outside a transaction or in a rollback. */
void cluster_log_undo(struct cluster *cluster, undo_function *undo, const void *data, size_t size);
