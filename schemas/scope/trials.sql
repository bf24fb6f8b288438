-- The trials of the run in view, which may be an import, or of the server that was named.
CREATE TEMP VIEW scope_trials AS
SELECT t.* FROM trial t, scope_filter f
WHERE (f.run_id IS NULL OR t.run_id = f.run_id) AND NOT f.logs_only
  AND (f.server_filter IS NULL OR t.id IN (SELECT trial_id FROM scope_servers));
