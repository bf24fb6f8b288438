# What the charts of a live server's samples share. The chart provides
#
# chart_subject(server_id, relation_id): one row. chart_point(number, at_us, first, second): values from
# the slice of scope_sample_slices with that number, for each slice that has any.
#
# and gets $points: time, first, second, and 1 for a point to be drawn as a dot. A row of NaN ends a line.
#: needs scope_sample_slices

#: sql
#   CREATE TEMP TABLE chart_span AS
#   SELECT server_id, relation_id, min(first_us) / 1e6 AS first_s, max(last_us) / 1e6 AS last_s, sum(samples) AS samples,
#          max(samples) > 2 AS thinned
#   FROM chart_subject JOIN scope_sample_slices USING (server_id);
#
#   CREATE TEMP TABLE chart_line AS
#   SELECT *, sum(starts) OVER (ORDER BY number, at_us) AS line
#   FROM (SELECT p.*, CASE number - lag(number) OVER (ORDER BY number, at_us) WHEN 0 THEN 0 WHEN 1 THEN NOT joined ELSE 1 END AS starts
#         FROM chart_point p JOIN scope_sample_slices USING (number) JOIN chart_subject USING (server_id))

#: note
#   SELECT 'The line breaks where there are no samples, and at a restart.' WHERE (SELECT max(line) FROM chart_line) > 1

#: include parts/changes

#: data points
#   SELECT at_s, first, second, is_dot FROM (
#       SELECT line, at_us / 1e6 AS at_s, first, second,
#              count(*) OVER () <= 40 OR max(number) OVER own = min(number) OVER own AS is_dot
#       FROM chart_line WINDOW own AS (PARTITION BY line)
#       UNION ALL
#       SELECT line, NULL, NULL, NULL, 0 FROM chart_line WHERE starts AND line > 1)
#   ORDER BY line, at_s

#: values
#   SELECT server_id, first_s, last_s FROM chart_span

#: draw
unset datafile
set border 1 back
left = edge + 8
right = page_columns - edge - (in_text ? 5 : 2)
slack = last_s > first_s ? (last_s - first_s) * 0.02 : 30
eval side_margins(left, right)
set xrange [first_s - slack:last_s + slack]
eval clock_tics(first_s - slack, last_s + slack)
if (!in_text) { set grid ytics linestyle 100 }
time_label = clock_label(first_s, last_s)
