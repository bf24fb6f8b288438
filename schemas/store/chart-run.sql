-- The latest run that has one of :metrics, a list parted by spaces; any will do if it is empty.
-- For a chart that draws :logs too, only a run that is newer than they are.
SELECT max(run.id)
FROM run JOIN trial ON run_id = run.id JOIN measurement ON trial_id = trial.id
WHERE (:metrics = '' OR instr(' ' || :metrics || ' ', ' ' || metric || ' '))
  AND NOT (:logs AND EXISTS (SELECT * FROM source JOIN server ON server.id = server_id
                             WHERE server.trial_id IS NULL AND ingested_us > run.started_us));
