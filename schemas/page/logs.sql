-- What the page of logs and samples opens with, and what it has to show.
-- The scope tables of its charts are named here too, so that they are made only once.
-- @needs scope_busy_tables scope_compared scope_covered
-- @needs scope_findings scope_load scope_sample scope_sample_slices scope_sampled_databases scope_sampled_tables
-- @needs scope_setting_changes scope_settings scope_status scope_tables scope_server_totals

-- A server that was given no name is called by its host, or else by its log.
CREATE TEMP TABLE scope_page_servers AS
SELECT s.*, first_us, last_us,
       iif(name = 'default', coalesce('on ' || host, iif(files = 1, 'in ' || file, NULL)), NULL) AS known_as,
       nullif(trim(coalesce('PostgreSQL ' || version || '. ', '') || coalesce('Sampled at ' || host || '. ', '')
                   || CASE WHEN files = 1 THEN 'Log: ' || file || '.' WHEN files > 1 THEN format('Logs: %s and %d more.', file, files - 1)
                           ELSE '' END), '') AS origin
FROM scope_status s
JOIN scope_covered USING (server_id)
LEFT JOIN (SELECT server_id, coalesce(sampled_major || '', version) AS version
           FROM scope_status LEFT JOIN scope_load USING (server_id)
           WHERE sampled_major NOT NULL OR server_id IN (SELECT server_id FROM scope_tables)) USING (server_id)
LEFT JOIN (SELECT s.server_id, host FROM scope_sample s JOIN server_sample ON id = sample_id) USING (server_id)
LEFT JOIN (SELECT server_id, count(DISTINCT path) AS files, max(id), replace(path, rtrim(path, replace(path, '/', '')), '') AS file
           FROM source WHERE path NOT IN ('-', 'standard input') GROUP BY server_id) USING (server_id);

CREATE TEMP TABLE scope_page_changed AS
SELECT DISTINCT server_id FROM scope_setting_changes JOIN scope_compared USING (server_id) WHERE at_us > first_us AND at_us < last_us;

WITH period AS (SELECT min(first_us) AS first_us, max(last_us) AS last_us FROM scope_page_servers),
whole AS (
    SELECT count(*) AS servers, total(status = 'critical') AS criticals, total(status = 'warning') AS warnings,
           total(status = 'unknown') AS unknowns, total(status = 'ok') AS oks
    FROM scope_status),
worded AS (
    SELECT whole.*, w.server_id, w.name AS server, w.status, w.verdict, iif(servers = 1, origin, NULL) AS origin,
           CASE servers WHEN 0 THEN 'Vacuum report' WHEN 1 THEN coalesce('Vacuum ' || known_as, 'Vacuum on server "' || w.name || '"')
                        ELSE format('Vacuum on %d servers', servers) END AS heading,
           utc(period.first_us) AS since, utc(period.last_us) AS until,
           substr(local_time(period.first_us), 1, 10) AS first_day, substr(local_time(period.last_us), 1, 10) AS last_day
    FROM whole, period LEFT JOIN scope_page_servers w ON place = 1)
SELECT heading || coalesce(', ' || first_day || iif(last_day > first_day, ' to ' || last_day, ''), '')
           || coalesce(': ' || status, '') AS title,
       heading,
       CASE WHEN since IS NULL THEN 'The period is unknown' WHEN since = until THEN 'At ' || since || ' UTC'
            ELSE format('From %s to %s UTC', since, until) END
           || coalesce('; only the tables that match ' || table_filter, '') || '.' AS period,
       status,
       iif(servers > 1,
           format('Of %d servers, %s.', servers,
                  substr(iif(criticals, format(', %d critical', criticals), '')
                         || iif(warnings, format(', %d with a warning', warnings), '')
                         || iif(unknowns, format(', %d not judged', unknowns), '')
                         || iif(oks, format(', %d ok', oks), ''), 3))
           || iif(status = 'ok', '', format(' On %s: %s', w.server, verdict)),
           verdict) AS verdict,
       origin, EXISTS (SELECT * FROM scope_tables) AS has_reports, EXISTS (SELECT * FROM scope_sample) AS has_samples,
       EXISTS (SELECT * FROM scope_compared) AS has_periods,
       EXISTS (SELECT * FROM scope_sample WHERE NOT in_recovery) AS has_primary,
       EXISTS (SELECT * FROM scope_events WHERE kind IN ('cancelled', 'skipped')) AS has_cancellations,
       EXISTS (SELECT * FROM scope_page_changed) AS has_changes
FROM worded w, scope_filter;
