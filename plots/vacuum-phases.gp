#: summary the time that a manual VACUUM spent in each of its phases
#: runs heap_scan_ms index_vacuum_ms
#: needs scope_run

#: sql
#   CREATE TEMP VIEW chart_part(part, metric, name) AS
#   VALUES (1, 'heap_scan_ms', 'scanning heap'), (2, 'index_vacuum_ms', 'vacuuming indexes'),
#          (3, 'heap_vacuum_ms', 'vacuuming heap'), (4, 'index_cleanup_ms', 'cleaning up indexes'),
#          (5, 'truncate_ms', 'truncating heap');
#
#   CREATE TEMP TABLE chart_trial AS
#   SELECT t.*, sum(value) AS total_ms
#   FROM scope_run t JOIN measurement ON trial_id = id JOIN chart_part USING (metric) GROUP BY id;
#
#   CREATE TEMP TABLE chart_row AS
#   SELECT row_number() OVER (ORDER BY case_id, series) AS id, case_id, series, count(*) AS trials,
#          trim(workload || ' ' || label) AS section, elide(variant, 30) AS label, NULL AS sublabel,
#          readable(avg(total_ms), 'ms') AS figure
#   FROM chart_trial GROUP BY case_id, series;
#
#   CREATE TEMP TABLE chart_mark AS
#   SELECT row_id, 'bar' AS shape, 60 + part AS series,
#          sum(mean_ms) OVER stack - mean_ms AS low, sum(mean_ms) OVER stack AS high, name || ': ' || readable(mean_ms, 'ms') AS tip
#   FROM (SELECT r.id AS row_id, part, name, sum(value) / trials AS mean_ms
#         FROM chart_row r JOIN chart_trial t USING (case_id, series)
#         JOIN measurement ON trial_id = t.id JOIN chart_part USING (metric) GROUP BY r.id, part)
#   WINDOW stack AS (PARTITION BY row_id ORDER BY part)
#   UNION ALL
#   SELECT r.id, 'dot', 0, NULL, total_ms, printf('repetition %d: %s in all', rep, readable(total_ms, 'ms'))
#   FROM chart_row r JOIN chart_trial USING (case_id, series);

#: empty
#   SELECT 'no run here has timed the phases of a VACUUM', 'Run `avreport bench cold-vacuum`.'
#   WHERE NOT EXISTS (SELECT * FROM chart_trial)

#: title
#   SELECT 'Where does a VACUUM spend its time?',
#          'The mean time in each phase, any cost delay included, from samples about 10 ms apart.'

#: values
#   SELECT 'ms' AS axis_unit, 'elapsed time' AS axis_label

#: arrays legend
#   SELECT name AS label, 60 + part AS colour, 'box' AS mark FROM chart_part
#   WHERE 60 + part IN (SELECT series FROM chart_mark)
#   UNION ALL SELECT 'a single run', 0, 'dot'

#: include parts/run
#: include parts/rows
