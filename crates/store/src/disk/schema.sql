-- This also runs on a library of format 1, to add what that lacks.

-- One row. `generation` rises with every transaction.
CREATE TABLE IF NOT EXISTS library (
    generation  INTEGER NOT NULL,
    recipe      TEXT NOT NULL,    -- TOML
    fitted      INTEGER NOT NULL, -- shapes at the last fit of the metric
    sampled     INTEGER NOT NULL, -- shapes at the last fit of the codebooks
    changes     INTEGER NOT NULL, -- shapes added, changed or removed since the last fit
    fixed       INTEGER NOT NULL, -- 1 if the model came from elsewhere
    finished    INTEGER NOT NULL, -- 0 while a folder is being indexed
    shard       TEXT,             -- I/N
    preparation INTEGER NOT NULL, -- the oldest version of it that any shape was described with
    fingerprint INTEGER NOT NULL, -- likewise
    checksum    INTEGER NOT NULL
);
CREATE TABLE IF NOT EXISTS model (position INTEGER PRIMARY KEY, data BLOB NOT NULL);

-- The n shapes have the positions 0 to n - 1, here and below.
CREATE TABLE IF NOT EXISTS shapes (
    position    INTEGER PRIMARY KEY,
    id          TEXT NOT NULL UNIQUE,
    label       TEXT,
    hash        BLOB NOT NULL,
    area        REAL NOT NULL,
    extent      REAL NOT NULL,
    volume      REAL,
    fingerprint BLOB NOT NULL,
    checksum    INTEGER NOT NULL,
    moments     BLOB -- of the mesh as given, unless only release 0.1.0 has seen that
);
CREATE INDEX IF NOT EXISTS by_hash ON shapes (hash);
CREATE INDEX IF NOT EXISTS labelled ON shapes (hash) WHERE label IS NOT NULL;

CREATE TABLE IF NOT EXISTS vectors (position INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS neighbors (position INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS features (position INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS meshes (position INTEGER PRIMARY KEY, data BLOB NOT NULL);

-- The tables below have rows for some shapes only.

-- Meshes from memory as given, under a recipe with codebooks.
CREATE TABLE IF NOT EXISTS originals (position INTEGER PRIMARY KEY, data BLOB NOT NULL);
-- The caller's own vectors as given.
CREATE TABLE IF NOT EXISTS own_vectors (position INTEGER PRIMARY KEY, data BLOB NOT NULL);
-- The id of each shape that was last described from its row of `meshes`.
CREATE TABLE IF NOT EXISTS simplified (position INTEGER PRIMARY KEY, data BLOB NOT NULL);
-- Shapes that came from a folder.
CREATE TABLE IF NOT EXISTS files (
    position INTEGER PRIMARY KEY,
    folder   TEXT NOT NULL,
    name     TEXT NOT NULL,
    stamp    TEXT,
    digest   BLOB NOT NULL,
    raw_path BLOB,            -- only if the path is not UTF-8
    checksum INTEGER NOT NULL -- covers the shape's id too
);
