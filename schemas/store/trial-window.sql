-- The metrics of a trial with a window, and the doubts about them. No row without a vacuum.
SELECT count(*) AS vacuums,
       avg(duration_ms) AS wall_ms_per_vacuum,
       100.0 * count(duration_ms) / count(*) AS timed_pct,
       max(workers_launched) AS workers_launched,
       iif(min(logged_digits) >= 3,
           (SELECT max(peak_workers) FROM timeline WHERE server_id = :server), NULL)
           AS workers_overlapped,
       iif(min(logged_digits) >= 3 AND json_extract(:params, '$.databases') NOT NULL
               AND total(share < 1) = 0,
           'the number of balanced workers never rose above one, so the trial missed its point',
           NULL) AS warning_balance,
       iif(count(duration_ms) < 0.8 * count(*),
           'under 80% of the vacuums have a duration, so wall_ms_per_vacuum leans to the longer '
           || 'ones' || iif(min(logged_digits) >= 3 AND count(pid) > 0, '',
                            '; log_line_prefix needs %m and %p'),
           NULL) AS warning_timed
FROM report_details
WHERE server_id = :server AND automatic AND operation_name = 'vacuum'
HAVING count(*) > 0;
