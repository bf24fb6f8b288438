-- The functions whose share of a run's profile differs between a variant and the baseline.
-- @needs scope_profile

-- @table Functions whose share of the CPU differs
SELECT function, baseline_pct, variant_pct, change_pct AS change_points, variant,
       iif((SELECT count(DISTINCT case_id) FROM scope_profile) > 1, trim(workload || ' ' || label),
           NULL) AS workload
FROM scope_profile WHERE differs ORDER BY case_id, series, abs(change_pct) DESC;

-- @prose
SELECT 'No run in view has a profile of two variants. Make one with `avreport bench --profile`, and '
       || 'two or more builds or variants.'
WHERE NOT EXISTS (SELECT * FROM scope_profile);

-- @prose
SELECT printf('Run %d, %s, %s against %s: %s, in %d pair%s.%s', run_id, trim(workload || ' ' || label),
              variant, baseline,
              iif(total(differs) = 0, printf('none of %s functions differs beyond noise', readable(count(*))),
                  printf('%d of %s functions differ%s beyond noise', total(differs), readable(count(*)),
                         iif(total(differs) = 1, 's', ''))),
              pairs, iif(pairs = 1, '', 's'),
              iif(pairs < 6, ' With fewer than 6 pairs only a very large change shows.', ''))
FROM scope_profile GROUP BY case_id, series;

-- @prose
SELECT 'A share is of the samples in the vacuuming processes, and the change is in percentage points. '
       || 'Code that the compiler has inlined counts for its caller. When one share grows, all '
       || 'others shrink a little.'
WHERE EXISTS (SELECT * FROM scope_profile WHERE differs);

-- @prose
SELECT printf('%.0f%% of the samples are in functions without a name, because postgres is stripped of '
              || 'its symbols. Build it with --source, or install its debug symbols.', max(unnamed_pct))
FROM (SELECT max(baseline_pct, variant_pct) AS unnamed_pct FROM scope_profile
      WHERE function = '[unnamed in postgres]')
HAVING max(unnamed_pct) > 5;
