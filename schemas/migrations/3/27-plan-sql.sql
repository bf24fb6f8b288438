-- A plan's statements for psql -f, and those that take it back, so that the page can show them.
ALTER TABLE tuning_plan ADD COLUMN up_sql TEXT;
ALTER TABLE tuning_plan ADD COLUMN down_sql TEXT;
