-- summary: nodes by the share of their one-node jobs that failed; many users point at the node
SELECT
    cluster,
    hosts AS node,
    count(*) AS jobs,
    sum(state IN ('failed', 'node_fail')) AS failed_jobs,
    round(100.0 * sum(state IN ('failed', 'node_fail')) / count(*), 1) AS failed_pct,
    count(DISTINCT CASE WHEN state IN ('failed', 'node_fail') THEN user END) AS failed_users
FROM selected_jobs
WHERE hosts IS NOT NULL AND coalesce(nodes, 1) = 1
GROUP BY cluster, node
HAVING failed_jobs > 0
ORDER BY failed_pct DESC, failed_jobs DESC, node;
