-- Fills scope_simulated_tables and _readings for :server from its samples. About :most readings are
-- taken in all, from samples that are evenly spread. Without :all_tables, a table that the choices do
-- not name gets only its first and its last.
-- @needs scope_simulated scope_overrides
-- @threshold least_readings 9     of one table
-- @threshold most_readings 400
-- @threshold timed_s 3            a run that polls can time
-- @threshold manual_share 0.25
CREATE TEMP VIEW IF NOT EXISTS scope_simulated_polls AS
SELECT w.server_id, w.first_us, w.last_us, s.id AS sample_id, s.sampled_us, s.polls, s.worker_polls
FROM scope_simulated_servers w
CROSS JOIN server_sample s ON s.server_id = w.server_id AND s.sampled_us > w.first_us AND s.sampled_us <= w.last_us;

-- The recursion steps from table to table along the primary key.
INSERT INTO scope_simulated_tables (server_id, relation_id, first_id, owner_id, is_toast, pages, index_pages,
                                    unfrozen_share, obstacle)
WITH RECURSIVE known (relation_id) AS (
    SELECT min(relation_id) FROM relation_sample WHERE server_id = :server
    UNION ALL
    SELECT (SELECT min(relation_id) FROM relation_sample WHERE server_id = :server AND relation_id > known.relation_id)
    FROM known WHERE relation_id NOT NULL)
SELECT :server, r.relation_id,
       max(w.first_id, coalesce(r.unbroken_since_id, 0),
           coalesce((SELECT id FROM server_sample
                     WHERE server_id = :server
                       AND sampled_us >= min(w.last_us, (SELECT max(since_us) FROM scope_overrides
                                                         WHERE server_id = :server AND relation_id = r.relation_id))
                     ORDER BY sampled_us LIMIT 1), 0)),
       iif(r.relkind = 't', r.owner_relation_id, NULL), r.relkind = 't', r.relpages, r.index_pages,
       coalesce(1 - 1.0 * min(r.relallfrozen, r.relpages) / r.relpages, 1), iif(r.locked_by IS NULL, NULL, 'locked')
FROM scope_simulated_servers w CROSS JOIN known k
CROSS JOIN relation_sample r
    ON (r.server_id, r.relation_id) = (:server, k.relation_id)
   AND r.sample_id = (SELECT max(sample_id) FROM relation_sample
                      WHERE server_id = :server AND relation_id = k.relation_id AND sample_id <= w.last_id)
WHERE w.server_id = :server AND r.sample_id > w.first_id AND NOT r.dropped AND r.relkind IN ('r', 'm', 't')
  AND r.is_temporary IS NOT 1;

UPDATE scope_simulated_tables AS t
SET (first_us, last_us, vacuums, analyzes, vacuum_s, obstacle) = (
    SELECT (SELECT sampled_us FROM server_sample WHERE id = t.first_id), w.last_us,
           b.autovacuum_count - a.autovacuum_count, b.autoanalyze_count - a.autoanalyze_count,
           (b.total_autovacuum_ms - a.total_autovacuum_ms) / 1e3 / (b.autovacuum_count - a.autovacuum_count),
           coalesce(t.obstacle, iif(b.vacuum_count - a.vacuum_count
                                    > :manual_share * (b.autovacuum_count - a.autovacuum_count), 'manual', NULL))
    FROM scope_simulated_servers w, relation_sample a, relation_sample b
    WHERE w.server_id = :server
      AND (a.server_id, a.relation_id, b.server_id, b.relation_id) = (:server, t.relation_id, :server, t.relation_id)
      AND a.sample_id = (SELECT max(sample_id) FROM relation_sample
                         WHERE server_id = :server AND relation_id = t.relation_id AND sample_id <= t.first_id)
      AND b.sample_id = (SELECT max(sample_id) FROM relation_sample
                         WHERE server_id = :server AND relation_id = t.relation_id AND sample_id <= w.last_id)
      AND b.n_tup_ins + b.n_tup_upd + b.n_tup_del > a.n_tup_ins + a.n_tup_upd + a.n_tup_del)
WHERE server_id = :server;
DELETE FROM scope_simulated_tables WHERE server_id = :server AND first_us IS NULL;

INSERT OR IGNORE INTO scope_simulated_readings
WITH numbered AS (
    SELECT s.id, s.sampled_us, row_number() OVER (ORDER BY s.id) - 1 AS place, count(*) OVER () - 1 AS last_place
    FROM scope_simulated_servers w
    CROSS JOIN server_sample s ON s.server_id = :server AND s.sampled_us BETWEEN w.first_us AND w.last_us
    WHERE w.server_id = :server AND s.id BETWEEN w.first_id AND w.last_id),
examined AS MATERIALIZED (
    SELECT relation_id, first_id FROM scope_simulated_tables
    WHERE server_id = :server
      AND (:all_tables OR relation_id IN (SELECT relation_id FROM scope_choices WHERE server_id = :server))),
picked AS MATERIALIZED (
    SELECT id, sampled_us
    FROM numbered, (SELECT max(min(:most / count(*), :most_readings), :least_readings) - 1 AS steps FROM examined)
    WHERE place = 0 OR place * steps / last_place > (place - 1) * steps / last_place),
