-- Removes what :server, or for 0 every server that is no trial, logged or showed before :until.
-- The reports are gone already, the caches are refreshed, and remove-samples.sql has run. Gives the numbers removed.
UPDATE server SET removed_until_us = :until
WHERE id IN (SELECT id FROM scope_cut_server) AND coalesce(removed_until_us, 0) < :until;

-- Later settings rest on reloads, starts and versions (tells_of_settings in reporter/store/facts.c).
DELETE FROM event
WHERE server_id IN (SELECT id FROM scope_cut_server) AND logged_us < :until
  AND kind NOT IN ('setting', 'version', 'start');
INSERT INTO scope_removed_count VALUES ('events', changes());

DELETE FROM provisional_fact
WHERE iif(fact_table = 'report', row_id NOT IN (SELECT id FROM report), row_id NOT IN (SELECT id FROM event));

-- A file that is still ingested keeps its row, for its bookmark.
DELETE FROM source
WHERE server_id IN (SELECT id FROM scope_cut_server) AND ingested_us < :until
  AND id NOT IN (SELECT source_id FROM source_group UNION SELECT source_id FROM event
                 UNION SELECT source_id FROM given_setting WHERE source_id NOT NULL);

-- A table's option that was reset before the cut, as when the table was dropped. A run that began
-- before that may still be stored, so the option stays while the table has reports.
DELETE FROM given_setting
WHERE (server_id, relation_id, name) IN (
    SELECT server_id, relation_id, name
    FROM (SELECT server_id, relation_id, name, is_reset, observed_us, max(id) FROM given_setting
          WHERE server_id IN (SELECT id FROM scope_cut_server) AND relation_id NOT NULL
          GROUP BY server_id, relation_id, name)
    WHERE is_reset AND observed_us < :until
      AND relation_id NOT IN (SELECT relation_id FROM avreport_sums(NULL, NULL)
                              WHERE period_id IN (SELECT g.id FROM settings_period g JOIN scope_cut_server c ON c.id = g.server_id)));

-- The second step goes through all that polls saw, so it is taken only if the first leaves a name.
INSERT INTO scope_removed_name
SELECT id FROM relation
WHERE id NOT IN (SELECT relation_id FROM avreport_sums(NULL, NULL)
                 UNION SELECT relation_id FROM scope_first_row
                 UNION SELECT owner_relation_id FROM scope_first_row WHERE owner_relation_id NOT NULL
                 UNION SELECT relation_id FROM event WHERE relation_id NOT NULL
                 UNION SELECT relation_id FROM given_setting WHERE relation_id NOT NULL
                 UNION SELECT relation_id FROM tuning_change WHERE relation_id NOT NULL
                 UNION SELECT relation_id FROM tuning_figure WHERE relation_id NOT NULL);
DELETE FROM relation
WHERE id IN scope_removed_name
  AND id NOT IN (SELECT relation_id FROM progress_sample WHERE relation_id NOT NULL
                 UNION SELECT relation_id FROM wait_sample WHERE relation_id NOT NULL);
INSERT INTO scope_removed_count VALUES ('table_names', changes());

SELECT sum(count) FILTER (WHERE name = 'events') AS events,
       sum(count) FILTER (WHERE name = 'samples') AS samples,
       sum(count) FILTER (WHERE name = 'table_names') AS table_names,
       (SELECT count(*) FROM report WHERE server_id IN (SELECT id FROM scope_cut_server) AND logged_us IS NULL)
           AS untimed_reports
FROM scope_removed_count;
