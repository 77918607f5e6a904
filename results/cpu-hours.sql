-- Requested cpu over the run, in core-hours by namespace: a basis for sharing out the cost.
SELECT namespace,
    round(sum(cpu * (coalesce(ended_at, run_end) - scheduled_at)) / 3600, 1) AS core_hours
FROM pods, (SELECT value AS run_end FROM metrics WHERE name = 'duration')
WHERE scheduled_at IS NOT NULL
GROUP BY namespace
ORDER BY core_hours DESC;
