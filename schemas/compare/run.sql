-- The run to compare: :run_id, or the latest if that is NULL. The last two columns help to explain
-- why a run has nothing to compare.
SELECT id, command, kind,
       kind = 'bench' AND NOT EXISTS (SELECT * FROM run_option
                                      WHERE run_id = run.id AND name IN ('db', 'duet')) AS could_be_duet,
       (SELECT count(*) FROM run_variant WHERE run_id = run.id) AS variants,
       (SELECT max(baseline.run_id) FROM pairs AS baseline) AS latest_with_pairs
FROM run
WHERE id = coalesce(:run_id, (SELECT max(id) FROM run))
