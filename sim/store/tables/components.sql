-- The tables that components fill with apiserver_emit_row. Declare each here, so that it exists
-- even when empty: the name of its struct result_table, then `time REAL` in seconds, then the
-- descriptor's columns in order.
CREATE TABLE replica_changes (time REAL, namespace TEXT, workload TEXT, replicas INTEGER);
CREATE TABLE node_decisions (time REAL, autoscaler TEXT, action TEXT, node TEXT, pool TEXT, pod TEXT, reason TEXT, message TEXT);
CREATE TABLE device_allocations (time REAL, namespace TEXT, claim TEXT, pod TEXT, request TEXT, driver TEXT, pool TEXT, device TEXT);
CREATE TABLE admissions (time REAL, namespace TEXT, workload TEXT, cluster_queue TEXT, flavor TEXT, action TEXT);
