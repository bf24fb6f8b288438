-- Adds to :server's assumptions the load that the simulation leaves out. In its replay, :busy workers were busy.
-- @needs scope_simulated scope_sampled_databases
-- @threshold unexplained_workers 0.5
UPDATE scope_simulated_servers
SET assumes = assumes
    || iif(busy_workers > 1.25 * :busy + :unexplained_workers,
           format(' The writes explain only %.1f of the %.1f workers that were busy; the rest, such as freezing or a'
                  || ' backlog, is taken to end.', :busy, busy_workers), '')
    || iif(source = 'samples' AND busy_workers IS NULL,
           ' The role cannot see the workers, so the length of a vacuum may be only a guess.', '')
    || coalesce(' It leaves out ' || (SELECT counted(nullif(count(*), 0), 'database') FROM scope_sampled_databases
                                      WHERE server_id = :server AND source = 'samples' AND unread_cause <> 'closed')
                || ' that could not be read.', '')
WHERE server_id = :server;
