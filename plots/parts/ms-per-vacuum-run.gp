# ms-per-vacuum for a run: bars for one variant, and the pairs for several.
#: needs scope_run

#: sql
#   CREATE TEMP TABLE chart_trial AS SELECT * FROM scope_run WHERE id IN (SELECT id FROM chart_value);
#
#   CREATE TEMP TABLE chart_group AS
#   SELECT row_number() OVER (ORDER BY case_id, place, series) AS id, case_id, place, series, name,
#          metric, variant, trim(iif(workload = 'imported', '', workload) || ' ' || label) AS section,
#          avg(value) AS mean, min(value) AS least, max(value) AS most, count(*) AS trials
#   FROM chart_value GROUP BY case_id, place, series;

#: title
#   SELECT 'What does one autovacuum cost?'

#: note
#   SELECT 'The whole server''s CPU includes the workload''s own updates, which dilutes a '
#          || 'change in autovacuum.'
#   WHERE EXISTS (SELECT * FROM chart_value WHERE metric = 'cpu_ms_per_vacuum')

#: note
#   SELECT printf('The elapsed time is the mean of the %.0f%% of vacuums that the log could time.',
#          avg(value))
#   FROM chart_trial JOIN measurement ON trial_id = id
#   WHERE metric = 'timed_pct' HAVING min(value) < 99.5

#: include parts/run

#: include parts/ms-per-vacuum-bars
#   SELECT count(*) = 1 FROM chart_variant
#: include parts/ms-per-vacuum-pairs
#   SELECT count(*) > 1 FROM chart_variant
