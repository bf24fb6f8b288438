-- The metrics of a trial with a window, and as log_NAME the members of a WindowLog. No row without a vacuum.
WITH vacuums AS MATERIALIZED (
         SELECT pid, logged_us, logged_digits, duration_ms, workers_launched, balanced
         FROM report_details WHERE server_id = :server AND automatic AND operation_name = 'vacuum'),
     -- A worker's whole life is long enough for millisecond stamps to place; one vacuum is not.
     workers_seen AS MATERIALIZED (
         SELECT pid, min(logged_us - 1000 * coalesce(duration_ms, 0)) AS start_us,
                max(logged_us) AS end_us, max(balanced) AS balanced, count(*) AS tables,
                min(logged_us - 1000 * duration_ms) <= min(logged_us) AS first_is_timed
         FROM vacuums WHERE pid NOT NULL AND logged_digits >= 3 GROUP BY pid),
     overlaps_seen AS (
         SELECT count(*) AS workers, total(other.balanced) AS balanced
         FROM workers_seen AS one
         JOIN workers_seen AS other ON one.start_us BETWEEN other.start_us AND other.end_us
         GROUP BY one.pid)
SELECT count(*) AS vacuums,
       avg(duration_ms) AS wall_ms_per_vacuum,
       100.0 * count(duration_ms) / count(*) AS timed_pct,
       -- A first vacuum without a duration adds nothing to its worker's time, so it is not counted.
       (SELECT sum(end_us - start_us) / 1000.0 / sum(tables - (first_is_timed IS NOT 1)) FROM workers_seen)
           AS worker_ms_per_table,
       max(workers_launched) AS workers_launched,
       (SELECT max(workers) FROM overlaps_seen) AS workers_overlapped,
       (SELECT max(balanced) FROM overlaps_seen) AS log_balanced_workers,
       min(logged_digits) >= 3 AND count(pid) > 0 AS log_is_precise
FROM vacuums
HAVING count(*) > 0;
