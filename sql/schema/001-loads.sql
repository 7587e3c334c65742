-- What has been loaded.

-- Files that need not be read again, known by their content rather than their name.
CREATE TABLE inputs (
    id INTEGER PRIMARY KEY,
    key INTEGER NOT NULL, -- a hash of the load's options and the file's first bytes
    length_bytes INTEGER NOT NULL, -- how much of the file was dealt with
    fingerprint INTEGER NOT NULL, -- of those bytes
    next_line INTEGER, -- NULL unless reading can go on from there
    file_bytes INTEGER NOT NULL,
    modified_ns INTEGER NOT NULL,
    format TEXT NOT NULL,
    records INTEGER NOT NULL,
    skipped INTEGER NOT NULL,
    rejected INTEGER NOT NULL
);

CREATE INDEX inputs_by_key ON inputs (key);

-- A row each time a file, or a member of an archive, was read.
CREATE TABLE loads (
    id INTEGER PRIMARY KEY,
    time INTEGER NOT NULL,
    file TEXT NOT NULL,
    format TEXT NOT NULL,
    cluster TEXT, -- as given for the load
    loaded INTEGER NOT NULL,
    updated INTEGER NOT NULL,
    known INTEGER NOT NULL,
    skipped INTEGER NOT NULL,
    rejected INTEGER NOT NULL
);

-- Bad records, where they were first met. A record's text can hold secrets and is not kept.
CREATE TABLE rejects (
    id INTEGER PRIMARY KEY,
    fingerprint INTEGER NOT NULL, -- of the record's text
    time INTEGER NOT NULL,
    file TEXT NOT NULL,
    line INTEGER NOT NULL,
    reason TEXT NOT NULL
);

CREATE INDEX rejects_by_fingerprint ON rejects (fingerprint);
