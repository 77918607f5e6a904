CREATE TABLE IF NOT EXISTS inputs (name TEXT, bytes INTEGER, crc32 TEXT);
CREATE TABLE IF NOT EXISTS caveats (text TEXT, kind TEXT, object TEXT);
CREATE TABLE IF NOT EXISTS problems (text TEXT, kind TEXT, object TEXT);
