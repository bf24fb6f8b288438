#: summary the functions whose share of the CPU differs between a variant and the baseline
#: runs profile_samples
#: needs scope_run scope_profile

#: sql
#   CREATE TEMP TABLE chart_function AS
#   SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY case_id, series
#                                               ORDER BY abs(change_pct) DESC) AS place
#                  FROM scope_profile WHERE differs)
#   WHERE place <= 12;
#
#   CREATE TEMP TABLE chart_trial AS SELECT * FROM scope_run
#   WHERE (case_id, series) IN (SELECT case_id, series FROM chart_function
#                               UNION SELECT case_id, 1 FROM chart_function);
#
#   CREATE TEMP TABLE chart_row AS
#   SELECT row_number() OVER (ORDER BY case_id, series, place, of_variant) AS id,
#          printf('%s: %s against %s, %d pairs', trim(workload || ' ' || label), variant, baseline,
#                 pairs) AS section,
#          elide(function, 40) AS label, iif(of_variant, variant, baseline) AS sublabel,
#          iif(of_variant, series, 1) AS series, iif(of_variant, variant_pct, baseline_pct) AS share_pct,
#          iif(of_variant, printf('%.2f%%, %+.2f points', variant_pct, change_pct),
#              printf('%.2f%%', baseline_pct)) AS figure
#   FROM chart_function, (SELECT 0 AS of_variant UNION ALL SELECT 1);
#
#   CREATE TEMP TABLE chart_mark AS
#   SELECT id AS row_id, 'bar' AS shape, series, 0 AS low, share_pct AS high, figure AS tip FROM chart_row;

#: empty
#   SELECT 'no run here has a profile of two variants', 'Run `avreport bench` with --profile.'
#   WHERE NOT EXISTS (SELECT * FROM scope_profile)

#: empty
#   SELECT 'no function differs beyond noise', 'See `avreport report profile`.'
#   WHERE NOT EXISTS (SELECT * FROM chart_function)

#: title
#   SELECT 'Where did the CPU change?',
#          'The functions whose share of the vacuums'' CPU differs beyond noise, the largest change first.'

#: note
#   SELECT printf('%d more differ: see `avreport report profile`.', more)
#   FROM (SELECT total(differs) - (SELECT count(*) FROM chart_function) AS more FROM scope_profile)
#   WHERE more > 0

#: values
#   SELECT 'pct' AS axis_unit, 'share of the samples' AS axis_label

#: include parts/run
#: include parts/variants
#: include parts/rows
