-- The settings to predict for start as those in force. apply-changes.sql or apply-remedies.sql
-- alters them, runs.sql lists the runs to replay, and the replay fills the last two tables.
-- @needs scope_budgets scope_overrides scope_table_settings
CREATE TEMP TABLE plan AS SELECT * FROM scope_budgets;
CREATE UNIQUE INDEX temp.plan_by_table ON plan (server_id, budget_kind, relation_id);

-- The limit and the delay that a worker takes from its database or its role instead of the shared
-- ones, for as long as autovacuum's own setting is -1. '' stands for every other database.
CREATE TEMP TABLE plan_override AS
SELECT server_id, database_name,
       max(value) FILTER (WHERE name = 'autovacuum_vacuum_cost_limit' AND level <> 'server') AS cost_limit,
       max(value) FILTER (WHERE name = 'autovacuum_vacuum_cost_delay' AND level <> 'server') AS delay_ms
FROM scope_inherited_options
WHERE server_id IN (SELECT server_id FROM scope_overrides WHERE relation_id IS NULL)
GROUP BY server_id, database_name;
CREATE UNIQUE INDEX temp.plan_override_by_database ON plan_override (server_id, database_name);

-- Near enough: a database's name seldom has a dot.
CREATE TEMP TABLE plan_database (relation_id INTEGER PRIMARY KEY, database_id, database_name);
INSERT INTO plan_database
SELECT id, dense_rank() OVER (ORDER BY substr(name, 1, instr(name, '.'))),
       substr(name, 1, instr(name, '.') - 1)
FROM relation;

-- As given by --set. `relation` is set for a table's option. What is not `of_cost` bears on the triggers.
CREATE TEMP TABLE plan_change (relation, name, value, of_cost);

-- The longest run of each slow table.
CREATE TEMP TABLE predicted_run (server_id, report_id, observed, predicted, low, high);

-- `quantity` is worker_s, end_s (seconds since 1970) or peak_bytes_per_s.
CREATE TEMP TABLE predicted_total (server_id, quantity, observed, predicted, low, high, runs, first_s, cut);
