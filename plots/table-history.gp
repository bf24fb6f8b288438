#: summary one table's dead rows, size and vacuum durations over time; --table picks it
#: needs scope_tables

#: include parts/log

#: sql
#   CREATE TEMP TABLE chart_table AS
#   SELECT server_id, relation_id, relation, server, count(*) OVER () AS candidates
#   FROM scope_tables JOIN scope_servers USING (server_id)
#   WHERE vacuums > 0 AND (:relation_id IS NULL OR (server_id, relation_id) = (:server_id, :relation_id))
#   ORDER BY vacuums > 1 DESC, cost DESC, duration_ms DESC LIMIT 1;
#
#   -- The page has found its tables' vacuums already, all in one pass.
#   CREATE TEMP TABLE chart_vacuum AS
#   SELECT logged_us / 1e6 AS logged_s, dead_removed AS tuples_removed, tuples_dead, duration_ms, 8192 * pages_remain AS size_bytes
#   FROM report_times
#   WHERE id IN (SELECT value FROM json_each(:report_ids)
#                UNION ALL
#                SELECT id FROM scope_reports
#                WHERE :report_ids IS NULL AND NOT is_analyze AND relation_id = (SELECT relation_id FROM chart_table)
#                  AND +server_id = (SELECT server_id FROM chart_table));
#
#   CREATE TEMP TABLE chart_frame AS
#   SELECT *, iif(timed, first_s, 1) AS first_x, iif(timed, last_s, vacuums) AS last_x
#   FROM (SELECT count(*) AS vacuums, iif(:on_page, 150, 400) AS slices, min(logged_s) AS first_s, max(logged_s) AS last_s,
#                count(logged_s) = count(*) AS timed,
#                max(coalesce(max(tuples_removed), 0), coalesce(max(tuples_dead), 0), 1) AS most_tuples,
#                count(duration_ms) AS with_duration, coalesce(max(duration_ms), 1) AS longest_ms,
#                max(size_bytes) AS largest_bytes, max(size_bytes) > 1.1 * min(size_bytes) AS size_varies
#         FROM chart_vacuum);

#: empty
#   SELECT 'the reports are all of ANALYZE', '`avreport export` lists them.'
#   WHERE NOT EXISTS (SELECT * FROM chart_table)

#: title
#   SELECT 'The vacuums of ' || elide(relation, 66) || iif(name_servers, ' on ' || elide(server, 40), ''),
#          printf('%s vacuum%s%s.', readable(vacuums), iif(vacuums = 1, '', 's'),
#                 iif(server = 'default' OR name_servers, '', ' on ' || elide(server, 60)))
#          || iif(candidates > 1,
#                 printf(' This is one of %s tables; --table and --server pick another.',
#                        readable(candidates)), '')
#   FROM chart_table, chart_frame, chart_source

#: note
#   SELECT iif(vacuums > slices, printf('Each point is the highest of the vacuums in a %dth of the axis.', slices), NULL),
#          iif(with_duration BETWEEN 1 AND vacuums - 1,
#              printf('The log gives no duration for %s of them.', readable(vacuums - with_duration)), NULL),
#          'Dead rows that are not yet removable are counted again by each vacuum that finds them.'
#   FROM chart_frame

#: sql
#   CREATE TEMP VIEW chart_span AS
#   SELECT server_id, relation_id, first_s, last_s FROM chart_table, chart_frame WHERE timed

#: include parts/changes

#: sql
#   CREATE TEMP TABLE chart_point AS
#   SELECT avg(x) AS x, max(tuples_removed) AS removed, max(tuples_dead) AS kept, max(duration_ms) AS duration_ms,
#          max(size_bytes) AS size_bytes, count(*) AS vacuums
#   FROM (SELECT *, iif(timed, logged_s, chart_vacuum.rowid) AS x, chart_vacuum.rowid AS number
#         FROM chart_frame CROSS JOIN chart_vacuum)
#   GROUP BY iif(vacuums > slices, CAST(slices * (x - first_x) / (last_x - first_x) AS INTEGER), number)
#   ORDER BY 1;
#
#   -- A panel draws the series from `first` to `last`: the columns of chart_point after x.
#   CREATE TEMP TABLE chart_panel AS
#   SELECT row_number() OVER () AS panel, *
#   FROM (SELECT 'dead rows' AS name, 'count' AS unit, 1 AS first, 2 AS last, most_tuples AS highest FROM chart_frame
#         UNION ALL SELECT 'size', 'bytes', 4, 4, largest_bytes FROM chart_frame WHERE size_varies
#         UNION ALL SELECT 'duration', 'ms', 3, 3, max(longest_ms, 0.001) FROM chart_frame WHERE with_duration > 0)

