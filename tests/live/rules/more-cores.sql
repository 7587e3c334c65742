-- title: Jobs named "grow-" should have twice their cores
-- fix: request
SELECT cluster, user, workload, 'Ask for more cores.' AS summary, 2 * cores_req AS advised_cores
FROM workload_summary
WHERE name GLOB 'grow-*';
