-- title: Jobs named "hungry-" should have twice their memory
-- fix: request
SELECT cluster, user, workload, 'Ask for more.' AS summary, 2 * mem_req_bytes AS advised_mem_bytes
FROM workload_summary
WHERE name GLOB 'hungry-*';
