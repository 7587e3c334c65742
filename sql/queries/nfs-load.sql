-- summary: measured file-server load by user and mount; a "shared" row is an estimated part
-- needs: servers
SELECT user, mount, class, read_bytes, write_bytes, ops, meta_ops
FROM selected_nfs_load
ORDER BY ops DESC, read_bytes + write_bytes DESC, user, mount, class;
