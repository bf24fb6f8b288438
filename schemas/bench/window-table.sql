SELECT label AS trial, trials AS runs, round(mean ->> 'vacuums') AS vacuums,
       mean ->> 'autovacuum_cpu_ms_per_vacuum' AS own_cpu_ms,
       mean ->> 'cpu_ms_per_vacuum' AS server_cpu_ms,
       mean ->> 'wall_ms_per_vacuum' AS wall_ms, mean ->> 'latency_ms' AS latency_ms
FROM point ORDER BY position;
