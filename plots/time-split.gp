#: summary where the time went: cost delay, I/O and CPU, for the tables that took longest

#: include _log

#: sql
#   CREATE TEMP TABLE chart_table AS
#   SELECT row_number() OVER (ORDER BY duration_ms DESC) AS place, *
#   FROM (SELECT relation_id, server_id, sum(duration_ms) AS duration_ms, total(sleep_ms) AS sleep_ms,
#                total(io_ms) AS io_ms, total(cpu_ms) AS cpu_ms, count(io_ms) AS with_io,
#                total(sleep_estimated AND no_ratio IS NULL) AS estimated,
#                max(budget_assumed AND sleep_estimated AND no_ratio IS NULL) AS assumed, count(*) AS reports
#         FROM scope_time_split WHERE duration_ms NOT NULL
#         GROUP BY relation_id, +server_id * (SELECT name_servers FROM chart_source));
#
#   CREATE TEMP TABLE chart_row AS
#   SELECT min(t.place, 16) AS id, NULL AS section, NULL AS sublabel,
#          iif(count(*) > 1, readable(count(*)) || ' other tables',
#              elide(iif(name_servers, (SELECT elide(name, 14) FROM server WHERE id = server_id) || ': ', '')
#                    || (SELECT name FROM relation WHERE id = relation_id), 44)) AS label,
#          readable(sum(duration_ms), 'ms') AS figure, 100 / sum(duration_ms) AS scale,
#          sum(sleep_ms) AS sleep_ms, sum(io_ms) AS io_ms, sum(cpu_ms) AS cpu_ms,
#          sum(duration_ms) AS duration_ms
#   FROM chart_table t, chart_source GROUP BY 1;
#
#   CREATE TEMP TABLE chart_mark AS
#   SELECT id AS row_id, 'bar' AS shape, 1 AS series, 0 AS low, scale * sleep_ms AS high FROM chart_row
#   UNION ALL SELECT id, 'bar', 2, scale * sleep_ms, scale * (sleep_ms + io_ms) FROM chart_row
#   UNION ALL SELECT id, 'bar', 3, scale * (sleep_ms + io_ms), scale * (sleep_ms + io_ms + cpu_ms) FROM chart_row
#   UNION ALL SELECT id, 'bar', 0, scale * (sleep_ms + io_ms + cpu_ms), 100 FROM chart_row;

#: empty
#   SELECT 'the log gives no report a duration', 'See `avreport plot ms-per-vacuum` for the remedy.'
#   WHERE NOT EXISTS (SELECT * FROM chart_table)

#: title
#   SELECT 'Where did vacuum''s time go?',
#          printf('%s vacuums and analyzes%s%s took %s: %.0f%% cost delay, %s, %.0f%% CPU.',
#                 readable(sum(reports)), tables, chart_source.place, readable(sum(duration_ms), 'ms'),
#                 100 * sum(sleep_ms) / sum(duration_ms),
#                 iif(sum(with_io), printf('%.0f%% I/O', 100 * sum(io_ms) / sum(duration_ms)), 'I/O not timed'),
#                 100 * sum(cpu_ms) / sum(duration_ms))
#   FROM chart_table, chart_source

#: note
#   SELECT iif(sum(estimated) > 0,
#              printf('For %s of them the cost delay is an estimate, from the cost and %s budget. ',
#                     readable(sum(estimated)), iif(max(assumed), 'an assumed', 'the'))
#              || 'PostgreSQL 18 logs it with track_cost_delay_timing.', NULL),
#          iif(sum(with_io) < sum(reports),
#              printf('I/O time needs track_io_timing, and is missing from %s of them.',
#                     iif(sum(with_io) = 0, 'all', readable(sum(reports) - sum(with_io)))), NULL),
#          'Unaccounted time is waits for locks and for a CPU, and whatever is not logged. The log '
#          || 'cuts CPU time to 10 ms, so short runs show none.'
#   FROM chart_table

#: values
#   SELECT 'pct' AS axis_unit, 100 AS axis_max, 'share of the table''s time' AS axis_label

#: arrays legend
#   SELECT column1 AS label, column2 AS colour, 'box' AS mark
#   FROM (VALUES ('cost delay', 1), ('I/O', 2), ('CPU', 3), ('unaccounted', 0))

#: include _rows
