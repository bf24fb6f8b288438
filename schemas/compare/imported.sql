-- The lines that `import` prints about the run :run_id that it has stored: which keys it took for
-- variants, metrics and parameters. `warning` is 1 for a line that is a warning.
WITH line AS (
    SELECT * FROM trial WHERE run_id = :run_id
), parameter AS (
    SELECT key, count(DISTINCT value) AS different FROM line, json_each(params) GROUP BY key
)
SELECT 'Variants: ' || group_concat(name || iif(position = 0, ' (the baseline)', ''), ', ') AS text,
       0 AS warning
FROM run_variant WHERE run_id = :run_id
UNION ALL
SELECT 'Metrics: ' || group_concat(metric || iif(main, ' (the main one)', ''), ', '), 0
FROM (SELECT metric, max(metric IS main_metric) AS main
      FROM line JOIN measurement ON trial_id = id GROUP BY metric)
UNION ALL
SELECT 'Parameters: ' || coalesce(group_concat(key, ', '), 'none'), 0 FROM parameter
UNION ALL
SELECT printf('%s has %d values in %d lines, too many for a parameter: lines pair only where it is '
              || 'equal. Import again with --metric %s or --ignore %s.', key, different, lines, key, key), 1
FROM parameter, (SELECT count(*) AS lines FROM line) WHERE 2 * different > lines + 1
