-- name: request
-- Always one row. A finding with no cluster is fixed in the syntax of the user's busiest one.
SELECT
    coalesce(w.scheduler, c.scheduler), w.flags, w.cores_req, w.mem_req_bytes, w.wall_req_s,
    w.nodes, w.tasks, w.gpus, w.name, w.pe, w.resources, w.mem_resource,
    w.advised_cores, w.advised_mem_bytes, w.advised_wall_s,
    c.pe, c.mem_resource, coalesce(c.local_scratch, site('local_scratch', :cluster))
FROM (SELECT 1)
LEFT JOIN temp.workload_summary AS w ON w.workload = :workload
LEFT JOIN temp.cluster_summary AS c ON c.cluster = coalesce(
    :cluster,
    (SELECT cluster FROM temp.user_summary WHERE user = :user ORDER BY jobs DESC),
    (SELECT CASE count(DISTINCT scheduler) WHEN 1 THEN min(cluster) END FROM temp.cluster_summary)
);

-- name: update
UPDATE temp.findings
SET fix = :fix, fix_kind = :fix_kind, advised_cores = :advised_cores,
    advised_mem_bytes = :advised_mem_bytes, advised_wall_s = :advised_wall_s
WHERE rowid = :rowid;
