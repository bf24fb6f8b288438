-- Removes the samples of :server, or for 0 of every server that is no trial, from before :until.
-- It goes from table to table along the primary keys, and so never reads the rows that stay.
-- Braces stand for columns of reporter/model/samples.def, as store/samples.c explains.
DROP TABLE IF EXISTS temp.scope_cut_server;
DROP TABLE IF EXISTS temp.scope_removed_count;
DROP TABLE IF EXISTS temp.scope_removed_sample;
DROP TABLE IF EXISTS temp.scope_removed_name;
DROP TABLE IF EXISTS temp.scope_first_row;

CREATE TEMP TABLE scope_cut_server AS
SELECT id, coalesce((SELECT min(id) FROM server_sample WHERE server_id = server.id AND sampled_us >= :until),
                    1 << 62) AS first_sample_id
FROM server WHERE trial_id IS NULL AND :server IN (0, id);
CREATE TEMP TABLE scope_removed_count (name TEXT, count INTEGER);
CREATE TEMP TABLE scope_removed_name (id INTEGER PRIMARY KEY);

CREATE TEMP TABLE scope_removed_sample AS
SELECT s.id FROM scope_cut_server c JOIN server_sample s ON s.server_id = c.id AND s.id < c.first_sample_id;

-- Every table of every server. first_id is 0 for a server that is not cut.
CREATE TEMP TABLE scope_cut_table AS
WITH RECURSIVE known (server_id, relation_id, first_id) AS (
    SELECT s.id, 0, coalesce(first_sample_id, 0) FROM server s LEFT JOIN scope_cut_server USING (id)
    UNION ALL
    SELECT server_id, (SELECT min(relation_id) FROM main.relation_sample s
                       WHERE s.server_id = known.server_id AND s.relation_id > known.relation_id), first_id
    FROM known WHERE relation_id NOT NULL)
SELECT *, first_id IN (SELECT id FROM server_sample) AS any_stays FROM known WHERE relation_id > 0;

-- A row holds until the next, so the one in force at the first sample that stays becomes a whole row of
-- that sample. The changes after it are then counted from there.
CREATE TEMP TABLE scope_moved_row AS
SELECT r.*, base_id, first_id FROM scope_cut_table c
CROSS JOIN relation_sample r ON r.server_id = c.server_id AND r.relation_id = c.relation_id AND as_of = first_id
WHERE any_stays AND base_id < first_id;

INSERT INTO counter_change (server_id, base_id, relation_id, step, {counters})
SELECT m.server_id, first_id, m.relation_id, m.base_id + step - first_id, {counters|b.@ + c.@ - m.@}
FROM scope_moved_row m
CROSS JOIN main.relation_sample b ON (b.server_id, b.relation_id, b.sample_id) = (m.server_id, m.relation_id, m.base_id)
CROSS JOIN counter_change c ON (c.server_id, c.base_id, c.relation_id) = (m.server_id, m.base_id, m.relation_id)
WHERE step > first_id - m.base_id;

UPDATE main.relation_sample AS b SET (sample_id, {counters}) = (first_id, {m.counters})
FROM scope_moved_row m WHERE (b.server_id, b.relation_id, b.sample_id) = (m.server_id, m.relation_id, m.base_id);

DELETE FROM counter_change
WHERE (server_id, base_id) IN (SELECT server_id, id FROM server_sample WHERE id IN scope_removed_sample);

DELETE FROM main.relation_sample
WHERE (server_id, relation_id, sample_id) IN (
    SELECT server_id, relation_id, sample_id FROM scope_cut_table CROSS JOIN main.relation_sample USING (server_id, relation_id)
    WHERE sample_id <= first_id AND (sample_id < first_id OR dropped));

-- The tables that are left. The owner that a later row names has rows of its own.
CREATE TEMP TABLE scope_first_row AS
SELECT c.server_id, c.relation_id, owner_relation_id FROM scope_cut_table c CROSS JOIN main.relation_sample r USING (server_id, relation_id)
WHERE sample_id = (SELECT min(sample_id) FROM main.relation_sample WHERE (server_id, relation_id) = (c.server_id, c.relation_id));

CREATE TEMP TABLE scope_cut_index AS
WITH RECURSIVE known (server_id, relation_id, first_id, any_stays, index_name) AS (
    SELECT *, '' FROM scope_cut_table WHERE first_id > 0
    UNION ALL
    SELECT server_id, relation_id, first_id, any_stays,
           (SELECT min(index_name) FROM index_sample s
            WHERE (s.server_id, s.relation_id) = (known.server_id, known.relation_id) AND s.index_name > known.index_name)
    FROM known WHERE index_name NOT NULL)
SELECT *, (SELECT max(sample_id) FROM index_sample
           WHERE (server_id, relation_id, index_name) = (k.server_id, k.relation_id, k.index_name) AND sample_id <= first_id) AS last_id,
       EXISTS (SELECT * FROM main.relation_sample WHERE (server_id, relation_id) = (k.server_id, k.relation_id)) AS has_table
FROM known k WHERE index_name > '';

UPDATE index_sample AS i SET sample_id = first_id FROM scope_cut_index c
WHERE (i.server_id, i.relation_id, i.index_name, i.sample_id) = (c.server_id, c.relation_id, c.index_name, last_id)
  AND any_stays AND last_id < first_id;
DELETE FROM index_sample
WHERE (server_id, relation_id, index_name, sample_id) IN (
    SELECT server_id, relation_id, index_name, sample_id FROM scope_cut_index CROSS JOIN index_sample USING (server_id, relation_id, index_name)
    WHERE sample_id <= iif(has_table, first_id, 1 << 62) AND (sample_id < first_id OR dropped OR NOT has_table));

UPDATE database_sample SET sample_id = first_sample_id
FROM (SELECT c.id AS cut_server_id, first_sample_id, database_name AS last_name, max(sample_id) AS last_id
      FROM scope_cut_server c JOIN database_sample ON server_id = c.id AND sample_id <= first_sample_id
      WHERE first_sample_id IN (SELECT id FROM server_sample)
      GROUP BY server_id, database_name HAVING last_id < first_sample_id)
WHERE (server_id, database_name, sample_id) = (cut_server_id, last_name, last_id);
DELETE FROM database_sample
WHERE sample_id IN scope_removed_sample OR (dropped AND sample_id IN (SELECT first_sample_id FROM scope_cut_server));

DELETE FROM progress_sample WHERE sample_id IN scope_removed_sample;
DELETE FROM wait_sample WHERE sample_id IN scope_removed_sample;
DELETE FROM horizon_sample WHERE sample_id IN scope_removed_sample;
DELETE FROM server_sample WHERE id IN scope_removed_sample;
INSERT INTO scope_removed_count VALUES ('samples', changes());

DROP TABLE scope_cut_index;
DROP TABLE scope_moved_row;
DROP TABLE scope_cut_table;
