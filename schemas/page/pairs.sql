-- Each pair of a run, by its main metric, or by all if it has none.

-- @table The pairs
SELECT iif(count(*) FILTER (WHERE workload <> first_workload OR label <> '') OVER () > 0, trim(workload || ' ' || label), NULL)
           AS workload,
       metric, rep, baseline, baseline_value, variant, variant_value,
       iif(baseline_value > 0, 100 * (1.0 * variant_value / baseline_value - 1), NULL) AS change_pct,
       iif(baseline_trial_id < variant_trial_id, baseline, variant) AS first
FROM (SELECT p.*, c.label, c.first_trial_id, min(workload) OVER () AS first_workload,
             max(main) OVER (PARTITION BY workload) AS has_main
      FROM pairs p JOIN cases c USING (run_id, workload, params)
      WHERE run_id = (SELECT run_id FROM scope_filter))
WHERE main OR NOT has_main
ORDER BY first_trial_id, variant_position, metric, rep;
