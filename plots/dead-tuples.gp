#: summary one table's dead rows against its trigger, from a live server's samples; --table picks it
#: needs scope_busy_tables scope_sample_slices scope_sampled_tables

#: sql
#   CREATE TEMP TABLE chart_subject AS
#   SELECT server_id, relation_id, relation, database_name, server, enabled, n_dead_tup, dead_threshold,
#          is_own, is_stuck, died, count(*) OVER () AS candidates
#   FROM scope_sampled_tables JOIN scope_busy_tables USING (server_id, relation_id) JOIN scope_servers USING (server_id)
#   WHERE :relation_id IS NULL OR (server_id, relation_id) = (:server_id, :relation_id)
#   ORDER BY place
#   LIMIT 1

#: empty
#   SELECT 'no table has a recent sample' || iif(EXISTS (SELECT * FROM relation_sample), ' for these filters', ''),
#          'Run `avreport watch --db CONNINFO` on the primary for a while.'
#   WHERE NOT EXISTS (SELECT * FROM chart_subject)

# A table has a row only when it changes, so a slice also takes the rows in force at its two ends.
#: sql
#   CREATE TEMP TABLE chart_state AS
#   WITH slice AS MATERIALIZED (
#       SELECT s.*, relation_id FROM chart_subject t JOIN scope_sample_slices s USING (server_id)
#       WHERE NOT EXISTS (
#           SELECT * FROM database_sample d
#           WHERE (d.server_id, d.database_name) = (t.server_id, t.database_name) AND (unread_cause NOT NULL OR dropped)
#             AND sample_id <= last_id
#             AND sample_id >= (SELECT coalesce(max(sample_id), 0) FROM database_sample
#                               WHERE (server_id, database_name) = (t.server_id, t.database_name) AND sample_id <= first_id))),
#   edge AS (SELECT *, first_id AS at_id FROM slice UNION ALL SELECT *, last_id FROM slice)
#   SELECT number, at_id, n_dead_tup, reltuples, last_vacuum_us
#   FROM edge e CROSS JOIN relation_sample r USING (server_id, relation_id)
#   WHERE NOT dropped
#     AND sample_id = (SELECT max(sample_id) FROM relation_sample
#                      WHERE (server_id, relation_id) = (e.server_id, e.relation_id) AND sample_id <= at_id)
#   UNION ALL
#   SELECT number, sample_id, n_dead_tup, reltuples, last_vacuum_us
#   FROM slice CROSS JOIN relation_sample USING (server_id, relation_id)
#   WHERE sample_id > first_id AND sample_id < last_id AND NOT dropped;
#
#   CREATE TEMP TABLE chart_setting AS
#   SELECT substr(name, length('autovacuum_vacuum_') + 1) AS name, s.relation NOT NULL AS own, number AS value,
#          coalesce(unixepoch(since), 0) * 1000000 AS from_us, coalesce(unixepoch(until) * 1000000, 1 << 62) AS until_us
#   FROM settings s JOIN chart_subject t USING (server_id)
#   WHERE coalesce(s.relation, t.relation) = t.relation AND number >= -1
#     AND name IN ('autovacuum_vacuum_threshold', 'autovacuum_vacuum_scale_factor', 'autovacuum_vacuum_max_threshold');
#
#   CREATE TEMP TABLE chart_point AS
#   WITH extreme AS (
#       SELECT number, at_id, max(n_dead_tup) AS dead, reltuples FROM chart_state GROUP BY number
#       UNION SELECT number, at_id, min(n_dead_tup), reltuples FROM chart_state GROUP BY number
#       UNION SELECT number, max(at_id), n_dead_tup, reltuples FROM chart_state GROUP BY number),
#   in_force AS (
#       SELECT number, sampled_us, dead, reltuples, name, value, max(own * (1 << 60) + from_us)
#       FROM extreme JOIN server_sample ON id = at_id
#       LEFT JOIN chart_setting ON sampled_us >= from_us AND sampled_us < until_us
#       GROUP BY at_id, name)
#   SELECT number, sampled_us AS at_us, dead AS first,
#          dead_tuple_trigger(max(value) FILTER (WHERE name = 'threshold'), max(value) FILTER (WHERE name = 'scale_factor'),
#                             max(value) FILTER (WHERE name = 'max_threshold'), reltuples) AS second
#   FROM in_force GROUP BY sampled_us

