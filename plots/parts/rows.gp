# Named rows with bars, dots and ranges along one horizontal axis. The chart provides:
#
# chart_row(id, section, label, sublabel, figure): a table; ids count from 1, top to bottom. A
# section or a label that repeats the one above is printed once. The figure stands at the right.
# chart_mark(row_id, shape, series, low, high): a table. A 'bar' or 'range' runs from low to high, and a
# 'dot', 'ring' or 'tick' stands at high.
# Values: axis_label, axis_unit, and if wanted log_axis, axis_max, reference and
# reference_label.

#: note
#   SELECT printf('These are the first 120 of %s rows.', readable(count(*))) FROM chart_row
#   HAVING count(*) > 120

#: sql
#   DELETE FROM chart_row WHERE id > 120;
#   DELETE FROM chart_mark WHERE row_id > 120;

#: arrays row
#   SELECT iif(section IS lag(section) OVER above, '', elide(section, 110)) AS section,
#          iif(section IS lag(section) OVER above AND label IS lag(label) OVER above
#              AND sublabel IS NOT NULL, '', coalesce(label, '')) AS label,
#          coalesce(sublabel, '') AS sublabel,
#          coalesce(figure, '') AS figure,
#          (SELECT max(high) FROM chart_mark WHERE row_id = id AND shape = 'bar') AS bar_end
#   FROM chart_row WINDOW above AS (ORDER BY id) ORDER BY id

# The dots of a row fan out, so that equal values stay visible.
#: arrays mark
#   SELECT row_id AS row, shape, series, coalesce(low, high) AS low, high,
#          (row_number() OVER (fan ORDER BY rowid * 7 % 11) - 0.5) / count(*) OVER fan - 0.5 AS fan
#   FROM chart_mark WHERE high IS NOT NULL
#   WINDOW fan AS (PARTITION BY row_id, shape)
#   ORDER BY shape <> 'bar', shape <> 'range', shape = 'tick'

#: values
#   SELECT min(coalesce(low, high)) AS lowest, max(high) AS highest,
#          min(high) FILTER (WHERE high > 0) AS lowest_positive,
#          total(shape = 'bar') > 0 AS has_bars
#   FROM chart_mark

#: layout
if (!exists("log_axis")) { log_axis = 0 }
reference_mark = "upright"
pitch = in_text ? 1 : narrow ? 0.9 : row_count <= 6 ? 1.6 : 1.15
# A narrow chart has each row's words above it: in one line, or in two where they need the room.
label_stands_alone(i) = row_label[i] ne "" && (row_sublabel[i] ne "" \
    || (strlen(row_label[i]) + strlen(row_figure[i])) * text_scale + 2 > page_columns)
array row_line[row_count]
line = 0
label_columns = sublabel_columns = figure_columns = 0
do for [i = 1:row_count] {
    if (row_section[i] ne "") { line = line + (in_text ? 1 : 1.1) + (i > 1) * (in_text ? 1 : 0.4) }
    if (!in_text && i > 1 && row_section[i] eq "" && row_label[i] ne "" && row_sublabel[i] ne "") {
        line = line + 0.35
    }
    if (narrow) { line = line + 0.2 + 0.85 * (1 + label_stands_alone(i)) }
    row_line[i] = line + (in_text ? 0 : pitch / 2)
    line = line + pitch
    label_columns = max(label_columns, strlen(row_label[i]))
    sublabel_columns = max(sublabel_columns, strlen(row_sublabel[i]))
    figure_columns = max(figure_columns, strlen(row_figure[i]))
}
axis_line = line + (in_text ? 0 : 0.3)
plot_lines = axis_line + (in_text ? 3 : 2.8)

#: draw
figure_columns = min(figure_columns, page_columns * 2 / 5)
sublabel_columns = min(sublabel_columns, page_columns / 6)
figure_column = page_columns - edge - figure_columns * text_scale
label_columns = min(label_columns, max(12, figure_column - sublabel_columns - 32))
left = edge + 1 + (label_columns + sublabel_columns) * text_scale + 2 \
     + (2 - in_text) * (sublabel_columns > 0)
right = figure_column - (in_text ? 2 : 3)
if (narrow) {
    left = 2
    right = page_columns - 3
}

