-- Vacuum spends its time asleep in the cost delay. scope_throttles has the thresholds, since the
-- prediction and other diagnoses use its new settings too.
-- @needs scope_throttles

-- @figures
SELECT 'warning' AS severity, server_id, iif(budget_kind = 'shared', NULL, slowest_id) AS relation_id,
       duration_ms AS weight, budget_kind, runs, runs > 1 AS several_runs, tables, duration_ms,
       (SELECT name FROM relation WHERE id = slowest_id) AS slowest_relation, longest_ms,
       100 * sleep_ms / longest_ms AS sleep_pct, sleep_estimated, owed_ms / longest_ms AS share_ratio,
       former_per_s AS former_budget_per_s,
       budget_per_s, inferred_from AS budget_inferred_from, cost_limit, delay_ms AS cost_delay_ms,
       limit_assumed, delay_assumed, new_limit AS new_cost_limit, new_delay_ms AS new_cost_delay_ms,
       budget_per_s(new_limit, new_delay_ms) AS new_budget_per_s,
       budget_kind = 'shared' AND NOT has_feature('running vacuum follows reload', oldest_major)
           AS running_vacuum_unchanged
FROM scope_throttles;

-- @headline
-- [{?budget_kind manual}manual vacuums are held back by vacuum_cost_delay
-- |{?budget_kind shared}autovacuum is held back by its cost budget
-- |a table is held back by its own cost options]

-- @evidence
-- [{?several_runs}{runs slow run} on {tables table} spent {duration_ms} mostly asleep. The longest, on
-- {slowest_relation},|A run on {slowest_relation}] took {longest_ms}, and slept for [{?sleep_estimated}an estimated]
-- {sleep_pct} of that.
-- [{?budget_inferred_from old default}The runs keep to {budget_per_s} cost units a second while they use little CPU.
-- That is the budget at a cost delay of 20 ms, the default up to PostgreSQL 11, so that delay is inferred.
-- |{?budget_inferred_from}[{?budget_inferred_from delay time}The logged delay time|The runs' steady pace] implies a
-- budget of about {budget_per_s} cost units a second, so the cost settings are not the defaults that were assumed.
-- |[Its budget of {former_budget_per_s} has since been lowered to
-- |It spent {share_ratio} [{?budget_kind manual}the|{?budget_kind shared}its share of the|its own] budget of
-- |The budget is] {budget_per_s} cost units a second (limit {=cost_limit}, delay {=cost_delay_ms}
-- ms[{?limit_assumed}{?delay_assumed}; both assumed|{?limit_assumed}; the limit is assumed
-- |{?delay_assumed}; the delay is assumed]).]

-- @action
-- Raise [{?budget_kind own}the table's|the] budget from {budget_per_s} to {new_budget_per_s} a second, if the disks
-- have room for the I/O. [{?running_vacuum_unchanged}A vacuum that is already running keeps its old settings.]

-- @statements
SELECT CASE :budget_kind
       WHEN 'manual' THEN iif(:new_cost_limit > :cost_limit, format('SET vacuum_cost_limit = %d;%s', :new_cost_limit, char(10)), '')
                          || format('SET vacuum_cost_delay = ''%gms'';', :new_cost_delay_ms)
       WHEN 'shared' THEN iif(:new_cost_limit <> :cost_limit OR :budget_inferred_from NOT NULL,
                              raise_setting('autovacuum_vacuum_cost_limit', :new_cost_limit, :limit_assumed), '')
                          || iif(:new_cost_delay_ms <> :cost_delay_ms OR :delay_assumed,
                                 lower_setting('autovacuum_vacuum_cost_delay', :new_cost_delay_ms,
                                               :delay_assumed), '')
                          || 'SELECT pg_reload_conf();'
       ELSE set_options(:slowest_relation, format('autovacuum_vacuum_cost_limit = %d, autovacuum_vacuum_cost_delay = %g',
                                                  :new_cost_limit, :new_cost_delay_ms))
       END;
