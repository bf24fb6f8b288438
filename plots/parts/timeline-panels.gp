# Draws a panel for each server of parts/timeline. The chart provides:
#
# chart_slice(panel, from_s, to_s, first, second, third, peak, ceiling): three amounts to stack, the
# peak behind them, and a limit to draw as a line. chart_words(first, second, third, peak, ceiling, by_cost): one row
# that names those for the tips, and says whether a table's part is its cost or its workers' time. Values: axis_label.

#: needs scope_tables

#: data slices
#   SELECT panel, from_s, to_s, first, first + second, first + second + third, coalesce(peak, 0)
#   FROM chart_slice

# The limit holds through idle time, until the next slice that has another.
#: arrays ceiling
#   SELECT panel, value, from_s,
#          lead(from_s, 1, last_s) OVER (PARTITION BY panel ORDER BY from_s) AS to_s
#   FROM (SELECT panel, ceiling AS value, from_s,
#                ceiling IS NOT lag(ceiling) OVER (PARTITION BY panel ORDER BY from_s) AS changed
#         FROM chart_slice) JOIN chart_panel USING (panel)
#   WHERE changed

# What stands on top of the first amount may not dwarf it and its limit.
#: sql
#   CREATE TEMP TABLE chart_height AS
#   SELECT panel, highest, iif(wanted > 0, min(max(highest, wanted), 5 * wanted), highest) AS height
#   FROM (SELECT panel, max(max(first), coalesce(max(ceiling), 0)) AS wanted,
#                max(max(first + second + third), coalesce(max(peak), 0)) AS highest
#         FROM chart_slice GROUP BY panel)

#: note
#   SELECT printf('Columns are cut at the top; the highest reaches %s.', readable(max(highest)))
#   FROM chart_height WHERE highest > height * 1.1 HAVING count(*) > 0

# A tip names the table that did most in its column. That takes a look at each run, and so in a large log only the
# highest columns get one: as many as 40,000 runs allow.
#: tips
#   WITH reach AS MATERIALIZED (
#       SELECT panel, server_id, server, longest_us, 40000.0 * (last_s - first_s) / reports / (slice_s + longest_us / 1e6) AS columns
#       FROM chart_panel JOIN (SELECT server_id, sum(reports) AS reports, CAST(1000 * coalesce(max(longest_ms), 0) AS INTEGER) AS longest_us
#                              FROM scope_tables GROUP BY server_id) USING (server_id)),
#   slice AS (SELECT *, first + second + third AS amount, from_s * 1000000 AS from_us, to_s * 1000000 AS to_us,
#                    row_number() OVER (PARTITION BY panel ORDER BY first + second + third DESC) AS place FROM chart_slice)
#   SELECT panel, from_s, 0, to_s, max(amount, coalesce(s.peak, 0)),
#          utc(from_us) || ' UTC, for ' || readable(to_s - from_s, 's') || iif((SELECT count(*) FROM chart_panel) > 1, ' on ' || server, ''),
#          w.first || ': ' || readable(s.first), w.second || ': ' || readable(nullif(s.second, 0)),
#          w.third || ': ' || readable(nullif(s.third, 0)), w.peak || ': ' || readable(s.peak), w.ceiling || ': ' || readable(s.ceiling),
#          iif(place > max(columns, 1), NULL,
#              (SELECT 'most by ' || (SELECT name FROM relation WHERE id = relation_id)
#               FROM (SELECT relation_id, total(iif(by_cost, cost / (ms + 0.001), automatic)
#                                               * (1 + min(logged_us, to_us) - max(logged_us - 1000 * ms, from_us))) AS part
#                     FROM (SELECT relation_id, logged_us, cost, automatic, coalesce(duration_ms, 0) AS ms FROM report_decoded d
#                           WHERE d.server_id = r.server_id AND logged_us >= from_us AND logged_us < to_us + longest_us)
#                     WHERE logged_us - 1000 * ms < to_us GROUP BY relation_id)
#               WHERE part > 0 ORDER BY part DESC LIMIT 1))
#   FROM slice s JOIN reach r USING (panel), chart_words w WHERE amount > 0 ORDER BY panel, from_s

