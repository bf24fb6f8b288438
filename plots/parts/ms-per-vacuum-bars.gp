# parts/ms-per-vacuum-run for one variant.

#: sql
#   CREATE TEMP TABLE chart_row AS
#   SELECT id, section, name AS label, NULL AS sublabel,
#          readable(mean, 'ms') || iif(trials > 1, printf(' (%.3g-%.3g)', least, most), '') AS figure
#   FROM chart_group;
#
#   CREATE TEMP TABLE chart_mark AS
#   SELECT id AS row_id, 'bar' AS shape, series, 0 AS low, mean AS high, 'mean: ' || readable(mean, 'ms') AS tip FROM chart_group
#   UNION ALL
#   SELECT g.id, 'dot', series, NULL, value, printf('repetition %d: %s', rep, readable(value, 'ms'))
#   FROM chart_group g JOIN chart_value USING (case_id, place, series);

#: title
#   SELECT 'Bars are means and dots are single runs. The range is in brackets.'

#: values
#   SELECT 'milliseconds per vacuum' AS axis_label

#: include parts/rows
