# parts/vacuums for a few: a row for each.

#: sql
#   CREATE TEMP TABLE chart_named AS
#   SELECT row_number() OVER (ORDER BY logged_s, v.id) AS id, value, series, number, relation,
#          local_time(logged_s * 1e6) AS ended, workers_launched, server, share, share_ratio
#   FROM chart_vacuum v CROSS JOIN report_details USING (id)
#   LEFT JOIN chart_remark USING (kind) LEFT JOIN chart_doubt USING (remark)
#   WHERE value NOT NULL;
#
#   CREATE TEMP TABLE chart_row AS
#   SELECT id, nullif(coalesce(substr(ended, 1, 10) || ' (' || substr(ended, 21) || ')', '')
#                     || iif(name_servers, ' ' || server, ''), '') AS section,
#          coalesce(substr(ended, 12, 9), '') || elide(relation, 36) AS label,
#          (SELECT s.name FROM chart_series s WHERE s.series = chart_named.series AND is_variant) AS sublabel,
#          readable(value, unit)
#              || iif(workers_launched > 0, printf(', %d worker%s', workers_launched,
#                                                  iif(workers_launched = 1, '', 's')), '')
#              || iif(unit = 'ratio' AND share < 0.99,
#                     ', ' || readable(share_ratio, unit) || ' its share', '')
#              || coalesce(' [' || number || ']', '') AS figure
#   FROM chart_named, chart_figure, chart_source;
#
#   CREATE TEMP TABLE chart_mark AS
#   SELECT id AS row_id, iif(log_axis, 'dot', 'bar') AS shape, series,
#          iif(log_axis, NULL, 0) AS low, value AS high, name || ': ' || readable(value, unit) AS tip
#   FROM chart_named, chart_layout, chart_figure
#   UNION ALL
#   SELECT id, 'dot', 0, NULL, share, 'its share of the budget: ' || readable(share, unit)
#   FROM chart_named, chart_figure WHERE unit = 'ratio' AND share < 0.99;

#: arrays legend
#   SELECT name AS label, series AS colour, iif(log_axis, 'dot', 'box') AS mark
#   FROM chart_series, chart_layout WHERE series IN (SELECT series FROM chart_named)
#   UNION ALL
#   SELECT 'its share of the budget', 0, 'dot' WHERE 0 IN (SELECT series FROM chart_mark)

#: include parts/rows
