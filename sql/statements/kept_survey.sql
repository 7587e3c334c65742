-- Keeps a survey of the nodes for later analyses of one user. See sql/schema/002-nodes.sql.

-- name: note_basis
-- In the survey's own transaction. Undated runs are not counted in end_days, so "all" has no basis.
CREATE TEMP TABLE IF NOT EXISTS survey_basis (basis TEXT NOT NULL);
DELETE FROM temp.survey_basis;
INSERT INTO temp.survey_basis
SELECT printf('%d %d %d', period_start, period_end, (
    SELECT sum(changes) FROM end_days
    WHERE day BETWEEN period_start / 86400 AND (period_end - 1) / 86400))
FROM temp.selection
WHERE NOT undated;

-- name: find
SELECT id FROM kept_surveys JOIN temp.survey_basis USING (basis);

-- name: restore
INSERT INTO temp.node_grants
SELECT cluster, queue, node, cores, mem_bytes, gpus, least_cores, queue_users
FROM kept_node_grants
WHERE survey = :survey AND coalesce(cluster = (SELECT cluster FROM temp.selection), 1);

INSERT INTO temp.node_faults
SELECT id, cluster, node, is_crash, jobs, twins
FROM kept_node_faults
WHERE survey = :survey AND coalesce(cluster = (SELECT cluster FROM temp.selection), 1);

INSERT INTO temp.bad_node_runs
SELECT run, node, fault
FROM kept_bad_node_runs
WHERE survey = :survey AND fault IN (SELECT id FROM temp.node_faults);

-- name: keep
-- The last three are enough for a nightly period, a month's mail and a question in between.
CREATE TEMP TABLE new_survey AS
SELECT (SELECT coalesce(max(id), 0) + 1 FROM kept_surveys) AS id, basis
FROM temp.survey_basis, temp.selection
WHERE cluster IS NULL AND basis NOT IN (SELECT basis FROM kept_surveys);

INSERT INTO kept_surveys SELECT id, basis FROM temp.new_survey;
INSERT INTO kept_node_grants SELECT s.id, g.* FROM temp.new_survey AS s, temp.node_grants AS g;
INSERT INTO kept_node_faults SELECT s.id, f.* FROM temp.new_survey AS s, temp.node_faults AS f;
INSERT INTO kept_bad_node_runs SELECT s.id, r.* FROM temp.new_survey AS s, temp.bad_node_runs AS r;

DELETE FROM kept_surveys WHERE id <= (SELECT id - 3 FROM temp.new_survey);
DELETE FROM kept_node_grants WHERE survey <= (SELECT id - 3 FROM temp.new_survey);
DELETE FROM kept_node_faults WHERE survey <= (SELECT id - 3 FROM temp.new_survey);
DELETE FROM kept_bad_node_runs WHERE survey <= (SELECT id - 3 FROM temp.new_survey);
DROP TABLE temp.new_survey;
