-- summary: how much of each mount's load is sole, shared and unattributed
-- needs: servers
SELECT
    mount,
    class,
    sum(read_bytes + write_bytes) AS moved_bytes,
    round(100.0 * sum(read_bytes + write_bytes)
        / sum(sum(read_bytes + write_bytes)) OVER (PARTITION BY mount), 1) AS bytes_pct,
    sum(meta_ops) AS meta_ops,
    round(100.0 * sum(meta_ops) / sum(sum(meta_ops)) OVER (PARTITION BY mount), 1) AS meta_ops_pct
FROM selected_nfs_load
GROUP BY mount, class
ORDER BY mount, class = 'unattributed', class DESC;
