# parts/vacuums for many: a dot for each or, when those would blot, the spread in each slice of time.
# The distribution of all of them stands at the side. Without times, the log's order serves.

#: sql
#   CREATE TEMP TABLE chart_frame AS
#   SELECT timed, dense, log_axis, 100 AS slices, 50 AS bins,
#          iif(timed, first_s, 1) AS first_x, iif(timed, last_s, vacuums) AS last_x,
#          iif(log_axis, lowest / 1.5, 0) AS low,
#          iif(log_axis, highest * 1.5, max(highest, unit = 'ratio', 1e-9) * 1.1) AS high
#   FROM chart_layout, chart_figure,
#        (SELECT *, dated = drawn AND last_s > first_s AS timed FROM chart_total);
#
#   CREATE TEMP VIEW chart_point AS
#   SELECT iif(timed, logged_s, chart_vacuum.rowid) AS x, id, value, series, kind, chart_frame.*
#   FROM chart_frame CROSS JOIN chart_vacuum WHERE value NOT NULL;
#
#   CREATE TEMP TABLE chart_slice AS
#   SELECT series, first_x + (slice + 0.5) * (last_x - first_x) / slices AS x, least, lower, middle,
#          upper, most
#   FROM chart_frame, (
#       SELECT series, min(CAST(slices * (x - first_x) / (last_x - first_x) AS INTEGER),
#              slices - 1) AS slice,
#              min(value) AS least, quantile(value, 0.1) AS lower, quantile(value, 0.5) AS middle,
#              quantile(value, 0.9) AS upper, max(value) AS most
#       FROM chart_point WHERE dense GROUP BY slice, series);
#
#   CREATE TEMP TABLE chart_dot AS
#   SELECT x, value, series, coalesce(kind IN (SELECT kind FROM chart_remark), 0) AS doubtful, id
#   FROM chart_point WHERE NOT dense;

#: sql
#   CREATE TEMP VIEW chart_span AS
#   SELECT 0 AS server_id, NULL AS relation_id, first_x AS first_s, last_x AS last_s FROM chart_frame
#   WHERE timed AND (SELECT count(*) FROM scope_servers) = 1

#: include parts/changes

#: values
#   SELECT timed, slices, bins, first_x, last_x, low, high FROM chart_frame

#: data dots
#   SELECT x, value, series, doubtful FROM chart_dot

#: data spread
#   SELECT * FROM chart_slice

# Of dots that lie on one another, the highest has the tip. A column names its highest vacuum.
#: tips
#   WITH mark AS (
#       SELECT x, max(value) AS value, NULL AS least, NULL AS middle, id, series, count(*) - 1 AS others FROM chart_dot, chart_frame
#       GROUP BY CAST(100 * (x - first_x) / (last_x - first_x) AS INTEGER),
#                CAST(40 * iif(log_axis, ln(value / low) / ln(high / low), value / high) AS INTEGER)
#       UNION ALL
#       SELECT s.x, most, least, middle, id, s.series, 0 FROM chart_point p CROSS JOIN chart_slice s ON (s.series, most) = (p.series, value)
#       WHERE dense AND abs(s.x - p.x) <= 0.501 * (last_x - first_x) / slices GROUP BY s.rowid)
#   SELECT 1, x, value, x, least, iif(least IS NULL, '', 'the highest: ') || relation || iif(name_servers, ' on ' || server, ''),
#          (SELECT s.name FROM chart_series s WHERE s.series = mark.series) || coalesce(', ' || utc(logged_us) || ' UTC', ''),
#          name || ': ' || readable(value, unit),
#          'the median here: ' || readable(middle, unit) || '; the lowest: ' || readable(least, unit),
#          counted(nullif(others, 0), 'other vacuum') || ' at this spot'
#   FROM mark CROSS JOIN report_details USING (id), chart_figure, chart_source ORDER BY x

# An even sample gives the same shape.
#: data histogram
#   SELECT CAST(bins * iif(log_axis, ln(value / low) / ln(high / low), value / high) AS INTEGER) AS bin,
#          count(*)
#   FROM chart_frame CROSS JOIN chart_total CROSS JOIN chart_vacuum
#   WHERE value NOT NULL AND chart_vacuum.rowid * 40503 % 65537 * drawn < 65537 * 50000
#   GROUP BY bin

