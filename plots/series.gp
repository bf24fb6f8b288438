#: summary a run's figures over time, such as size and dead rows, with a line for each trial
#: runs size_bytes
#: needs scope_run

# Without :metric, the totals that changed and have more than two points. Without :label, a metric's
# total, or if it has none, each of its labels.
#: sql
#   CREATE TEMP TABLE chart_stored AS
#   SELECT case_id, trim(workload || ' ' || t.label) AS section, p.metric, p.label,
#          min(value) AS low, max(value) AS high, min(p.rowid) AS first_point,
#          count(*) > 2 * count(DISTINCT trial_id) AS is_long
#   FROM scope_run t JOIN trial_point p ON trial_id = t.id
#   WHERE iif(:metric IS NULL AND :label IS NULL, p.label IS NULL, 1) GROUP BY case_id, p.metric, p.label;
#
#   CREATE TEMP TABLE chart_wanted AS
#   SELECT row_number() OVER (ORDER BY case_id, first_point) AS panel, *,
#          CASE WHEN metric GLOB '*_bytes' THEN 'bytes' WHEN metric GLOB '*_ms' THEN 'ms'
#               WHEN metric GLOB '*_pct' THEN 'pct' ELSE 'count' END AS unit
#   FROM chart_stored s
#   WHERE coalesce(metric = :metric, :label NOT NULL OR (is_long AND high > low))
#     AND iif(:label NOT NULL, label = :label OR label GLOB :label,
#             label IS NULL OR NOT EXISTS (SELECT * FROM chart_stored
#                                          WHERE case_id = s.case_id AND metric = s.metric AND label IS NULL));
#
#   CREATE TEMP TABLE chart_panel AS SELECT * FROM chart_wanted WHERE panel <= 24;
#
#   CREATE TEMP TABLE chart_trial AS SELECT * FROM scope_run WHERE case_id IN (SELECT case_id FROM chart_panel);
#
#   CREATE TEMP TABLE chart_point AS
#   SELECT panel, t.id AS trial_id, series, at_s, value, p.rowid AS position
#   FROM chart_trial t JOIN trial_point p ON trial_id = t.id
#   JOIN chart_panel c ON c.case_id = t.case_id AND c.metric = p.metric AND c.label IS p.label;

#: empty
#   SELECT CASE WHEN :label NOT NULL THEN 'the run has no such series with the label "' || :label || '"'
#               WHEN :metric NOT NULL THEN 'the run has no series "' || :metric || '"'
#               ELSE 'no run here has a series that changes over time' END,
#          coalesce('Pick one with --metric: '
#                       || (SELECT group_concat(metric, ', ') FROM (SELECT DISTINCT metric FROM chart_stored ORDER BY 1))
#                       || '. `avreport export series` lists their labels.',
#                   'Run `avreport bench scheduling`.')
#   WHERE NOT EXISTS (SELECT * FROM chart_panel)

#: title
#   SELECT 'What does vacuum achieve over time?', 'Each line is one trial.'

#: note
#   SELECT printf('%d more series are left out; pick some with --metric and --label.', count(*))
#   FROM chart_wanted WHERE panel > 24 HAVING count(*) > 0

# A table's value holds until its next point. A row without a value ends a trial's line.
#: data points
#   SELECT panel, series, at_s, value
#   FROM (SELECT *, 1 AS part FROM chart_point
#         UNION ALL
#         SELECT panel, trial_id, series, at_s, lag(value) OVER line, position, 0
#         FROM chart_point JOIN chart_panel USING (panel)
#         WHERE label NOT NULL AND metric IN ('size_bytes', 'dead_tuples', 'all_visible_pct', 'vacuum_count', 'pages_read')
#         WINDOW line AS (PARTITION BY panel, trial_id ORDER BY position)
#         UNION ALL
#         SELECT panel, trial_id, series, max(at_s), NULL, max(position), 2 FROM chart_point GROUP BY panel, trial_id)
#   ORDER BY panel, trial_id, at_s, position, part

#: arrays panel
#   SELECT elide(iif((SELECT count(DISTINCT case_id) FROM chart_panel) > 1, section || ': ', '')
#                    || metric || coalesce(' of ' || label, ''), 100) AS name,
#          unit, min(1.08 * low, 0) AS low, iif(high > 0 OR low < 0, max(1.08 * high, 0), 1) AS high,
#          (SELECT max(max(at_s), 0.001) FROM chart_point JOIN chart_panel p USING (panel)
#           WHERE p.case_id = c.case_id) AS last_s, is_long
#   FROM chart_panel c ORDER BY panel

# About 1,500 in all: of a trial's points that lie close together, the highest.
#: tips
#   SELECT panel, 1000 * at_s, max(value), NULL, NULL, printf('%s, repetition %d', variant, rep), 'after ' || readable(at_s, 's'),
#          metric || coalesce(' of ' || c.label, '') || ': ' || iif(unit = 'count', readable(value), readable(value, unit))
#   FROM (SELECT *, (percent_rank() OVER (PARTITION BY panel, trial_id ORDER BY at_s)) AS part FROM chart_point)
#   JOIN chart_panel c USING (panel) JOIN chart_trial t ON t.id = trial_id
#   GROUP BY panel, trial_id,
#            CAST(part * (SELECT max(5, 1500 / count(*)) FROM (SELECT DISTINCT panel, trial_id FROM chart_point)) AS INTEGER)

#: values
#   SELECT max(series) AS last_series FROM chart_trial

#: include parts/run

#: arrays legend
#   SELECT elide(variant, 40) AS label, series AS colour, 'dot' AS mark FROM chart_variant WHERE several ORDER BY series

#: layout
panel_lines = in_text ? 13 : panel_count > 1 ? 10 : 20
plot_lines = panel_lines * panel_count + 1

#: draw
if (!in_text) { set grid ytics linestyle 100 }
shown(y) = column(1) == p && column(2) == s ? y : NaN
time_label = "time since the measurement began"
# NaN must break a line, not be passed over.
unset datafile missing
set multiplot
do for [p = 1:panel_count] {
    top = (p - 1) * panel_lines
    eval end_margins(top + (in_text ? 1 : 1.5), top + panel_lines - 2)
    set xrange [0:1010 * panel_last_s[p]]
    set yrange [panel_low[p]:panel_high[p]]
    eval value_tics("x", "ms", 0, 1010 * panel_last_s[p], narrow || in_text ? 6 : 10, 0)
    eval value_tics("y", panel_unit[p], panel_low[p], panel_high[p], 5, 0)
    eval panel_label("panel_name[p]", top + 0.4 * !in_text)
    if (p == panel_count) { eval foot_label("time_label", top + panel_lines) }
    if (in_text) {
        plot for [s = 1:last_series] $points using (1000 * $3):(shown($4)):(dot_glyph(s)) with labels
    } else {
        plot for [s = 1:last_series] $points using (1000 * $3):(shown($4)) with linespoints linewidth 1.5 \
            pointtype dot(s) pointsize (panel_is_long[p] ? 0.35 : 0.9) linecolor rgb faded(s, 0.8), @TIPS
    }
    unset label
}
unset multiplot
