-- summary: input records that could not be loaded, with file, line and reason
SELECT file, line, reason, time AS load_time
FROM rejects
ORDER BY id;
