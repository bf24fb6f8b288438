# parts/ms-per-vacuum-run for several variants: a panel for each case and metric, in which a line joins
# the runs of each repetition.

#: sql
#   CREATE TEMP TABLE chart_panel AS
#   SELECT row_number() OVER (ORDER BY case_id, place) AS id, case_id, place, section, name,
#          min(least) AS least, max(most) AS most
#   FROM chart_group GROUP BY case_id, place LIMIT 24;
#
#   CREATE TEMP TABLE chart_column AS
#   SELECT row_number() OVER (ORDER BY series) AS x, series, variant FROM chart_variant;

#: title
#   SELECT 'Milliseconds per vacuum, for each run; a dash is the mean. '
#          || 'Lines join the runs of a repetition. The axes do not start at zero.'

#: note
#   SELECT 'These are the first 24 panels.'
#   WHERE (SELECT count(*) FROM (SELECT DISTINCT case_id, place FROM chart_group)) > 24

#: arrays panel
#   SELECT elide(section, 60) AS section, name, least, most FROM chart_panel ORDER BY id

#: arrays variant
#   SELECT elide(variant, 30) AS name FROM chart_column ORDER BY x

#: arrays mean
#   SELECT p.id AS panel, x, mean AS value, readable(mean, 'ms') AS text
#   FROM chart_panel p JOIN chart_group USING (case_id, place) JOIN chart_column USING (series)

#: data runs
#   SELECT p.id, x, value, series, lead(x) OVER repetition - x, lead(value) OVER repetition - value
#   FROM chart_panel p JOIN chart_value USING (case_id, place) JOIN chart_column USING (series)
#   WINDOW repetition AS (PARTITION BY p.id, rep ORDER BY x)

#: tips
#   SELECT p.id, x, value, NULL, NULL, v.variant, nullif(p.section, ''), printf('%s, repetition %d: %s', p.name, rep, readable(value, 'ms'))
#   FROM chart_panel p JOIN chart_value v USING (case_id, place) JOIN chart_column USING (series) ORDER BY p.id, x, rep

#: arrays legend
#   SELECT elide(variant, 40) AS label, series AS colour, 'dot' AS mark FROM chart_column ORDER BY x

#: values
#   SELECT count(DISTINCT place) AS metric_count FROM chart_panel

#: layout
across = in_text || narrow || variant_count > 3 ? 1 : metric_count == 1 ? min(panel_count, 3) : metric_count
panel_lines = narrow ? 13 : 16
plot_lines = panel_lines * ceil(1.0 * panel_count / across)

#: draw
panel_columns = (page_columns - 2.0 * edge) / across
name_columns = (panel_columns - 12) / variant_count - 0.5
# The legend names the variants too, so in a picture the names and the means stand under the dots only if all fit.
# A long name may use the room that its neighbour leaves.
name_width(v) = v > variant_count ? 0 : columns_of(variant_name[v])
shows_names = in_text || (sum [v = 1:variant_count] \
    (name_width(v) > name_columns + 4 || name_width(v) + name_width(v + 1) > 2 * name_columns)) == 0
shows_means = in_text || (sum [v = 1:mean_count] (columns_of(mean_text[v]) > name_columns)) == 0
set xrange [0.5:variant_count + 0.5]
unset xtics
if (!in_text) { set grid ytics linestyle 100 }
in_panel(id, y) = id == p ? y : NaN

set multiplot
do for [p = 1:panel_count] {
    left = edge + ((p - 1) % across) * panel_columns
    top = ((p - 1) / across) * panel_lines
    eval side_margins(left + 9, left + panel_columns - 3)
    eval end_margins(top + 2, top + panel_lines - 4)
    heading = (panel_section[p] eq "" ? "" : panel_section[p].": ").panel_name[p]
    if (columns_of(heading) < bold_room(panel_columns - 1) || in_text) {
        set label heading at screen at_column(left), at_line(top + 1) font bold(12) textcolor rgb INK
    } else {
        set label fit(panel_section[p], panel_columns - 1) \
            at screen at_column(left), at_line(top + 0.3) \
            textcolor rgb MUTED
        set label panel_name[p] at screen at_column(left), at_line(top + 1.2) font bold(12) \
            textcolor rgb INK
    }

    slack = max((panel_most[p] - panel_least[p]) * 0.15, max(panel_most[p] * 0.005, 1e-6))
    low = max(0, panel_least[p] - slack)
    set yrange [low:panel_most[p] + slack]
    eval value_tics("y", "count", low, panel_most[p] + slack, in_text ? 6 : 8, 0)
    do for [i = 1:mean_count] {
        if (mean_panel[i] != p) { continue }
        x = mean_x[i]
        if (shows_names) {
            set label fit(variant_name[x], max(4, name_columns + (in_text ? 0.5 : 4))) \
                at first x, screen at_line(top + panel_lines - 3) center textcolor rgb INK
        }
        if (shows_means) {
            set label mean_text[i] at first x, screen at_line(top + panel_lines - 3 + shows_names) center textcolor rgb MUTED
        }
        if (in_text) {
            set label dashes(7) at x, mean_value[i] center
        } else {
            set arrow from x - 0.18, mean_value[i] to x + 0.18, mean_value[i] nohead front \
                linewidth 2.5 linecolor rgb INK
        }
    }
    if (in_text) {
        plot $runs using 2:(in_panel($1, $3)):(dot_glyph($4)) with labels
    } else {
        plot $runs using 2:(in_panel($1, $3)):5:6 with vectors nohead linecolor rgb 0xb0b0b0, \
             $runs using 2:(in_panel($1, $3)):(dot($4)):(faded($4, 0.85)) with points \
                 pointtype variable pointsize 0.85 linecolor rgb variable, @TIPS
    }
    unset label
    unset arrow
}
unset multiplot
