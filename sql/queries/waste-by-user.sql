-- summary: users by the cores and memory that they reserved and left unused
-- needs: analysis
SELECT
    name AS user, core_hours, idle_core_hours, idle_pct, unused_gib_hours, mem_efficiency_pct,
    killed_core_hours
FROM waste
WHERE kind = 'user'
ORDER BY idle_core_hours DESC, name;
