-- Each server's latest sample in the period, unless its log goes on long after that. The columns of
-- server_sample are that sample's. Rates and shares are over its window: the samples of the hour
-- before it, or else the one before, back to the last restart at most.
--   first_id, first_us, window_s   the window's first sample, and its length; 0 with a single sample
--   polls, polled_s                of the whole window
-- @needs scope_last_period
-- @threshold window_s 3600
-- @threshold outdated_s 7200
CREATE TEMP TABLE scope_sample AS
WITH latest AS MATERIALIZED (
    SELECT s.*, p.server
    FROM scope_last_period p
    CROSS JOIN server_sample s ON s.id = (SELECT id FROM scope_server_samples WHERE server_id = p.server_id
                                          ORDER BY sampled_us DESC LIMIT 1)
    WHERE (p.last_us > s.sampled_us + 1e6 * :outdated_s) IS NOT 1),
started AS MATERIALIZED (
    SELECT l.*, coalesce(
        (SELECT id FROM scope_server_samples e
         WHERE e.server_id = l.server_id AND e.sampled_us >= l.sampled_us - 1000000 * :window_s
           AND e.id < l.id AND e.id >= l.unbroken_since_id ORDER BY sampled_us LIMIT 1),
        (SELECT iif(id >= l.unbroken_since_id, id, NULL) FROM scope_server_samples e
         WHERE e.server_id = l.server_id AND e.sampled_us < l.sampled_us AND e.id < l.id ORDER BY sampled_us DESC LIMIT 1),
        l.id) AS first_id
    FROM latest l)
SELECT s.server_id, s.server, s.major, s.id AS sample_id, s.sampled_us, s.stored_us, s.interval_s, s.conf_load_us,
       s.in_recovery, s.next_xid, s.next_multixact, s.role_name, s.sees_all_sessions,
       s.first_id, f.sampled_us AS first_us, (s.sampled_us - f.sampled_us) / 1e6 AS window_s,
       1e6 * (s.next_xid - f.next_xid) / (s.sampled_us - f.sampled_us) AS xids_per_s,
       1e6 * id_age(s.next_multixact, f.next_multixact) / (s.sampled_us - f.sampled_us) AS multixacts_per_s,
       sum(e.polls) AS polls, sum(e.polled_s) AS polled_s, 1.0 * sum(e.worker_polls) / sum(e.polls) AS busy_workers,
       1.0 * sum(e.saturated_polls) / sum(e.polls) AS saturated_share
FROM started s CROSS JOIN server_sample f ON f.id = s.first_id
CROSS JOIN server_sample e ON e.server_id = s.server_id AND e.sampled_us BETWEEN f.sampled_us AND s.sampled_us
GROUP BY s.server_id;
