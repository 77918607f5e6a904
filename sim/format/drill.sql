CREATE TABLE drill AS SELECT json_extract(json, '$.pending_before') AS pending_before,
    json_extract(json, '$.exhaustive') AS exhaustive FROM output;
CREATE TABLE drill_cases AS SELECT json_extract(value, '$.lost') AS lost,
    json_extract(value, '$.nodes') AS nodes, json_extract(value, '$.pending') AS pending,
    json_extract(value, '$.pending_while_unreachable') AS pending_while_unreachable
FROM output o, json_each(o.json, '$.cases');
CREATE TABLE drill_impacts AS SELECT json_extract(c.value, '$.lost') AS lost, m.mode,
    k.key AS impact, json_extract(i.value, '$.workload') AS workload,
    json_extract(i.value, '$.pods') AS pods, json_extract(i.value, '$.wanted') AS desired_pods,
    json_extract(i.value, '$.cause') AS cause
FROM output o CROSS JOIN json_each(o.json, '$.cases') c
CROSS JOIN (SELECT 'deleted' AS mode UNION ALL SELECT 'unreachable') m
CROSS JOIN json_each(c.value, '$.' || m.mode) k CROSS JOIN json_each(k.value) i;
