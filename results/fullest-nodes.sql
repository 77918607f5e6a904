-- The ten nodes with the largest share of their cpu requested at the end.
SELECT name, zone, pods, round(100 * requested_cpu / cpu) AS cpu_percent,
    round(100.0 * requested_memory / memory) AS memory_percent
FROM nodes
WHERE deleted_at IS NULL
ORDER BY requested_cpu / cpu DESC, name
LIMIT 10;
