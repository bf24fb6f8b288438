#: summary the WAL and the freezing of each of a trial's successive vacuums
#: runs peak_wal_bytes
#: needs scope_run

#: sql
#   CREATE TEMP TABLE chart_trial AS SELECT * FROM scope_run
#   WHERE id IN (SELECT trial_id FROM measurement WHERE metric = 'peak_wal_bytes');
#
#   CREATE TEMP TABLE chart_vacuum AS
#   SELECT case_id, series, variant, section, number, sum(wal_bytes) AS wal_bytes,
#          sum(pages_scanned) AS pages_scanned, sum(pages_frozen) AS pages_frozen,
#          max(aggressive) AS aggressive
#   FROM (SELECT t.id AS trial_id, case_id, series, t.variant, trim(workload || ' ' || label) AS section,
#                row_number() OVER (PARTITION BY t.id, relation_id ORDER BY r.id) AS number,
#                wal_bytes, pages_scanned, pages_frozen, aggressive
#         FROM chart_trial t JOIN server s ON s.trial_id = t.id
#         JOIN report_details r ON r.server_id = s.id AND operation_name = 'vacuum')
#   GROUP BY trial_id, number;
#
#   CREATE TEMP TABLE chart_row AS
#   SELECT row_number() OVER (ORDER BY case_id, number, series) AS id, section, series,
#          'vacuum ' || number AS label, avg(wal_bytes) / 1048576 AS wal_mb,
#          iif((SELECT count(DISTINCT series) FROM chart_trial) > 1, variant, NULL) AS sublabel,
#          readable(avg(wal_bytes), 'bytes')
#              || coalesce(', scanned ' || readable(round(avg(pages_scanned))), '')
#              || coalesce(', froze ' || readable(round(avg(pages_frozen))), '')
#              || iif(max(aggressive), ' *', '') AS figure
#   FROM chart_vacuum GROUP BY case_id, number, series;
#
#   CREATE TEMP TABLE chart_mark AS
#   SELECT id AS row_id, 'bar' AS shape, series, 0 AS low, wal_mb AS high, 'WAL: ' || figure AS tip FROM chart_row;

#: empty
#   SELECT 'no run here has a series of vacuums', 'Run `avreport bench append-freeze`.'
#   WHERE NOT EXISTS (SELECT * FROM chart_vacuum)

#: title
#   SELECT 'When does a growing table pay for its freezing?',
#          'The mean WAL of each vacuum in turn, with the pages that it scanned and froze.'

#: note
#   SELECT '* is an aggressive vacuum, which visits every page that is not yet frozen.'
#   WHERE EXISTS (SELECT * FROM chart_vacuum WHERE aggressive)

#: note
#   SELECT 'PostgreSQL reports the frozen pages from version 16 on.'
#   WHERE EXISTS (SELECT * FROM chart_vacuum WHERE pages_frozen IS NULL)

#: values
#   SELECT 'count' AS axis_unit, 'WAL written (MB)' AS axis_label

#: include parts/run
#: include parts/variants
#: include parts/rows
