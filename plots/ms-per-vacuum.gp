#: summary what one vacuum takes: CPU and time by bench variant, or each logged duration
#: runs autovacuum_cpu_ms_per_vacuum cpu_ms_per_vacuum wall_ms_per_vacuum
#: logs
#: needs scope_run

#: sql
#   CREATE TEMP VIEW chart_metric(place, metric, name) AS
#   VALUES (1, 'autovacuum_cpu_ms_per_vacuum', 'autovacuum''s CPU'),
#          (2, 'cpu_ms_per_vacuum', 'whole server''s CPU'),
#          (3, 'wall_ms_per_vacuum', 'elapsed time');
#
#   CREATE TEMP TABLE chart_value AS
#   SELECT t.*, place, metric, name, value
#   FROM scope_run t JOIN measurement ON trial_id = t.id JOIN chart_metric USING (metric), scope_filter
#   WHERE coalesce(table_filter, since_us, until_us) IS NULL;

#: values
#   SELECT 'ms' AS axis_unit

#: include parts/ms-per-vacuum-run
#   SELECT count(*) FROM chart_value
#: include parts/ms-per-vacuum-log
#   SELECT count(*) = 0 FROM chart_value
