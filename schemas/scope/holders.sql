-- Who holds the horizon at the latest sample, and the tables that each harms.
--   held_s    since its transaction began; for a slot or a standby, since the samples passed its xmin
--   idle      it is doing nothing that would end the hold
--   lasting   more than the passing xmin that any statement or standby has
--   unproven  lasting only in that it stood still for a window shorter than its usual pause
-- @needs scope_sample scope_sampled_runs scope_sampled_tables
-- @threshold least_s 4          of a session
-- @threshold feedback_s 12      a standby reports every 10 s
-- @threshold decoding_s 60      a logical slot moves on every 15 s or so
-- @threshold pace_margin 2      times those, where the time is estimated from the pace of transactions
-- @threshold many_xids 1000000  no passing xmin is this old
-- @threshold least_tuples 1000
-- @threshold far_past 1.5       times the trigger; after long_s, past it is enough
-- @threshold long_s 60
-- @threshold busy_s 10          on a table that is written so fast that it is usually past its trigger
-- @threshold working_s 600      a session at work must have outlasted a vacuum, or this
CREATE TEMP TABLE scope_holders AS
WITH aged AS (
    SELECT s.server_id, h.*, s.sampled_us, s.window_s,
           CAST(id_age(next_xid, xmin) AS INTEGER) AS xid_age, CAST(id_age(next_xid, catalog_xmin) AS INTEGER) AS catalog_xid_age,
           (s.sampled_us - coalesce(since_us, first_seen_us)) / 1e6 AS held_s,
           (s.sampled_us - first_seen_us) / 1e6 AS behind_s, xids_per_s,
           holder_kind = 'prepared' OR coalesce(state = 'inactive' OR state GLOB 'idle*', 0) AS idle,
           holder_kind = 'standby' OR (holder_kind = 'slot' AND state = 'active') AS is_feedback,
           h.database_name IS NULL OR (holder_kind = 'slot' AND xmin NOT NULL)
           OR EXISTS (SELECT * FROM horizon_sample e
                      WHERE e.sample_id BETWEEN s.first_id AND s.sample_id AND e.inherited_elsewhere
                        AND (e.holder_kind, e.holder, e.xmin) = (h.holder_kind, h.holder, h.xmin)) AS holds_all_databases
    FROM scope_sample s CROSS JOIN horizon_sample h USING (sample_id) WHERE NOT s.in_recovery),
lagging AS (
    SELECT *, max(coalesce(xid_age, 0), coalesce(catalog_xid_age, 0)) AS oldest_age,
           CASE WHEN NOT is_feedback THEN :least_s WHEN xmin IS NULL THEN :decoding_s ELSE :feedback_s END AS usual_s
    FROM aged),
-- A window that is too short to show how far behind it is has a pace that is recent enough to tell.
paced AS (SELECT *, iif(since_us IS NULL AND window_s < :pace_margin * usual_s, oldest_age / xids_per_s, NULL) AS paced_s FROM lagging),
judged AS (
    SELECT *, CASE WHEN idle THEN holder_kind = 'slot' OR held_s >= 1
                   WHEN behind_s >= usual_s OR oldest_age >= :many_xids THEN 1
                   WHEN since_us NOT NULL THEN held_s >= usual_s AND oldest_age >= usual_s * coalesce(xids_per_s, 0)
                   ELSE (paced_s >= :pace_margin * usual_s AND behind_s > 0) IS 1
              END AS proven
    FROM paced)
SELECT *, proven OR unproven AS lasting
FROM (SELECT *, NOT proven AND since_us IS NULL AND oldest_age > 0 AND behind_s >= window_s AS unproven FROM judged);

-- Rows that died before the holder began are not held. A vacuum since then has removed them; else
-- the samples may show how many they were. Tables that only an unproven holder may hold are not `certain`,
-- unless a vacuum and an analyze have come since their rows died.
CREATE TEMP TABLE scope_suspected_tables AS
WITH past_trigger AS MATERIALIZED (
    SELECT *, dead_per_s + hot_per_s AS dying_per_s FROM scope_sampled_tables WHERE n_dead_tup > max(dead_threshold, :least_tuples)),
reached AS (
    SELECT h.server_id, h.holder_kind, h.holder, h.held_s, h.idle, h.unproven, t.relation_id, t.n_dead_tup,
           t.dead_threshold, t.enabled, t.last_vacuum_us, t.dying_per_s, max(h.held_s, coalesce(h.paced_s, 0)) AS likely_s,
           coalesce(t.dying_per_s * :long_s > t.dead_threshold, 0) AS busy,
           coalesce(t.last_vacuum_us > h.sampled_us - 1e6 * h.held_s, 0) AS vacuumed_since,
           h.since_us IS NULL AND t.last_vacuum_us NOT NULL AS maybe_vacuumed_since,
           (t.n_mod_since_analyze < t.n_dead_tup / 2 AND t.last_vacuum_us > t.last_analyze_us - 1e6 * :long_s) IS 1 AS visited,
           (SELECT n_dead_tup FROM relation_sample r
            WHERE (r.server_id, r.relation_id) = (t.server_id, t.relation_id)
              AND r.sample_id <= (SELECT id FROM server_sample WHERE server_id = h.server_id AND sampled_us < h.since_us
                                  ORDER BY sampled_us DESC LIMIT 1)
            ORDER BY r.sample_id DESC LIMIT 1) AS dead_before
    FROM scope_holders h JOIN past_trigger t USING (server_id)
    WHERE h.lasting
      AND (h.xid_age > h.is_own_xid AND (h.holds_all_databases OR h.database_name = t.database_name)
           OR h.catalog_xid_age > 0 AND (t.schema_name = 'pg_catalog' OR t.schema_name = 'pg_toast' AND t.oid < 16384))
      -- A vacuum that began before the holder is removing them.
      AND NOT EXISTS (SELECT * FROM scope_sampled_runs r
                      WHERE (r.server_id, r.relation_id) = (t.server_id, t.relation_id) AND r.is_running AND r.started_us < h.since_us))
SELECT server_id, holder_kind, holder, relation_id, n_dead_tup, dead_threshold, last_vacuum_us, vacuumed_since,
       NOT unproven OR vacuumed_since OR visited AS certain
FROM reached
WHERE n_dead_tup - iif(vacuumed_since, 0, coalesce(dead_before, 0)) > iif(held_s >= :long_s, 1, :far_past) * dead_threshold
  AND (vacuumed_since OR (enabled OR maybe_vacuumed_since) AND (holder_kind <> 'session' OR idle OR held_s >= :working_s))
  AND (NOT busy OR NOT unproven AND (vacuumed_since OR likely_s >= :long_s
                                     OR likely_s >= :busy_s AND coalesce(n_dead_tup - dead_before, dying_per_s * likely_s) >= n_dead_tup / 2));

CREATE TEMP TABLE scope_held_tables AS SELECT * FROM scope_suspected_tables WHERE certain;
