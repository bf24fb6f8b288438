-- What a refresh of :server's timeline starts from. next_us is the first stamp after :last_us.
-- width_s is that of the buckets: the narrowest round one that gives no more buckets than half the
-- reports, though 1,000 are always allowed and 20,000 never passed.
WITH extent AS MATERIALIZED (
    SELECT (SELECT max(logged_us) FROM report WHERE server_id = :server) / 1e6
           - (SELECT min(logged_us) / 1e6 - min(coalesce(elapsed_s, 0), 4e7) FROM report
              WHERE server_id = :server AND logged_us NOT NULL) AS span_s,
           max(1000, (SELECT count(*) / 2
                      FROM (SELECT 1 FROM report WHERE server_id = :server LIMIT 40000))) AS buckets)
SELECT coalesce(min(column1), 86400) AS width_s,
       (SELECT width_s FROM timeline_state WHERE server_id = :server) AS cached_width_s,
       (SELECT longest_us FROM timeline_state WHERE server_id = :server) AS longest_us,
       (SELECT min(logged_us) FROM report WHERE server_id = :server AND logged_us > :last_us) AS next_us
FROM extent, (VALUES (1), (2), (5), (10), (30), (60), (120), (300), (600), (1800), (3600), (21600))
WHERE column1 * buckets >= span_s;
