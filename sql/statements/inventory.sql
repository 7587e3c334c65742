-- name: add
-- One that does not say when it was taken dates from its first load.
INSERT INTO inventories (time, cluster, scheduler, node_set)
SELECT coalesce(:time, CAST(strftime('%s', 'now') AS INTEGER)), :cluster, :scheduler, :node_set
WHERE NOT EXISTS (
    SELECT 1 FROM inventories
    WHERE node_set = :node_set AND cluster IS :cluster AND coalesce(time = :time, 1));

-- name: add_node
INSERT OR IGNORE INTO inventory_nodes (node_set, node, cores, mem_bytes, gpus, gpu_type)
VALUES (:node_set, :node, :cores, :mem_bytes, :gpus, :gpu_type);

-- name: add_queue
INSERT OR IGNORE INTO inventory_queues (node_set, queue, node, cores)
VALUES (:node_set, :queue, :node, nullif(:cores, 0));
