-- summary: every workload, with its request, its use and the request advised
-- needs: advice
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
    a.advised_cores,
    mem_req_bytes,
    mem_peak_max_bytes AS mem_peak_bytes,
    a.advised_mem_bytes,
    wall_req_s,
    wall_max_s,
    a.advised_wall_s,
    a.first_try_mem_bytes,
    a.retry_mem_bytes
FROM workload_summary
LEFT JOIN agreed_requests AS a USING (id)
ORDER BY core_hours DESC, workload;
