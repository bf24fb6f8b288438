-- Each server's status: critical or warning by its findings; ok if the log shows autovacuum at work
-- and nothing is wrong; else unknown, with what is `lacking`. A finding's tag says what else it means:
--   behind           vacuum is not keeping up
--   over             the trouble has ended
--   partial          the log leaves vacuums out
--   partial analyze  it leaves only analyzes out
--   unexplained      the known settings do not explain vacuum's time
-- @needs scope_findings scope_load scope_totals
-- @threshold least_vacuums 3    automatic ones, and not of system catalogs
-- @threshold least_naptimes 2   of log, unless some table was vacuumed twice
CREATE TEMP VIEW scope_verdict AS
WITH work AS (
    SELECT server_id, sum(reports) AS reports, sum(vacuums) AS autovacuums, max(vacuums) AS most_of_one_table
    FROM (SELECT server_id, sum(reports) AS reports,
                 sum(iif(is_vacuum AND budget_kind <> 'manual', reports, 0))
                     * takes_options((SELECT name FROM relation WHERE id = relation_id)) AS vacuums
          FROM scope_totals GROUP BY server_id, relation_id)
    GROUP BY server_id),
found AS (
    SELECT server_id, min(rank), headline, tag IS 'over' AS over,
           sum(severity = 'critical') AS criticals, sum(severity = 'warning') AS warnings,
           sum(severity = 'info') AS hints, sum(tag IS 'behind') AS failing, sum(tag IS 'partial') AS partial,
           sum(tag IS 'partial analyze') AS partial_analyze, sum(tag IS 'unexplained') AS unexplained
    FROM scope_findings GROUP BY server_id),
judged AS (
    SELECT server_id, headline, coalesce(criticals, 0) AS criticals, coalesce(warnings, 0) AS warnings,
           coalesce(hints, 0) AS hints, coalesce(unexplained, 0) AS unexplained,
           coalesce(partial OR partial_analyze, 0) AS lower_bounds, failing OR (behind AND NOT over) AS falling_behind,
           CASE WHEN partial THEN 'all runs'
                WHEN reports IS NULL THEN 'reports'
                WHEN unexplained THEN 'settings'
                WHEN autovacuums = 0 THEN 'autovacuums'
                WHEN last_us IS NULL THEN 'times'
                WHEN autovacuums < :least_vacuums OR (most_of_one_table < 2 AND coalesce(span_s, 0) < :least_naptimes * naptime_s)
                THEN 'length'
                -- The newest automatic run is from a log of which format 1 kept no warnings or errors.
                WHEN (SELECT r.id <= (SELECT last_unchecked_id FROM source WHERE id = r.source_id) FROM report r
                      WHERE r.server_id = scope_load.server_id AND r.logged_us <= last_us AND r.automatic
                      ORDER BY r.logged_us DESC, r.id DESC LIMIT 1)
                THEN 'complaints'
           END AS lacking
    FROM scope_load LEFT JOIN work USING (server_id) LEFT JOIN found USING (server_id))
SELECT *, CASE WHEN criticals THEN 'critical' WHEN warnings THEN 'warning' WHEN lacking NOT NULL THEN 'unknown'
               ELSE 'ok' END AS status
FROM judged;
