#: summary how long a throttled VACUUM takes to stop once it is cancelled
#: runs cancel_ms
#: needs scope_run

#: sql
#   CREATE TEMP TABLE chart_trial AS
#   SELECT t.*, value FROM scope_run t JOIN measurement ON trial_id = id WHERE metric = 'cancel_ms';
#
#   CREATE TEMP TABLE chart_row AS
#   SELECT row_number() OVER (ORDER BY section DESC, case_id, series) AS id, *
#   FROM (SELECT case_id, series, quantile(value, 0.5) AS median,
#                CASE params ->> 'when' WHEN 'random' THEN 'Cancelled at a random moment'
#                                       WHEN 'before-sleep' THEN 'Cancelled just before a cost sleep'
#                END || coalesce(', cost_delay ' || (params ->> 'cost_delay') || ' ms', '') AS section,
#                trim(coalesce('PARALLEL ' || (params ->> 'parallel'), '') || coalesce(' ' || (
#                    SELECT join_in_order(key || '=' || value, ' ', id) FROM json_each(params)
#                    WHERE instr(' ' || label, ' ' || key || '=') AND key NOT IN ('parallel', 'when')
#                ), '')) AS label,
#                iif((SELECT count(DISTINCT series) FROM chart_trial) > 1, variant, NULL) AS sublabel,
#                printf('median %s, worst %s', readable(quantile(value, 0.5), 'ms'),
#                       readable(max(value), 'ms')) AS figure
#         FROM chart_trial GROUP BY case_id, series);
#
#   CREATE TEMP TABLE chart_mark AS
#   SELECT r.id AS row_id, 'dot' AS shape, series, NULL AS low, value AS high,
#          printf('repetition %d: %s', rep, readable(value, 'ms')) AS tip
#   FROM chart_row r JOIN chart_trial USING (case_id, series)
#   UNION ALL SELECT id, 'tick', series, NULL, median, 'median: ' || readable(median, 'ms') FROM chart_row;

#: empty
#   SELECT 'no run here has timed a cancel', 'Run `avreport bench cancel`.'
#   WHERE NOT EXISTS (SELECT * FROM chart_trial)

#: title
#   SELECT 'How long does a throttled VACUUM take to stop?',
#          'From the cancel until the client sees the error. '
#          || 'Each dot is a run, and the upright line is the median.'

#: values
#   SELECT 'ms' AS axis_unit, 'time to stop' || iif(log_axis, ' (log scale)', '') AS axis_label,
#          log_axis
#   FROM (SELECT min(value) > 0 AND max(value) > 30 * min(value) AS log_axis FROM chart_trial)

#: include parts/run
#: include parts/variants
#: include parts/rows
