#: summary how many autovacuum workers were busy over time
#: needs scope_load

#: sql
#   CREATE TEMP VIEW chart_busy AS SELECT server_id, busy_workers / max(max_workers, peak_workers) AS share FROM scope_load

#: include parts/timeline

#: empty
#   SELECT 'the log has no autovacuum with a time and a duration',
#          'Set log_autovacuum_min_duration to 0 on the server, and ingest its log.'
#   WHERE NOT EXISTS (SELECT * FROM chart_panel WHERE worker_s > 0)

#: sql
#   CREATE TEMP TABLE chart_slice AS
#   SELECT panel, from_s, to_s, sum(worker_s) / (to_s - from_s) AS first, 0 AS second, 0 AS third,
#          max(peak_workers) AS peak, iif(workers_disproved, NULL, max(max_workers)) AS ceiling
#   FROM chart_sliced JOIN (SELECT server_id, workers_disproved FROM scope_load) USING (server_id) GROUP BY panel, from_s;
#
#   CREATE TEMP VIEW chart_words(first, second, third, peak, ceiling, by_cost) AS
#   VALUES ('workers on average', NULL, NULL, 'the most at once', 'autovacuum_max_workers', 0)

#: title
#   SELECT 'How busy are the autovacuum workers?',
#          iif(count(*) > 1 OR busy_workers IS NULL, 'Workers at work' || place || '.',
#              printf('On average %s were busy%s, and %s.', iif(busy_workers < 0.01, 'under 0.01', printf('%.2f', busy_workers)), place,
#                     coalesce('all of them for ' || readable(100 * saturated_share, 'pct') || ' of the time',
#                              printf('at most %d at once', peak_workers))))
#   FROM scope_load, chart_source

#: note
#   SELECT 'autovacuum_max_workers is assumed' || on_servers(group_concat(server_id) FILTER (WHERE workers_assumed AND NOT workers_disproved))
#          || '. Give the real settings with `avreport settings`.',
#          'More ran at once than autovacuum_max_workers was assumed to allow' || on_servers(group_concat(server_id) FILTER (WHERE workers_disproved))
#          || ', so whether they were all busy cannot be told. Give the real settings with `avreport settings`.'
#   FROM chart_shown

#: note
#   SELECT 'More ran at once than the line allows' || on_servers(group_concat(DISTINCT server_id))
#          || ': the setting was higher, or the log holds several servers.'
#   FROM chart_slice JOIN chart_panel USING (panel) WHERE first > 1.05 * ceiling

#: values
#   SELECT 'workers' AS axis_label, 1 AS whole_axis

#: arrays legend
#   SELECT 'on average' AS label, 1 AS colour, 'box' AS mark
#   UNION ALL SELECT 'the most at once', 0, 'box'
#   UNION ALL SELECT 'autovacuum_max_workers' || iif(max(workers_assumed), ' (assumed)', ''), 0, 'line'
#   FROM chart_shown WHERE NOT workers_disproved HAVING count(*) > 0

#: include parts/timeline-panels
