-- Copies into each of :server's settings periods what the cost model reads for every report.

UPDATE settings_period
SET block_mb = block.value / 1048576,
    page_hit = hit.value,
    page_miss = miss.value,
    page_dirty = dirty.value,
    max_workers = workers.value,
    logs_every_run = CASE WHEN logging.origin <> 'assumed' THEN logging.value = 0 END
FROM period_setting block
JOIN period_setting hit ON hit.period_id = block.period_id AND hit.name = 'vacuum_cost_page_hit'
JOIN period_setting miss ON miss.period_id = block.period_id AND miss.name = 'vacuum_cost_page_miss'
JOIN period_setting dirty ON dirty.period_id = block.period_id AND dirty.name = 'vacuum_cost_page_dirty'
JOIN period_setting workers ON workers.period_id = block.period_id AND workers.name = 'autovacuum_max_workers'
JOIN period_setting logging ON logging.period_id = block.period_id AND logging.name = 'log_autovacuum_min_duration'
WHERE settings_period.server_id = :server AND block.period_id = settings_period.id AND block.name = 'block_size';

-- At -1, autovacuum's limit or delay is that of a manual VACUUM.
UPDATE settings_period
SET manual_limit = ml.value,
    manual_delay_ms = md.value,
    manual_assumed = (ml.origin = 'assumed') + 2 * (md.origin = 'assumed'),
    manual_since_us = nullif(max(coalesce(ml.since_us, 0), coalesce(md.since_us, 0)), 0),
    auto_limit = iif(al.value > 0, al.value, ml.value),
    auto_delay_ms = iif(ad.value >= 0, ad.value, md.value),
    auto_assumed = (al.origin = 'assumed' OR (al.value <= 0 AND ml.origin = 'assumed'))
                   + 2 * (ad.origin = 'assumed' OR (ad.value < 0 AND md.origin = 'assumed')),
    auto_since_us = nullif(max(coalesce(al.since_us, 0), coalesce(iif(al.value > 0, 0, ml.since_us), 0),
                               coalesce(ad.since_us, 0), coalesce(iif(ad.value >= 0, 0, md.since_us), 0)), 0)
FROM period_setting ml
JOIN period_setting md ON md.period_id = ml.period_id AND md.name = 'vacuum_cost_delay'
JOIN period_setting al ON al.period_id = ml.period_id AND al.name = 'autovacuum_vacuum_cost_limit'
JOIN period_setting ad ON ad.period_id = ml.period_id AND ad.name = 'autovacuum_vacuum_cost_delay'
WHERE settings_period.server_id = :server AND ml.period_id = settings_period.id AND ml.name = 'vacuum_cost_limit';

-- A page's cost is as much a part of either budget as the limit is.
UPDATE settings_period
SET manual_since_us = max(coalesce(manual_since_us, 0), page.since_us),
    auto_since_us = max(coalesce(auto_since_us, 0), page.since_us)
FROM (SELECT period_id, max(since_us) AS since_us FROM period_setting
      WHERE name GLOB 'vacuum_cost_page_*' AND since_us NOT NULL GROUP BY period_id) AS page
WHERE settings_period.server_id = :server AND page.period_id = settings_period.id;

-- Before 15.7 and 16.3, a report left its parallel workers' buffers out.
UPDATE settings_period
SET leader_only = CASE WHEN version_assumed THEN iif(f.major_min <= 16 AND f.major_max >= 15, 2, 0)
                       WHEN major NOT IN (15, 16) THEN 0
                       WHEN minor IS NULL THEN 2
                       ELSE minor < iif(major = 15, 7, 3)
                  END,
    untimed_reload = EXISTS (
        SELECT * FROM change c
        WHERE c.logged_us IS NULL AND c.name GLOB '*vacuum_cost_*' AND c.profile_id = f.profile_id
          AND NOT EXISTS (SELECT * FROM period_setting
                          WHERE period_id = settings_period.id AND name = c.name AND origin = 'bench'))
FROM settings_group f
WHERE settings_period.server_id = :server AND f.id = settings_period.group_id;

DELETE FROM table_budget WHERE server_id = :server;
INSERT INTO table_budget
SELECT :server, relation_id,
       max(value) FILTER (WHERE name = 'autovacuum_vacuum_cost_limit'),
       max(value) FILTER (WHERE name = 'autovacuum_vacuum_cost_delay')
FROM given_setting
WHERE server_id = :server AND relation_id NOT NULL
  AND ((name = 'autovacuum_vacuum_cost_limit' AND value > 0)
       OR (name = 'autovacuum_vacuum_cost_delay' AND value >= 0))
GROUP BY relation_id;

DELETE FROM timeline_bucket WHERE server_id = :server;
UPDATE server SET stale = 0 WHERE id = :server;
DROP TABLE change;
