-- The vacuums that one diagnosis or another will look at, from one pass over the reports. Each
-- diagnosis applies its own, stricter, conditions.
CREATE TEMP TABLE scope_candidates AS
SELECT id, server_id, relation_id, automatic, logged_us, duration_ms, cost, failsafe, wraparound,
       index_scans, tuples_removed, tuples_remain, tuples_dead, tuples_missed, removable_cutoff,
       workers_planned, workers_launched, io_ms, index_pages, pages_remain
FROM scope_reports
WHERE operation = 0
  AND (failsafe OR wraparound OR index_scans > 1 OR workers_planned > 0 OR workers_launched > 0
       OR tuples_dead > tuples_removed OR tuples_missed > tuples_removed
       OR 1000 * tuples_removed < tuples_remain
       OR (tuples_removed >= 50000 AND tuples_removed >= 0.15 * tuples_remain AND tuples_remain >= 250000)
       OR (elapsed_s >= 1 AND (io_read_ms + io_write_ms > 500 * elapsed_s
                               OR index_pages * index_scans > pages_remain)));
