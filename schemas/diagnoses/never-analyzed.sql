-- The planner has no statistics of a table, and autovacuum is not about to make them. It never
-- analyzes a partitioned table. A crash, a failover or a reset empties the counters, and autovacuum
-- then knows nothing of the dead rows until the next analyze.
-- @needs scope_sampled_tables
-- @threshold least_tuples 1000
-- @threshold large_tuples 10000

CREATE TEMP TABLE unanalyzed AS
SELECT * FROM scope_sampled_tables
WHERE last_analyze_us IS NULL AND relkind <> 't' AND oid >= 16384 AND NOT is_temporary;

-- @figures
WITH RECURSIVE partition AS MATERIALIZED (
    SELECT server_id, relation_id, owner_relation_id, iif(relkind = 'p', 0, max(reltuples, n_live_tup)) AS tuples
    FROM scope_sampled_tables WHERE relkind <> 't' AND owner_relation_id NOT NULL),
-- Analyzing the root does all below it. From 14 on, its reltuples shows an analyze whose counters are lost.
tree AS (
    SELECT server_id, relation_id AS root_id, relation_id, 0 AS tuples FROM unanalyzed
    WHERE relkind = 'p' AND owner_relation_id IS NULL AND reltuples <= 0
    UNION ALL
    SELECT t.server_id, t.root_id, p.relation_id, p.tuples
    FROM tree t JOIN partition p ON (p.server_id, p.owner_relation_id) = (t.server_id, t.relation_id)),
lacking AS (
    SELECT server_id, root_id AS relation_id, sum(tuples) AS tuples, count(*) - 1 AS partitions FROM tree GROUP BY 1, 2
    UNION ALL
    SELECT server_id, relation_id, n_live_tup, NULL FROM unanalyzed
    WHERE relkind <> 'p' AND NOT (enabled AND analyze_due) AND n_tup_ins >= n_live_tup AND n_tup_ins >= reltuples)
SELECT iif(tuples >= :large_tuples, 'warning', 'info') AS severity, server_id, relation_id, relation, tuples AS weight,
       'samples' AS seen_in, iif(partitions NOT NULL, 'partitioned', iif(enabled, 'trigger', 'disabled')) AS cause,
       round(tuples) AS tuples, partitions, round(analyze_threshold) AS analyze_threshold
FROM lacking JOIN unanalyzed USING (server_id, relation_id) WHERE tuples >= :least_tuples;

-- @headline
-- a [{?partitions}partitioned] table has never been analyzed

-- @evidence
-- It has about {tuples row}[ in {partitions partition}], and no analyze of it is on record, so the planner guesses.
-- [{?cause partitioned}Autovacuum analyzes the partitions, but never their parent.
-- |{?cause disabled}Autovacuum is off for it.|Autovacuum waits for {analyze_threshold change}.]

-- @action
-- Analyze it[{?cause partitioned}, and have a job do so again whenever its contents have changed much].

-- @statements
SELECT on_table('ANALYZE', :relation);

-- @figures
SELECT 'info' AS severity, server_id, relation_id, relation, max(reltuples) AS weight, 'undecided' AS tag, 'samples' AS seen_in,
       'counters lost' AS cause, database_name AS database, count(*) AS tables, round(reltuples) AS tuples
FROM unanalyzed
WHERE relkind <> 'p' AND last_vacuum_us IS NULL AND reltuples >= :large_tuples AND n_tup_ins < reltuples / 2
GROUP BY server_id, database_name;

-- @headline
-- the server has lost its counts of dead rows

-- @evidence
-- In database {database}, no vacuum or analyze is on record for {tables large table}, as after a crash, a failover, a
-- restore or a reset of the statistics. Autovacuum does not know of the rows that died before that, and nor does avreport.

-- @action
-- Run ANALYZE in database {database}, which estimates the dead rows anew.

-- @statements
SELECT in_database(:relation) || 'ANALYZE (SKIP_LOCKED);';
