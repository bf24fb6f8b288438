# Sums up the vacuums that parts/vacuums will draw. The chart provides:
#
# chart_vacuum(id, logged_s, value, series, kind): a table. The series are those of parts/vacuum-series.
# Reports of one kind have the same remark, and those of kind NULL have none.
# chart_wording(id, remark): a doubt about the report's value, or the reason that it is NULL.
# chart_figure(name, unit): one row, which names the value.

#: empty
#   SELECT 'the reports are all of ANALYZE or VACUUM FULL', '`avreport export` lists them.'
#   WHERE NOT EXISTS (SELECT * FROM chart_vacuum)

#: sql
#   CREATE TEMP TABLE chart_total AS
#   SELECT (SELECT count(*) FROM chart_vacuum) AS vacuums, count(*) AS drawn,
#          count(logged_s) AS dated, min(logged_s) AS first_s, max(logged_s) AS last_s,
#          min(value) AS lowest, quantile(value, 0.5) AS median, avg(value) AS mean,
#          max(value) AS highest
#   FROM chart_vacuum WHERE value NOT NULL;
#
#   CREATE TEMP VIEW chart_subject AS
#   SELECT printf('%s%s vacuum%s%s%s.', iif(drawn < vacuums, readable(drawn) || ' of ', ''),
#                 readable(vacuums), iif(vacuums = 1, '', 's'), tables, place) AS subject
#   FROM chart_total, chart_source;
#
#   CREATE TEMP TABLE chart_remark AS
#   SELECT kind, id, drawn, vacuums, remark
#   FROM (SELECT kind, min(id) AS id, value NOT NULL AS drawn, count(*) AS vacuums
#         FROM chart_vacuum WHERE kind NOT NULL GROUP BY kind)
#   CROSS JOIN chart_wording USING (id) WHERE remark NOT NULL;
#
#   CREATE TEMP VIEW chart_missing AS
#   SELECT group_concat(reason, '; ') AS reasons
#   FROM (SELECT readable(sum(vacuums)) || ' (' || remark || ')' AS reason
#         FROM chart_remark WHERE NOT drawn GROUP BY remark ORDER BY sum(vacuums) DESC);
