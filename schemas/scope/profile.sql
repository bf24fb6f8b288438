-- Each function's share of the profile, for each variant against the baseline, in the run in view
-- or else the latest that has a profile.
--   change_pct  in points of the whole profile: the mean over the pairs
--   differs     the change is beyond noise
CREATE TEMP TABLE scope_profile AS
WITH pair AS MATERIALIZED (
    SELECT pairs.*, label, first_trial_id AS case_id
    FROM pairs JOIN cases USING (run_id, workload, params)
    WHERE metric = 'profile_samples'
      AND run_id = coalesce((SELECT run_id FROM scope_filter),
                            (SELECT max(run_id) FROM measurements WHERE metric = 'profile_samples'))
), seen AS MATERIALIZED (
    SELECT DISTINCT case_id, variant, function
    FROM pair JOIN trial_profile ON trial_id IN (baseline_trial_id, variant_trial_id)
), share AS (
    SELECT pair.*, function, coalesce(of_base.samples, 0) / baseline_value AS baseline_share,
           coalesce(of_other.samples, 0) / variant_value AS variant_share
    FROM pair JOIN seen USING (case_id, variant)
    LEFT JOIN (SELECT trial_id AS id, function AS name, samples FROM trial_profile) AS of_base
        ON of_base.id = baseline_trial_id AND of_base.name = function
    LEFT JOIN (SELECT trial_id AS id, function AS name, samples FROM trial_profile) AS of_other
        ON of_other.id = variant_trial_id AND of_other.name = function
), summed AS (
    SELECT run_id, case_id, workload, label, baseline, variant, variant_position, function,
           count(*) AS pairs, avg(baseline_share) AS baseline_share, avg(variant_share) AS variant_share,
           avg(variant_share - baseline_share) AS change,
           sum(baseline_share / baseline_value + variant_share / variant_value)
               / count(*) / count(*) AS sampling_variance,
           avg((variant_share - baseline_share) * (variant_share - baseline_share)) AS mean_square
    FROM share GROUP BY case_id, variant, function
)
SELECT run_id, case_id, workload, label, baseline, variant, variant_position + 1 AS series, function,
       pairs, 100 * baseline_share AS baseline_pct, 100 * variant_share AS variant_pct,
       100 * change AS change_pct,
       share_differs(pairs, change, mean_square, sampling_variance) AS differs
FROM summed;
