#: summary the tables that take most of vacuum's cost and time
#: needs scope_tables scope_server_totals

#: include parts/log

#: sql
#   CREATE TEMP TABLE chart_table AS
#   SELECT row_number() OVER (ORDER BY sum(cost) DESC, sum(duration_ms) DESC, relation) AS place,
#          iif(name_servers, elide(server, 24) || ': ', '') || relation AS name,
#          sum(reports) AS reports, sum(cost) AS cost, sum(duration_ms) AS duration_ms
#   FROM scope_tables JOIN scope_servers USING (server_id), chart_source
#   GROUP BY iif(name_servers, server_id, 0), relation_id;
#
#   CREATE TEMP TABLE chart_share AS
#   SELECT min(place, 16) AS id, count(*) AS tables, sum(reports) AS reports,
#          sum(duration_ms) AS duration_ms,
#          iif(count(*) = 1, elide(name, 52), readable(count(*)) || ' other tables') AS label,
#          100.0 * sum(cost) / (SELECT sum(cost) FROM scope_server_totals) AS cost_pct,
#          100.0 * sum(duration_ms) / (SELECT sum(duration_ms) FROM scope_server_totals) AS time_pct
#   FROM chart_table GROUP BY 1;
#
#   CREATE TEMP TABLE chart_row AS
#   SELECT id, NULL AS section, label, NULL AS sublabel,
#          printf('%s in %s run%s', coalesce(readable(cost_pct, 'pct'), 'no counts'), readable(reports),
#                 iif(reports = 1, '', 's')) AS figure
#   FROM chart_share;
#
#   -- The list of tables gives the shares within each server.
#   CREATE TEMP VIEW chart_whole AS SELECT iif(name_servers, ' of all servers', '') AS of_all FROM chart_source;
#
#   CREATE TEMP TABLE chart_mark AS
#   SELECT id AS row_id, 'bar' AS shape, tables = 1 AS series, 0 AS low, cost_pct AS high, 'cost share' || of_all || ': ' || readable(cost_pct, 'pct') AS tip
#   FROM chart_share, chart_whole
#   UNION ALL SELECT id, 'dot', 0, NULL, time_pct, printf('time share%s: %s, or %s', of_all, readable(time_pct, 'pct'), readable(duration_ms, 'ms'))
#   FROM chart_share, chart_whole;

#: empty
#   SELECT 'no report has buffer counts, and so none has a cost',
#          'VACUUM VERBOSE prints them from PostgreSQL 15 on; autovacuum''s log lines always do.'
#   WHERE NOT EXISTS (SELECT * FROM chart_table WHERE cost > 0)

#: title
#   SELECT 'Which tables does vacuum spend its cost on?',
#          printf('%s run%s of vacuum or analyze%s%s: %s cost units in %s.', readable(sum(reports)),
#                 iif(sum(reports) = 1, '', 's'), tables,
#                 chart_source.place, readable(sum(cost)),
#                 coalesce(readable(sum(duration_ms), 'ms'), 'an unknown time'))
#   FROM chart_table, chart_source

#: note
#   SELECT DISTINCT 'Reports without buffer counts add no cost, so the total is a lower bound.'
#   FROM chart_table WHERE cost IS NULL

#: values
#   SELECT 'pct' AS axis_unit, printf('share of all %s'' total', iif(name_servers, 'servers', 'tables')) AS axis_label FROM chart_source

#: arrays legend
#   SELECT 'cost share' || of_all AS label, 1 AS colour, 'box' AS mark FROM chart_whole
#   UNION ALL SELECT 'time share' || of_all, 0, 'dot' FROM chart_whole

#: include parts/rows
