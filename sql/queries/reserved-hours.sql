-- summary: every core-, GPU- and GiB-hour granted: used, in a finding, excused or unmeasured
-- needs: analysis
SELECT cluster, user, resource, class, cause, round(sum(hours), 4) AS hours
FROM reserved_hours
GROUP BY cluster, user, resource, class, cause
ORDER BY resource, hours DESC, cluster, user, class, cause;
