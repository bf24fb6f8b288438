-- Its indexes that no query has used, and that back no constraint. A standby
-- counts its own scans, so ask there too before you drop one.
SELECT indexrelid::regclass, pg_size_pretty(pg_relation_size(indexrelid))
FROM pg_stat_all_indexes JOIN pg_index USING (indexrelid)
WHERE idx_scan = 0 AND NOT (indisunique OR indisexclusion OR indisreplident)
  AND indexrelid NOT IN (SELECT conindid FROM pg_constraint)
  AND relid IN %s;
