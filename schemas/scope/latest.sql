-- For each table, its latest vacuum, analyze and VACUUM FULL, and the latest vacuum that lists its indexes.
-- @needs scope_totals
CREATE TEMP TABLE scope_latest AS
SELECT t.server_id, t.relation_id,
       value_at_highest(iif(t.is_vacuum, r.id, NULL), coalesce(r.logged_us, r.id)) AS vacuum_id,
       max(r.logged_us) FILTER (WHERE t.is_vacuum) AS vacuum_us,
       max(r.logged_us) FILTER (WHERE t.is_analyze) AS analyze_us,
       NOT value_at_highest(iif(t.is_analyze, NULL, t.is_vacuum), coalesce(r.logged_us, r.id)) AS just_rewritten,
       value_at_highest(i.id, coalesce(i.logged_us, i.id)) AS indexed_id,
       max(peak_tuples_per_page) FILTER (WHERE t.is_vacuum) AS peak_tuples_per_page
FROM scope_totals t CROSS JOIN report r ON r.id = t.last_id LEFT JOIN report i ON i.id = t.last_indexed_id
GROUP BY t.server_id, t.relation_id;
CREATE UNIQUE INDEX temp.scope_latest_by_id ON scope_latest (server_id, relation_id);