#: data points
#   SELECT x, removed, kept, duration_ms, size_bytes FROM chart_point

#: tips
#   SELECT panel, x, CASE first WHEN 1 THEN max(coalesce(removed, 0), coalesce(kept, 0)) WHEN 3 THEN duration_ms ELSE size_bytes END AS y,
#          NULL, NULL, relation,
#          iif(timed, utc(CAST(x * 1e6 AS INTEGER)) || ' UTC', 'vacuum ' || readable(round(x)))
#          || iif(p.vacuums > 1, ', the highest of ' || readable(p.vacuums), ''),
#          CASE first WHEN 1 THEN readable(removed) || ' removed' || coalesce(', ' || readable(kept) || ' not yet removable', '')
#                     WHEN 3 THEN 'took ' || readable(duration_ms, 'ms') ELSE 'size: ' || readable(size_bytes, 'bytes') END
#   FROM chart_panel, chart_point p, chart_table, chart_frame WHERE y NOT NULL ORDER BY panel, x

#: arrays panel
#   SELECT name, unit, first, last, 1.1 * highest AS height FROM chart_panel ORDER BY panel

#: values
#   SELECT timed, first_x, last_x, server_id FROM chart_frame, chart_table

#: arrays legend
#   SELECT column1 AS label, column2 AS colour, 'dot' AS mark FROM (VALUES ('removed', 1), ('not yet removable', 2))

#: layout
panel_lines = in_text ? 10 : (on_page ? 16.5 : 21.0) / panel_count
plot_lines = panel_lines * panel_count + (in_text ? 2 : 1.7)

#: draw
left = edge + (in_text ? 8 : 9)
right = page_columns - edge - (in_text ? 5 : 2)
slack = max(last_x > first_x ? 0.5 * !timed : timed ? 30 : 0.5, (last_x - first_x) * 0.02)
eval side_margins(left, right)
set xrange [first_x - slack:last_x + slack]
if (!in_text) { set grid ytics linestyle 100 }
size = points_count > 100 ? 0.5 : 0.8
time_label = timed ? clock_label(first_x, last_x) : "vacuums, in the order of the log"
x_tics = timed ? clock_tics(first_x - slack, last_x + slack) \
               : value_tics("x", "count", 1, last_x + 0.4, min(last_x - 0.6, (right - left) / 9), 0)
# Only the last panel has tics on the x axis.
set xtics ("" first_x - 2 * slack)

set multiplot
do for [p = 1:panel_count] {
    eval end_margins((p - 1) * panel_lines + 1, p * panel_lines - 1)
    set yrange [0:panel_height[p]]
    eval value_tics("y", panel_unit[p], 0, panel_height[p], min(p == 1 ? panel_height[p] : 5, panel_lines < 6 ? 3.5 : 5), 0)
    eval side_label("panel_name[p]")
    if (p == 1) { eval change_marks(server_id) }
    if (p == panel_count) {
        eval x_tics
        eval foot_label("time_label", plot_lines - (in_text ? 1 : 0.7))
    }
    if (in_text) {
        plot for [series = panel_last[p]:panel_first[p]:-1] $points using 1:(column(series + 1)):(dot_glyph(series)) with labels, NaN
    } else {
        plot for [series = panel_last[p]:panel_first[p]:-1] $points using 1:(column(series + 1)) with lines \
                 linecolor rgb faded(series, 0.5), \
             for [series = panel_last[p]:panel_first[p]:-1] $points using 1:(column(series + 1)) with points \
                 pointtype dot(series) pointsize size linecolor rgb colour(series), NaN, @TIPS
    }
    unset label
}
unset multiplot
