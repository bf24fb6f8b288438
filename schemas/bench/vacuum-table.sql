-- The table in bench's summary, for the vacuum and autovacuum drivers.
SELECT label AS trial, trials AS runs, mean ->> 'workers_launched' AS workers,
       mean ->> 'duration_ms' AS duration_ms, round(mean ->> 'cost') AS cost,
       mean ->> 'cost_ratio' AS cost_ratio, mean ->> 'signals' AS signals
FROM trial_group ORDER BY position;
