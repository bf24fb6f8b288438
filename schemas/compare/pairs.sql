-- The pairs of values of run :run_id, one row for each metric and repetition. comparison.c relies
-- on the order, which keeps each contrast and each metric together.
SELECT workload, params, label, baseline, variant, warning AS order_warning,
       metric, main, rep, baseline_value, variant_value, duet_baseline_first
FROM pairs
JOIN cases USING (run_id, workload, params)
LEFT JOIN unbalanced_orders USING (run_id, workload, params, variant)
WHERE run_id = :run_id
ORDER BY first_trial_id, variant_position, main DESC, metric, rep
