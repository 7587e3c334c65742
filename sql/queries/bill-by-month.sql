-- summary: the bill for each month
-- needs: monthly_bill
-- period: all
SELECT
    substr(local_date(span_time), 1, 7) AS month,
    cluster, account, user, core_hours, gpu_hours, billing_hours, cost
FROM bill_lines
ORDER BY span_time, cluster, account, user;
