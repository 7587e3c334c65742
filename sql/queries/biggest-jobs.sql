-- summary: the 50 jobs with the most core-hours
SELECT
    cluster,
    job_id,
    user,
    name,
    state,
    cores,
    wall_s,
    round(cores * 1.0 * wall_s / 3600, 2) AS core_hours,
    round(100 * load / cores, 1) AS cpu_efficiency_pct,
    mem_req_bytes,
    mem_peak_bytes
FROM selected_jobs
WHERE core_hours IS NOT NULL
ORDER BY core_hours DESC, job_number
LIMIT 50;
