-- summary: hours held during the period, and their cost, by account and user
-- needs: bill
SELECT
    cluster,
    account,
    user,
    round(sum(core_hours), 4) AS core_hours,
    round(sum(gpu_hours), 4) AS gpu_hours,
    round(sum(billing_hours), 4) AS billing_hours,
    round(sum(cost), 2) AS cost
FROM billed
GROUP BY cluster, account, user
HAVING round(total(billed.core_hours) + total(billed.gpu_hours) + total(billed.billing_hours), 4) > 0
ORDER BY cluster, account, user;
