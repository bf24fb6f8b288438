-- What the replay found, in figures and in words. `quantity` names the unit of the four figures.
-- @needs scope_budgets scope_load scope_simulated
CREATE TEMP TABLE prediction AS
WITH extent AS (
    SELECT t.server_id, t.first_s, t.cut, l.max_workers, p.workers, l.peak_workers <= l.max_workers AS bounded,
           -- Runs too short to replay keep their time.
           iif(t.cut, 0, max(coalesce(l.worker_s, 0) - t.observed, 0)) AS short_s,
           iif(t.cut, e.observed - t.first_s, max(l.span_s, e.observed - t.first_s)) AS span_s,
           e.predicted - t.first_s AS predicted_s, e.low - t.first_s AS low_s, e.high - t.first_s AS high_s
    FROM predicted_total t JOIN predicted_total e USING (server_id) JOIN scope_load l USING (server_id)
    JOIN plan p ON p.server_id = t.server_id AND p.budget_kind = 'shared'
    WHERE t.quantity = 'worker_s' AND e.quantity = 'end_s' AND t.observed > 0 AND l.span_s NOT NULL),
load AS (
    SELECT server_id, max_workers, workers, bounded, (observed + short_s) / span_s AS observed,
           (predicted + short_s) / max(span_s, predicted_s) AS predicted,
           (low + short_s) / max(span_s, low_s) AS low, (high + short_s) / max(span_s, high_s) AS high,
           predicted_s > 1.1 * span_s AS overflows
    FROM predicted_total JOIN extent USING (server_id) WHERE quantity = 'worker_s')
SELECT p.server_id, r.relation_id, r.automatic, 'duration_s' AS quantity, observed, predicted, low, high,
       format('The longest %s of %s would take about %s (%s to %s) instead of %s.',
              iif(r.is_analyze, 'analyze', 'vacuum'), (SELECT name FROM relation WHERE id = r.relation_id),
              readable(predicted, 's'), readable(low, 's'), readable(high, 's'), readable(observed, 's')) AS words
FROM predicted_run p JOIN report_operations r ON r.id = p.report_id
WHERE (SELECT table_filter IS NULL FROM scope_filter) OR r.relation_id IN scope_relations
UNION ALL
SELECT server_id, NULL, 1, 'busy_workers', observed, predicted, min(low, predicted, high), max(low, predicted, high),
       format('On average %.2f%s workers would be busy (%.2f to %.2f) instead of %.2f%s%s.', predicted,
              iif(bounded, ' of ' || workers, ''), min(low, predicted, high), max(low, predicted, high), observed,
              iif(bounded, ' of ' || max_workers, ''),
              iif(overflows, ', and the same work would no longer fit in the period', ''))
FROM load
UNION ALL
SELECT server_id, NULL, 1, 'peak_io_bytes_per_s', observed, predicted, low, high,
       format('Pages read and dirtied would peak at about %s/s (%s/s to %s/s) instead of %s/s.',
              readable(predicted, 'bytes'), readable(low, 'bytes'), readable(high, 'bytes'),
              readable(observed, 'bytes'))
-- How many pages a run reads and dirties also varies with the cache and the checkpoints.
FROM (SELECT server_id, observed, predicted, 0.8 * low AS low, 1.25 * high AS high
      FROM predicted_total WHERE quantity = 'peak_bytes_per_s');

CREATE TEMP VIEW plan_difference AS
WITH budgets AS (
    SELECT b.*, b.rowid AS place,
           budget_per_s(coalesce(b.cost_limit, shared.cost_limit), coalesce(b.delay_ms, shared.delay_ms)) AS per_s,
           coalesce(b.cost_limit, shared.cost_limit) AS in_limit, coalesce(b.delay_ms, shared.delay_ms) AS in_delay_ms
    FROM plan b JOIN plan shared ON shared.server_id = b.server_id AND shared.budget_kind = 'shared')
