CREATE TEMPORARY TABLE outcomes AS SELECT 0 AS with_changes, json AS members FROM output
UNION ALL SELECT 1, json_extract(json, '$.with_changes') FROM output
WHERE json_type(json, '$.with_changes') IS NOT NULL;

CREATE TABLE upgrade AS SELECT with_changes, json_extract(members, '$.completed') AS completed,
    json_extract(members, '$.duration_seconds') AS duration_seconds,
    json_extract(members, '$.selected_nodes') AS selected_nodes,
    json_extract(members, '$.replaced_nodes') AS replaced_nodes,
    json_extract(members, '$.peak_nodes') AS peak_nodes,
    json_extract(members, '$.extra_nodes') AS extra_nodes,
    json_extract(members, '$.extra_node_hours') AS extra_node_hours,
    json_extract(members, '$.extra_cost') AS extra_cost FROM outcomes;
CREATE TABLE upgrade_disruptions AS SELECT with_changes,
    json_extract(value, '$.workload') AS workload, json_extract(value, '$.down_count') AS down_count,
    json_extract(value, '$.down_seconds') AS down_seconds,
    json_extract(value, '$.below_budget_count') AS below_budget_count,
    json_extract(value, '$.below_budget_seconds') AS below_budget_seconds,
    json_extract(value, '$.missing_pods') AS missing_pods, json_extract(value, '$.cause') AS cause
FROM outcomes, json_each(members, '$.disruptions');
CREATE TABLE upgrade_changes AS SELECT json_extract(c.value, '$.blocker') AS blocker,
    json_extract(c.value, '$.secondary') AS secondary, json_extract(c.value, '$.node') AS node,
    json_extract(c.value, '$.pod') AS pod, json_extract(c.value, '$.reason') AS reason,
    json_extract(c.value, '$.change') AS change, json_extract(c.value, '$.action') AS action,
    json_extract(c.value, '$.target') AS target, json_extract(c.value, '$.value') AS value
FROM output o, json_each(o.json, '$.changes') c;
CREATE TABLE upgrade_surges AS SELECT json_extract(value, '$.max_surge') AS max_surge,
    json_extract(value, '$.completed') AS completed,
    json_extract(value, '$.duration_seconds') AS duration_seconds,
    json_extract(value, '$.extra_node_hours') AS extra_node_hours,
    json_extract(value, '$.extra_cost') AS extra_cost,
    json_array_length(value, '$.disruptions') AS disrupted_workloads
FROM output o, json_each(o.json, '$.surges');
