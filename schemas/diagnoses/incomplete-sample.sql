-- What the samples could not see. Where that may hide trouble, the verdict is left open.
-- @needs scope_sample scope_sampled_databases

-- @figures
SELECT 'info' AS severity, server_id, 3 AS weight, 'undecided' AS tag, 'samples' AS seen_in, 'standby' AS cause
FROM scope_sample WHERE in_recovery;

-- @headline
-- the server is a standby

-- @evidence
-- Autovacuum runs only on the primary. A standby shows no dead rows and no workers, whatever the primary's state.

-- @action
-- Point --db at the primary.

-- @figures
SELECT 'info' AS severity, server_id, 2 AS weight, 'undecided' AS tag, 'samples' AS seen_in, 'sessions' AS cause,
       role_name AS role
FROM scope_sample WHERE NOT sees_all_sessions AND NOT in_recovery;

-- @headline
-- role {role} cannot see the running vacuums

-- @evidence
-- The server hides what other roles' sessions do: the vacuums' tables, phases and sleep, the busy workers, the locks, and
-- how long a transaction has been open.

-- @action
-- Run GRANT pg_monitor TO {role}, which gives no access to any table's rows.

-- @statements
SELECT 'GRANT pg_monitor TO ' || identifier(:role) || ';';

-- @figures
-- A database that has hardly been written cannot be behind, and a provider's own is not the user's to mend.
SELECT 'info' AS severity, server_id, written AS weight, iif(written, 'undecided', NULL) AS tag, 'samples' AS seen_in,
       unread_cause AS cause, database_name AS database, unread_error AS error, written, role_name AS role
FROM scope_sampled_databases JOIN scope_sample USING (server_id), scope_filter
WHERE unread_cause <> 'closed' AND NOT in_recovery AND table_filter IS NULL
  AND database_name NOT IN ('rdsadmin', 'cloudsqladmin', 'alloydbadmin', 'alloydbmetadata', 'azure_maintenance', 'azure_sys');

-- @headline
-- the tables of database {database} could not be read

-- @evidence
-- [{?cause privilege}Role {role} may not connect to it.|{?cause locked}One of its system catalogs is locked.
-- |{?cause time}There was no time left for it.|The attempt failed: {error}.] Its age is known, but not its dead rows.
-- [{!written}It has had hardly any writes.]

-- @action
-- [{?cause privilege}Run GRANT CONNECT ON DATABASE {database} TO {role}.|{?cause locked}Try again when the lock is gone.
-- |{?cause time}Give it more time with --duration, or use `avreport watch`.
-- |Let role {role} log in to it, in pg_hba.conf and in any pooler.] To judge one database alone, add --table 'NAME.*'.

-- @statements
SELECT 'GRANT CONNECT ON DATABASE ' || identifier(:database) || ' TO ' || identifier(:role) || ';' WHERE :cause = 'privilege';
