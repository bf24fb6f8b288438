# cost-ratio for logged vacuums.
#: needs scope_inferred_budget

#: include parts/log
#: include parts/vacuum-series

# Wording a caveat is dear, so `kind` packs what it depends on, and one report speaks for its kind.
#: sql
#   CREATE TEMP TABLE chart_vacuum AS
#   SELECT id, logged_us / 1e6 AS logged_s, iif(disproved, NULL, cost_ratio) AS value, series,
#          iif(balanced, 0, relation_id) << 40 | period_id << 16 | doubts << 6
#              | coalesce(no_ratio, iif(duration_ms IS NULL, 7, 0)) << 2 | coalesce(share < 0.99,
#                  2) AS kind
#   FROM (SELECT *, server_id IN (SELECT server_id FROM scope_inferred_budget) AND balanced AND budget_assumed AS disproved
#         FROM chart_logged);
#
#   CREATE TEMP VIEW chart_wording AS
#   SELECT id, iif(cost_ratio NOT NULL AND server_id IN (SELECT server_id FROM scope_inferred_budget) AND balanced AND budget_assumed,
#                  'the log disproves the assumed budget' || on_servers(server_id), ratio_caveat) AS remark
#   FROM report_details;
#   CREATE TEMP VIEW chart_figure AS SELECT 'cost ratio' AS name, 'ratio' AS unit;

#: include parts/vacuum-totals

#: empty
#   SELECT 'no vacuum has a meaningful cost ratio: ' || reasons,
#          'A ratio needs buffer counts, a cost delay and some thousands of cost units. Give the '
#          || 'server''s settings with `avreport settings --set NAME=VALUE`, '
#          || 'or see `avreport plot ms-per-vacuum`.'
#   FROM chart_total, chart_missing WHERE drawn = 0

#: title
#   SELECT 'Does vacuum keep to its cost budget?',
#          subject || iif(drawn = 1, '', printf(' The median is %s the budget and the highest %s.',
#                                               readable(median, 'ratio'), readable(highest, 'ratio')))
#   FROM chart_total, chart_subject

#: values
#   SELECT 'the assumed budget' AS reference_label FROM chart_total
#   WHERE drawn = (SELECT sum(vacuums) FROM chart_remark CROSS JOIN report_details USING (id)
#                  WHERE chart_remark.drawn AND budget_assumed)
#   UNION ALL SELECT 'the budget'

#: note
#   SELECT printf('Assumed budget: %s. Give the real settings with `avreport settings`.',
#                 group_concat(budget, '; '))
#   FROM (SELECT DISTINCT printf('cost limit %d and delay %g ms, or %s per second', cost_limit,
#                                cost_delay_ms, readable(budget_per_s)) AS budget
#         FROM chart_remark CROSS JOIN report_decoded USING (id) WHERE drawn AND (limit_assumed OR delay_assumed)
#         LIMIT 3)
#   HAVING count(*) > 0

#: note
#   SELECT 'Workers that run at once share the budget, so three are fully throttled at 0.33x each. '
#          || 'The chart budget-timeline adds them up.'
#   WHERE EXISTS (SELECT * FROM chart_remark CROSS JOIN report_details USING (id) WHERE drawn
#       AND share < 0.99)

#: include parts/vacuums
