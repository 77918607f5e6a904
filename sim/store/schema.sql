-- A run's database, format 1. docs/results.md describes it for users. This file has the
-- shared strings, and the rows that are written before the statistics;
-- tables/*.sql have the rest.
--
-- The tables named *_rows are compact, so that a million pods are quick to write: they refer to
-- one another by id, and hold times in nanoseconds and cpu in thousandths. The views are what
-- users read. In those, and in the other tables, times are seconds and cpu is cores.

CREATE TABLE text_rows (id INTEGER PRIMARY KEY, text);
CREATE TABLE attempt_rows (seq INTEGER PRIMARY KEY, time, pod, node, evaluated, feasible, message);
CREATE TABLE scored_rows (seq INTEGER PRIMARY KEY, first, last);
CREATE TABLE score_rows (id INTEGER PRIMARY KEY, node, plugin, score);

CREATE VIEW scores AS
SELECT a.seq, n.name AS node, t.text AS plugin, s.score
FROM scored_rows a CROSS JOIN score_rows s ON s.id BETWEEN a.first AND a.last
    LEFT JOIN node_rows n ON n.id = s.node LEFT JOIN text_rows t ON t.id = s.plugin;
