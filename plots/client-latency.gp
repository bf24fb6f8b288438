#: summary the clients' median, 99th percentile and worst latency beside autovacuum
#: runs latency_p99_ms
#: needs scope_run

#: sql
#   CREATE TEMP VIEW chart_part(place, metric, name) AS
#   VALUES (1, 'latency_p50_ms', 'median'), (2, 'latency_p99_ms', '99th percentile'),
#          (3, 'latency_max_ms', 'worst');
#
#   CREATE TEMP TABLE chart_trial AS SELECT * FROM scope_run
#   WHERE id IN (SELECT trial_id FROM measurement WHERE metric = 'latency_p99_ms');
#
#   CREATE TEMP TABLE chart_value AS
#   SELECT t.*, place, name, value,
#          (SELECT value FROM measurement WHERE trial_id = t.id AND metric = 'tps') AS tps
#   FROM chart_trial t JOIN measurement ON trial_id = id JOIN chart_part USING (metric);
#
#   CREATE TEMP TABLE chart_row AS
#   SELECT row_number() OVER (ORDER BY case_id, place, series) AS id, case_id, place, series,
#          trim(iif(workload = 'imported', '', workload) || ' ' || label) AS section, name AS label,
#          iif((SELECT count(DISTINCT series) FROM chart_trial) > 1, variant, NULL) AS sublabel,
#          avg(value) AS mean,
#          readable(avg(value), 'ms')
#              || iif(place = 1, coalesce(' at ' || readable(round(avg(tps))) || ' tps', ''), '') AS figure
#   FROM chart_value GROUP BY case_id, place, series;
#
#   CREATE TEMP TABLE chart_mark AS
#   SELECT r.id AS row_id, 'dot' AS shape, series, NULL AS low, value AS high,
#          printf('repetition %d: %s', rep, readable(value, 'ms')) AS tip
#   FROM chart_row r JOIN chart_value USING (case_id, place, series)
#   UNION ALL SELECT id, 'tick', series, NULL, mean, 'mean: ' || readable(mean, 'ms') FROM chart_row;

#: empty
#   SELECT 'no run here has timed each of its clients'' transactions', 'Run `avreport bench oltp`.'
#   WHERE NOT EXISTS (SELECT * FROM chart_trial)

#: title
#   SELECT 'What does autovacuum do to the clients?',
#          'The latency of one transaction. Each dot is a run, and the upright line is their mean.'

#: values
#   SELECT 'ms' AS axis_unit, 'latency (log scale)' AS axis_label, 1 AS log_axis

#: include parts/run
#: include parts/variants
#: include parts/rows
