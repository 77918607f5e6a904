CREATE TABLE node_rows (id INTEGER PRIMARY KEY, name TEXT, zone TEXT, pool TEXT, hourly_cost,
    created, deleted, unschedulable, labels TEXT, taints TEXT, used, pods, max_pods, requested_cpu,
    cpu, requested_memory, memory, peak_cpu, peak_memory, instance_type TEXT, capacity_type TEXT);
CREATE TABLE node_resource_rows (node, resource, requested, allocatable);
CREATE TABLE node_change_rows (time, node, change TEXT);
CREATE TABLE pool_template_rows (pool TEXT, instance_type TEXT, capacity_type TEXT);

CREATE VIEW nodes AS
SELECT name, zone, pool, hourly_cost, created / 1e9 AS created_at, deleted / 1e9 AS deleted_at,
    unschedulable, used, pods, max_pods, requested_cpu / 1e3 AS requested_cpu, cpu / 1e3 AS cpu,
    requested_memory, memory, peak_cpu / 1e3 AS peak_cpu, peak_memory, taints, labels,
    instance_type, capacity_type
FROM node_rows WHERE created IS NOT NULL;

CREATE VIEW node_changes AS
SELECT c.time / 1e9 AS time, n.name AS node, c.change
FROM node_change_rows c LEFT JOIN node_rows n ON n.id = c.node;

CREATE VIEW node_resources AS
SELECT name AS node, 'cpu' AS resource, requested_cpu AS requested, cpu AS allocatable
FROM nodes WHERE deleted_at IS NULL
UNION ALL SELECT name, 'memory', requested_memory, memory FROM nodes WHERE deleted_at IS NULL
UNION ALL SELECT name, 'pods', pods, max_pods FROM nodes WHERE deleted_at IS NULL
UNION ALL SELECT n.name, r.resource, x.requested, x.allocatable
FROM node_resource_rows x JOIN node_rows n ON n.id = x.node JOIN resources r ON r.id = x.resource;

-- A pool's node is billed from its launch, and has no row in `nodes` until it has booted.
CREATE VIEW node_billing AS
WITH launches AS (SELECT node, pool, min(time) AS time FROM node_decisions WHERE action = 'launch'
    GROUP BY node)
SELECT *, (coalesce(billed_until, (SELECT value FROM metrics WHERE name = 'duration'))
    - billed_from) / 3600.0 AS hours
FROM (SELECT n.name, coalesce(n.instance_type, n.pool, 'unknown') AS type,
        coalesce(n.capacity_type, 'on-demand') AS capacity_type, n.hourly_cost,
        coalesce(l.time, n.created_at) AS billed_from, n.deleted_at AS billed_until
    FROM nodes n LEFT JOIN launches l ON l.node = n.name
    UNION ALL SELECT l.node, coalesce(t.instance_type, l.pool), t.capacity_type, p.hourly_cost,
        l.time, NULL
    FROM launches l JOIN pools p ON p.name = l.pool JOIN pool_template_rows t ON t.pool = l.pool
    WHERE l.node NOT IN (SELECT name FROM nodes));

-- The cause is the reason of the autoscaler that removed the node, or else Drain or Taint.
CREATE VIEW evictions AS
SELECT p.ended_at AS time, p.namespace, p.name AS pod, p.node,
    CASE WHEN p.message LIKE 'Taint manager%' THEN 'Taint'
        WHEN r.time <= p.ended_at THEN r.reason ELSE 'Drain' END AS cause
FROM pods p LEFT JOIN (SELECT node, min(time) AS time, reason FROM node_decisions
    WHERE action = 'remove' GROUP BY node) r ON r.node = p.node
WHERE p.status = 'evicted';
