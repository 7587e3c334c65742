-- summary: every workload, with its request, its use and the request advised
-- needs: analysis
SELECT
    workload,
    cluster,
    user,
    name,
    queue,
    jobs,
    round(core_hours, 2) AS core_hours,
    cores_req,
    round(load_p50, 2) AS load,
    advised_cores,
    mem_req_bytes,
    mem_peak_max_bytes AS mem_peak_bytes,
    advised_mem_bytes,
    wall_req_s,
    wall_max_s,
    advised_wall_s,
    first_try_mem_bytes,
    retry_mem_bytes
FROM workload_summary
ORDER BY core_hours DESC, workload;
