#: summary how many autovacuum workers were busy over time
#: needs scope_load scope_settings

#: include parts/timeline

#: empty
#   SELECT 'the log has no autovacuum with a time and a duration',
#          'Set log_autovacuum_min_duration to 0 on the server, and ingest its log.'
#   WHERE NOT EXISTS (SELECT * FROM chart_panel WHERE worker_s > 0)

#: sql
#   CREATE TEMP TABLE chart_slice AS
#   SELECT panel, from_s, to_s, sum(worker_s) / (to_s - from_s) AS first, 0 AS second, 0 AS third,
#          max(peak_workers) AS peak, max(max_workers) AS ceiling
#   FROM chart_sliced GROUP BY panel, from_s;
#
#   CREATE TEMP VIEW chart_limit AS
#   SELECT coalesce(max(assumed), 0) AS assumed FROM scope_settings
#   WHERE name = 'autovacuum_max_workers';

#: title
#   SELECT 'How busy are the autovacuum workers?',
#          iif(count(*) > 1 OR busy_workers IS NULL, 'Workers at work' || place || '.',
#              printf('On average %s were at work%s, and all of them for %s of the time.',
#                     readable(busy_workers), place, readable(100 * saturated_share, 'pct')))
#   FROM scope_load, chart_source

#: note
#   SELECT 'autovacuum_max_workers is assumed. Give the real settings with `avreport settings`.'
#   FROM chart_limit WHERE assumed

#: note
#   SELECT 'More ran at once than the line allows: the setting was higher, '
#          || 'or the log holds several servers.'
#   WHERE EXISTS (SELECT * FROM chart_slice WHERE first > 1.05 * ceiling)

#: values
#   SELECT 'workers' AS axis_label, 1 AS whole_axis

#: arrays legend
#   SELECT 'on average' AS label, 1 AS colour, 'box' AS mark
#   UNION ALL SELECT 'the most at once', 0, 'box'
#   UNION ALL SELECT 'autovacuum_max_workers' || iif(assumed, ' (assumed)', ''), 0, 'line'
#   FROM chart_limit

#: include parts/timeline-panels
