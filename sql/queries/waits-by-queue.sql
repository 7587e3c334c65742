-- summary: use of each queue, and how long its jobs waited
-- needs: analysis
SELECT cluster, queue, jobs, round(core_hours, 2) AS core_hours, wait_p50_s, wait_p90_s, wait_max_s
FROM queue_summary
ORDER BY cluster, core_hours DESC, queue;
