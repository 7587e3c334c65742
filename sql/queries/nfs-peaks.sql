-- summary: when each file server's load peaked, whose it was, and who else was running
-- needs: servers
SELECT p.server, p.measure, p.start_time, p.end_time, round(p.per_s, 1) AS per_second,
    round(p.usual_per_s, 1) AS usual_per_second, u.user, round(u.share_pct, 1) AS share_pct,
    u.evidence, u.running_jobs
FROM server_peaks AS p
LEFT JOIN server_peak_users AS u USING (server, measure, start_time)
ORDER BY p.server, p.measure DESC, p.per_s DESC, p.start_time, u.place;
