-- The rows of `timeline` that the period touches. They cover all tables, whatever --table says.
-- `inside` is the part of a row that lies within the period; the last row ends with the log.
CREATE TEMP VIEW scope_timeline AS
SELECT t.*,
       CASE WHEN f.since_us > t.start_us OR f.until_us < t.start_us + t.width_s * 1000000 THEN
           (SELECT max(0, min(end_us, coalesce(f.until_us, end_us)) - max(t.start_us, coalesce(f.since_us, 0)))
                   * 1.0 / max(end_us - t.start_us, 1)
            FROM (SELECT min(t.start_us + t.width_s * 1000000,
                             (SELECT max(logged_us) FROM report WHERE server_id = t.server_id)) AS end_us))
            ELSE 1
       END AS inside
FROM scope_filter f CROSS JOIN timeline t
WHERE t.server_id IN (SELECT server_id FROM scope_servers)
  AND (f.since_us IS NULL OR t.start_us + t.width_s * 1000000 > f.since_us)
  AND (f.until_us IS NULL OR t.start_us < f.until_us);