#: sql
#   CREATE TEMP VIEW chart_span AS
#   SELECT server_id, NULL AS relation_id, first_s, last_s FROM chart_panel WHERE panel <= 4

#: include parts/changes

#: arrays panel
#   SELECT server_id, iif(count(*) OVER () > 1, elide(server, 100), '') AS name, first_s, last_s,
#          slice_s,
#          iif(slice_s < 120, slice_s || ' s', readable(slice_s, 's')) AS slice,
#          1.1 * coalesce(nullif(height, 0), 1) AS height
#   FROM chart_panel JOIN chart_height USING (panel) ORDER BY panel

#: layout
panel_lines = in_text ? 17 : panel_count > 1 || narrow ? 14 : 18
plot_lines = panel_lines * panel_count

#: draw
left = edge + (in_text ? 7 : 8)
right = page_columns - edge - (in_text ? 5 : 2)
eval side_margins(left, right)
if (!in_text) { set grid ytics linestyle 100 }
in_panel(id, y) = id == p && y > 0 ? y : NaN
summit(layer) = min(height, column(3 + layer))
shows(layer) = layer == 1 ? 1 : column(3 + layer) > column(2 + layer)

# In a terminal, each column of characters shows the slices that it meets.
TEXT_ROWS = panel_lines - 5
across(k, from, to) = from + (to - from) * (k + 0.5) / text_steps
text_stack(level, first, second, third) = level < first ? box_glyph(1) : level < second ? box_glyph(2) \
                                        : level < third ? box_glyph(3) : box_glyph(0)

# A border hides the seams between columns.
set style fill solid border
tip_y(y) = min(y, height)
set multiplot
do for [p = 1:panel_count] {
    top = (p - 1) * panel_lines
    first = panel_first_s[p]
    last = panel_last_s[p]
    height = panel_height[p]
    eval end_margins(top + (in_text ? 2 : panel_count > 1 ? 2.7 : 1), top + panel_lines - 3)
    set xrange [first:last]
    set yrange [0:height]
    eval clock_tics(first, last)
    eval value_tics("y", "count", 0, height, whole_axis ? min(height, 8) : 7, 0)
    eval change_marks(panel_server_id[p])
    eval side_label("axis_label")
    eval panel_label("panel_name[p]", top + 0.6 * !in_text)
    time_label = clock_label(first, last)."; a column is ".panel_slice[p]
    eval foot_label("time_label", top + panel_lines - 1)
    do for [i = 1:ceiling_count] {
        limit = ceiling_value[i]
        if (ceiling_panel[i] != p || limit != limit) { continue }
        if (in_text) {
            set label dashes((right - left) * (ceiling_to_s[i] - ceiling_from_s[i]) / (last - first)) \
                at ceiling_from_s[i], limit front
        } else {
            set arrow from ceiling_from_s[i], limit to ceiling_to_s[i], limit nohead front linestyle 101
        }
    }
    if (in_text) {
        level(row) = height * (row - 0.5) / TEXT_ROWS
        text_steps = ceil(max(1, (right - left) * 1.0 * panel_slice_s[p] / (last - first)))
        plot for [layer = 0:1] for [row = 1:TEXT_ROWS] for [k = 0:text_steps - 1] $slices \
            using (across(k, $2, $3)):(in_panel($1, level(row) < (layer ? $6 \
                : $7) ? height * row / TEXT_ROWS : 0)) \
                  :(layer ? text_stack(level(row), $4, $5, $6) : box_glyph(0)) with labels
    } else {
        plot for [layer = 4:1:-1] $slices \
            using 2:(in_panel($1, shows(layer) ? summit(layer) : 0)):2:3:(0):(summit(layer)) \
            with boxxyerror linewidth 0.4 linecolor rgb tint(layer % 4), @TIPS
    }
    unset label
    unset arrow
}
unset multiplot
