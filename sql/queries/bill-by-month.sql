-- summary: the bill for each month
-- needs: monthly_bill
-- period: all
SELECT
    substr(local_date(span_time), 1, 7) AS month,
    cluster,
    account,
    user,
    round(sum(core_hours), 4) AS core_hours,
    round(sum(gpu_hours), 4) AS gpu_hours,
    round(sum(billing_hours), 4) AS billing_hours,
    round(sum(cost), 2) AS cost
FROM billed
GROUP BY span_time, cluster, account, user
HAVING round(total(billed.core_hours) + total(billed.gpu_hours) + total(billed.billing_hours), 4) > 0
ORDER BY span_time, cluster, account, user;
