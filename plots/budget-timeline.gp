#: summary what vacuum spent over time, against autovacuum's cost budget
#: needs scope_load

#: sql
#   CREATE TEMP VIEW chart_busy AS SELECT server_id, budget_s / span_s AS share FROM scope_load

#: include parts/timeline

#: sql
#   CREATE TEMP TABLE chart_slice AS
#   SELECT panel, from_s, to_s, sum(balanced_cost) / (to_s - from_s) AS first,
#          sum(own_cost) / (to_s - from_s) AS second, sum(manual_cost) / (to_s - from_s) AS third,
#          iif(to_s - from_s > width_s, max(cost_per_s), NULL) AS peak,
#          ceiling / budget_scale AS ceiling
#   FROM (SELECT *, first_value(budget_per_s)
#                       OVER (PARTITION BY panel, from_s ORDER BY start_us DESC) AS ceiling
#         FROM chart_sliced) JOIN (SELECT server_id, budget_scale FROM scope_load) USING (server_id)
#   GROUP BY panel, from_s;
#
#   CREATE TEMP VIEW chart_words(first, second, third, peak, ceiling, by_cost) AS
#   VALUES ('autovacuum''s cost per second', 'with own cost settings', 'manual', 'at its busiest', 'the budget', 1)

#: empty
#   SELECT 'no report has buffer counts, and so none has a cost',
#          'VACUUM VERBOSE prints them from PostgreSQL 15 on; autovacuum''s log lines always do.'
#   WHERE NOT EXISTS (SELECT * FROM chart_panel WHERE work > 0)

#: title
#   SELECT 'How much of the cost budget does autovacuum use?',
#          iif(count(*) > 1 OR budget_ratio IS NULL, 'Cost per second' || place || '.',
#              printf('Over the period, the workers%s spent %s of the %sbudget that they share.', place,
#                     iif(budget_ratio > 0 AND budget_ratio < 0.001, 'under 0.1%', readable(100 * budget_ratio, 'pct')),
#                     CASE WHEN assumed_per_s NOT NULL THEN 'inferred ' WHEN budget_assumed THEN 'assumed ' END))
#          || ' Manual vacuums and tables with their own cost settings come on top.'
#   FROM scope_load, chart_source

#: note
#   SELECT 'The budget of' || replace(group_concat(DISTINCT ' ' || readable(budget_per_s)), ', ', ' or ') || ' per second is assumed'
#          || on_servers(group_concat(DISTINCT server_id)) || '. Give the real settings with `avreport settings`.'
#   FROM chart_bucket WHERE budget_assumed AND server_id IN (SELECT server_id FROM chart_shown WHERE assumed_per_s IS NULL)
#   UNION ALL
#   SELECT printf('The runs disprove the assumed budget%s: they show %s %s per second. Give the real settings with `avreport settings`.',
#                 on_servers(server_id), iif(budget_source = 'floor', 'at least', 'about'), readable(round(budget_per_s)))
#   FROM chart_shown WHERE assumed_per_s NOT NULL
#   UNION ALL
#   SELECT 'Autovacuum can pass its budget' || on_servers(group_concat(DISTINCT server_id))
#          || ' through parallel workers, vacuums too small to sleep, or tables whose own cost settings were not given.'
#   FROM chart_slice JOIN chart_panel USING (panel) WHERE first > 1.1 * ceiling
#   UNION ALL
#   SELECT 'Where the line is missing' || on_servers(group_concat(DISTINCT server_id)) || ', autovacuum had no cost delay, and so no budget.'
#   FROM chart_sliced WHERE budget_per_s IS NULL
#   UNION ALL
#   SELECT 'Some reports have no buffer counts' || on_servers(group_concat(DISTINCT server_id)) || ', so the spending is a lower bound.'
#   FROM chart_sliced WHERE uncounted

#: values
#   SELECT 'cost per second' AS axis_label, 0 AS whole_axis

#: arrays legend
#   SELECT 'autovacuum' AS label, 1 AS colour, 'box' AS mark
#   UNION ALL
#   SELECT 'its busiest ' || CASE WHEN min(width_s) < max(width_s) THEN 'moment'
#                                 WHEN width_s < 120 THEN width_s || ' s'
#                                 ELSE readable(width_s, 's') END, 0, 'box'
#   FROM chart_slice JOIN chart_panel USING (panel) WHERE peak > 0 HAVING count(*)
#   UNION ALL SELECT 'with own cost settings', 2, 'box' WHERE (SELECT max(second) FROM chart_slice) > 0
#   UNION ALL SELECT 'manual', 3, 'box' WHERE (SELECT max(third) FROM chart_slice) > 0
#   UNION ALL SELECT CASE WHEN min(assumed_per_s NOT NULL) THEN 'the inferred budget'
#                         WHEN max(budget_assumed) THEN 'the assumed budget' ELSE 'the budget' END, 0, 'line'
#   FROM chart_shown WHERE budget_scale NOT NULL HAVING count(*) > 0

#: include parts/timeline-panels
