#: summary the tables and indexes that waste most space, by a live server's samples or else by its log
#: needs scope_findings scope_health

# A log shows only those that are mostly empty, and gives no range.
#: sql
#   CREATE TEMP TABLE chart_waste AS
#   SELECT server, relation, index_name, owner, size_bytes, ranked_bytes, wasted_bytes, wasted_low_bytes, wasted_high_bytes,
#          withheld, utc(sampled_us) AS seen_at, 0 AS is_logged
#   FROM scope_health
#   UNION ALL
#   SELECT server, relation, figures ->> 'index_name', figures ->> 'owner', figures ->> 'size_bytes', empty, empty, empty, NULL,
#          NULL, figures ->> 'seen_at', 1
#   FROM (SELECT *, figures ->> 'empty_bytes' AS empty FROM scope_findings WHERE id = 'bloated' AND figures ->> 'seen_in' = 'log')
#   WHERE server_id NOT IN (SELECT server_id FROM scope_health);
#
#   CREATE TEMP TABLE chart_object AS
#   SELECT iif(max(size_bytes) OVER () > 1e10, 1073741824.0, 1048576.0) AS unit,
#          row_number() OVER (ORDER BY ranked_bytes DESC, size_bytes DESC, relation, index_name) AS id, *
#   FROM chart_waste WHERE ranked_bytes > 0 OR size_bytes >= (SELECT max(size_bytes) FROM chart_waste) / 20 ORDER BY id LIMIT 15;
#
#   CREATE TEMP TABLE chart_row AS
#   SELECT id, NULL AS section, NULL AS sublabel,
#          iif((SELECT count(*) FROM scope_servers) > 1, elide(server, 24) || ': ', '')
#          || CASE WHEN index_name NOT NULL THEN 'index ' || elide(index_name, 38)
#                  WHEN owner NOT NULL THEN 'TOAST of ' || elide(owner, 35) ELSE elide(relation, 44) END AS label,
#          coalesce(readable(wasted_bytes, 'bytes'), iif(wasted_low_bytes > 0, 'over ' || readable(wasted_low_bytes, 'bytes'), 'unknown'))
#          || ' of ' || readable(size_bytes, 'bytes') AS figure
#   FROM chart_object;
#
#   CREATE TEMP TABLE chart_mark AS
#   SELECT id AS row_id, 'bar' AS shape, 1 AS series, 0 AS low, ranked_bytes / unit AS high, 'wasted: ' || figure AS tip
#   FROM chart_object JOIN chart_row USING (id)
#   UNION ALL SELECT id, 'range', 2, wasted_low_bytes / unit, wasted_high_bytes / unit,
#                    printf('wasted: between %s and %s', readable(wasted_low_bytes, 'bytes'), readable(wasted_high_bytes, 'bytes'))
#   FROM chart_object WHERE NOT is_logged
#   UNION ALL SELECT id, 'ring', 0, NULL, size_bytes / unit, 'whole size: ' || readable(size_bytes, 'bytes') FROM chart_object;

#: empty
#   SELECT 'there is no recent sample of a table or index of 256 kB or more, and no log shows one that is mostly empty',
#          'Run `avreport watch --db CONNINFO` for a while.'
#   WHERE NOT EXISTS (SELECT * FROM chart_object)

#: title
#   SELECT 'Which tables and indexes waste most space?',
#          printf('A rewrite would give back %s %s of %s%s.', iif(max(is_logged), 'about', 'at least'),
#                 readable(sum(wasted_low_bytes), 'bytes'), readable(sum(size_bytes), 'bytes'), ', as of ' || max(seen_at) || ' UTC')
#   FROM chart_waste

#: note
#   SELECT 'A log shows only what is mostly empty, as its last vacuum left it.' FROM chart_waste WHERE is_logged LIMIT 1

#: note
#   SELECT 'Where the range is too wide for an estimate, the bar is its lower end. `avreport report health` gives the reason.'
#   FROM chart_object WHERE withheld NOT NULL LIMIT 1

#: values
#   SELECT 'count' AS axis_unit, iif(unit > 1e9, 'GB', 'MB') AS axis_label FROM chart_object LIMIT 1

#: arrays legend
#   SELECT 'wasted' || iif(min(is_logged), '', ', with its range') AS label, 1 AS colour, 'box' AS mark FROM chart_object
#   UNION ALL SELECT 'whole size', 0, 'ring'

#: include parts/rows
