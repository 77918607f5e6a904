-- Each workload's running pods per zone at the end.
SELECT namespace, workload, zone, count(*) AS pods
FROM pods
WHERE status = 'running' AND workload IS NOT NULL
GROUP BY namespace, workload, zone;
