CREATE TABLE workload_rows (id INTEGER PRIMARY KEY, namespace TEXT, kind TEXT, name TEXT,
    pods, running, pending, preempted, placed, mean, p50, p90, p99, max);
CREATE TABLE pod_rows (id INTEGER PRIMARY KEY, name TEXT, workload, labels, scheduler, priority,
    status, node, created, scheduled, ended, message, attempts, cpu, memory);
CREATE TABLE pod_request_rows (pod, resource, amount, PRIMARY KEY (pod, resource)) WITHOUT ROWID;
CREATE TABLE waiting_rows (pod INTEGER PRIMARY KEY, cause);

CREATE VIEW pods AS
SELECT w.namespace, p.name, s.status, n.name AS node, p.created / 1e9 AS created_at,
    p.scheduled / 1e9 AS scheduled_at, p.ended / 1e9 AS ended_at, m.text AS message,
    CASE WHEN p.attempts THEN (p.scheduled - coalesce(q.wait_start, p.created)) / 1e9 END AS wait,
    w.kind AS workload_kind, w.name AS workload, n.zone, n.pool, c.text AS scheduler, p.priority,
    p.attempts, p.cpu / 1e3 AS cpu, p.memory, l.text AS labels, p.id, k.cluster_queue
FROM pod_rows p LEFT JOIN workload_rows w ON w.id = p.workload
    LEFT JOIN statuses s ON s.id = p.status LEFT JOIN node_rows n ON n.id = p.node
    LEFT JOIN text_rows m ON m.id = p.message LEFT JOIN text_rows c ON c.id = p.scheduler
    LEFT JOIN text_rows l ON l.id = p.labels LEFT JOIN queue_pod_rows q ON q.pod = p.id
    LEFT JOIN queue_workloads k ON k.id = q.workload;

CREATE VIEW pod_requests AS
SELECT id AS pod_id, 'cpu' AS resource, cpu / 1e3 AS amount FROM pod_rows WHERE cpu
UNION ALL SELECT id, 'memory', memory FROM pod_rows WHERE memory
UNION ALL SELECT x.pod, r.resource, x.amount
FROM pod_request_rows x JOIN resources r ON r.id = x.resource;

CREATE VIEW pending_causes AS
SELECT s.status, w.namespace, w.kind AS workload_kind, w.name AS workload, g.pods, c.text AS cause,
    p.created / 1e9 AS since, p.name AS example, m.text AS message
FROM (SELECT x.cause, count(*) AS pods, min(x.pod) AS first
    FROM waiting_rows x CROSS JOIN pod_rows p ON p.id = x.pod
    GROUP BY p.workload, p.status, x.cause) g
    CROSS JOIN pod_rows p ON p.id = g.first LEFT JOIN workload_rows w ON w.id = p.workload
    LEFT JOIN statuses s ON s.id = p.status LEFT JOIN text_rows c ON c.id = g.cause
    LEFT JOIN text_rows m ON m.id = p.message
ORDER BY g.pods DESC, g.first;

CREATE VIEW workloads AS
SELECT namespace, kind AS workload_kind, name AS workload, pods, running, pending, preempted
FROM workload_rows;

CREATE VIEW waits_by_workload AS
SELECT namespace, kind AS workload_kind, name AS workload, placed, mean, p50, p90, p99, max
FROM workload_rows WHERE placed ORDER BY p99 DESC, id;

CREATE VIEW allocation_steps AS
SELECT p.scheduled / 1e9 AS time, n.name AS node, n.zone, n.pool, 1 AS pods,
    p.cpu AS millicpu, p.memory
FROM pod_rows p JOIN node_rows n ON n.id = p.node WHERE p.scheduled IS NOT NULL
UNION ALL SELECT p.ended / 1e9, n.name, n.zone, n.pool, -1, -p.cpu, -p.memory
FROM pod_rows p JOIN node_rows n ON n.id = p.node WHERE p.scheduled + p.ended IS NOT NULL;

CREATE VIEW allocation_by_node AS
SELECT node, time, sum(sum(pods)) OVER w AS pods, sum(sum(millicpu)) OVER w / 1e3 AS cpu,
    sum(sum(memory)) OVER w AS memory
FROM allocation_steps GROUP BY node, time WINDOW w AS (PARTITION BY node ORDER BY time);

CREATE VIEW allocation_by_zone AS
SELECT zone, time, sum(sum(pods)) OVER w AS pods, sum(sum(millicpu)) OVER w / 1e3 AS cpu,
    sum(sum(memory)) OVER w AS memory
FROM allocation_steps GROUP BY zone, time WINDOW w AS (PARTITION BY zone ORDER BY time);
