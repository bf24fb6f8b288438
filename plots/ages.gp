#: summary the oldest transaction ID and multixact against their limits, from a live server's samples
#: needs scope_sample scope_sample_slices scope_sampled_databases scope_settings

#: sql
#   CREATE TEMP TABLE chart_subject AS
#   SELECT server_id, 0 AS relation_id, server, s.major, max(xid_age) AS xid_age, max(multixact_age) AS multixact_age,
#          count(*) OVER () AS candidates
#   FROM scope_sample s JOIN scope_sampled_databases USING (server_id)
#   GROUP BY server_id ORDER BY max(max(xid_age), max(multixact_age)) DESC, server LIMIT 1

#: empty
#   SELECT 'there is no recent sample of a live server' || iif(EXISTS (SELECT * FROM server_sample), ' for these filters', ''),
#          'Run `avreport watch --db CONNINFO` for a while.'
#   WHERE NOT EXISTS (SELECT * FROM chart_subject)

#: sql
#   CREATE TEMP TABLE chart_point AS
#   WITH slice AS (SELECT * FROM chart_subject JOIN scope_sample_slices USING (server_id)),
#   edge AS (SELECT number, first_id AS id FROM slice UNION SELECT number, last_id FROM slice),
#   known AS MATERIALIZED (SELECT DISTINCT database_name FROM database_sample JOIN chart_subject USING (server_id))
#   SELECT number, sampled_us AS at_us, max(id_age(next_xid, datfrozenxid)) AS first,
#          max(id_age(next_multixact, datminmxid)) AS second
#   FROM edge CROSS JOIN server_sample s USING (id) CROSS JOIN known k
#   CROSS JOIN database_sample d
#       ON (d.server_id, d.database_name) = (s.server_id, k.database_name)
#      AND d.sample_id = (SELECT max(sample_id) FROM database_sample
#                         WHERE (server_id, database_name) = (s.server_id, k.database_name) AND sample_id <= s.id)
#   WHERE NOT dropped GROUP BY s.id;
#
#   CREATE TEMP TABLE chart_limit AS
#   SELECT 1 + (name GLOB '*multixact*') AS panel, name AS label, value FROM scope_settings JOIN chart_subject USING (server_id)
#   WHERE name IN ('autovacuum_freeze_max_age', 'autovacuum_multixact_freeze_max_age',
#                  'vacuum_failsafe_age', 'vacuum_multixact_failsafe_age')
#   UNION ALL SELECT 1, 'writes are refused', stop_age(major) FROM chart_subject
#   UNION ALL SELECT 2, 'new multixacts are refused', multixact_stop_age(major) FROM chart_subject;
#
#   -- A panel reaches to the first limit that has not been passed, unless that would flatten the line.
#   CREATE TEMP TABLE chart_panel AS
#   SELECT panel, name, highest, next, 1.3 * iif(next <= 5 * highest, next, max(highest, 5)) AS height
#   FROM (SELECT *, (SELECT min(value) FROM chart_limit WHERE panel = p.panel AND value > highest) AS next
#         FROM (SELECT 1 AS panel, 'transaction ID age' AS name, coalesce(max(first), 0) AS highest FROM chart_point
#               UNION ALL SELECT 2, 'multixact age', max(second) FROM chart_point HAVING max(second) > 0) p)

#: include parts/samples

#: title
#   SELECT 'How old is the oldest database?',
#          printf('At the last of %s%s: %s and %s. Writes are refused at an age of %s.', counted(samples, 'sample'),
#                 iif(server = 'default', '', ' of ' || elide(server, 60)), counted(xid_age, 'transaction'),
#                 counted(multixact_age, 'multixact'), readable(stop_age(major)))
#          || iif(candidates > 1, printf(' This is the oldest of %d servers; --server picks another.', candidates), '')
#   FROM chart_subject, chart_span

#: note
#   SELECT 'The limits are those in force at the last sample. Past a freeze_max_age, autovacuum takes up a table even if it'
#          || ' is switched off.',
#          iif(table_filter NOT NULL, 'The ages are those of whole databases, whatever --table says.', NULL)
#   FROM scope_filter

#: note
#   SELECT printf('The highest %s is %s of the next limit, %s at %s, which lies above the chart.', name,
#                 iif(highest < 0.001 * next, 'under 0.1%', readable(100.0 * highest / next, 'pct')),
#                 (SELECT iif(label GLOB '*refused', 'where ', '') || label FROM chart_limit WHERE (panel, value) = (p.panel, next)), readable(next))
#   FROM chart_panel p WHERE next > height ORDER BY panel

#: arrays panel
#   SELECT name, height FROM chart_panel ORDER BY panel

#: arrays limit
#   SELECT panel, label, value FROM chart_limit JOIN chart_panel USING (panel) WHERE value < height ORDER BY panel, value DESC

#: tips
#   SELECT panel, at_us / 1e6, iif(panel = 1, first, second), NULL, NULL, utc(at_us) || ' UTC',
#          name || ': ' || readable(iif(panel = 1, first, second))
#   FROM chart_point, chart_panel ORDER BY panel, at_us

#: layout
panel_lines = panel_count == 1 ? 14 : on_page ? 10 : 12
plot_lines = panel_count * panel_lines + 1

#: draw
set multiplot
do for [p = 1:panel_count] {
    eval end_margins((p - 1) * panel_lines + 1, p * panel_lines - 2)
    set yrange [0:panel_height[p]]
    eval value_tics("y", "count", 0, panel_height[p], 5, 0)
    eval side_label("panel_name[p]")
    if (p == 1) { eval change_marks(server_id) }
    if (p == panel_count) { eval foot_label("time_label", plot_lines - 1) }
    # A limit's name stands above its line, or else under the name before it.
    line_height = panel_height[p] / (panel_lines - 3)
    name_at = panel_height[p] - 0.3 * line_height
    do for [i = 1:limit_count] {
        if (limit_panel[i] != p) { continue }
        if (in_text) {
            set label "-- ".limit_label[i]." ".dashes(right - left - strlen(limit_label[i]) - 5) \
                at graph 0, first limit_value[i] offset 1
        } else {
            set arrow from graph 0, first limit_value[i] to graph 1, first limit_value[i] nohead linestyle 101
            name_at = min(limit_value[i] + 0.5 * line_height, name_at - 0.8 * line_height)
            set label limit_label[i] at graph 0, first name_at offset 0.5, 0 font font(11) front textcolor rgb INK
        }
    }
    if (in_text) {
        plot $points using 1:(column(p + 1)):(dot_glyph(1)) with labels, NaN
    } else {
        plot $points using 1:(column(p + 1)) with lines linewidth 2 linecolor rgb colour(1), \
             $points using 1:($4 > 0 ? column(p + 1) : NaN) with points pointtype dot(1) pointsize 0.6 \
                 linecolor rgb colour(1), NaN, @TIPS
    }
    unset label
    unset arrow
}
unset multiplot
