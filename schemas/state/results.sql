-- The scope tables that C fills, each under the name by which a script asks for it.

-- @scope_inferred_budget
-- For each server whose log disproves autovacuum's assumed budget, the budget that it shows instead.
-- `source` is a BudgetSource of reporter/state/log.h.
CREATE TEMP TABLE scope_inferred_budget (server_id INTEGER PRIMARY KEY, source TEXT, per_s REAL);

-- @scope_latest_sample
-- Each server's latest sample in the period, unless it is outdated (state/freshness.h), and the first of its window.
CREATE TEMP TABLE scope_latest_sample (server_id INTEGER PRIMARY KEY, sample_id INTEGER, first_id INTEGER);

-- @scope_last_change
-- Each server's last change that can be compared. It may be several, from at_us to after_us, and previous_us is the one before.
CREATE TEMP TABLE scope_last_change (server_id INTEGER PRIMARY KEY, previous_us INTEGER, at_us INTEGER, after_us INTEGER);

-- @scope_sampled_tables
-- Each table at the latest sample: the columns of relation_sample, and its triggers as the server works them out.
--   enabled        0 if autovacuum is off for it or for the server
--   due_by         the first vacuum trigger that it is past, enabled or not
--   trigger_ratio  the highest for any vacuum trigger, which nearest_trigger names
--   is_user_table  it is neither a catalog nor a TOAST table
--   state          what that means for it: running, off, locked, held or due
CREATE TEMP TABLE scope_table_triggers (
    server_id INTEGER, relation_id INTEGER, sample_id INTEGER, sampled_us INTEGER, enabled INTEGER,
    dead_threshold REAL, insert_threshold REAL, analyze_threshold REAL, analyze_due INTEGER,
    xid_age INTEGER, multixact_age INTEGER, freeze_max_age INTEGER, multixact_freeze_max_age INTEGER,
    dead_per_s REAL, due_by TEXT, nearest_trigger TEXT, trigger_ratio REAL, state TEXT,
    PRIMARY KEY (server_id, relation_id)
) WITHOUT ROWID;
CREATE TEMP VIEW scope_sampled_tables AS
SELECT *, due_by NOT NULL AS due, oid >= 16384 AND relkind <> 't' AS is_user_table,
       (SELECT name FROM relation WHERE id = relation_id) AS relation,
       (SELECT database_name FROM relation WHERE id = relation_id) AS database_name
FROM scope_table_triggers CROSS JOIN relation_sample USING (server_id, relation_id, sample_id);

-- @scope_health
-- Each table, TOAST table and index of 256 kB or more, at the latest sample. docs/sampling.md explains the columns.
CREATE TEMP TABLE scope_wastes (
    server_id INTEGER, relation_id INTEGER, index_name TEXT, kind TEXT, owner_relation_id INTEGER, size_bytes INTEGER,
    wasted_bytes INTEGER, wasted_low_bytes INTEGER, wasted_high_bytes INTEGER, withheld TEXT, measured INTEGER,
    wasted_since_us INTEGER, wasted_before_us INTEGER, all_visible_pct REAL, all_visible_low_pct REAL,
    all_visible_high_pct REAL, statistics TEXT, modified_pct REAL, last_analyze_us INTEGER, sampled_us INTEGER
);
CREATE TEMP VIEW scope_health AS
SELECT *, (SELECT name FROM server WHERE id = server_id) AS server, (SELECT name FROM relation WHERE id = relation_id) AS relation,
       (SELECT name FROM relation WHERE id = owner_relation_id) AS owner, coalesce(wasted_bytes, wasted_low_bytes) AS ranked_bytes
FROM scope_wastes;

-- @scope_forecast
-- Each table's next vacuum for its age: a ForcedVacuum of reporter/simulate/forced.h, with times for its seconds.
-- scope_forecast_groups has those that coincide, and counts tables that are out of view too.
CREATE TEMP TABLE scope_id_pace (
    server_id INTEGER PRIMARY KEY, sampled_us INTEGER, sampled_s REAL, xids_per_s REAL, multixacts_per_s REAL, has_pace INTEGER
);
CREATE TEMP TABLE scope_forced_vacuums (
    server_id INTEGER, relation_id INTEGER, owner_relation_id INTEGER, in_view INTEGER, cause TEXT, age INTEGER,
    age_limit INTEGER, due_us INTEGER, due_low_us INTEGER, due_high_us INTEGER, starts_us INTEGER, starts_high_us INTEGER,
    read_bytes INTEGER, read_low_bytes INTEGER, read_high_bytes INTEGER, alone_s REAL, duration_s REAL, duration_low_s REAL,
    duration_high_s REAL, skips_visible_pages INTEGER, frozen_is_known INTEGER, group_number INTEGER, vacuum_us INTEGER,
    statement TEXT
);
CREATE TEMP VIEW scope_forecast AS
SELECT *, (SELECT name FROM server WHERE id = server_id) AS server, (SELECT name FROM relation WHERE id = relation_id) AS relation,
       (SELECT name FROM relation WHERE id = owner_relation_id) AS owner, (due_us - sampled_us) / 1e6 AS due_in_s,
       (SELECT database_name FROM relation WHERE id = relation_id) AS database_name
