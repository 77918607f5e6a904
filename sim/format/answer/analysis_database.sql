CREATE TABLE analysis (command TEXT, decision TEXT, version TEXT, kubernetes TEXT, seed INTEGER,
    flags TEXT);
CREATE TABLE block_rows (id INTEGER PRIMARY KEY, kind TEXT, style TEXT, unit TEXT, text TEXT);
CREATE TABLE cell_rows (block INTEGER, text TEXT, value REAL);
CREATE TEMPORARY TABLE output (json TEXT);
