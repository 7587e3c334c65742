-- title: Jobs named "spare-cores" should have half their cores
-- fix: request
SELECT cluster, user, workload, 'Ask for fewer cores.' AS summary, cores / 2 AS advised_cores
FROM workload_summary
WHERE name = 'spare-cores';