SELECT p.server_id, p.place,
       format('%s would have %s%s.',
              CASE p.budget_kind WHEN 'manual' THEN 'A manual VACUUM' WHEN 'shared' THEN 'Autovacuum'
                          ELSE (SELECT name FROM relation WHERE id = p.relation_id) || ', on its own,' END,
              iif(per_s IS NULL, 'no cost delay',
                  format('a budget of %s cost units a second (limit %d, delay %g ms)', readable(per_s),
                         in_limit, in_delay_ms)),
              iif(p.budget_kind = 'own', '',
                  ', instead of ' || coalesce(readable(budget_per_s(old.cost_limit, old.delay_ms)), 'no budget')
                  || iif(iif(p.budget_kind = 'manual', l.manual_assumed, l.budget_assumed), ' (assumed)', ''))) AS words
FROM budgets p JOIN scope_load l USING (server_id)
LEFT JOIN scope_budgets old ON (old.server_id, old.budget_kind) = (p.server_id, p.budget_kind) AND old.relation_id IS p.relation_id
WHERE (p.cost_limit, p.delay_ms) IS NOT (old.cost_limit, old.delay_ms) AND (per_s NOT NULL OR old.delay_ms IS NOT 0)
UNION ALL
SELECT server_id, 1e9, format('There would be %s instead of %d%s.', counted(workers, 'worker'), max_workers,
                         iif(workers_assumed, ' (assumed)', ''))
FROM plan JOIN scope_load USING (server_id) WHERE budget_kind = 'shared' AND workers <> max_workers
UNION ALL
SELECT server_id, 1e9 + relation_id,
       (SELECT name FROM relation WHERE id = relation_id) || ' would share autovacuum''s budget.'
FROM scope_budgets
WHERE budget_kind = 'own' AND (server_id, relation_id) NOT IN (SELECT server_id, relation_id FROM plan WHERE budget_kind = 'own');

-- What each server's prediction is for, and what it rests on.
CREATE TEMP TABLE premise AS
SELECT l.server_id, l.server,
       coalesce((SELECT join_in_order(words, ' ', place) FROM plan_difference WHERE server_id = l.server_id),
                'These settings change nothing.')
       || iif(t.runs IS NULL AND l.server_id NOT IN (SELECT server_id FROM scope_choices),
              ' There is nothing to predict: no run with buffer counts took, or would take, 50 ms.', '') AS change,
       'This assumes that the same runs come up at the same times, and that the disks and CPUs keep up: the'
       || ' range allows for their work taking from half to twice as long.'
       || iif(iif(t.observed > 0, l.budget_assumed, l.manual_assumed),
              ' It also rests on assumed cost settings for the logged runs.', '')
       || iif(EXISTS (SELECT * FROM predicted_run p JOIN report_times r ON r.id = p.report_id
                      WHERE p.server_id = l.server_id AND r.brake = 'unexplained'),
              ' The known settings do not explain why some runs were slow; that time is counted as work, which'
              || ' is wrong if they had a lower budget.', '')
       || iif(l.overspent OR l.budget_source = 'floor',
              ' The log shows more spending than the known budget allows, so this may be far off.', '')
       || iif(l.min_duration_ms <> 0 AND t.observed > 0, ' Runs that the log leaves out are not counted.', '')
       || iif(t.cut, format(' Only the newest %s runs were replayed, from %s UTC.', readable(t.runs),
                            datetime(t.first_s, 'unixepoch')), '') AS assumes,
       format(' The I/O rate is averaged over each run, and over a second at least;'
              || ' in bursts the budget allows %s/s of reads or %s/s of writes.',
              readable(1048576 * g.block_mb * budget_per_s(p.cost_limit, p.delay_ms) / g.page_miss, 'bytes'),
              readable(1048576 * g.block_mb * budget_per_s(p.cost_limit, p.delay_ms) / g.page_dirty, 'bytes'))
           AS bursts,
       t.observed > 0 AND p.delay_ms > 0 AND g.page_miss > 0 AND g.page_dirty > 0 AS has_bursts
FROM scope_load l JOIN plan p ON p.server_id = l.server_id AND p.budget_kind = 'shared' JOIN settings_period g ON g.id = l.period_id
LEFT JOIN predicted_total t ON t.server_id = l.server_id AND t.quantity = 'worker_s';
