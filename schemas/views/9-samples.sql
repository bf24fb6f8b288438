-- What `watch` and --db stored, for users' own queries.

CREATE VIEW server_samples AS
SELECT s.id AS sample_id, v.name AS server, datetime(sampled_us / 1000000, 'unixepoch') AS sampled_at, in_recovery,
       next_xid, next_multixact, polls, 1.0 * worker_polls / polls AS busy_workers,
       1.0 * saturated_polls / polls AS saturated_share
FROM server_sample s JOIN server v ON v.id = s.server_id;

CREATE VIEW table_samples AS
SELECT t.sample_id, s.server, r.name AS relation, s.sampled_at, t.dropped, reltuples, relpages, n_live_tup, n_dead_tup,
       n_ins_since_vacuum, n_mod_since_analyze, n_tup_ins, n_tup_upd, n_tup_hot_upd, n_tup_del, vacuum_count,
       autovacuum_count, autoanalyze_count, (next_xid - relfrozenxid) & 0xffffffff AS xid_age,
       datetime(last_vacuum_us / 1000000, 'unixepoch') AS last_vacuum_at,
       datetime(last_analyze_us / 1000000, 'unixepoch') AS last_analyze_at
FROM relation_sample t JOIN server_samples s USING (sample_id) JOIN relation r ON r.id = t.relation_id;
