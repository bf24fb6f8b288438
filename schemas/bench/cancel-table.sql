SELECT label AS trial, measured AS runs, mean ->> 'cancel_ms' AS mean_ms, least AS fastest_ms,
       most AS slowest_ms
FROM point ORDER BY position;
