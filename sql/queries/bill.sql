-- summary: hours held during the period, and their cost, by account and user
-- needs: bill
SELECT cluster, account, user, core_hours, gpu_hours, billing_hours, cost
FROM bill_lines
ORDER BY cluster, account, user;
