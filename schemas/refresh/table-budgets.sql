-- Brings :server's rows of table_budget up to date.
DELETE FROM table_budget
WHERE server_id = :server
  AND relation_id NOT IN (SELECT relation_id FROM given_table_budgets WHERE server_id = :server);

INSERT OR REPLACE INTO table_budget
SELECT * FROM given_table_budgets WHERE server_id = :server
EXCEPT
SELECT * FROM table_budget WHERE server_id = :server;
