-- Each table against its triggers, nearest first.
-- @needs scope_due scope_sample_notes

-- @table Tables against their triggers
SELECT server, relation AS "table", state, nearest_trigger AS nearest, trigger_ratio, n_dead_tup AS dead,
       floor(dead_threshold) AS dead_trigger, n_ins_since_vacuum AS inserted, floor(insert_threshold) AS insert_trigger,
       iif(analyze_due, 'due', NULL) AS "analyze", n_mod_since_analyze AS changed, floor(analyze_threshold) AS analyze_trigger,
       round((sampled_us - last_vacuum_us) / 1e6) AS since_vacuum_s
FROM scope_due WHERE is_user_table OR trigger_ratio >= 0.5
   OR (SELECT table_filter NOT NULL FROM scope_filter)
ORDER BY trigger_ratio DESC, relation;

-- @prose
SELECT format('%s of %s due for a vacuum, and %s for an analyze. A table is normally due for up to one naptime.',
              readable(total(due)),
              counted(count(*), 'table') || iif(total(due) = 1, ' is', ' are'), readable(total(analyze_due)))
       || iif((SELECT table_filter IS NULL FROM scope_filter),
              ' System catalogs and TOAST tables are listed from half of a trigger on.', '')
FROM scope_due HAVING count(*) > 0
UNION ALL
SELECT note FROM scope_sample_notes;

-- @records
SELECT server, relation, due, due_by, state, enabled AS autovacuum_enabled, trigger_ratio, n_dead_tup AS dead_tuples,
       dead_threshold, n_ins_since_vacuum AS inserted_tuples, insert_threshold, analyze_due,
       n_mod_since_analyze AS modified_tuples, analyze_threshold, xid_age, CAST(freeze_max_age AS INTEGER) AS freeze_max_age,
       multixact_age, CAST(multixact_freeze_max_age AS INTEGER) AS multixact_freeze_max_age, reltuples, relpages, dead_per_s,
       (SELECT name FROM relation WHERE id = owner_relation_id) AS owner,
       datetime(last_vacuum_us / 1000000, 'unixepoch') AS last_vacuum_at,
       datetime(last_analyze_us / 1000000, 'unixepoch') AS last_analyze_at, datetime(sampled_us / 1000000, 'unixepoch') AS sampled_at,
       nearest_trigger
FROM scope_due ORDER BY trigger_ratio DESC, relation;
