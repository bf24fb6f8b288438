-- Fills scope_simulated_tables and _readings for :server from its log. Each vacuum becomes a reading of
-- the counters just after it. It takes the newest :most vacuums, and as many again for the tables that
-- have few among those: the ones that the choices name, or with :all_tables any.
-- @needs scope_simulated scope_overrides
-- @threshold most_vacuums 100     of one table
-- @threshold enough_vacuums 10
-- @threshold manual_share 0.25
DROP TABLE IF EXISTS temp.scope_simulated_vacuums;
CREATE TEMP TABLE scope_simulated_vacuums AS
WITH period AS MATERIALIZED (SELECT first_us, last_us FROM scope_simulated_servers WHERE server_id = :server),
newest AS MATERIALIZED (
    SELECT id, relation_id, logged_us FROM report
    WHERE server_id = :server AND operation = 0 AND tuples_remain NOT NULL
      AND logged_us BETWEEN (SELECT first_us FROM period) AND (SELECT last_us FROM period)
    ORDER BY logged_us DESC LIMIT :most),
lacking AS MATERIALIZED (
    SELECT id FROM relation
    WHERE (:all_tables OR id IN (SELECT relation_id FROM scope_choices WHERE server_id = :server))
      AND id NOT IN (SELECT relation_id FROM newest GROUP BY relation_id HAVING count(*) >= :enough_vacuums)
      AND (SELECT count(*) FROM newest) = :most),
-- The plus keeps SQLite off the index, which is slower than a scan. The join skips a needless scan.
older AS (
    SELECT id, relation_id, logged_us FROM (SELECT 1 FROM lacking LIMIT 1) CROSS JOIN report
    WHERE +relation_id IN lacking AND +server_id = :server AND operation = 0 AND tuples_remain NOT NULL
      AND +logged_us >= (SELECT first_us FROM period) AND +logged_us < (SELECT min(logged_us) FROM newest)
    ORDER BY +logged_us DESC LIMIT :most),
numbered AS (
    SELECT id, row_number() OVER (PARTITION BY relation_id ORDER BY logged_us DESC) AS age
    FROM (SELECT * FROM newest UNION ALL SELECT * FROM older) AS v
    WHERE NOT coalesce(logged_us < (SELECT max(since_us) FROM scope_overrides
                                    WHERE server_id = :server AND relation_id = v.relation_id), 0))
SELECT r.relation_id, r.logged_us, r.automatic, r.dead_removed, r.dead_items, coalesce(r.tuples_dead, 0) AS kept,
       r.tuples_remain - coalesce(r.tuples_dead, 0) AS live, r.pages_remain, r.index_pages, r.duration_ms, r.cost, r.share,
       coalesce(r.sleep_ms, min(r.duration_ms, 1000.0 * r.cost / r.budget_per_s)) AS sleep_ms, r.indexes_bypassed,
       row_number() OVER (PARTITION BY r.relation_id ORDER BY r.logged_us) > 1 AS counted
FROM numbered n CROSS JOIN report_times r ON r.id = n.id WHERE n.age <= :most_vacuums;

-- A table whose vacuums have stopped is no longer written as it was. Rows that vacuum removed without
-- leaving a dead item identifier were HOT versions.
INSERT INTO scope_simulated_tables (server_id, relation_id, first_us, last_us, is_toast, pages, index_pages, unfrozen_share,
                                    vacuums, analyzes, peak_dead_tuples, vacuum_s, asleep, sharing, cost, held_tuples,
                                    obstacle)
SELECT :server, relation_id, min(logged_us), max(logged_us),
       (SELECT name GLOB '*.pg_toast.*' FROM relation WHERE id = relation_id),
       value_at_highest(pages_remain, logged_us), max(index_pages), 1, total(counted AND automatic), 0,
       coalesce(max(dead_removed + kept) FILTER (WHERE counted), max(dead_removed + kept)),
       avg(duration_ms) FILTER (WHERE automatic) / 1e3,
       sum(sleep_ms) FILTER (WHERE automatic) / sum(duration_ms) FILTER (WHERE automatic AND sleep_ms NOT NULL),
       1 / avg(share), avg(cost), avg(kept),
       CASE WHEN total(NOT automatic) > :manual_share * total(automatic) THEN 'manual'
            WHEN least_logged_ms < 0 OR min(duration_ms) < 2 * least_logged_ms THEN 'unlogged'
            WHEN 2 * sum(dead_items) < sum(dead_removed) FILTER (WHERE dead_items NOT NULL) THEN 'hot'
            WHEN (w.last_us - max(logged_us)) * (count(*) - 1) > 3 * (max(logged_us) - min(logged_us)) THEN 'stopped'
       END
FROM scope_simulated_vacuums, scope_simulated_servers w WHERE w.server_id = :server
GROUP BY relation_id HAVING max(automatic);

-- A log shows inserts and deletes only as far as the table grows or shrinks.
INSERT OR IGNORE INTO scope_simulated_readings
SELECT relation_id, logged_us, logged_us, NULL, live, live, kept, 0, 0, max(grown, 0), died - max(-grown, 0), 0, max(-grown, 0)
FROM (SELECT *, live - first_value(live) OVER run AS grown, sum(dead_removed) OVER run + kept AS died
      FROM scope_simulated_vacuums WINDOW run AS (PARTITION BY relation_id ORDER BY logged_us))
WHERE relation_id IN (SELECT relation_id FROM scope_simulated_tables WHERE server_id = :server);
