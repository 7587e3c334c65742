-- summary: how full each queue was, against the inventory; no queue means the whole cluster
-- needs: capacity
SELECT
    cluster,
    queue,
    resource,
    round(capacity_hours, 4) AS capacity_hours,
    round(allocated_hours, 4) AS allocated_hours,
    round(waiting_hours, 4) AS waiting_hours
FROM utilization
ORDER BY cluster, queue, resource;
