-- summary: every job of the period, asked against used; narrow it with --user
SELECT
    cluster,
    job_id,
    user,
    name,
    queue,
    state,
    end_time,
    cores,
    load,
    mem_req_bytes,
    mem_peak_bytes,
    wall_req_s,
    wall_s
FROM selected_jobs
ORDER BY end_time, job_number;
