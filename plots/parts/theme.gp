# The look of every chart: page, heading, legend, footnotes, colours and axes.
#
# Layout is counted in characters and lines, so that one script serves images and terminals.
# The page draws each chart a second time for phones, with `narrow` set.
# A chart may set plot_lines, its height, and give `arrays legend` with the columns label,
# colour (a series number) and mark ('box', 'dot', 'ring' or 'line'). The values reference and
# reference_label add a dashed line to the legend.
#
# On the page, marks have tips. The SQL of `#: tips` gives a row for each: its panel, x and y, the x and y of the
# opposite corner or NULL, and its lines of text. A plot command that has @TIPS places those of panel p.

#: values
#   SELECT :on_page NOT NULL AS on_page

#: data tips
#   SELECT 1 WHERE 0

#: include parts/text
#: include parts/axes
#: layout
in_text = (output eq "text")
plot_lines = 20
if (!exists("legend_count")) { legend_count = 0 }
if (!exists("reference")) { reference = NaN }
reference_mark = "line"

min(a, b) = a < b ? a : b
max(a, b) = a > b ? a : b

# Okabe and Ito's colours, which colour-blind readers can tell apart. Series 0 is neutral.
array COLOURS[6] = [0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9]
array DOTS[6] = [7, 5, 9, 13, 11, 15]
INK = 0x222222
MUTED = 0x595959
GRID = 0xe3e3e3
cycle(series) = (int(series) - 1) % 6 + 1
# The parts of a variant's bar are series from 61 on, in colours that no variant has.
array PART_COLOURS[6] = [0x3b2a78, 0x9a7fd1, 0x8c6d31, 0xd9bf77, 0x5f6b73, 0xb9c2c9]
colour(series) = series < 1 ? 0xd0d0d0 : series > 60 ? PART_COLOURS[cycle(series)] : COLOURS[cycle(series)]
# A quarter of white, for areas: lines and dots stay visible on it.
tint(series) = series < 1 ? colour(0) : colour(series) + (((0xffffff - colour(series)) >> 2) & 0x3f3f3f)
faded(series, opacity) = colour(series) + int(255 * (1 - opacity)) * 0x1000000
dot(series) = series < 1 ? 7 : DOTS[cycle(series)]
ring(series) = dot(series) - 1
box_glyph(series) = series < 1 ? "." : "#=%+@~"[cycle(series):cycle(series)]
dot_glyph(series) = series < 1 ? "*" : "*x+#%@"[cycle(series):cycle(series)]
font(size) = sprintf("sans-serif,%g", size)
bold(size) = sprintf(output eq "svg" ? "sans-serif bold,%g" : "sans-serif:Bold,%g", size)

p = 1
tip_x(x) = x
tip_y(y) = y
# Other panels' tips go far off the axis, and not to NaN: gnuplot 5.4 can crash on labels that are all NaN.
TIPS = '$tips using (tip_x($3)):($2 == p ? tip_y($4) : 1e30):(sprintf("%d", int($1))) with labels font "tip,1"'

LINE_PX = 20.0
CHARACTER_PX = 7.5
page_columns = narrow ? 48 : in_text || on_page ? text_columns : 128
edge = in_text || on_page ? 0 : 3

#: draw
# The reference line, if there is one, ends the legend.
has_reference = (reference == reference)
entries = legend_count + has_reference
entry_label(i) = fit(i <= legend_count ? legend_label[i] : reference_label, page_columns - edge - 3)
entry_colour(i) = i <= legend_count ? legend_colour[i] : 0
entry_mark(i) = i <= legend_count ? legend_mark[i] : reference_mark

# The legend flows from left to right, and wraps.
array legend_column[entries + 1]
array legend_line[entries + 1]
flow_column = edge
legend_lines = entries > 0
do for [i = 1:entries] {
    entry_columns = columns_of(entry_label(i)) + (in_text ? 6 : 5)
    if (flow_column > edge && flow_column + entry_columns - 2 * !in_text > page_columns) {
        flow_column = edge
        legend_lines = legend_lines + 1
    }
    legend_column[i] = flow_column
    legend_line[i] = legend_lines - 1
    flow_column = flow_column + entry_columns
}

# In a terminal and on the page, avreport prints the heading and the footnotes itself.
heading_lines = in_text ? 0 : title_count == 0 ? 0.5 : 1.7 + 0.9 * title_count
footnote_lines = in_text ? 0 : title_count + note_count == 0 ? 0 : 0.9 + 0.78 * note_count
plot_top = heading_lines + legend_lines + (in_text ? entries > 0 : 0.5)
page_lines = plot_top + plot_lines + footnote_lines + 0.4 * narrow
if (in_text) { page_lines = ceil(page_lines) }

