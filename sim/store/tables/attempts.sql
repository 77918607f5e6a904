CREATE TABLE victim_rows (seq, victim, node);

CREATE VIEW attempts AS
SELECT a.seq, a.time / 1e9 AS time, w.namespace, p.name AS pod, c.text AS profile, n.name AS node,
    a.evaluated AS evaluated_nodes, a.feasible AS feasible_nodes, m.text AS message,
    a.pod AS pod_id
FROM attempt_rows a LEFT JOIN pod_rows p ON p.id = a.pod
    LEFT JOIN workload_rows w ON w.id = p.workload LEFT JOIN text_rows c ON c.id = p.scheduler
    LEFT JOIN node_rows n ON n.id = a.node LEFT JOIN text_rows m ON m.id = a.message;

CREATE VIEW placements AS SELECT * FROM attempts WHERE node IS NOT NULL;

CREATE VIEW preemptions AS
SELECT v.seq, a.time, a.namespace, a.pod, n.name AS node, p.namespace AS victim_namespace,
    p.name AS victim, a.pod_id, v.victim AS victim_id
FROM victim_rows v CROSS JOIN attempts a ON a.seq = v.seq
    CROSS JOIN pods p ON p.id = v.victim LEFT JOIN node_rows n ON n.id = v.node;
