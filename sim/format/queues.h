/* The queries of the sections on Kueue's queues, in the summary and in the report. */
#pragma once

#include "sim/store/rows.h"

#define QUEUES_ORDER_SQL " FROM queues ORDER BY not_admitted DESC, wait_p90 DESC, rowid"

#define QUEUES_SQL                                                                                 \
    "SELECT name AS Queue, workloads AS Workloads, not_admitted AS \"Not admitted\","              \
    " wait_p50 AS \"Median wait\", wait_p90 AS p90, wait_max AS Longest, utilization AS Usage,"    \
    " borrowed AS Borrowed, evictions AS Evictions" QUEUES_ORDER_SQL

#define QUEUE_EVICTION_REASONS_SQL                                                                 \
    "SELECT reason, count(*) AS evictions FROM queue_evictions GROUP BY 1 ORDER BY 2 DESC, 1"

#define UNPLACED_WORKLOADS_SQL                                                                     \
    "SELECT kind || ' ' || namespace || '/' || name AS Workload, cluster_queue AS Queue,"          \
    " flavor AS Flavor, pending_pods AS \"Pending pods\" FROM queue_workloads"                     \
    " WHERE status = 'admitted' AND pending_pods"

/* Returns 0 for a database that predates the table. */
static inline size_t count_queues(struct database_reader *reader)
{
    double count = rows_has_column(reader, "queues", "name")
                       ? rows_query_number(reader, "SELECT count(*) FROM queues")
                       : 0;
    return count > 0 ? (size_t)count : 0;
}
