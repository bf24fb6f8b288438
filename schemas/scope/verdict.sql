-- Each server's status: critical or warning by its findings; ok if nothing is wrong, and there is a
-- sample or the log shows autovacuum at work; else unknown, with what is `lacking`. For the present
-- (store/scope.h), stale data is unknown whatever it shows. A finding's tag says what else it means:
--   undecided        the samples cannot tell whether all is well
--   behind           vacuum is not keeping up
--   over             the trouble has ended
--   partial          the log leaves vacuums out
--   partial analyze  it leaves only analyzes out
--   unexplained      the known settings do not explain vacuum's time
-- @needs scope_findings scope_load scope_sample scope_totals
-- @threshold least_vacuums 3    automatic ones, and not of system catalogs
-- @threshold least_naptimes 2   of log, unless some table was vacuumed twice
-- @threshold max_age_s 7200
-- @threshold least_watch_age_s 300   while `watch` runs, the limit is this or so many of its intervals
-- @threshold watch_intervals 4
CREATE TEMP VIEW scope_verdict AS
WITH work AS (
    SELECT server_id, sum(reports) AS reports, sum(vacuums) AS autovacuums, max(vacuums) AS most_of_one_table
    FROM (SELECT server_id, sum(reports) AS reports,
                 sum(iif(is_vacuum AND budget_kind <> 'manual', reports, 0))
                     * takes_options((SELECT name FROM relation WHERE id = relation_id)) AS vacuums
          FROM scope_totals GROUP BY server_id, relation_id)
    GROUP BY server_id),
found AS (
    SELECT server_id, min(rank + 1e9 * (severity = 'info' AND tag IS NOT 'undecided')), headline, action, tag IS 'over' AS over,
           sum(severity = 'critical') AS criticals, sum(severity = 'warning') AS warnings,
           sum(severity = 'info') AS hints, sum(tag IS 'undecided') AS undecided,
           sum(tag IS 'behind') AS failing, sum(tag IS 'partial') AS partial,
           sum(tag IS 'partial analyze') AS partial_analyze, sum(tag IS 'unexplained') AS unexplained
    FROM (SELECT server_id, rank, headline, action, tag, iif(present AND tag IS 'over', 'info', severity) AS severity
          FROM scope_findings, scope_filter)
    GROUP BY server_id),
newest AS (
    SELECT v.server_id, s.stored_us, max(:least_watch_age_s, :watch_intervals * s.interval_s) AS watch_age_s,
           coalesce((SELECT max(us) FROM (SELECT max(logged_us) AS us FROM report WHERE server_id = v.server_id AND logged_us < coalesce(f.until_us, 1 << 62)
                                          UNION ALL
                                          SELECT max(logged_us) FROM event WHERE server_id = v.server_id AND logged_us < coalesce(f.until_us, 1 << 62))),
                    (SELECT max(ingested_us) FROM source WHERE server_id = v.server_id AND s.id IS NULL)) AS log_us
    FROM scope_servers v, scope_filter f
    LEFT JOIN server_sample s ON s.id = (SELECT id FROM server_sample
                                         WHERE server_id = v.server_id AND sampled_us < coalesce(f.until_us, 1 << 62)
                                         ORDER BY sampled_us DESC LIMIT 1)),
aged AS (
    SELECT server_id, max((now_us - nullif(max(coalesce(stored_us, 0), coalesce(log_us, 0)), 0)) / 1e6, 0) AS data_age_s,
           nullif(coalesce(max_age_s, iif(log_us > stored_us + 1e6 * watch_age_s, NULL, watch_age_s), :max_age_s), 0) AS max_age_s,
           present
    FROM newest, scope_filter),
judged AS (
    SELECT server_id, headline, action, data_age_s, coalesce(criticals, 0) AS criticals, coalesce(warnings, 0) AS warnings,
           coalesce(hints, 0) AS hints, coalesce(unexplained, 0) AS unexplained,
           coalesce(partial OR partial_analyze, 0) AS lower_bounds, failing OR (behind AND NOT over) AS falling_behind,
           CASE WHEN present AND data_age_s > max_age_s THEN 'fresh data'
                WHEN undecided THEN 'samples'
                WHEN server_id IN (SELECT server_id FROM scope_sample) THEN NULL
                WHEN partial THEN 'all runs'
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
    FROM scope_load LEFT JOIN work USING (server_id) LEFT JOIN found USING (server_id) JOIN aged USING (server_id))
SELECT *, CASE WHEN lacking = 'fresh data' THEN 'unknown' WHEN criticals THEN 'critical' WHEN warnings THEN 'warning' WHEN lacking NOT NULL THEN 'unknown'
               ELSE 'ok' END AS status
FROM judged;
