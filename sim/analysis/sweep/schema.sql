-- A sweep's database, format 1. docs/comparing.md describes it for users.

CREATE TABLE sweep (version TEXT, fingerprint TEXT, seeds INTEGER, shard INTEGER, shards INTEGER);
CREATE TABLE axes (axis INTEGER, name TEXT, value TEXT);
CREATE TABLE variants (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE cells (id INTEGER PRIMARY KEY, variant INTEGER, seed INTEGER,
    failed_expectations INTEGER, error TEXT, caveats TEXT, problems TEXT);
CREATE TABLE cell_metrics (cell INTEGER, metric TEXT, value NUMERIC);
CREATE TABLE summary (variant TEXT, metric TEXT, runs INTEGER, mean REAL, margin REAL,
    reference TEXT, difference REAL, p_value REAL, significant INTEGER);

CREATE VIEW results AS
SELECT v.name AS variant, c.seed, m.metric, m.value
FROM cell_metrics m JOIN cells c ON c.id = m.cell JOIN variants v ON v.id = c.variant;
