-- Each table at the latest sample: the columns of relation_sample, its triggers as the server works
-- them out, and what it did in the window.
--   start_id, start_row_id  the sample from which its counters compare, and that of its row then
--   observed_s              from there on; the rates are NULL if that is 0
--   dead_per_s              updates that are not HOT, and deletes
--   enabled                 0 if autovacuum is off for it or for the server
--   due                     a vacuum trigger is passed, enabled or not; due_by names the first
-- @needs scope_overrides scope_sample scope_sampled_databases scope_table_settings
CREATE TEMP TABLE scope_trigger_options AS
SELECT server_id, database_name, relation_id,
       max(value) FILTER (WHERE name = 'autovacuum_vacuum_threshold') AS threshold,
       max(value) FILTER (WHERE name = 'autovacuum_vacuum_scale_factor') AS scale_factor,
       max(value) FILTER (WHERE name = 'autovacuum_vacuum_max_threshold') AS max_threshold,
       max(value) FILTER (WHERE name = 'autovacuum_vacuum_insert_threshold') AS insert_base,
       max(value) FILTER (WHERE name = 'autovacuum_vacuum_insert_scale_factor') AS insert_scale_factor,
       max(value) FILTER (WHERE name = 'autovacuum_analyze_threshold') AS analyze_base,
       max(value) FILTER (WHERE name = 'autovacuum_analyze_scale_factor') AS analyze_scale_factor,
       max(value) FILTER (WHERE name = 'autovacuum_freeze_max_age') AS freeze_max_age,
       max(value) FILTER (WHERE name = 'autovacuum_multixact_freeze_max_age') AS multixact_freeze_max_age,
       max(value) FILTER (WHERE name = 'autovacuum_enabled') AS enabled
-- No database or role can set these, so the server's are in the row with the relation_id 0.
FROM (SELECT server_id, database_name, 0 AS relation_id, name, value FROM scope_inherited_options WHERE database_name = ''
      UNION ALL
      SELECT o.server_id, '', o.relation_id, o.name, o.value
      FROM scope_overrides o JOIN scope_inherited_options i USING (server_id, name)
      WHERE i.database_name = '' AND o.relation_id NOT NULL AND o.value >= i.least)
WHERE server_id IN (SELECT server_id FROM scope_sample)
GROUP BY server_id, relation_id;
CREATE UNIQUE INDEX temp.scope_trigger_options_by_id ON scope_trigger_options (server_id, relation_id);

CREATE TEMP TABLE scope_sampled_tables AS
WITH present AS (
    SELECT t.*, r.name AS relation, r.database_name, r.schema_name, s.major, s.sampled_us,
           max(s.first_id, t.unbroken_since_id, d.read_since_id) AS start_id,
           CAST(id_age(s.next_xid, t.relfrozenxid) AS INTEGER) AS xid_age,
           CAST(id_age(s.next_multixact, t.relminmxid) AS INTEGER) AS multixact_age,
           coalesce(o.threshold, g.threshold) AS threshold, coalesce(o.scale_factor, g.scale_factor) AS scale_factor,
           coalesce(o.max_threshold, g.max_threshold) AS max_threshold, coalesce(o.insert_base, g.insert_base) AS insert_base,
           coalesce(o.insert_scale_factor, g.insert_scale_factor) AS insert_scale_factor,
           coalesce(o.analyze_base, g.analyze_base) AS analyze_base,
           coalesce(o.analyze_scale_factor, g.analyze_scale_factor) AS analyze_scale_factor,
           min(coalesce(o.freeze_max_age, 1 << 31), g.freeze_max_age) AS freeze_max_age,
           min(coalesce(o.multixact_freeze_max_age, 1 << 31), g.multixact_freeze_max_age) AS multixact_freeze_max_age,
           coalesce(o.enabled, 1) AND g.enabled AND NOT t.is_temporary AS enabled
    FROM (SELECT * FROM scope_sample LIMIT 1) CROSS JOIN relation r
    CROSS JOIN scope_sampled_databases d ON d.database_name = r.database_name AND d.unread_cause IS NULL
    CROSS JOIN scope_sample s ON s.server_id = d.server_id
    CROSS JOIN relation_sample t
        ON (t.server_id, t.relation_id) = (s.server_id, r.id)
       AND t.sample_id = (SELECT max(sample_id) FROM relation_sample
                          WHERE (server_id, relation_id) = (s.server_id, r.id) AND sample_id <= s.sample_id)
    CROSS JOIN scope_trigger_options g ON (g.server_id, g.relation_id) = (s.server_id, 0)
    LEFT JOIN scope_trigger_options o ON (o.server_id, o.relation_id) = (s.server_id, r.id)
    WHERE NOT t.dropped AND ((SELECT table_filter FROM scope_filter) IS NULL OR r.id IN scope_relations)),
triggers AS (
    SELECT p.*, f.sample_id AS start_row_id, (p.sampled_us - e.sampled_us) / 1e6 AS observed_s,
           1e6 * (p.n_tup_upd - p.n_tup_hot_upd + p.n_tup_del - f.n_tup_upd + f.n_tup_hot_upd - f.n_tup_del)
               / (p.sampled_us - e.sampled_us) AS dead_per_s,
           1e6 * (p.n_tup_hot_upd - f.n_tup_hot_upd) / (p.sampled_us - e.sampled_us) AS hot_per_s,
           1e6 * (p.n_tup_ins - f.n_tup_ins) / (p.sampled_us - e.sampled_us) AS inserts_per_s,
           p.autovacuum_count - f.autovacuum_count AS observed_autovacuums,
           -- Autovacuum passes over partitioned tables, and never analyzes TOAST or pg_statistic.
           iif(p.relkind <> 'p', dead_tuple_trigger(threshold, scale_factor, max_threshold, p.reltuples), NULL) AS dead_threshold,
           iif(p.relkind <> 'p',
               insert_trigger(insert_base, insert_scale_factor, p.reltuples,
                              coalesce(1 - 1.0 * min(p.relallfrozen, p.relpages) / p.relpages, 1), p.major), NULL) AS insert_threshold,
           iif(p.relkind IN ('r', 'm') AND p.oid <> 2619,
               dead_tuple_trigger(analyze_base, analyze_scale_factor, NULL, p.reltuples), NULL) AS analyze_threshold
    FROM present p CROSS JOIN server_sample e ON e.id = (SELECT min(id) FROM server_sample WHERE id >= p.start_id)
    LEFT JOIN relation_sample f
        ON (f.server_id, f.relation_id) = (p.server_id, p.relation_id)
       AND f.sample_id = (SELECT max(sample_id) FROM relation_sample
                          WHERE (server_id, relation_id) = (p.server_id, p.relation_id) AND sample_id <= e.id))
SELECT *, due_by NOT NULL AS due, n_mod_since_analyze > analyze_threshold AS analyze_due
FROM (SELECT *, CASE WHEN xid_age > freeze_max_age THEN 'age'
                     WHEN multixact_age > multixact_freeze_max_age THEN 'multixact age'
                     WHEN n_dead_tup > dead_threshold THEN 'dead rows'
                     WHEN n_ins_since_vacuum > insert_threshold THEN 'inserts'
                END AS due_by
      FROM triggers);
CREATE UNIQUE INDEX temp.scope_sampled_tables_by_id ON scope_sampled_tables (server_id, relation_id);
