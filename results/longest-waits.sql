-- The ten pods that waited longest for a node.
SELECT namespace, name, created_at, wait, attempts, node
FROM pods
WHERE wait IS NOT NULL
ORDER BY wait DESC, id
LIMIT 10;
