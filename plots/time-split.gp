#: summary where the time went: cost delay, I/O and CPU, for the tables that took longest

#: needs scope_inferred_budget

#: include parts/log

# The LIMIT makes SQLite work out each column once. I/O time includes the
# kernel's CPU, so where the parts overlap, I/O keeps the overlap.
#: sql
#   CREATE TEMP TABLE chart_table AS
#   SELECT row_number() OVER (ORDER BY duration_ms DESC) AS place,
#          duration_ms >= 0.01 * sum(duration_ms) OVER () AS weighty,
#          min(logged_io_ms, duration_ms) AS io_ms,
#          max(0, min(busy_ms, duration_ms) - logged_io_ms) AS cpu_ms, *
#   FROM (SELECT value ->> 0 AS server_id, value ->> 1 AS relation_id, value ->> 2 AS reports,
#                1.0 * (value ->> 3) AS duration_ms, 1.0 * (value ->> 4) AS sleep_ms,
#                1.0 * (value ->> 5) AS logged_io_ms, 1.0 * (value ->> 6) AS busy_ms, value ->> 7 AS with_sleep,
#                value ->> 8 AS with_io, value ->> 9 AS estimated, value ->> 10 > 0 AS assumed
#         FROM json_each((
#             SELECT totals_by(server_id, relation_id, 1, duration_ms, sleep_ms, io_ms, min(busy_ms, duration_ms),
#                              sleep_ms NOT NULL, io_ms NOT NULL, assumed NOT NULL AND sleep_ms > 0, assumed)
#             FROM (SELECT relation_id, server_id * (SELECT name_servers FROM chart_source) AS server_id,
#                          duration_ms, io_ms, busy_ms,
#                          iif(delay_ms IS NULL AND balanced AND budget_assumed
#                              AND server_id IN (SELECT server_id FROM scope_inferred_budget), NULL, sleep_ms) AS sleep_ms,
#                          iif(delay_ms IS NULL, budget_assumed, NULL) AS assumed
#                   FROM scope_reports WHERE duration_ms NOT NULL LIMIT -1 OFFSET 0))));
#
#   CREATE TEMP TABLE chart_row AS
#   SELECT min(t.place, (SELECT 1 + max(5, min(15, sum(weighty))) FROM chart_table)) AS id,
#          NULL AS section, NULL AS sublabel,
#          iif(count(*) > 1, readable(count(*)) || ' other tables',
#              elide(iif(name_servers, (SELECT elide(name, 14) FROM server WHERE id = server_id)
#                  || ': ', '')
#                    || (SELECT name FROM relation WHERE id = relation_id), 44)) AS label,
#          readable(sum(duration_ms), 'ms') AS figure, 100 / sum(duration_ms) AS scale,
#          sum(sleep_ms) AS sleep_ms, sum(io_ms) AS io_ms, sum(cpu_ms) AS cpu_ms
#   FROM chart_table t, chart_source GROUP BY 1;
#
#   CREATE TEMP VIEW chart_part(name, series) AS VALUES ('cost delay', 1), ('I/O', 2), ('CPU', 3), ('unaccounted', 0);
#
#   CREATE TEMP TABLE chart_mark AS
#   SELECT id AS row_id, 'bar' AS shape, series, scale * (sum(ms) OVER stack - ms) AS low, scale * sum(ms) OVER stack AS high,
#          printf('%s: %s, or %s', name, readable(ms, 'ms'), readable(scale * ms, 'pct')) AS tip
#   FROM (SELECT *, CASE series WHEN 1 THEN sleep_ms WHEN 2 THEN io_ms WHEN 3 THEN cpu_ms
#                               ELSE max(0, 100 / scale - sleep_ms - io_ms - cpu_ms) END AS ms FROM chart_row, chart_part)
#   WHERE ms > 0 WINDOW stack AS (PARTITION BY id ORDER BY series = 0, series);

#: empty
#   SELECT 'the log gives no report a duration', 'See `avreport plot ms-per-vacuum` for the remedy.'
#   WHERE NOT EXISTS (SELECT * FROM chart_table)

#: title
#   SELECT 'Where did vacuum''s time go?',
#          printf('%s run%s of vacuum or analyze%s%s took %s: %s, %s, %.0f%% CPU.',
#                 readable(sum(reports)), iif(sum(reports) = 1, '', 's'), tables, chart_source.place,
#                 readable(sum(duration_ms), 'ms'),
#                 iif(sum(with_sleep),
#                     printf('%.0f%% cost delay', 100 * sum(sleep_ms) / sum(duration_ms)),
#                     'cost delay unknown'),
#                 iif(sum(with_io), printf('%.0f%% I/O', 100 * sum(io_ms) / sum(duration_ms)),
#                     'I/O not timed'),
#                 100 * sum(cpu_ms) / sum(duration_ms))
#   FROM chart_table, chart_source

#: note
#   SELECT iif(sum(estimated) > 0,
#              printf('For %s of them the cost delay is an estimate, from the cost and %s budget. ',
#                     readable(sum(estimated)), iif(max(assumed), 'an assumed', 'the'))
#              || 'PostgreSQL 18 logs it with track_cost_delay_timing.', NULL),
#          'The log disproves the assumed budget' || (SELECT on_servers(group_concat(server_id)) FROM scope_inferred_budget)
#          || ', so the cost delay is not estimated: it is part of the unaccounted time. `avreport settings` takes the real budget.',
#          iif(sum(with_io) < sum(reports),
#              printf('I/O time needs track_io_timing, and is missing from %s of them.',
#                     iif(sum(with_io) = 0, 'all', readable(sum(reports) - sum(with_io)))), NULL),
#          'Unaccounted time is waits for locks and for a CPU, and whatever is not logged. Short runs '
#          || 'are all unaccounted: the log cuts CPU time to 10 ms.'
#   FROM chart_table

#: values
#   SELECT 'pct' AS axis_unit, 100 AS axis_max, 'share of the table''s time' AS axis_label

#: arrays legend
#   SELECT name AS label, series AS colour, 'box' AS mark FROM chart_part

#: include parts/rows
