CREATE TABLE size AS SELECT json_extract(json, '$.found') AS found,
    json_extract(json, '$.exhaustive') AS exhaustive,
    json_extract(json, '$.hourly_cost') AS hourly_cost,
    json_extract(json, '$.lower_bound') AS lower_bound,
    json_extract(json, '$.current_hourly_cost') AS current_hourly_cost,
    json_extract(json, '$.current_nodes') AS current_nodes,
    json_extract(json, '$.total_hourly_cost') AS total_hourly_cost,
    json_extract(json, '$.total_nodes') AS total_nodes,
    json_extract(json, '$.remarks') AS remarks FROM output;

-- Over node pools, the answer is the only mix.
CREATE TEMPORARY TABLE mixes AS SELECT key AS mix, value AS members
FROM output o, json_each(coalesce(json_extract(o.json, '$.mixes'), '[' || o.json || ']'))
WHERE json_extract(o.json, '$.found');
CREATE TABLE size_mixes AS SELECT mix, json_extract(members, '$.hourly_cost') AS hourly_cost
FROM mixes;
CREATE TABLE size_pools AS SELECT mix, key AS pool, value AS nodes
FROM mixes, json_each(members, '$.pools');
CREATE TABLE size_zones AS SELECT mix, p.key AS pool, z.key AS zone, z.value AS nodes
FROM mixes, json_each(members, '$.zones') p, json_each(p.value) z;

CREATE TABLE size_cheaper_choices AS SELECT json_extract(value, '$.pool') AS pool,
    json_extract(value, '$.fewer_nodes') AS fewer_nodes,
    json_extract(value, '$.hourly_cost') AS hourly_cost, json_extract(value, '$.failure') AS failure
FROM output o, json_each(o.json, '$.cheaper_choices');
CREATE TABLE size_removable_nodes AS SELECT value AS node
FROM output o, json_each(o.json, '$.removable_nodes');
