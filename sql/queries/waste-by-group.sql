-- summary: groups by the cores and memory that they reserved and left unused
-- needs: analysis
SELECT
    group_name,
    round(sum(core_hours), 2) AS core_hours,
    round(sum(idle_core_hours), 2) AS idle_core_hours,
    round(100 * sum(idle_core_hours) / sum(measured_core_hours), 1) AS idle_pct,
    round(max(sum(mem_reserved_gib_hours - mem_used_gib_hours), 0), 2) AS unused_gib_hours,
    round(100 * sum(mem_used_gib_hours) / sum(mem_reserved_gib_hours), 1) AS mem_efficiency_pct
FROM member_summary
GROUP BY group_name
ORDER BY idle_core_hours DESC, group_name;
