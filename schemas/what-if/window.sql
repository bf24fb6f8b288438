-- Chooses what :server's simulation rests on: its samples of the last day under the present settings,
-- or its log if the samples are too few or the log has gone on without them.
-- @needs scope_simulated scope_last_period scope_settings
-- @threshold window_s 86400
-- @threshold least_s 29
-- @threshold stale_s 3600
DELETE FROM scope_simulated_readings;

INSERT INTO scope_simulated_servers (server_id, source, first_us, last_us, first_id, last_id, major, least_logged_ms)
WITH period AS (
    SELECT max(coalesce(since_us, -1 << 62),
               coalesce((SELECT max(since_us) FROM scope_settings
                         WHERE server_id = :server
                           AND (name IN ('autovacuum', 'autovacuum_naptime', 'autovacuum_max_workers')
                                OR name GLOB '*vacuum_cost_*' OR name GLOB '*_threshold' OR name GLOB '*_scale_factor')),
                        -1 << 62)) AS from_us,
           coalesce(until_us, 1 << 62) AS until_us
    FROM scope_filter),
latest AS (
    SELECT * FROM server_sample WHERE server_id = :server AND sampled_us < (SELECT until_us FROM period)
    ORDER BY sampled_us DESC LIMIT 1),
recent AS (
    SELECT s.id, s.sampled_us, l.sampled_us - s.sampled_us AS after_us,
           s.sampled_us - lag(s.sampled_us) OVER (ORDER BY s.id) AS gap_us
    FROM latest l, period p
    CROSS JOIN server_sample s
        ON s.server_id = :server AND s.id BETWEEN l.unbroken_since_id AND l.id
       AND s.sampled_us BETWEEN max(l.sampled_us - 1e6 * :window_s, min(p.from_us, l.sampled_us)) AND l.sampled_us
    WHERE NOT l.in_recovery),
-- Samples from before a long pause would only hide how steady the writes are.
sampled AS (
    SELECT min(sampled_us) AS first_us, max(sampled_us) AS last_us, min(id) AS first_id, max(id) AS last_id
    FROM recent
    WHERE id >= coalesce((SELECT max(id) FROM recent WHERE gap_us > 2 * after_us AND after_us >= 1e6 * :least_s), 0)),
chosen AS (
    SELECT s.*, coalesce((SELECT major FROM latest), g.major) AS major,
           max(g.first_us, p.from_us) AS first_logged_us, g.last_us AS last_logged_us,
           g.last_us IS NULL OR coalesce(s.last_us - s.first_us >= min(1e6 * :least_s, g.last_us - max(g.first_us, p.from_us))
                                         AND s.last_us >= g.last_us - 1e6 * :stale_s, 0) AS by_samples
    FROM sampled s, period p, scope_last_period g WHERE g.server_id = :server)
SELECT :server, 'samples', first_us, last_us, first_id, last_id, major, NULL FROM chosen WHERE by_samples AND last_id NOT NULL
UNION ALL
SELECT :server, 'log', first_logged_us, last_logged_us, NULL, NULL, major,
       (SELECT value FROM scope_settings WHERE server_id = :server AND name = 'log_autovacuum_min_duration' AND NOT assumed)
FROM chosen WHERE NOT by_samples;

UPDATE scope_simulated_servers
SET assumes = iif(source = 'samples',
                  format('This assumes that each table keeps its size, and is written as in the %s of samples up to %s UTC.',
                         readable((last_us - first_us) / 1e6, 's'), datetime(last_us / 1e6, 'unixepoch')),
                  'This assumes that each table keeps its size, and that the dead rows of its newest logged vacuums'
                  || ' came evenly in between. A log shows inserts only as growth.'
                  || iif(major < 14, ' Before 14 it leaves out the rows that queries pruned, so the figures may be too low.', '')
                  || iif(least_logged_ms IS NULL, ' It also assumes that every vacuum was logged.', ''))
WHERE server_id = :server;

SELECT source FROM scope_simulated_servers WHERE server_id = :server;
