# Draws what parts/vacuum-totals summed up: a few vacuums by name, and more of them over time.
# Values: axis_label, axis_unit, reference and reference_label.

#: sql
#   CREATE TEMP TABLE chart_doubt AS
#   SELECT row_number() OVER (ORDER BY sum(vacuums) DESC, remark) AS number, remark,
#          sum(vacuums) AS vacuums
#   FROM chart_remark WHERE drawn GROUP BY remark;
#
#   CREATE TEMP VIEW chart_layout AS
#   SELECT drawn <= 20 AS few, drawn > 4000 AS dense,
#          lowest > 0 AND highest > 30 * iif(unit = 'ms', lowest, max(median, 1)) AS log_axis
#   FROM chart_total, chart_figure;

#: note
#   SELECT iif(few, printf('[%d] %s.', number, remark),
#              printf('Caveat on %s of them: %s.', readable(vacuums), remark))
#   FROM chart_doubt, chart_layout ORDER BY number LIMIT 8

#: note
#   SELECT 'Left out, with no ' || name || ': ' || reasons || '.' FROM chart_figure, chart_missing

#: values
#   SELECT log_axis, dense FROM chart_layout

#: include parts/vacuums-by-name
#   SELECT few FROM chart_layout
#: include parts/vacuums-over-time
#   SELECT NOT few FROM chart_layout
