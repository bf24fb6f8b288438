-- The settings to predict for start as those in force. apply-changes.sql or apply-remedies.sql
-- alters them, runs.sql lists the runs to replay, and the replay fills the last two tables.
-- @needs scope_budgets
CREATE TEMP TABLE plan AS SELECT * FROM scope_budgets;
CREATE UNIQUE INDEX temp.plan_by_table ON plan (server_id, budget_kind, relation_id);

-- Near enough: a database's name seldom has a dot.
CREATE TEMP TABLE plan_database (relation_id INTEGER PRIMARY KEY, database_id);
INSERT INTO plan_database SELECT id, dense_rank() OVER (ORDER BY substr(name, 1, instr(name, '.'))) FROM relation;

-- As given by --set. `relation` is set for a table's option.
CREATE TEMP TABLE plan_change (relation, name, value);

-- The longest run of each slow table.
CREATE TEMP TABLE predicted_run (server_id, report_id, observed, predicted, low, high);

-- `quantity` is worker_s, end_s (seconds since 1970) or peak_bytes_per_s.
CREATE TEMP TABLE predicted_total (server_id, quantity, observed, predicted, low, high, runs, first_s, cut);