#: arrays legend
#   SELECT name AS label, series AS colour, iif(dense, 'box', 'dot') AS mark
#   FROM chart_series, chart_frame
#   WHERE series IN (SELECT series FROM chart_dot UNION SELECT series FROM chart_slice)
#   UNION ALL
#   SELECT 'with a caveat', 0, 'ring' WHERE EXISTS (SELECT * FROM chart_dot WHERE doubtful)

#: title
#   SELECT 'Each column is a hundredth of the ' || iif(timed, 'time', 'log') || ': the median, '
#          || 'the middle 80% and the whole range.'
#   FROM chart_frame WHERE dense

#: layout
plot_lines = in_text ? 18 : narrow ? 15 : 22

#: draw
left = edge + (in_text ? 8 : 9)
right = page_columns - edge - (in_text ? 5 : narrow ? 2 : 14)
slack = (last_x - first_x) * 0.015
set xrange [first_x - slack:last_x + slack]
set yrange [low:high]
if (log_axis) { set logscale y }
eval value_tics("y", axis_unit, low, high, in_text ? 7 : 8, log_axis)
if (timed) { eval clock_tics(first_x - slack, last_x + slack) }
if (!timed) { eval value_tics("x", "count", 1, last_x, (right - left) / 9, 0) }
time_label = timed ? clock_label(first_x, last_x) : "vacuums, in the order of the log"
eval foot_label("time_label", plot_lines - 1)
eval change_marks(0)
eval side_margins(left, right)
eval side_label("axis_label")
if (has_reference && in_text) { set label dashes(right - left) at graph 0, first reference offset 1 }
if (has_reference && !in_text) {
    set arrow from graph 0, first reference to graph 1, first reference nohead front linestyle 101
}

if (in_text && dense) {
    plot $spread using 2:3:(".") with labels, $spread using 2:7:(".") with labels, \
         $spread using 2:4:(":") with labels, $spread using 2:6:(":") with labels, \
         $spread using 2:5:(box_glyph($1)) with labels
}
if (in_text && !dense) { plot $dots using 1:2:($4 > 0 ? "o" : dot_glyph($3)) with labels }
if (in_text) { exit }

set multiplot
set grid ytics linestyle 100
half = 0.42 * (last_x - first_x) / slices
if (dense) {
    plot $spread using 2:5:($2 - half):($2 + half):3:7:(colour($1)) with boxxyerror \
             linecolor rgb variable fillstyle transparent solid 0.18 noborder, \
         $spread using 2:5:($2 - half):($2 + half):4:6:(colour($1)) with boxxyerror \
             linecolor rgb variable fillstyle transparent solid 0.4 noborder, \
         $spread using ($2 - half):5:(2 * half):(0):(colour($1)) with vectors nohead \
             linecolor rgb variable linewidth 2.5, @TIPS
} else {
    size = dots_count > 1500 ? 0.4 : dots_count > 300 ? 0.55 : 0.8
    opacity = dots_count > 1500 ? 0.4 : 0.65
    plot $dots using 1:($4 > 0 ? NaN : $2):(dot($3)):(faded($3, opacity)) with points \
             pointtype variable pointsize size linecolor rgb variable, \
         $dots using 1:($4 > 0 ? $2 : NaN):(ring($3)):(colour($3)) with points \
             pointtype variable pointsize size * 1.3 linecolor rgb variable, @TIPS
}
if (narrow) {
    unset multiplot
    exit
}

unset label
unset arrow
if (has_reference) { set arrow from graph 0, first reference to graph 1, first reference nohead front linestyle 101 }
unset grid
unset tics
unset border
eval side_margins(right + 2, page_columns - edge)
set xrange [0:*]
set label "how many" at graph 0, 0 offset 1, -1.1 textcolor rgb MUTED
bin_edge(bin) = log_axis ? low * (high / low)**(1.0 * bin / bins) : high * bin / bins
plot $histogram using 2:(bin_edge($1)):(0):2:(bin_edge($1 + 0.06)):(bin_edge($1 + 0.94)) \
     with boxxyerror linecolor rgb colour(0)
unset multiplot
