-- The vacuums that one diagnosis or another will look at, from a single pass over the reports. The
-- program adds the conditions: the `-- @candidates` part of each file that has one, joined by OR.
-- @needs candidate_conditions
CREATE TEMP TABLE scope_candidates AS
SELECT id, server_id, relation_id, automatic, logged_us, duration_ms, cost, failsafe, wraparound,
       index_scans, tuples_removed, dead_work, dead_removed, dead_items, tuples_remain,
       tuples_dead, tuples_missed, removable_cutoff, cutoff_age, wal_records, buffer_dirtied,
       tuples_nonremovable,
       workers_planned, workers_launched, io_ms, index_pages, pages_remain
FROM scope_reports
WHERE is_vacuum
