/* Node data by column, in the order in which the scheduler scans nodes, so that a plugin handles
 * many nodes with a few vector instructions. A column may be read up to 64 entries
 * past the last node. Columns move when nodes come or go, but never during a cycle. */
#pragma once

#include "engine/base/bitset.h"
#include "engine/base/map.h"
#include "engine/cluster/node.h"

enum resource_slot {
    SLOT_PODS,
    SLOT_CPU,
    SLOT_MEMORY,
    SLOT_EPHEMERAL_STORAGE,
    SLOT_FIRST_SCALAR,
};

/* Bounds on 64 adjacent entries of a column, which often decide a comparison with all of them. A
 * write only widens them; resource_tighten_ranges makes them exact again. */
struct amount_range {
    double min, max;
};

/* Amounts are integers in the scheduler's units. They are stored as doubles, which are exact to
 * 2^53, because processors have vector division for doubles but not for integers. */
struct resource {
    symbol_t name;
    int slot;
    bool counted; /* false for a name that the scheduler ignores, such as a bare "gpu" */
    bool extended;
    bool is_device_backed;  /* a DeviceClass provides it on the nodes whose allocatable is 0 */
    bool defaulted;         /* whether `non_zero_requested` may differ from `requested` */
    double simulated_delta; /* requests that the filter simulates as added to, or removed from, one
                               node */
    double *allocatable;
    double *percent_per_unit; /* of allocatable, rounded up; 0 if there is none */
    double *requested;
    double *non_zero_requested; /* with defaults for absent requests; cpu and memory only */
    double *free; /* allocatable minus requested, minus nominated pods' requests (nominations.h) */
    struct amount_range *allocatable_ranges, *free_ranges; /* by position / WORD_BITS */
    struct utilization *utilization;                       /* NULL until utilization_get */
};

static inline void amount_range_include(struct amount_range *range, double amount)
{
    range->min = MIN(range->min, amount);
    range->max = MAX(range->max, amount);
}

/* Recomputes the ranges of the word that starts at position `first`. */
void resource_tighten_ranges(const struct resource *resource, int first);

/* Nodes grouped by the value of one label. Domain 0 is the nodes without it. */
struct topology {
    symbol_t key;
    int32_t *domain;
    VECTOR(const void *) values; /* by domain: a symbol; struct taints in `taint_sets` */
    struct map domains;          /* the inverse of `values` */
    VECTOR(int32_t) first_nodes; /* by domain: the id of the first node that was in it */
    bool has_unlabelled_nodes;   /* whether any node has ever been in domain 0 */
    bool has_shared_domains;     /* whether another domain has ever had a second node */
};

enum {
    ROW_CHANGE_LOG_SIZE = 256,
};

struct columns {
    int count; /* during a cycle, the number of nodes */
    int capacity;
    struct node **nodes;
    int32_t *lowest_priority; /* of the node's pods; INT32_MAX if it has none */
    int32_t min_priority;     /* no node has ever had a pod of a lower priority */
    int32_t *name_hash;
    int32_t *creation_order;
    int32_t *cordoned;
    VECTOR(struct resource *) resources; /* by slot */
    VECTOR(struct topology *) topologies;
    struct topology *taint_sets;    /* nodes grouped by their whole list of taints */
    VECTOR(int32_t) position_by_id; /* by node id; avoids a cache miss on the node */
    struct map resources_by_name, topologies_by_key;

    /* The positions whose amounts last changed; entry n is at n % ROW_CHANGE_LOG_SIZE. A reader
     * that is ROW_CHANGE_LOG_SIZE or more entries behind must treat every row as changed. */
    int32_t row_changes[ROW_CHANGE_LOG_SIZE];
    uint64_t row_change_count;

    /* Every column of each type, for growing and reordering them all. */
    VECTOR(double **) doubles;
    VECTOR(int32_t **) integers;
};

void columns_open(struct columns *columns);
void columns_close(struct columns *columns);

/* These create the column on first use. */
struct resource *columns_get_resource(const struct columns *columns, symbol_t name);
const struct topology *columns_get_topology(const struct columns *columns, symbol_t key);

/* Returns the domain of `value`, or 0 if no node ever had it. */
int32_t topology_find_domain(const struct topology *topology, const void *value);

/* Prefetches the entries at `position` that scoring a node and binding a pod to it usually read. */
void columns_prefetch_row(const struct columns *columns, int position);

/* The position in the row change log of a cache that is derived from the columns. */
struct row_cursor {
    uint64_t change_count;
    int capacity; /* of the columns, at the last update */
};

/* Calls `update` for the rows that changed since the last call with `cursor`: for each one, or once
 * for all rows. It is called for all rows whenever the capacity has changed. */
static ALWAYS_INLINE void
columns_visit_changed_rows(const struct columns *columns, struct row_cursor *cursor,
                           void (*update)(void *context, int first, int count), void *context)
{
    if (cursor->capacity != columns->capacity ||
        columns->row_change_count - cursor->change_count >= ROW_CHANGE_LOG_SIZE)
        update(context, 0, columns->count);
    else
        for (uint64_t n = cursor->change_count; n < columns->row_change_count; n++)
            update(context, columns->row_changes[n % ROW_CHANGE_LOG_SIZE], 1);
    *cursor = (struct row_cursor){columns->row_change_count, columns->capacity};
}

/* Internal to engine/cluster. */

static inline void resource_add_free(struct resource *resource, int position, double amount)
{
    resource->free[position] += amount;
    amount_range_include(&resource->free_ranges[(unsigned)position / WORD_BITS],
                         resource->free[position]);
}

/* Gives `node` the last position, until the next columns_reorder. */
void columns_append_node(struct columns *columns, struct node *node);
void columns_remove_node(struct columns *columns, struct node *node);

/* Copies the state of `node` into its row. */
void columns_update_node(struct columns *columns, const struct node *node);

/* Adds (`sign` +1) or subtracts (-1) the requests of `pod`. `node->pods` must be up to date. */
void columns_count_pod(struct columns *columns, const struct node *node, const struct pod *pod,
                       int sign);

/* Permutes the rows into `order`, which lists all `count` existing nodes. */
void columns_reorder(struct columns *columns, struct node *const *order, int count);
