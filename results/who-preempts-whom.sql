-- Which workloads preempted which.
SELECT winner.namespace, coalesce(winner.workload, winner.name) AS preemptor,
    loser.namespace AS victim_namespace, coalesce(loser.workload, loser.name) AS victim,
    count(*) AS victims
FROM preemptions
JOIN pods AS winner ON winner.id = preemptions.pod_id
JOIN pods AS loser ON loser.id = preemptions.victim_id
GROUP BY 1, 2, 3, 4
ORDER BY victims DESC;
