-- One row. `generation` rises with every transaction.
CREATE TABLE library (
    generation INTEGER NOT NULL,
    recipe     TEXT NOT NULL,    -- TOML
    fitted     INTEGER NOT NULL, -- shapes at the last fit of the metric
    sampled    INTEGER NOT NULL, -- shapes at the last fit of the codebooks
    changes    INTEGER NOT NULL, -- shapes added, changed or removed since the last fit
    fixed      INTEGER NOT NULL, -- 1 if the model came from elsewhere
    finished   INTEGER NOT NULL, -- 0 while a folder is being indexed
    shard      TEXT              -- I/N
);
CREATE TABLE model (position INTEGER PRIMARY KEY, data BLOB NOT NULL);

-- The n shapes have the positions 0 to n - 1, here and below.
CREATE TABLE shapes (
    position    INTEGER PRIMARY KEY,
    id          TEXT NOT NULL UNIQUE,
    label       TEXT,
    hash        BLOB NOT NULL,
    area        REAL NOT NULL,
    extent      REAL NOT NULL,
    volume      REAL,
    fingerprint BLOB NOT NULL,
    checksum    INTEGER NOT NULL
);
CREATE INDEX by_hash ON shapes (hash);
CREATE INDEX labelled ON shapes (hash) WHERE label IS NOT NULL;

CREATE TABLE vectors (position INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE neighbors (position INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE features (position INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE meshes (position INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE originals (position INTEGER PRIMARY KEY, data BLOB NOT NULL);

-- Only for shapes that came from a folder.
CREATE TABLE files (
    position INTEGER PRIMARY KEY,
    folder   TEXT NOT NULL,
    name     TEXT NOT NULL,
    stamp    TEXT,
    digest   BLOB NOT NULL
);
