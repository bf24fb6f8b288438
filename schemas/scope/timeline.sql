-- The rows of `timeline` that the period touches. They cover all tables, whatever --table says.
CREATE TEMP VIEW scope_timeline AS
SELECT t.*
FROM scope_filter f CROSS JOIN timeline t
WHERE t.server_id IN (SELECT server_id FROM scope_servers)
  AND (f.since_us IS NULL OR t.start_us + t.width_s * 1000000 > f.since_us)
  AND (f.until_us IS NULL OR t.start_us < f.until_us);
