#: summary what vacuum spent over time, against autovacuum's cost budget
#: needs scope_load

#: include parts/timeline

#: sql
#   CREATE TEMP TABLE chart_slice AS
#   SELECT panel, from_s, to_s, sum(balanced_cost) / (to_s - from_s) AS first,
#          sum(own_cost) / (to_s - from_s) AS second, sum(manual_cost) / (to_s - from_s) AS third,
#          iif(to_s - from_s > width_s, max(cost_per_s), NULL) AS peak,
#          ceiling
#   FROM (SELECT *, first_value(budget_per_s)
#                       OVER (PARTITION BY panel, from_s ORDER BY start_us DESC) AS ceiling
#         FROM chart_sliced)
#   GROUP BY panel, from_s

#: empty
#   SELECT 'no report has buffer counts, and so none has a cost',
#          'VACUUM VERBOSE prints them from PostgreSQL 15 on; autovacuum''s log lines always do.'
#   WHERE NOT EXISTS (SELECT * FROM chart_panel WHERE work > 0)

#: title
#   SELECT 'How much of the cost budget does autovacuum use?',
#          iif(count(*) > 1 OR budget_ratio IS NULL, 'Cost per second' || place || '.',
#              printf('Over the period, the workers%s spent %s the %sbudget that they share.', place,
#                     readable(budget_ratio, 'ratio'),
#                     CASE WHEN assumed_per_s NOT NULL THEN 'inferred ' WHEN budget_assumed THEN 'assumed ' END))
#          || ' Manual vacuums and tables with their own cost settings come on top.'
#   FROM scope_load, chart_source

#: note
#   SELECT printf('The budget of %s per second is assumed. '
#                 || 'Give the real settings with `avreport settings`.',
#                 group_concat(budget, ' or '))
#   FROM (SELECT DISTINCT readable(budget_per_s) AS budget FROM chart_bucket WHERE budget_assumed)
#   HAVING count(budget) > 0
#   UNION ALL
#   SELECT printf('The runs disprove it: they show a budget of %s %s per second.',
#                 iif(budget_source = 'floor', 'at least', 'about'), readable(round(budget_per_s)))
#   FROM scope_load WHERE assumed_per_s NOT NULL
#   UNION ALL
#   SELECT 'Autovacuum can pass its budget through parallel workers, vacuums too small to sleep, or '
#          || 'tables whose own cost settings were not given.'
#   WHERE EXISTS (SELECT * FROM chart_slice WHERE first > 1.1 * ceiling)
#   UNION ALL
#   SELECT 'Where the line is missing, autovacuum had no cost delay, and so no budget.'
#   WHERE EXISTS (SELECT * FROM chart_bucket WHERE budget_per_s IS NULL)
#   UNION ALL
#   SELECT 'Some reports have no buffer counts, so the spending is a lower bound.'
#   WHERE EXISTS (SELECT * FROM chart_bucket WHERE uncounted)

#: values
#   SELECT 'cost per second' AS axis_label, 0 AS whole_axis

#: arrays legend
#   SELECT 'autovacuum' AS label, 1 AS colour, 'box' AS mark
#   UNION ALL
#   SELECT 'its busiest ' || CASE WHEN min(width_s) < max(width_s) THEN 'moment'
#                                 WHEN width_s < 120 THEN width_s || ' s'
#                                 ELSE readable(width_s, 's') END, 0, 'box'
#   FROM chart_slice JOIN chart_panel USING (panel) WHERE peak > 0 HAVING count(*)
#   UNION ALL SELECT 'outside the balance', 2, 'box' WHERE (SELECT max(second) FROM chart_slice) > 0
#   UNION ALL SELECT 'manual', 3, 'box' WHERE (SELECT max(third) FROM chart_slice) > 0
#   UNION ALL SELECT iif(max(budget_assumed), 'the assumed budget', 'the budget'), 0, 'line'
#   FROM chart_bucket

#: include parts/timeline-panels
