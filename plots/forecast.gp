#: summary when age brings the longest vacuums, and which coincide, from a live server's samples
#: needs scope_forecast

#: sql
#   CREATE TEMP TABLE chart_vacuum AS
#   SELECT row_number() OVER (ORDER BY server, group_number, alone_s DESC, relation) AS id, *,
#          CASE WHEN max(due_in_s) OVER () > 172800 THEN 86400 WHEN max(due_in_s) OVER () > 7200 THEN 3600 ELSE 60 END AS unit_s
#   FROM (SELECT * FROM scope_forecast WHERE due_us NOT NULL ORDER BY alone_s DESC, relation LIMIT 15);
#
#   CREATE TEMP TABLE chart_row AS
#   SELECT id, NULL AS sublabel,
#          iif((SELECT count(*) FROM scope_id_pace) > 1, elide(g.server, 24) || ': ', '')
#          || iif(tables > 1, printf('%s together: %s in %s', counted(tables, 'table'), readable(g.read_bytes, 'bytes'), readable(lasts_s, 's')),
#                 'Alone') AS section,
#          iif(owner NOT NULL, 'TOAST of ' || elide(owner, 35), elide(relation, 44)) AS label,
#          readable(v.read_bytes, 'bytes') || ' in ' || readable(duration_s, 's') AS figure
#   FROM chart_vacuum v JOIN scope_forecast_groups g USING (server_id, group_number);
#
#   CREATE TEMP TABLE chart_mark AS
#   SELECT id AS row_id, 'range' AS shape, 1 AS series, (due_low_us - sampled_us) / 1e6 / unit_s AS low,
#          (due_high_us - sampled_us) / 1e6 / unit_s AS high,
#          printf('due between %s UTC and %s UTC', utc(due_low_us), utc(due_high_us)) AS tip FROM chart_vacuum
#   UNION ALL SELECT id, 'dot', 1, NULL, due_in_s / unit_s, 'due at about ' || utc(due_us) || ' UTC' FROM chart_vacuum
#   UNION ALL SELECT id, 'ring', 2, NULL, (vacuum_us - sampled_us) / 1e6 / unit_s, 'VACUUM it at ' || utc(vacuum_us) || ' UTC'
#   FROM chart_vacuum;

#: empty
#   SELECT 'there are no recent samples of a live server that give a date for a forced vacuum',
#          'Run `avreport watch --db CONNINFO` for a while.'
#   WHERE NOT EXISTS (SELECT * FROM chart_vacuum)

#: title
#   SELECT 'When does age bring the longest vacuums?',
#          printf('At the pace of %s of samples, up to %s UTC.', readable(min(sampled_s), 's'),
#                 utc(max(sampled_us)))
#   FROM chart_vacuum

#: values
#   SELECT 'count' AS axis_unit, CASE unit_s WHEN 86400 THEN 'days' WHEN 3600 THEN 'hours' ELSE 'minutes' END || ' from then' AS axis_label
#   FROM chart_vacuum LIMIT 1

#: arrays legend
#   SELECT 'due, with its range' AS label, 1 AS colour, 'dot' AS mark
#   UNION ALL SELECT 'a VACUUM here would spread them', 2, 'ring' FROM chart_vacuum WHERE vacuum_us NOT NULL GROUP BY 1

#: include parts/rows
