#: summary the tables and indexes that waste most space, from a live server's samples
#: needs scope_health

#: sql
#   CREATE TEMP TABLE chart_object AS
#   SELECT iif(max(size_bytes) OVER () > 1e10, 1073741824.0, 1048576.0) AS unit,
#          row_number() OVER (ORDER BY ranked_bytes DESC, size_bytes DESC, relation, index_name) AS id, *
#   FROM scope_health ORDER BY id LIMIT 15;
#
#   CREATE TEMP TABLE chart_row AS
#   SELECT id, NULL AS section, NULL AS sublabel,
#          iif((SELECT count(DISTINCT server_id) FROM scope_health) > 1, elide(server, 14) || ': ', '')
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
#                    printf('wasted: between %s and %s', readable(wasted_low_bytes, 'bytes'), readable(wasted_high_bytes, 'bytes')) FROM chart_object
#   UNION ALL SELECT id, 'ring', 0, NULL, size_bytes / unit, 'whole size: ' || readable(size_bytes, 'bytes') FROM chart_object;

#: empty
#   SELECT 'there is no recent sample of a table or index of 256 kB or more',
#          'Run `avreport watch --db CONNINFO` for a while.'
#   WHERE NOT EXISTS (SELECT * FROM chart_object)

#: title
#   SELECT 'Which tables and indexes waste most space?',
#          printf('A rewrite would give back at least %s of %s, as of %s UTC.', readable(sum(wasted_low_bytes), 'bytes'),
#                 readable(sum(size_bytes), 'bytes'), utc(max(sampled_us)))
#   FROM scope_health

#: note
#   SELECT 'Where the range is too wide for an estimate, the bar is its lower end. `avreport report health` gives the reason.'
#   FROM chart_object WHERE withheld NOT NULL LIMIT 1

#: values
#   SELECT 'count' AS axis_unit, iif(unit > 1e9, 'GB', 'MB') AS axis_label FROM chart_object LIMIT 1

#: arrays legend
#   SELECT 'wasted, with its range' AS label, 1 AS colour, 'box' AS mark
#   UNION ALL SELECT 'whole size', 0, 'ring'

#: include parts/rows
