-- Copies into each of :server's regimes what the cost model reads for every report.

UPDATE regime
SET block_mb = block.value / 1048576,
    page_hit = hit.value,
    page_miss = miss.value,
    page_dirty = dirty.value,
    max_workers = workers.value,
    logs_every_run = CASE WHEN logging.origin <> 'assumed' THEN logging.value = 0 END
FROM regime_setting block
JOIN regime_setting hit ON hit.regime_id = block.regime_id AND hit.name = 'vacuum_cost_page_hit'
JOIN regime_setting miss ON miss.regime_id = block.regime_id AND miss.name = 'vacuum_cost_page_miss'
JOIN regime_setting dirty ON dirty.regime_id = block.regime_id AND dirty.name = 'vacuum_cost_page_dirty'
JOIN regime_setting workers ON workers.regime_id = block.regime_id AND workers.name = 'autovacuum_max_workers'
JOIN regime_setting logging ON logging.regime_id = block.regime_id AND logging.name = 'log_autovacuum_min_duration'
WHERE regime.server_id = :server AND block.regime_id = regime.id AND block.name = 'block_size';

-- At -1, autovacuum's limit or delay is that of a manual VACUUM.
UPDATE regime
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
FROM regime_setting ml
JOIN regime_setting md ON md.regime_id = ml.regime_id AND md.name = 'vacuum_cost_delay'
JOIN regime_setting al ON al.regime_id = ml.regime_id AND al.name = 'autovacuum_vacuum_cost_limit'
JOIN regime_setting ad ON ad.regime_id = ml.regime_id AND ad.name = 'autovacuum_vacuum_cost_delay'
WHERE regime.server_id = :server AND ml.regime_id = regime.id AND ml.name = 'vacuum_cost_limit';

-- A page's cost is as much a part of either budget as the limit is.
UPDATE regime
SET manual_since_us = max(coalesce(manual_since_us, 0), page.since_us),
    auto_since_us = max(coalesce(auto_since_us, 0), page.since_us)
FROM (SELECT regime_id, max(since_us) AS since_us FROM regime_setting
      WHERE name GLOB 'vacuum_cost_page_*' AND since_us NOT NULL GROUP BY regime_id) AS page
WHERE regime.server_id = :server AND page.regime_id = regime.id;

-- Before 15.7 and 16.3, a report left its parallel workers' buffers out.
UPDATE regime
SET leader_only = CASE WHEN version_assumed THEN iif(f.major_min <= 16 AND f.major_max >= 15, 2, 0)
                       WHEN major NOT IN (15, 16) THEN 0
                       WHEN minor IS NULL THEN 2
                       ELSE minor < iif(major = 15, 7, 3)
                  END,
    untimed_reload = EXISTS (
        SELECT * FROM change c
        WHERE c.logged_us IS NULL AND c.name GLOB '*vacuum_cost_*' AND c.profile_id = f.profile_id
          AND NOT EXISTS (SELECT * FROM regime_setting
                          WHERE regime_id = regime.id AND name = c.name AND origin = 'bench'))
FROM family f
WHERE regime.server_id = :server AND f.id = regime.family_id;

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
