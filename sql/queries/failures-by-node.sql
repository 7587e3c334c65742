-- summary: nodes by the share of their jobs that failed; many users point at the node
-- needs: capacity
SELECT
    cluster,
    node,
    jobs,
    failed_jobs,
    round(100.0 * failed_jobs / jobs, 1) AS failed_pct,
    failed_users
FROM node_outcomes
WHERE failed_jobs > 0 AND (:node IS NULL OR hostlist_has(node, :node))
ORDER BY failed_pct DESC, failed_jobs DESC, node;
