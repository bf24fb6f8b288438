-- The sampled tables by how much there was to vacuum in the whole period, so that a vacuum just before
-- the last sample changes nothing. `place` counts over all servers, with catalogs and TOAST last.
--   died      the rows that were updated or deleted since the first sample, or since its counters were reset
--   is_stuck  it is past its trigger for dead rows, and vacuum cannot remove them. These come first
-- @needs scope_sampled_tables
CREATE TEMP TABLE scope_busy_tables AS
WITH start AS MATERIALIZED (
    SELECT server_id, (SELECT id FROM scope_server_samples WHERE server_id = s.server_id ORDER BY sampled_us LIMIT 1) AS first_id
    FROM scope_servers s),
counted AS MATERIALIZED (
    SELECT server_id, relation_id, n_dead_tup, dead_threshold, is_user_table AS is_own,
           coalesce(n_dead_tup > dead_threshold AND state IN ('off', 'locked', 'held'), 0) AS is_stuck,
           iif(sample_id <= first_id, 0,
               n_tup_upd + n_tup_del
               - (SELECT n_tup_upd + n_tup_del FROM relation_sample f
                  WHERE (f.server_id, f.relation_id) = (t.server_id, t.relation_id)
                    AND f.sample_id <= max(first_id, coalesce(t.unbroken_since_id, 0))
                  ORDER BY f.sample_id DESC LIMIT 1)) AS died
    FROM scope_sampled_tables t JOIN start USING (server_id) WHERE dead_threshold NOT NULL)
SELECT row_number() OVER (ORDER BY is_own DESC, is_stuck * n_dead_tup DESC, max(coalesce(died, 0), 0) DESC,
                                   n_dead_tup / max(dead_threshold, 1) DESC, server_id, relation_id) AS place,
       server_id, relation_id, n_dead_tup > 0 AS has_dead_rows, died, is_own, is_stuck, is_stuck OR coalesce(died > 0, 0) AS is_busy
FROM counted;
CREATE UNIQUE INDEX temp.scope_busy_tables_by_id ON scope_busy_tables (server_id, relation_id);
