-- title: Jobs named "spare-gpus" should have one GPU
-- fix: gpu-underused
SELECT cluster, user, workload, 'Ask for one GPU.' AS summary, 1 AS advised_gpus
FROM workload_summary
WHERE name = 'spare-gpus';
