#: summary whose CPU it was: autovacuum's, the workload's and the rest of the server's
#: runs autovacuum_cpu_s
#: needs scope_run

#: sql
#   CREATE TEMP VIEW chart_part(part, metric, name) AS
#   VALUES (1, 'autovacuum_cpu_s', 'autovacuum'), (2, 'workload_cpu_s', 'the workload''s backends'),
#          (3, 'other_cpu_s', 'the rest of the server');
#
#   CREATE TEMP TABLE chart_trial AS
#   SELECT t.*, own.value AS autovacuum_s, whole.value AS server_s
#   FROM scope_run t
#   JOIN measurement own ON own.trial_id = id AND own.metric = 'autovacuum_cpu_s'
#   LEFT JOIN measurement whole ON whole.trial_id = id AND whole.metric = 'server_cpu_s'
#   WHERE id NOT IN (SELECT trial_id FROM trial_fact WHERE kind = 'design' AND name = 'duet');
#
#   CREATE TEMP TABLE chart_row AS
#   SELECT row_number() OVER (ORDER BY case_id, series) AS id, case_id, series,
#          trim(iif(workload = 'imported', '', workload) || ' ' || label) AS section,
#          elide(variant, 30) AS label, NULL AS sublabel, avg(server_s) AS server_s,
#          readable(avg(autovacuum_s), 's')
#              || coalesce(' of ' || readable(avg(server_s), 's') || ', '
#                          || readable(100 * sum(autovacuum_s) / sum(server_s), 'pct'), '') AS figure
#   FROM chart_trial GROUP BY case_id, series;
#
#   CREATE TEMP TABLE chart_mark AS
#   SELECT row_id, 'bar' AS shape, 60 + part AS series,
#          sum(mean_ms) OVER stack - mean_ms AS low, sum(mean_ms) OVER stack AS high, name || ': ' || readable(mean_ms, 'ms') AS tip
#   FROM (SELECT r.id AS row_id, part, name, 1000 * avg(value) AS mean_ms
#         FROM chart_row r JOIN chart_trial t USING (case_id, series)
#         JOIN measurement ON trial_id = t.id JOIN chart_part USING (metric) GROUP BY r.id, part)
#   WINDOW stack AS (PARTITION BY row_id ORDER BY part)
#   UNION ALL
#   SELECT r.id, 'dot', 0, NULL, 1000 * t.server_s, printf('repetition %d: %s in all', rep, readable(t.server_s, 's'))
#   FROM chart_row r JOIN chart_trial t USING (case_id, series);

#: empty
#   SELECT 'no run here has split the server''s CPU',
#          'Run `avreport bench small-churn` against a server on this machine, without --duet.'
#   WHERE NOT EXISTS (SELECT * FROM chart_trial)

#: title
#   SELECT 'Whose CPU is it?',
#          'The mean CPU time in one measured window. The figures are autovacuum''s part of the whole.'

#: values
#   SELECT 'ms' AS axis_unit, 'CPU time' AS axis_label

#: arrays legend
#   SELECT name AS label, 60 + part AS colour, 'box' AS mark FROM chart_part
#   WHERE 60 + part IN (SELECT series FROM chart_mark)
#   UNION ALL SELECT 'the total of a single run', 0, 'dot'

#: include parts/run
#: include parts/rows
