/* The queries of the sections on pod autoscalers, in the summary and in the report. */
#pragma once

#include "sim/store/rows.h"

/* Those that fell short first, then those that scaled most. */
#define AUTOSCALERS_ORDER_SQL                                                                      \
    " FROM autoscalers ORDER BY unserved_at_end DESC, CAST(unserved_seconds AS INTEGER) DESC,"     \
    " highest_replicas - lowest_replicas DESC, namespace, workload"

/* The display name, replica range, maximum with whether it was reached, needed replicas, whole
 * unserved seconds, whether load is unserved at the end, and the origin of the load. */
#define AUTOSCALERS_SQL                                                                            \
    "SELECT namespace || '/' || workload AS \"Autoscaled workload\","                              \
    " iif(lowest_replicas = highest_replicas, lowest_replicas,"                                    \
    " lowest_replicas || ' to ' || highest_replicas) AS Replicas,"                                 \
    " max_replicas || iif(highest_replicas >= max_replicas, ' (reached)', '') AS maxReplicas,"     \
    " needed_replicas AS Needed, CAST(unserved_seconds AS INTEGER) AS Unserved,"                   \
    " iif(unserved_at_end, 'unserved', 'served') AS \"At the end\","                               \
    " load AS Load" AUTOSCALERS_ORDER_SQL

/* Returns 0 for a database that predates the table. */
static inline size_t count_autoscalers(struct database_reader *reader)
{
    return rows_count_if_present(reader, "autoscalers");
}
