-- What tables, databases and roles set at present. A NULL value has been reset.
CREATE TEMP TABLE scope_overrides AS
SELECT server_id, relation_id, database_name, role_name, name, value, NULL AS since_us
FROM given_setting JOIN scope_servers USING (server_id)
WHERE relation_id NOT NULL;
CREATE UNIQUE INDEX temp.scope_overrides_by_table ON scope_overrides (server_id, relation_id, name);