low = log_axis ? 10**floor(log10(lowest_positive)) : min(lowest, 0)
high = max(highest, has_reference ? reference : highest)
if (log_axis) {
    high = max(10**ceil(log10(high)), low * 10)
    set logscale x
} else {
    span = high > low ? high - low : 1.0
    high = exists("axis_max") ? axis_max : high + span * 0.05
    if (!has_bars && has_reference) { low = low - span * 0.05 }
}
set xrange [low:high]
set yrange [axis_line:0]
eval value_tics("x", axis_unit, low, high, (right - left) / (in_text && !log_axis ? 6.0 : 9), log_axis)
unset ytics
eval side_margins(left, right)
eval end_margins(0, axis_line)
eval foot_label("axis_label", axis_line + 2.1 - 0.1 * in_text)

do for [i = 1:row_count] {
    y = row_line[i]
    if (row_section[i] ne "") {
        set label fit(row_section[i], page_columns - 2) \
            at screen at_column(edge), at_line(y - (in_text ? 1 : pitch / 2 + 0.5) \
                                               - narrow * (0.2 + 0.85 * (1 + label_stands_alone(i)))) \
            font bold(12) textcolor rgb INK front
    }
    if (narrow) {
        set label fit(row_label[i], page_columns) \
            at screen at_column(left - 1), at_line(y - 0.85 * (1 + label_stands_alone(i))) textcolor rgb INK
        set label fit(row_sublabel[i], max(8, page_columns - 2 - strlen(row_figure[i]))) \
            at screen at_column(left - 1), at_line(y - 0.85) textcolor rgb MUTED
        set label fit(row_figure[i], page_columns - (row_sublabel[i] ne "" ? min(strlen(row_sublabel[i]), 8) : 0)) \
            at screen at_column(page_columns - 0.5), at_line(y - 0.85) right textcolor rgb MUTED
        set arrow from first (row_bar_end[i] > low ? row_bar_end[i] : low), y to graph 1, first y nohead back linestyle 100
        continue
    }
    set label fit(row_label[i], label_columns) at screen at_column(edge + 1), at_line(y) \
        textcolor rgb INK
    set label fit(row_sublabel[i], sublabel_columns) \
        at screen at_column(left - (in_text ? 1 : 1.5)), at_line(y) right textcolor rgb MUTED
    set label fit(row_figure[i], figure_columns) \
        at screen at_column(figure_column), at_line(y) textcolor rgb INK
    if (!in_text) {
        set arrow from first (row_bar_end[i] > low ? row_bar_end[i] : low), y \
            to screen at_column(figure_column - 1), first y nohead back linestyle 100
    }
}

cell(x) = floor(left + 0.5 + (right - left) * \
                (log_axis ? log(x / low) / log(high / low) : (x - low) / (1.0 * high - low)))

# The line breaks for words that stand in its way.
do for [i = 1:row_count * has_reference] {
    if (i == 1 || narrow || row_section[i] ne "") { top = row_line[i] - pitch / 2.0 }
    if (in_text) {
        set label "|" at screen at_column(cell(reference)), at_line(row_line[i]) front
    }
    if (!in_text && (i == row_count || narrow ? 1 : row_section[i + 1] ne "")) {
        bottom = i == row_count ? axis_line : row_line[i] + pitch / 2.0
        set arrow from reference, top to reference, bottom nohead front linestyle 101
    }
}

placed(x) = log_axis ? max(x, low) : x
do for [i = 1:mark_count] {
    y = row_line[mark_row[i]]
    shape = mark_shape[i]
    series = mark_series[i]
    from = placed(mark_low[i])
    to = placed(mark_high[i])
    if (in_text) {
        glyph = shape eq "bar" ? box_glyph(series) : shape eq "range" ? "-" : shape eq "ring" ? "o" \
              : shape eq "tick" ? "|" : dot_glyph(has_bars ? 0 : series)
        do for [column = cell(from):cell(to) - (shape eq "bar")] {
            set label glyph at screen at_column(column), at_line(y)
        }
    } else {
        if (shape eq "bar") {
            set object rectangle from from, y - pitch * 0.36 to to, y + pitch * 0.36 back \
                fillcolor rgb tint(series) fillstyle solid noborder
        }
        if (shape eq "range") {
            set arrow from from, y to to, y heads size screen 0.004, 90 \
                linewidth 2 linecolor rgb colour(series)
        }
        if (shape eq "tick") {
            set arrow from to, y - pitch * 0.38 to to, y + pitch * 0.38 nohead front \
                linewidth 2 linecolor rgb INK
        }
        if (shape eq "dot" || shape eq "ring") {
            set label "" at to, y + mark_fan[i] * pitch * 0.55 front point \
                pointtype (shape eq "dot" ? dot(has_bars ? 0 : series) : ring(has_bars ? 0 : series)) \
                pointsize (has_bars ? 0.6 : 0.85) \
                    linecolor rgb (has_bars || series < 1 ? INK : colour(series))
        }
    }
}
plot NaN
