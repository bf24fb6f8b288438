# Named rows with bars, dots and ranges along one horizontal axis. The chart provides:
#
# chart_row(id, section, label, sublabel, figure): a table; ids count from 1, top to bottom. A
# section or a label that repeats the one above is printed once. The figure stands at the right.
# chart_mark(row_id, shape, series, low, high, tip): a table. A 'bar' or 'range' runs from low to high, and a
# 'dot', 'ring' or 'tick' stands at high. Only the page needs the tip, which says the mark's value.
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
#: sql
#   CREATE TEMP VIEW chart_fanned AS
#   SELECT *, 0.55 * ((row_number() OVER (fan ORDER BY rowid * 7 % 11) - 0.5) / count(*) OVER fan - 0.5) AS fan
#   FROM chart_mark WHERE high IS NOT NULL
#   WINDOW fan AS (PARTITION BY row_id, shape)

#: arrays mark
#   SELECT row_id AS row, shape, series, coalesce(low, high) AS low, high, fan FROM chart_fanned
#   ORDER BY shape <> 'bar', shape <> 'range', shape = 'tick'

# A tip's y is its row, and a part of the distance to the next.
#: tips
#   SELECT 1, coalesce(low, high), row_id + coalesce(-half, fan), high, row_id + half,
#          trim(coalesce(label, '') || coalesce(' ' || sublabel, '')), section, tip
#   FROM (SELECT row_id, shape, low, high, fan, tip, CASE shape WHEN 'bar' THEN 0.36 WHEN 'tick' THEN 0.36 WHEN 'range' THEN 0.1 END AS half
#         FROM chart_fanned)
#   JOIN chart_row ON id = row_id WHERE shape <> 'bar' OR high > low OR low = 0 ORDER BY row_id, high

#: values
#   SELECT min(coalesce(low, high)) AS lowest, max(high) AS highest,
#          min(high) FILTER (WHERE high > 0) AS lowest_positive,
#          total(shape = 'bar') > 0 AS has_bars
#   FROM chart_mark

#: layout
if (!exists("log_axis")) { log_axis = 0 }
reference_mark = "upright"
pitch = in_text ? 1 : narrow ? 0.9 : row_count <= 6 ? 1.6 : 1.15
# A narrow chart has each row's words above it. The figure shares the line of the last name, if there is room.
WORD_LINES = 0.85
last_name(i) = row_sublabel[i] ne "" ? row_sublabel[i] : row_label[i]
array row_line[row_count]
array row_names[row_count]
array row_words[row_count]
array section_line[row_count]
line = 0
label_columns = sublabel_columns = figure_columns = 0
do for [i = 1:row_count] {
    if (row_section[i] ne "") {
        row_section[i] = two_lines(row_section[i], bold_room(page_columns - edge - 1))
        section_line[i] = line + (i > 1) * (in_text ? 1 : 0.4) + (in_text ? 0 : 0.6)
        line = section_line[i] + (in_text ? 1 : 0.5) + (strstrt(row_section[i], "\n") > 0)
    }
    if (!in_text && i > 1 && row_section[i] eq "" && row_label[i] ne "" && row_sublabel[i] ne "") {
        line = line + 0.35
    }
    if (narrow) {
        row_names[i] = (row_label[i] ne "") + (row_sublabel[i] ne "")
        row_words[i] = max(1, row_names[i] + (columns_of(last_name(i).row_figure[i]) + 2 > page_columns))
        line = line + 0.2 + WORD_LINES * row_words[i]
    } else {
        label_columns = max(label_columns, columns_of(row_label[i]))
        sublabel_columns = max(sublabel_columns, columns_of(row_sublabel[i]))
        figure_columns = max(figure_columns, columns_of(row_figure[i]))
    }
    row_line[i] = line + (in_text ? 0 : pitch / 2)
    line = line + pitch
}
axis_line = line + (in_text ? 0 : 0.3)
plot_lines = axis_line + (in_text ? 3 : 2.8)

#: draw
figure_columns = min(figure_columns, page_columns * 2 / 5)
sublabel_columns = min(sublabel_columns, page_columns / (in_text ? 6 : 4))
figure_column = page_columns - edge - figure_columns - 0.5 * !in_text
label_columns = min(label_columns, max(12, figure_column - sublabel_columns - (in_text ? 32 : 30)))
left = edge + 1 + (label_columns + sublabel_columns) + 2 \
     + (2 - in_text) * (sublabel_columns > 0)
right = figure_column - (in_text ? 2 : 3)
if (narrow) {
    left = log_axis ? 4 : 1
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
# Rounding must not cost a log axis its first tic.
set xrange [low * (1 - 1e-9 * log_axis):high]
set yrange [axis_line:0]
eval value_tics("x", axis_unit, low, high, (right - left) / (in_text && !log_axis ? 6.0 : 9), log_axis)
unset ytics
eval side_margins(left, right)
eval end_margins(0, axis_line)
eval foot_label("axis_label", axis_line + 2.1 - 0.1 * in_text)

do for [i = 1:row_count] {
    y = row_line[i]
    if (row_section[i] ne "") {
        set label row_section[i] at screen at_column(edge), at_line(section_line[i]) font bold(12) textcolor rgb INK front
    }
    if (narrow) {
        words_line = y - WORD_LINES * row_words[i]
        set label fit(row_label[i], page_columns - 0.5) at screen at_column(0), at_line(words_line) textcolor rgb INK
        set label fit(row_sublabel[i], page_columns - 0.5) \
            at screen at_column(0), at_line(words_line + WORD_LINES * (row_names[i] - 1)) textcolor rgb MUTED
        set label fit(row_figure[i], page_columns - 0.5) \
            at screen at_column(page_columns - 0.2), at_line(y - WORD_LINES) right textcolor rgb MUTED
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
            set label "" at to, y + mark_fan[i] * pitch front point \
                pointtype (shape eq "dot" ? dot(has_bars ? 0 : series) : ring(has_bars ? 0 : series)) \
                pointsize (has_bars ? 0.6 : 0.85) \
                    linecolor rgb (has_bars || series < 1 ? INK : colour(series))
        }
    }
}
tip_x(x) = min(placed(x), high)
tip_y(y) = row_line[floor(y + 0.5)] + (y - floor(y + 0.5)) * pitch
plot NaN, @TIPS