wanted AS (
    SELECT t.relation_id, p.id, p.sampled_us FROM examined t CROSS JOIN picked p WHERE p.id > t.first_id
    UNION ALL
    SELECT relation_id, last_id, w.last_us FROM scope_simulated_servers w JOIN scope_simulated_tables USING (server_id)
    WHERE server_id = :server
    UNION ALL
    SELECT relation_id, first_id, first_us FROM scope_simulated_tables WHERE server_id = :server)
SELECT r.relation_id, p.sampled_us, last_vacuum_us, last_analyze_us, reltuples, n_live_tup, n_dead_tup,
       n_ins_since_vacuum, n_mod_since_analyze, n_tup_ins, n_tup_upd, n_tup_hot_upd, n_tup_del
FROM wanted p
CROSS JOIN relation_sample r
    ON (r.server_id, r.relation_id) = (:server, p.relation_id)
   AND r.sample_id = (SELECT max(sample_id) FROM relation_sample
                      WHERE server_id = :server AND relation_id = p.relation_id AND sample_id <= p.id);

UPDATE scope_simulated_tables AS t
SET peak_dead_tuples = (SELECT max(n_dead_tup) FROM scope_simulated_readings WHERE relation_id = t.relation_id)
WHERE server_id = :server;

-- The automatic runs that polls found.
DROP TABLE IF EXISTS temp.scope_simulated_runs;
CREATE TEMP TABLE scope_simulated_runs AS
SELECT p.relation_id, p.operation, p.started_us, max(p.seen_us) AS seen_us, max(p.seen_us) = w.last_us AS unfinished,
       sum(p.polls) AS polls, sum(p.asleep_polls) AS asleep_polls
FROM scope_simulated_polls w CROSS JOIN progress_sample p USING (sample_id)
WHERE w.server_id = :server AND p.automatic AND p.started_us > 0
GROUP BY p.pid, p.started_us, p.operation;

-- A vacuum that still runs will take at least as long as it has.
UPDATE scope_simulated_tables AS t
SET vacuum_s = max(coalesce(t.vacuum_s, r.finished_s, r.unfinished_s), coalesce(r.unfinished_s, 0))
FROM (SELECT relation_id, avg(seen_us - started_us) FILTER (WHERE NOT unfinished) / 1e6 + 0.5 AS finished_s,
             max(seen_us - started_us) FILTER (WHERE unfinished) / 1e6 AS unfinished_s
      FROM scope_simulated_runs WHERE operation = 0 GROUP BY relation_id
      HAVING avg(seen_us - started_us) >= 1e6 * :timed_s) AS r
WHERE (t.server_id, t.relation_id) = (:server, r.relation_id);

-- worker_s is the time of the runs that ended in the window, since only those were counted.
UPDATE scope_simulated_servers AS w
SET (busy_workers, busy_polls) = (SELECT 1.0 * sum(worker_polls) / sum(polls) FILTER (WHERE worker_polls NOT NULL), sum(worker_polls)
                                  FROM scope_simulated_polls WHERE server_id = :server),
    asleep = (SELECT (sum(asleep_polls) + 4.5) / (sum(polls) + 5) FROM scope_simulated_runs)
WHERE server_id = :server;
UPDATE scope_simulated_servers AS w
SET worker_s = max(busy_workers * (last_us - first_us)
                   + (SELECT total(iif(unfinished, max(started_us, w.first_us) - w.last_us, max(w.first_us - started_us, 0)))
                      FROM scope_simulated_runs), 0) / 1e6
WHERE server_id = :server;

-- A session holds back its own database only, unless a session elsewhere took over its xmin.
UPDATE scope_simulated_tables AS t SET held_s = h.held_s
FROM (SELECT r.id, max(d.held_s) AS held_s
      FROM (SELECT iif(h.holder_kind IN ('session', 'prepared') AND h.inherited_elsewhere IS NOT 1, h.database_name, NULL)
                       AS database_name,
                   max(w.sampled_us - coalesce(h.since_us, h.first_seen_us)) / 1e6 AS held_s
            FROM scope_simulated_polls w CROSS JOIN horizon_sample h USING (sample_id)
            WHERE w.server_id = :server AND h.xmin NOT NULL GROUP BY 1) AS d
      CROSS JOIN scope_simulated_tables s CROSS JOIN relation r ON r.id = s.relation_id
      WHERE s.server_id = :server AND coalesce(substr(r.name, 1, length(d.database_name) + 1) = d.database_name || '.', 1)
      GROUP BY r.id) AS h
WHERE (t.server_id, t.relation_id) = (:server, h.id);

UPDATE scope_simulated_tables SET obstacle = 'unread'
WHERE server_id = :server AND relation_id IN (
    SELECT r.id
    FROM (SELECT database_name, unread_cause, max(sample_id) FROM database_sample
          WHERE server_id = :server AND sample_id <= (SELECT last_id FROM scope_simulated_servers WHERE server_id = :server)
          GROUP BY database_name) AS d
    JOIN relation r ON r.name > d.database_name || '.' AND r.name < d.database_name || '/'
    WHERE unread_cause NOT NULL);
