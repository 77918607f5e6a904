CREATE TABLE fit AS SELECT json_extract(json, '$.fits') AS fits,
    json_extract(json, '$.runs_out') AS runs_out,
    json_extract(json, '$.pending_before') AS pending_before FROM output;
CREATE TABLE fit_pools AS SELECT key AS pool, value AS pods
FROM output o, json_each(o.json, '$.pools');
CREATE TABLE fit_zones AS SELECT key AS zone, value AS pods
FROM output o, json_each(o.json, '$.zones');
CREATE TABLE fit_limits AS SELECT key AS reason, value AS nodes
FROM output o, json_each(o.json, '$.limits');
CREATE TABLE fit_stranded AS SELECT key AS resource, value AS free
FROM output o, json_each(o.json, '$.stranded');
