# cost-ratio for a run: a section for each budget, and a bar for each case and variant.
#: needs scope_run

#: sql
#   CREATE TEMP TABLE chart_case AS
#   SELECT case_id, workload, params ->> 'parallel' AS parallel,
#          iif(workload = 'imported', '', workload || ': ') || printf(
#              'cost_delay %s ms, cost_limit %s', params ->> 'cost_delay', params ->> 'cost_limit'
#          ) AS budget,
#          params ->> 'cost_delay' NOT NULL AND params ->> 'cost_limit' NOT NULL AS has_budget,
#          (SELECT join_in_order(key || '=' || value, ' ', id) FROM json_each(params)
#           WHERE instr(' ' || label, ' ' || key || '=') AND key <> 'parallel'
#             AND key || '=' || value NOT IN ('mode=manual', 'signals=off')
#             -- The table's size is named only where nothing else sets the case apart.
#             AND (key <> 'rows' OR EXISTS (
#                 SELECT * FROM chart_trial other WHERE other.case_id <> t.case_id
#                    AND json_remove(other.params, '$.rows') = json_remove(t.params, '$.rows')))
#             AND NOT (key IN ('cost_delay', 'cost_limit') AND params ->> 'cost_delay' NOT NULL
#                      AND params ->> 'cost_limit' NOT NULL)) AS others
#   FROM chart_trial t GROUP BY case_id;
#
#   CREATE TEMP TABLE chart_group AS
#   SELECT row_number() OVER (ORDER BY section_id, others, parallel, case_id, series) AS id, *
#   FROM (SELECT case_id, series, variant, parallel, others, avg(value) AS mean,
#                min(value) AS least, max(value) AS most, count(*) AS trials,
#                iif(has_budget, budget, c.workload) AS section,
#                min(case_id) OVER (PARTITION BY c.workload, budget) AS section_id,
#                avg((SELECT value FROM measurement
#                     WHERE trial_id = t.id AND metric = 'workers_launched')) AS launched,
#                group_concat(DISTINCT (
#                    SELECT ratio_caveat FROM scope_servers s JOIN report_details USING (server_id)
#                    WHERE s.trial_id = t.id AND cost_ratio NOT NULL ORDER BY cost DESC LIMIT 1
#                )) AS caveat
#         FROM chart_trial t JOIN chart_case c USING (case_id) GROUP BY case_id, series);
#
#   CREATE TEMP TABLE chart_caveat AS
#   SELECT row_number() OVER (ORDER BY min(id)) AS number, caveat
#   FROM chart_group WHERE caveat NOT NULL GROUP BY caveat;
#
#   CREATE TEMP TABLE chart_row AS
#   SELECT id, section, trim(coalesce('PARALLEL ' || parallel, '')
#          || coalesce(' ' || others, '')) AS label,
#          iif(count(*) OVER () > count(*) OVER (PARTITION BY series), variant, NULL) AS sublabel,
#          readable(mean, 'ratio') || iif(trials > 1, printf(' (%.2f-%.2f)', least, most), '')
#              || iif(launched < parallel, printf(', %.3g launched', launched), '')
#              || coalesce(' [' || number || ']', '') AS figure
#   FROM chart_group LEFT JOIN chart_caveat USING (caveat);
#
#   CREATE TEMP TABLE chart_mark AS
#   SELECT id AS row_id, 'bar' AS shape, series, 0 AS low, mean AS high, 'mean: ' || readable(mean, 'ratio') AS tip FROM chart_group
#   UNION ALL
#   SELECT g.id, 'dot', series, NULL, value, printf('repetition %d: %s', rep, readable(value, 'ratio'))
#   FROM chart_group g JOIN chart_trial USING (case_id, series);

#: title
#   SELECT 'Does VACUUM keep to its cost budget?',
#          printf('Bars are means and dots are single runs, %s of each case. The range is in brackets.',
#                 iif(min(trials) = max(trials), min(trials), min(trials) || ' to ' || max(trials)))
#   FROM chart_group

#: note
#   SELECT printf('[%d] %s.', number, elide(caveat, 290)) FROM chart_caveat ORDER BY number

#: note
#   SELECT printf('Trials left out for want of a meaningful ratio: %d. `avreport export` says why.',
#                 count(*))
#   FROM scope_run WHERE main_metric = 'cost_ratio' AND id NOT IN (SELECT id FROM chart_trial)
#   HAVING count(*) > 0

#: include parts/run
#: include parts/variants
#: include parts/rows
