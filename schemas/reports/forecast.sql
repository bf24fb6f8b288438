-- When each table's age brings a vacuum, what that takes, and which of them coincide.
-- @needs scope_forecast scope_sample_notes

CREATE TEMP TABLE scope_forecast_group AS
SELECT g.*, sampled_us, largest
FROM scope_forecast_groups g JOIN scope_id_pace USING (server_id)
JOIN (SELECT server_id, group_number, coalesce(owner || ' (TOAST)', relation) AS largest, max(read_bytes)
      FROM scope_forecast GROUP BY 1, 2) USING (server_id, group_number);

-- @prose
SELECT iif((SELECT count(*) FROM scope_id_pace) > 1, server || ': ', '')
       || format('The heaviest round is due %s: %s would read %s in about %s.',
                 iif(due_us <= sampled_us, 'now', format('in %s, at %s UTC', readable((due_us - sampled_us) / 1e6, 's'), utc(due_us))),
                 counted(tables, 'table'), readable(read_bytes, 'bytes'), readable(lasts_s, 's'))
FROM (SELECT *, max(lasts_s) FROM scope_forecast_group GROUP BY server_id)
UNION ALL
SELECT iif((SELECT count(*) FROM scope_id_pace) > 1, server || ': ', '')
       || CASE WHEN NOT has_pace
               THEN 'There are no dates, because the pace of ids takes two samples half a minute apart. Give --db with --duration 120'
                    || ' for a first estimate, or run `avreport watch` for a week to see the busy and the quiet days.'
               WHEN max(cause IS NULL)
               THEN format('There are no dates, because no transaction id was used in the %s of samples. Run `avreport watch` while'
                           || ' the server is at work, for a day or more.', readable(sampled_s, 's'))
               ELSE 'No table''s age brings a vacuum in the next ten years.' END
FROM scope_forecast GROUP BY server_id HAVING count(due_us) = 0 OR max(cause IS NULL);

-- @table Vacuums that coincide
SELECT server, utc(due_us) AS due_at, readable((due_low_us - sampled_us) / 1e6, 's')
       || coalesce(' to ' || readable((due_high_us - sampled_us) / 1e6, 's'), ' or more') AS due_in,
       tables, read_bytes, lasts_s, largest
FROM (SELECT *, row_number() OVER (ORDER BY lasts_s DESC) AS place FROM scope_forecast_group WHERE tables > 1)
WHERE :limit < 0 OR place <= min(:limit, 10) ORDER BY due_us;

-- @table Tables, the heaviest vacuum first
SELECT server, coalesce(owner || ' (TOAST)', relation) AS "table", utc(due_us) AS due_at, cause, read_bytes, duration_s,
       readable(duration_low_s, 's') || ' to ' || readable(duration_high_s, 's') AS range
FROM scope_forecast WHERE read_bytes NOT NULL ORDER BY alone_s DESC, due_us, relation;

-- @lines VACUUMs that would spread them
SELECT format('%s -- in %s%s, at about %s UTC', replace(rtrim(statement, char(10)), char(10), ' '), database_name,
              iif((SELECT count(*) FROM scope_id_pace) > 1, ' on ' || server, ''), utc(min(vacuum_us)))
FROM scope_forecast WHERE statement NOT NULL GROUP BY server_id, coalesce(owner_relation_id, relation_id)
ORDER BY min(vacuum_us) LIMIT :limit;

-- @prose
SELECT iif(:limit >= 0 AND count(DISTINCT coalesce(owner_relation_id, relation_id)) > :limit, 'There are more; --limit 0 shows all. ', '')
       || 'Each of those starts its table''s age anew, so their next round is as far apart. Reads and writes go on meanwhile,'
       || ' but DDL waits. A manual VACUUM goes at full speed unless you SET vacuum_cost_delay.'
FROM scope_forecast WHERE statement NOT NULL HAVING count(*) > 0
UNION ALL
SELECT iif((SELECT count(*) FROM scope_id_pace) > 1, server || ': ', '')
       || format('The dates assume that the pace of %s of samples goes on: %s transaction ids%s a second.', readable(sampled_s, 's'),
                 readable(xids_per_s), iif(multixacts_per_s > 0, ' and ' || readable(multixacts_per_s) || ' multixacts', ''))
       || iif(sampled_s < 6 * 86400 AND max(due_in_s) > 10 * sampled_s,
              format(' That is short for dates this far off: run `avreport watch` for %s to narrow them.',
                     iif(sampled_s < 86400 AND max(due_in_s) < 7 * 86400, 'a day', 'a week')), '')
FROM scope_forecast WHERE has_pace GROUP BY server_id HAVING count(due_us) > 0
UNION ALL
SELECT '"aggressive" is an ordinary vacuum that comes shortly before one would be forced, and reads as much.'
FROM scope_forecast WHERE cause = 'aggressive' AND read_bytes NOT NULL GROUP BY 1
UNION ALL
SELECT format('Left out: %s whose ordinary vacuums keep the age low.', counted(count(*), 'table'))
FROM scope_forecast WHERE cause = 'none' HAVING count(*) > 0
UNION ALL
SELECT 'Before PostgreSQL 18 the catalog does not tell which pages are frozen, so all are taken to be read. A table that was frozen'
       || ' before and has hardly changed since takes the low end of its range.'
FROM scope_forecast WHERE NOT frozen_is_known AND read_bytes > 0 GROUP BY 1
UNION ALL
SELECT format('For %s, such as %s, autovacuum_freeze_table_age is above the table''s own limit. The forced vacuum then skips'
              || ' visible pages, may leave the table as old, and comes again each naptime. Set that option below the limit.',
              counted(count(*), 'table'), min(coalesce(owner, relation)))
FROM scope_forecast WHERE skips_visible_pages HAVING count(*) > 0
UNION ALL
SELECT note FROM scope_sample_notes;

-- @records
SELECT server, relation, owner, datetime(due_us / 1000000, 'unixepoch') AS due_at,
       datetime(due_low_us / 1000000, 'unixepoch') AS due_low_at, datetime(due_high_us / 1000000, 'unixepoch') AS due_high_at,
       due_in_s, cause, age, age_limit, datetime(starts_us / 1000000, 'unixepoch') AS starts_at,
       datetime(starts_high_us / 1000000, 'unixepoch') AS starts_high_at, read_bytes, read_low_bytes, read_high_bytes,
       duration_s, duration_low_s, duration_high_s, group_number AS "group", frozen_is_known, skips_visible_pages,
       datetime(vacuum_us / 1000000, 'unixepoch') AS vacuum_at, database_name AS database,
       rtrim(statement, char(10)) AS statement, sampled_s AS window_s,
       datetime(sampled_us / 1000000, 'unixepoch') AS sampled_at
FROM scope_forecast ORDER BY due_us NULLS LAST, read_bytes DESC, relation;
