#: summary each variant's change against the baseline, with its 95% interval
#: runs
#: needs scope_run scope_conclusions

#: sql
#   CREATE TEMP TABLE chart_trial AS SELECT * FROM scope_run;
#
#   CREATE TEMP TABLE chart_estimate AS
#   SELECT case_id, series, metric, main, baseline, p.variant, count(*) AS pairs,
#          trim(iif(p.workload = 'imported', '', p.workload) || ' ' || label) AS section,
#          total(baseline_value <> variant_value) = 0 AS identical,
#          paired(baseline_value, variant_value, duet_baseline_first,
#                 iif(binaries_differ, metric, NULL)) AS estimate
#   FROM pairs p JOIN chart_trial ON id = variant_trial_id
#   WHERE p.run_id = (SELECT run_id FROM chart_trial) AND metric <> 'load_avg'
#     AND (main OR is_leading_metric(metric) OR p.workload = 'imported')
#   GROUP BY case_id, series, metric;
#
#   -- A large run shows only its main metrics.
#   CREATE TEMP TABLE chart_change AS
#   SELECT row_number() OVER (ORDER BY case_id, main DESC, metric, series) AS id, *,
#          estimate ->> 'change_pct' AS change_pct, estimate ->> 'low_pct' AS low_pct,
#          estimate ->> 'high_pct' AS high_pct, estimate ->> 'verdict' AS verdict
#   FROM chart_estimate
#   WHERE main OR (SELECT total(NOT identical) <= 36 OR NOT max(main) FROM chart_estimate)
#                 AND (NOT identical OR (SELECT min(identical) FROM chart_estimate));
#
#   -- One hopeless interval must not flatten the others.
#   CREATE TEMP TABLE chart_reach AS SELECT max(100, 2 * max(change_pct)) AS reach_pct
#   FROM chart_change;
#
#   CREATE TEMP TABLE chart_row AS
#   SELECT id, iif(section = '', '', section || ', ')
#              || printf('%d pair%s', max(pairs) OVER this_case,
#                  iif(max(pairs) OVER this_case = 1, '', 's'))
#              AS section,
#          metric || iif(main, '*', '') AS label,
#          iif((SELECT count(DISTINCT series) FROM chart_change) > 1, variant, NULL) AS sublabel,
#          iif(change_pct IS NULL, 'no percentage', printf('%+.2f%%', change_pct))
#              || iif(verdict = 'no detectable difference', '', ' ' || verdict)
#              || CASE WHEN high_pct <= reach_pct OR high_pct IS NULL THEN ''
#                      WHEN estimate ->> 'vague' THEN ', too wide'
#                      ELSE printf(', up to %+.0f%%', high_pct) END AS figure
#   FROM chart_change, chart_reach WINDOW this_case AS (PARTITION BY case_id);
#
#   CREATE TEMP TABLE chart_mark AS
#   SELECT id AS row_id, 'range' AS shape, series, low_pct AS low,
#          min(high_pct, reach_pct) AS high, printf('95%% interval: %+.2f%% to %+.2f%%', low_pct, high_pct) AS tip
#   FROM chart_change, chart_reach
#   UNION ALL
#   SELECT id, iif(verdict IN ('higher', 'lower'), 'dot', 'ring'), series, NULL, change_pct,
#          printf('%s against %s: %+.2f%%, %s', variant, baseline, change_pct, verdict)
#   FROM chart_change;

#: empty
#   SELECT 'no run here has pairs of trials to compare',
#          'Run `avreport bench` with two or more of --pg or --variant, or `avreport import FILE`.'
#   WHERE NOT EXISTS (SELECT * FROM chart_change)

#: empty
#   SELECT 'every metric has a zero in it, and so no percentage', 'See `avreport compare`.'
#   WHERE NOT EXISTS (SELECT * FROM chart_change WHERE change_pct NOT NULL)

#: title
#   SELECT elide(printf('%s against %s', iif(count(DISTINCT series) = 1, variant, 'Each variant'),
#          baseline), 80),
#          'The paired change with its 95% interval. '
#          || 'One that crosses zero shows no difference, and is inconclusive past 10%.'
#   FROM chart_change

#: note
#   -- The verdict may rest on guards that have no row here.
#   SELECT elide(substr(text, 1, coalesce(nullif(iif(verdict = 'mixed', 0, instr(text, '. ')), 0),
#                                         length(text))), 320)
#   FROM scope_conclusions WHERE :on_page IS NULL LIMIT 8

#: note
#   SELECT iif(max(main), '* is the main metric. ', '')
#          || 'Where nothing differs, 1 interval in 20 still misses zero.'
#   FROM chart_change

#: note
#   SELECT elide(iif(label = '', 'An ', 'At ' || label || ', an ') || warning, 300)
#   FROM unbalanced_orders JOIN chart_trial USING (run_id, workload, params, variant)
#   WHERE baseline_position = 0 GROUP BY case_id, series LIMIT 4

#: note
#   SELECT DISTINCT 'An interval that runs off the axis is cut short; its real end follows "up to".'
#   FROM chart_change, chart_reach WHERE high_pct > reach_pct

#: note
#   SELECT 'Not shown: ' || replace(group_concat(DISTINCT metric), ',', ', ')
#          || iif(min(identical), ' (where identical in every pair).', '.')
#   FROM chart_estimate WHERE (case_id, series, metric) NOT IN (SELECT case_id, series, metric
#       FROM chart_change)
#   HAVING count(*) > 0

#: values
#   SELECT 'change' AS axis_unit, 'change against ' || elide(baseline, 40) AS axis_label,
#          0.0 AS reference, 'no change' AS reference_label
#   FROM chart_change

#: arrays legend
#   SELECT 'higher or lower' AS label, 0 AS colour, 'dot' AS mark
#   UNION ALL SELECT 'no difference shown', 0, 'ring'

#: include parts/run
#: include parts/rows