FROM scope_forced_vacuums JOIN scope_id_pace USING (server_id) WHERE in_view;
CREATE TEMP VIEW scope_forecast_groups AS
SELECT server_id, (SELECT name FROM server WHERE id = server_id) AS server, group_number, count(*) AS tables,
       min(due_us) AS due_us, min(due_low_us) AS due_low_us, min(due_high_us) AS due_high_us, sum(read_bytes) AS read_bytes,
       max(starts_us / 1e6 + duration_s) - min(starts_us) / 1e6 AS lasts_s
FROM scope_forced_vacuums WHERE group_number NOT NULL GROUP BY server_id, group_number HAVING max(in_view);

-- @scope_holders
-- Who holds the horizon at the latest sample: the columns of horizon_sample, and those of a Holder of reporter/state/samples.h.
CREATE TEMP TABLE scope_holder_ages (
    server_id INTEGER, sample_id INTEGER, sampled_us INTEGER, holder_kind TEXT, holder TEXT,
    xid_age INTEGER, catalog_xid_age INTEGER, oldest_age INTEGER, held_s REAL, held_tables INTEGER
);
CREATE TEMP VIEW scope_holders AS
SELECT * FROM scope_holder_ages CROSS JOIN horizon_sample USING (sample_id, holder_kind, holder);

-- @scope_table_settings
-- The options that autovacuum takes for a table from elsewhere than the server. `level` is table, role or database.
CREATE TEMP TABLE scope_table_settings (server_id INTEGER, relation_id INTEGER, name TEXT, value REAL, level TEXT, since_us INTEGER);
-- Each table's trigger for dead rows, wherever its parts are set.
CREATE TEMP TABLE scope_dead_triggers (
    server_id INTEGER, relation_id INTEGER, enabled INTEGER, threshold REAL, factor REAL, most REAL, assumed INTEGER,
    PRIMARY KEY (server_id, relation_id)
) WITHOUT ROWID;

-- @scope_findings
-- In order of urgency. `remedy` is all SQL and comments, so that it can be pasted whole.
CREATE TEMP TABLE scope_found (
    rank INTEGER PRIMARY KEY ON CONFLICT REPLACE, id TEXT, severity TEXT, server_id INTEGER, server TEXT,
    relation_id INTEGER, relation TEXT, headline TEXT, evidence TEXT, action TEXT, prediction TEXT, statements TEXT,
    remedy TEXT, duty TEXT, verdict_effect TEXT, figures JSON, harm TEXT
);
CREATE TEMP VIEW scope_findings AS
SELECT *
FROM (SELECT rank, row_number() OVER (kind ORDER BY rank) AS rank_in_kind, count(*) OVER kind AS of_kind
      FROM scope_found WINDOW kind AS (PARTITION BY server_id, id))
CROSS JOIN scope_found USING (rank);

-- @scope_status
-- Each server's verdict, with the figures of its latest sample.
--   place   1 for the worst server
--   code    the exit status of `check`
--   reason  the rule of reporter/advise/verdict.c
CREATE TEMP TABLE scope_status (
    server_id INTEGER PRIMARY KEY, name TEXT, place INTEGER, status TEXT, code INTEGER, reason TEXT, verdict TEXT,
    next_step TEXT, criticals INTEGER, warnings INTEGER, hints INTEGER, lower_bounds INTEGER, unexplained INTEGER,
    data_age_s REAL, is_stale INTEGER, sampled_us INTEGER, sampled_major INTEGER, polled_workers REAL,
    due_tables INTEGER, dead_tuples INTEGER, running INTEGER, horizon_age INTEGER, xid_age INTEGER, xids_left INTEGER,
    multixact_age INTEGER, stored_us INTEGER, logged_us INTEGER, ignored INTEGER, pending INTEGER
);

-- @scope_duties
-- Each server's five duties, in order. `finding` is the id of the one that fails the duty or leaves it open.
CREATE TEMP TABLE scope_duties (server_id INTEGER, duty TEXT, status TEXT, code INTEGER, reason TEXT, finding TEXT);

-- @scope_conclusions
-- The verdict of `compare` on each variant of the run in scope_run, in their order.
CREATE TEMP TABLE scope_conclusions (verdict TEXT, text TEXT);
