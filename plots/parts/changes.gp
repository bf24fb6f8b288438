# Marks the changes of settings on a time axis, and the time that :split_us gives. The chart provides
#
# chart_span(server_id, relation_id, first_s, last_s): a row for each axis. With a relation_id, other
# tables' options are left out, and with 0 all. A server_id of 0 takes every server's changes.
#
# and runs `eval change_marks(server_id)` before each plot.
#: needs scope_setting_changes

#: sql
#   CREATE TEMP TABLE chart_change AS
#   WITH change AS (
#       SELECT s.server_id, at_us, exact,
#              name || coalesce(' of ' || (SELECT elide(name, 40) FROM relation WHERE id = c.relation_id), '')
#              || coalesce(' from ' || former || ' to ' || value, ' to ' || value, ' reset') AS what
#       FROM chart_span s JOIN scope_setting_changes c ON s.server_id IN (c.server_id, 0)
#       WHERE at_us / 1e6 > first_s AND at_us / 1e6 < last_s AND (c.relation_id <> s.relation_id) IS NOT 1
#       UNION ALL
#       SELECT server_id, :split_us, 1, 'the split' FROM chart_span WHERE :split_us / 1e6 BETWEEN first_s AND last_s)
#   SELECT row_number() OVER (ORDER BY at_us, server_id) AS number, *
#   FROM (SELECT server_id, max(at_us) AS at_us, min(exact) AS exact, count(*) OVER () AS changes,
#                min(what) || iif(count(*) > 1, printf(' and %d more', count(*) - 1), '') AS what
#         FROM change GROUP BY server_id, at_us / 1000000 ORDER BY 2 DESC LIMIT 8);

#: note
#   SELECT printf('Dotted lines mark %schanges: %s.', iif(changes > count(*), printf('the last %d of %d ', count(*), changes), ''),
#                 join_in_order(printf('[%d] %s, %s %s UTC', number, what, iif(exact, 'at', 'from about'), utc(at_us)),
#                               '; ', number))
#   FROM chart_change HAVING count(*) > 0

#: arrays change
#   SELECT server_id, at_us / 1e6 AS at_s FROM chart_change ORDER BY number

#: layout
# Each number stands over its line, but clear of the one before it, and leaves room for those after it.
# The x axis is the one that clock_tics has marked.
MARK_COLUMNS = 3
mark_column(i) = (marks_free = MARK_COLUMNS + min(max(tic_column(change_at_s[i]) - 1.2 * !in_text, marks_free), \
                                                  page_columns - MARK_COLUMNS * (change_count - i + 1)), marks_free - MARK_COLUMNS)
change_mark(i) = (in_text \
    ? sprintf("do for [tenth = 1:9] { set label ':' at first %.15e, graph tenth / 10.0 }; ", change_at_s[i]) \
    : sprintf("set arrow from first %.15e, graph 0 rto graph 0, 0.9 nohead front linewidth 1.5 dashtype (3, 9) linecolor rgb INK; ", \
              change_at_s[i])) \
    .sprintf("set label '[%d]' at screen at_column(%f), graph 1 offset 0, -0.3 front textcolor rgb INK; ", i, 1.0 * mark_column(i))
later_change_marks(server, i) = i > change_count ? "" \
    : (change_server_id[i] == server ? change_mark(i) : "").later_change_marks(server, i + 1)
change_marks(server) = (marks_free = left, later_change_marks(server, 1))