# Screen coordinates of a column, of a line of the page, and of a line of the chart's own area.
at_column(column) = 1.0 * column / page_columns
at_page_line(line) = 1 - 1.0 * line / page_lines
at_line(line) = at_page_line(plot_top + line)

# Commands that place a plot's edges. A terminal maps margins to cells otherwise than labels.
margin(at, size) = in_text ? (floor(at * size + 0.5) + 0.25) / size : at
side_margins(left, right) = sprintf("set lmargin at screen %f; set rmargin at screen %f", \
    margin(at_column(left), page_columns), margin(at_column(right), page_columns))
end_margins(top, bottom) = sprintf("set tmargin at screen %f; set bmargin at screen %f", \
    margin(at_line(top), page_lines), margin(at_line(bottom), page_lines))

# A terminal misplaces arrows by a cell, so a level line there is a label.
dashes(count) = count < 1 ? "" : count < 2 ? "-" \
              : dashes(int(count) / 2).dashes(int(count) - int(count) / 2)

width_px = page_columns * CHARACTER_PX
height_px = page_lines * LINE_PX
if (output eq "svg") {
    set terminal svg size width_px, height_px font font(12) noenhanced background "white"
}
if (output eq "png") {
    set terminal pngcairo size 2 * width_px, 2 * height_px font font(12) noenhanced \
        fontscale 1.5 linewidth 2 dashlength 2 pointscale 2 background "white"
}
if (output eq "pdf") {
    set terminal pdfcairo size width_px / 96 in, height_px / 96 in font font(12) noenhanced \
        fontscale 0.5625 linewidth 1.5 dashlength 2 pointscale 1.05 background "white"
}
if (in_text) { set terminal dumb size page_columns + 1, page_lines + 1 nofeed noenhanced mono }

set style line 100 linecolor rgb GRID linewidth 1
set style line 101 linecolor rgb INK linewidth 1.5 dashtype (6, 4)

if (!in_text) {
    do for [i = 1:title_count] {
        set label title_text[i] at screen at_column(edge), at_page_line(i == 1 ? 1.2 : 0.6 + 0.9 * i) \
            font (i == 1 ? bold(16) : font(12)) textcolor rgb (i == 1 ? INK : MUTED)
    }
    do for [i = 1:note_count] {
        set label note_text[i] at screen at_column(edge), at_line(plot_lines + 0.78 * i - 0.1) \
            font font(10.5) textcolor rgb MUTED
    }
}

do for [i = 1:entries] {
    x = legend_column[i]
    y = at_page_line(heading_lines + legend_line[i] + (in_text ? 0 : 0.2))
    series = entry_colour(i)
    mark = entry_mark(i)
    if (in_text) {
        glyph = mark eq "box" ? box_glyph(series) : mark eq "dot" ? dot_glyph(series) \
              : mark eq "ring" ? "o" : mark eq "line" ? "-" : "|"
        set label glyph." ".entry_label(i) at screen at_column(x), y
    } else {
        set label entry_label(i) at screen at_column(x + 2.6), y textcolor rgb INK
        if (mark eq "line" || mark eq "upright") {
            set arrow from screen at_column(x), y to screen at_column(x + 2), y nohead \
                linestyle 101
        } else {
            set label "" at screen at_column(x + 1), y point \
                pointtype (mark eq "box" ? 5 : mark eq "dot" ? dot(series) : ring(series)) \
                pointsize (mark eq "box" ? 1.3 : 0.9) \
                linecolor rgb (mark eq "box" ? tint(series) : series < 1 ? INK : colour(series))
        }
    }
}

unset key
set border 1 linecolor rgb MUTED
set tics nomirror out scale (in_text ? 0 : 0.5), 0 textcolor rgb MUTED
if (output eq "svg") { set xtics offset 0, 0.35 }
set xlabel textcolor rgb INK
set ylabel textcolor rgb INK
set style fill solid noborder
set datafile missing NaN
left = edge + (in_text ? 9 : 10)
right = page_columns - edge - 3
eval end_margins(1, plot_lines - 3)
eval side_margins(left, right)

# A command that puts the text of a variable above the y axis, where no tic can run into it.
side_label(variable) = sprintf("set label fit(%s, page_columns - edge) at screen at_column(edge), graph 1 offset 0, 1 textcolor rgb INK", variable)

# The same under the x axis, at a line of the chart's area, between the columns `left` and `right`.
foot_label(variable, line) = sprintf( \
    "set label two_lines(%s, page_columns) at screen at_column(%f), at_line(%f) center textcolor rgb INK", variable, \
    narrow ? page_columns / 2 : (left + right) / 2, line - 0.15 * narrow)

# A panel's heading, at a line of the chart's area.
panel_label(variable, line) = sprintf( \
    "set label fit(%s, bold_room(page_columns - edge - 1)) at screen at_column(edge), at_line(%f) font bold(12) textcolor rgb INK", \
    variable, line + (in_text ? 0 : 0.2))
