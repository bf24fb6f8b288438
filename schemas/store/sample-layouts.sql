-- The tables and indexes of database :datid whose columns must be read, in batches of OIDs. What is
-- known of them stays in incoming_layouts from sample to sample, until their `version` changes.
-- Only the :most largest are wanted, or all for -1. A limit also leaves out catalogs too small for any
-- finding, which spares an idle database a third of its cost.
DROP TABLE IF EXISTS temp.incoming_wanted;
CREATE TEMP TABLE incoming_wanted AS
WITH here AS (SELECT * FROM incoming_tables
              WHERE database_name = (SELECT database_name FROM incoming_databases WHERE datid = :datid)
                AND (:most < 0 OR oid >= :first_user_oid OR relpages + index_pages >= 256 OR n_live_tup + n_dead_tup >= 20000))
SELECT database_name, oid, relpages, printf('%s %s', layout_version, last_analyze_us) AS version
FROM here WHERE layout_version NOT NULL AND relkind IN ('r', 'm')
UNION ALL
SELECT database_name, i.oid, i.relpages, printf('%s %s %s', t.layout_version, t.last_analyze_us, i.fillfactor)
FROM here t CROSS JOIN incoming_indexes i USING (database_name) WHERE i.table_oid = t.oid AND i.amname <> 'gin'
ORDER BY relpages DESC LIMIT :most;

DELETE FROM incoming_layouts
WHERE database_name = (SELECT database_name FROM incoming_databases WHERE datid = :datid)
  AND oid NOT IN (SELECT oid FROM incoming_wanted CROSS JOIN incoming_versions USING (database_name, oid, version));
DELETE FROM incoming_versions WHERE database_name = (SELECT database_name FROM incoming_databases WHERE datid = :datid);
INSERT INTO incoming_versions SELECT database_name, oid, version FROM incoming_wanted;

SELECT group_concat(oid) AS oids FROM incoming_wanted w
WHERE NOT EXISTS (SELECT * FROM incoming_layouts WHERE (database_name, oid) = (w.database_name, w.oid))
GROUP BY (rowid - 1) / 500;
