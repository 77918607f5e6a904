CREATE TABLE run (version TEXT, kubernetes TEXT, seed INTEGER, tie_break TEXT, reschedule INTEGER,
    until REAL, cycle_time REAL, startup_time REAL, configuration TEXT);
CREATE TABLE metrics (name TEXT, value NUMERIC, unit TEXT, meaning TEXT);
CREATE TABLE statuses (id INTEGER PRIMARY KEY, status TEXT, pods INTEGER);
CREATE TABLE resources (id INTEGER PRIMARY KEY, resource TEXT, requested NUMERIC,
    allocatable NUMERIC, peak_share REAL, stranded NUMERIC, average_request NUMERIC);
CREATE TABLE pools (name TEXT, nodes INTEGER, peak_nodes INTEGER, node_hours REAL,
    hourly_cost REAL, cost REAL);
CREATE TABLE events (time REAL, kind TEXT, text TEXT);
CREATE TABLE timeline (time REAL, nodes INTEGER, nodes_used INTEGER, bound INTEGER,
    waiting INTEGER, peak_waiting INTEGER);
CREATE TABLE allocation (time REAL, resource TEXT, requested NUMERIC, allocatable NUMERIC);

CREATE VIEW fragmentation AS
SELECT r.resource, f.free, r.average_request, r.stranded, r.stranded / nullif(f.free, 0) AS share
FROM resources r JOIN (SELECT resource, total(max(allocatable - requested, 0)) AS free
    FROM node_resources GROUP BY resource) f USING (resource)
WHERE r.average_request > 0 ORDER BY r.id;