#: include parts/samples

#: title
#   SELECT 'The dead rows of ' || elide(relation, 66),
#          printf('%s at the last of %s%s, against a trigger of %s.', readable(n_dead_tup), counted(samples, 'sample'),
#                 iif(server = 'default', '', ' of ' || elide(server, 60)), readable(floor(dead_threshold)))
#          || iif(enabled, '', ' Autovacuum is off for it.')
#          || iif(candidates > 1, CASE WHEN is_stuck THEN ' No table has more that vacuum cannot get at'
#                                      WHEN died > 0 THEN ' It is the busiest, with ' || counted(died, 'row') || ' updated or deleted'
#                                      ELSE ' It stands highest against its trigger' END
#                                 || iif(is_own, ', leaving aside catalogs and TOAST', '') || '; --table picks another.', '')
#   FROM chart_subject, chart_span

#: note
#   SELECT 'The counts are the server''s estimates. A peak between two samples is not seen'
#          || iif(thinned, ', and each 250th of the axis shows its highest and lowest count and its last vacuum.',
#                 ', and of several vacuums between them only the last.')
#   FROM chart_span

#: data vacuums
#   SELECT DISTINCT max(last_vacuum_us) / 1e6 FROM chart_state, chart_span WHERE last_vacuum_us / 1e6 >= first_s GROUP BY number

#: tips
#   SELECT 1, at_us / 1e6, y, NULL, NULL, relation, utc(at_us) || ' UTC', words
#   FROM (SELECT at_us, first AS y, counted(first, 'dead row') || coalesce('; the trigger is ' || readable(floor(second)), '') AS words
#         FROM chart_point
#         UNION
#         SELECT max(last_vacuum_us), 0, 'a vacuum ended' FROM chart_state, chart_span WHERE last_vacuum_us / 1e6 >= first_s GROUP BY number),
#        chart_subject
#   ORDER BY at_us

#: values
#   SELECT 1.1 * max(max(first), coalesce(max(second), 0), 1) AS height FROM chart_point

#: arrays legend
#   SELECT 'dead rows' AS label, 1 AS colour, 'dot' AS mark
#   UNION ALL
#   SELECT 'a vacuum ended', 3, 'dot' WHERE EXISTS (SELECT * FROM chart_state, chart_span WHERE last_vacuum_us / 1e6 >= first_s)
#   UNION ALL SELECT 'the trigger', 0, 'line'

#: layout
plot_lines = narrow ? 14 : on_page ? 16 : 18

#: draw
set yrange [0:height]
eval value_tics("y", "count", 0, height, min(height, 6), 0)
eval side_label("'dead rows'")
eval foot_label("time_label", plot_lines - 1)
eval change_marks(server_id)
if (in_text) {
    plot $points using 1:3:("-") with labels, $points using 1:2:(dot_glyph(1)) with labels, \
         $vacuums using 1:(height * 0.97):(dot_glyph(3)) with labels
} else {
    plot $points using 1:2 with filledcurves y1=0 fillstyle transparent solid 0.12 noborder linecolor rgb colour(1), \
         $points using 1:3 with lines linestyle 101, \
         $points using ($1 - slack / 4):($4 > 0 ? $3 : NaN):(slack / 2):(0) with vectors nohead linecolor rgb INK, \
         $points using 1:2 with lines linewidth 2 linecolor rgb colour(1), \
         $points using 1:($4 > 0 ? $2 : NaN) with points pointtype dot(1) pointsize 0.6 linecolor rgb colour(1), \
         $vacuums using 1:(0) with points pointtype dot(3) \
             pointsize (vacuums_count > 60 ? 0.5 : 0.9) linecolor rgb colour(3), @TIPS
}
