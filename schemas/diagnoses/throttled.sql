-- Vacuum spends its time asleep in the cost delay. scope_throttles has the thresholds, since the
-- prediction and other diagnoses use its new settings too.
-- @needs scope_holders scope_last_period scope_sample scope_sampled_runs scope_table_settings scope_throttles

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
       END
WHERE :new_cost_delay_ms NOT NULL;

-- Cost cannot be read live, but time asleep can. As in scope_throttles, a few seconds at the default
-- budget are the throttle doing its job. A run that began before its settings changed does not count.
-- @threshold least_polls 5
-- @threshold asleep_share 0.5
-- @threshold long_run_s 60
-- @threshold low_budget_run_s 3

-- @figures likewise
WITH asleep AS (
    SELECT r.*, s.major, elapsed_s + coalesce(scan_left_s, 0) AS least_s,
           CASE WHEN NOT automatic THEN 'manual' WHEN 'table' IN (l.level, d.level) THEN 'own' ELSE 'shared' END AS budget_kind,
           CAST(iif(automatic, l.value, p.manual_limit) AS INTEGER) AS cost_limit,
           iif(automatic, d.value, p.manual_delay_ms) AS delay_ms, automatic AND l.assumed AS limit_assumed,
           CASE WHEN NOT automatic THEN NULL WHEN 'role' IN (l.level, d.level) THEN 'role'
                WHEN 'database' IN (l.level, d.level) THEN 'database' END AS set_for,
           automatic AND d.assumed AS delay_assumed, has_feature('running vacuum follows reload', s.major) AS follows_reload,
           started_us < s.conf_load_us AS began_before_reload,
           budget_per_s(setting_default('vacuum_cost_limit', s.major),
                        setting_default('autovacuum_vacuum_cost_delay', s.major)) AS default_per_s
    FROM scope_sampled_runs r JOIN scope_sample s USING (server_id) JOIN scope_last_period p USING (server_id)
    CROSS JOIN scope_table_settings l
        ON (l.server_id, l.relation_id, l.name) = (r.server_id, r.relation_id, 'autovacuum_vacuum_cost_limit')
    CROSS JOIN scope_table_settings d
        ON (d.server_id, d.relation_id, d.name) = (r.server_id, r.relation_id, 'autovacuum_vacuum_cost_delay')
    WHERE r.polls >= :least_polls AND asleep_share > :asleep_share AND NOT is_analyze AND (automatic OR is_running)
      AND (is_running OR started_us > max(coalesce(l.since_us, 0), coalesce(d.since_us, 0)))
      AND (r.server_id, r.relation_id) NOT IN (SELECT server_id, relation_id FROM scope_held_tables WHERE vacuumed_since)),
slowest AS (
    SELECT *, max(least_s), count(*) AS runs, budget_per_s(cost_limit, delay_ms) AS budget_per_s,
           -- Its settings may have been raised already, and it would not know.
           budget_kind = 'shared' AND is_running AND began_before_reload AND NOT follows_reload
           AND (budget_per_s(cost_limit, delay_ms) <= default_per_s) IS NOT 1 AS may_have_former_budget
    FROM asleep
    WHERE least_s >= iif(budget_per_s(cost_limit, delay_ms) < 0.99 * default_per_s, :low_budget_run_s, :long_run_s)
    GROUP BY server_id, budget_kind, iif(budget_kind = 'own', relation_id, NULL)),
raised AS (
    SELECT *, iif(may_have_former_budget OR budget_per_s IS NULL, NULL, major) AS raised_in FROM slowest)
SELECT 'warning' AS severity, server_id, iif(budget_kind = 'shared', NULL, relation_id) AS relation_id, least_s AS weight,
       'samples' AS seen_in, budget_kind, runs, relation AS slowest_relation, pid, is_running, 1000 * elapsed_s AS longest_ms,
       scan_left_s, 100 * asleep_share AS sleep_pct, polls, budget_per_s, cost_limit, delay_ms AS cost_delay_ms,
       limit_assumed, delay_assumed, NULL AS budget_inferred_from, set_for, may_have_former_budget,
       iif(raised_in, CAST(raised_limit(cost_limit, delay_ms, NULL, major) AS INTEGER), NULL) AS new_cost_limit,
       iif(raised_in, raised_delay_ms(cost_limit, delay_ms, NULL, major), NULL) AS new_cost_delay_ms,
       iif(raised_in, budget_per_s(raised_limit(cost_limit, delay_ms, NULL, major),
                                   raised_delay_ms(cost_limit, delay_ms, NULL, major)), NULL) AS new_budget_per_s,
       is_running AND NOT (budget_kind = 'shared' AND follows_reload) AS running_vacuum_unchanged
FROM raised;

-- @evidence
-- A vacuum of {slowest_relation} [{?is_running}(pid {pid}) has run|ran] for {longest_ms}, and was asleep in {sleep_pct}
-- of {polls look}. [Its heap scan alone needs about {scan_left_s} more.]
-- [The budget is {budget_per_s} cost units a second (limit {=cost_limit}, delay {=cost_delay_ms}
-- ms[{?limit_assumed}; the limit is assumed|{?delay_assumed}; the delay is assumed])[{?budget_kind manual}, unless its
-- session has set another].|The present settings have no delay, so it runs under others.]
-- [{?set_for database}ALTER DATABASE has set it.|{?set_for role}ALTER ROLE has set it, on the superuser that workers run as.]

-- @action
-- [Raise [{?budget_kind own}the table's|the] budget from {budget_per_s} to {new_budget_per_s} a second, if the disks
-- have room for the I/O. [{?running_vacuum_unchanged}A vacuum that is already running keeps its old settings.]
-- |{?budget_kind manual}Its session has set vacuum_cost_delay. Run it with a lower one, if the disks have room for the I/O.
-- |It began before the settings were last changed or reloaded, and keeps those that it had. Let it finish, or cancel it so
-- that it starts again under the present ones.]
