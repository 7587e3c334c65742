-- name: tune
PRAGMA page_size = 8192;
PRAGMA cache_size = -32768;

-- name: version
PRAGMA user_version;
