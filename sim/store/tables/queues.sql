-- Kueue's queues. After `name`, the columns of `queues` follow enum queue_metric.
CREATE TABLE queues (name TEXT, workloads INTEGER, admitted INTEGER, not_admitted INTEGER,
    unplaced INTEGER, delayed INTEGER, evictions INTEGER, wait_mean REAL, wait_p50 REAL,
    wait_p90 REAL, wait_max REAL, utilization REAL, borrowed REAL);
CREATE TABLE queue_quotas (cluster_queue TEXT, flavor TEXT, resource TEXT, nominal NUMERIC,
    used NUMERIC, mean_used NUMERIC, peak_used NUMERIC, mean_borrowed NUMERIC,
    peak_borrowed NUMERIC);
CREATE TABLE queue_usage (time REAL, cluster_queue TEXT, flavor TEXT, resource TEXT, used NUMERIC,
    nominal NUMERIC);
CREATE TABLE queue_workloads (id INTEGER PRIMARY KEY, namespace TEXT, kind TEXT, name TEXT,
    local_queue TEXT, cluster_queue TEXT, flavor TEXT, status TEXT, priority INTEGER, pods INTEGER,
    pending_pods INTEGER, created_at REAL, admitted_at REAL, ended_at REAL, wait REAL,
    evictions INTEGER);
CREATE TABLE queue_eviction_rows (time REAL, workload, cluster_queue TEXT, reason TEXT, preemptor);
CREATE TABLE queue_pod_rows (pod INTEGER PRIMARY KEY, workload, wait_start);

CREATE VIEW queue_evictions AS
SELECT e.time, w.namespace, w.name AS workload, e.cluster_queue, e.reason,
    p.namespace AS preemptor_namespace, p.name AS preemptor, p.cluster_queue AS preemptor_queue
FROM queue_eviction_rows e LEFT JOIN queue_workloads w ON w.id = e.workload
    LEFT JOIN queue_workloads p ON p.id = e.preemptor;
