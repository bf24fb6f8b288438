-- What the replay found, in figures and in words. `quantity` names the unit of the four figures.
CREATE TEMP TABLE prediction AS
WITH extent AS (
    SELECT t.server_id, t.first_s, t.cut, l.max_workers, p.workers, l.peak_workers <= l.max_workers AS bounded,
           -- Runs too short to replay keep their time.
           iif(t.cut, 0, max(coalesce(l.worker_s, 0) - t.observed, 0)) AS short_s,
           iif(t.cut, e.observed - t.first_s, max(l.span_s, e.observed - t.first_s)) AS span_s,
           e.predicted - t.first_s AS predicted_s, e.low - t.first_s AS low_s, e.high - t.first_s AS high_s
    FROM predicted_total t JOIN predicted_total e USING (server_id) JOIN scope_load l USING (server_id)
    JOIN plan p ON p.server_id = t.server_id AND p.pool = 1
    WHERE t.quantity = 'worker_s' AND e.quantity = 'end_s' AND t.observed > 0 AND l.span_s NOT NULL),
load AS (
    SELECT server_id, max_workers, workers, bounded, (observed + short_s) / span_s AS observed,
           (predicted + short_s) / max(span_s, predicted_s) AS predicted,
           (low + short_s) / max(span_s, low_s) AS low, (high + short_s) / max(span_s, high_s) AS high,
           predicted_s > 1.1 * span_s AS overflows
    FROM predicted_total JOIN extent USING (server_id) WHERE quantity = 'worker_s')
SELECT p.server_id, r.relation_id, r.automatic, 'duration_s' AS quantity, observed, predicted, low, high,
       format('The longest %s of %s would take about %s (%s to %s) instead of %s.',
              iif(r.operation = 1, 'analyze', 'vacuum'), (SELECT name FROM relation WHERE id = r.relation_id),
              readable(predicted, 's'), readable(low, 's'), readable(high, 's'), readable(observed, 's')) AS words
FROM predicted_run p JOIN report r ON r.id = p.report_id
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
FROM predicted_total WHERE quantity = 'peak_bytes_per_s';

-- What each server's prediction is for, and what it rests on.
CREATE TEMP TABLE premise AS
SELECT l.server_id, l.server,
       format('Autovacuum would have %s and %s, instead of %d and %s%s.', counted(p.workers, 'worker'),
              iif(p.delay_ms > 0, format('a budget of %s cost units a second (limit %d, delay %g ms)',
                                         readable(1000.0 * p.cost_limit / p.delay_ms), p.cost_limit, p.delay_ms),
                  'no budget'),
              l.max_workers, coalesce(readable(l.budget_per_s), 'none'), iif(l.budget_assumed, ' (assumed)', ''))
       || iif(t.runs IS NULL, ' There is nothing to predict: no run with buffer counts took, or would take, 50 ms.',
              '') AS change,
       'This assumes that the same runs come up at the same times, and that the disks and CPUs keep up: the'
       || ' range allows for their work taking from 0.6 to 2 times as long.'
       || iif(l.budget_assumed, ' It also assumes that the logged runs had the default cost settings.', '')
       || iif(l.overspent, ' The log shows more spending than the known budget allows, so this may be far off.', '')
       || iif(l.min_duration_ms <> 0, ' Runs that the log leaves out are not counted.', '')
       || iif(t.cut, format(' Only the newest %s runs were replayed, from %s UTC.', readable(t.runs),
                            datetime(t.first_s, 'unixepoch')), '') AS assumes,
       format(' The I/O rate is averaged over each run; in bursts the budget allows %s/s of reads or %s/s of writes.',
              readable(1048576e3 * g.block_mb * p.cost_limit / p.delay_ms / g.page_miss, 'bytes'),
              readable(1048576e3 * g.block_mb * p.cost_limit / p.delay_ms / g.page_dirty, 'bytes'))
           AS bursts,
       p.delay_ms > 0 AND g.page_miss > 0 AND g.page_dirty > 0 AS has_bursts
FROM scope_load l JOIN plan p ON p.server_id = l.server_id AND p.pool = 1 JOIN regime g ON g.id = l.regime_id
LEFT JOIN predicted_total t ON t.server_id = l.server_id AND t.quantity = 'worker_s';
