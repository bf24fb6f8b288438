# Gives chart_logged: the vacuums of scope_reports, each with a `series` that chart_series(series, name) names. The
# series are a run's variants if it has several, and else the kinds of vacuum.
#: needs scope_run

#: sql
#   CREATE TEMP TABLE chart_trial_server (server_id INTEGER PRIMARY KEY, series, variant);
#   INSERT INTO chart_trial_server
#   SELECT server_id, series, scope_run.variant FROM scope_servers JOIN scope_run ON scope_run.id = trial_id
#   WHERE (SELECT count(DISTINCT series) FROM scope_run) > 1;
#
#   CREATE TEMP TABLE chart_series AS
#   SELECT DISTINCT series, elide(variant, 40) AS name, 1 AS is_variant FROM chart_trial_server
#   UNION ALL
#   SELECT *, 0 FROM (VALUES (1, 'autovacuum'), (2, 'with parallel workers'), (3, 'manual'))
#   WHERE NOT EXISTS (SELECT * FROM chart_trial_server) ORDER BY 1;
#
#   CREATE TEMP VIEW chart_logged AS
#   SELECT *, CASE WHEN (SELECT max(is_variant) FROM chart_series) THEN (SELECT series FROM chart_trial_server WHERE server_id = r.server_id)
#                  WHEN workers_launched > 0 THEN 2 WHEN automatic THEN 1 ELSE 3 END AS series
#   FROM scope_reports r WHERE is_vacuum;
