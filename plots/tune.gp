#: summary the least dead bytes that each I/O allows, with the last plan of `tune`

#: sql
#   CREATE TEMP TABLE chart_plan AS
#   SELECT p.*, server,
#          sum(present) FILTER (WHERE quantity <> 'dead_bytes') AS now_io, sum(present) FILTER (WHERE quantity = 'dead_bytes') AS now_dead,
#          sum(predicted) FILTER (WHERE quantity <> 'dead_bytes') AS plan_io, sum(predicted) FILTER (WHERE quantity = 'dead_bytes') AS plan_dead
#   FROM tuning_plan p JOIN scope_servers USING (server_id) JOIN tuning_figure f ON f.plan_id = p.id AND f.relation IS NULL
#   WHERE p.id = coalesce(:plan_id, p.id) AND server_id = coalesce(:server_id, server_id)
#   GROUP BY p.id ORDER BY p.id DESC LIMIT 1;
#
#   CREATE TEMP TABLE chart_frame AS
#   SELECT *, CASE WHEN most_io < 2e6 THEN 1024.0 WHEN most_io < 2e9 THEN 1048576.0 ELSE 1073741824.0 END AS io_unit,
#             CASE WHEN most_dead < 2e6 THEN 1024.0 WHEN most_dead < 2e9 THEN 1048576.0 ELSE 1073741824.0 END AS dead_unit
#   FROM (SELECT max(2.5 * max(now_io, plan_io), 1024) AS most_io, max(1.4 * max(now_dead, plan_dead), 1024) AS most_dead FROM chart_plan)

#: empty
#   SELECT 'no plan is stored', 'Make one with `avreport tune`.' WHERE NOT EXISTS (SELECT * FROM chart_plan)

#: title
#   SELECT 'How much dead space does each I/O buy back?',
#          printf('%s%s dead at %s/s now%s.', iif(server = 'default', '', elide(server, 30) || ': '),
#                 readable(now_dead, 'bytes'), readable(now_io, 'bytes'),
#                 iif(outcome = 'little to gain', ', with little to gain',
#                     printf(', and %s at %s/s as planned', readable(plan_dead, 'bytes'), readable(plan_io, 'bytes'))))
#   FROM chart_plan

#: note
#   SELECT 'All are predictions. The curve keeps the plan''s budget, naptime and analyze trigger.'

#: values
#   SELECT now_io / io_unit AS now_x, now_dead / dead_unit AS now_y, outcome <> 'little to gain' AS has_plan,
#          plan_io / io_unit AS plan_x, plan_dead / dead_unit AS plan_y, most_io / io_unit AS most_x, most_dead / dead_unit AS most_y,
#          iif(max_io_bytes_per_s < most_io, max_io_bytes_per_s / io_unit, NULL) AS reference, 'the limit' AS reference_label,
#          'read and dirtied by autovacuum (' || substr(readable(io_unit, 'bytes'), -2) || '/s)' AS x_label,
#          'dead (' || substr(readable(dead_unit, 'bytes'), -2) || ')' AS y_label
#   FROM chart_plan, chart_frame

#: data curve
#   SELECT io_bytes_per_s / io_unit, dead_bytes / dead_unit FROM tuning_point, chart_frame
#   WHERE plan_id = (SELECT id FROM chart_plan) ORDER BY io_bytes_per_s

#: tips
#   SELECT 1, io / io_unit, dead / dead_unit, NULL, NULL, name, printf('%s dead at %s/s', readable(dead, 'bytes'), readable(io, 'bytes'))
#   FROM (SELECT 'now' AS name, now_io AS io, now_dead AS dead FROM chart_plan
#         UNION ALL SELECT 'the plan', plan_io, plan_dead FROM chart_plan WHERE outcome <> 'little to gain'
#         UNION ALL SELECT 'the best settings', io_bytes_per_s, dead_bytes FROM tuning_point WHERE plan_id = (SELECT id FROM chart_plan)),
#        chart_frame

#: arrays legend
#   SELECT 'the best settings' AS label, 0 AS colour, 'box' AS mark
#   UNION ALL SELECT 'now', 2, 'dot'
#   UNION ALL SELECT 'the plan', 3, 'dot' FROM chart_plan WHERE outcome <> 'little to gain'

#: layout
reference_mark = "upright"

#: draw
set xrange [0:most_x]
set yrange [0:most_y]
eval value_tics("x", "count", 0, most_x, narrow ? 4 : 8, 0)
eval value_tics("y", "count", 0, most_y, 5, 0)
eval foot_label("x_label", plot_lines - 1)
eval side_label("y_label")
if (!in_text) { set grid ytics linestyle 100 }
if (has_reference) { set arrow from reference, graph 0 to reference, graph 1 nohead linestyle 101 back }
if (in_text) {
    set label dot_glyph(2)." now" at now_x, now_y front
    if (has_plan) { set label dot_glyph(3)." plan" at plan_x, plan_y front }
} else {
    # The two names turn away from each other.
    up = now_y >= plan_y ? 0.5 : -0.5
    set label "now" at now_x, now_y offset 1, up front textcolor rgb INK point pointtype dot(2) pointsize 1.4 linecolor rgb colour(2)
    if (has_plan) {
        set label "plan" at plan_x, plan_y offset 1, -up front textcolor rgb INK point pointtype dot(3) pointsize 1.7 linecolor rgb colour(3)
    }
}
if (curve_count == 0) { plot NaN, @TIPS; exit }
if (in_text) { plot $curve using 1:2 with points pointtype box_glyph(0) }
if (!in_text) { plot $curve using 1:2 with lines linewidth 3 linecolor rgb 0xb0b0b0, @TIPS }
