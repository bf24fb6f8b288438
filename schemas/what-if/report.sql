-- What `advise --set` prints, in the form of a file of schemas/reports.

-- @prose
SELECT iif(count(*) OVER () > 1, server || ': ', '') || change FROM premise;

-- @table
SELECT (SELECT name FROM server WHERE id = server_id) AS server,
       (SELECT name FROM relation WHERE id = relation_id) || iif(automatic, '', ' (manual)') AS "table",
       observed AS longest_run_s, predicted AS predicted_s, low AS at_least_s, high AS at_most_s
FROM prediction WHERE quantity = 'duration_s' ORDER BY server_id, max(observed, predicted) DESC;

-- @prose
SELECT iif(count(*) OVER () > 1, server || ': ', '')
       || iif(max(quantity = 'duration_s'), '', 'No table takes, or would take, a second or more. ')
       || join_in_order(words, ' ', quantity) FILTER (WHERE relation_id IS NULL) || iif(has_bursts, bursts, ''),
       assumes
FROM prediction JOIN premise USING (server_id) GROUP BY server_id;

-- @records
SELECT 'what-if' AS id, 'info' AS severity, server, (SELECT name FROM relation WHERE id = relation_id) AS relation,
       words AS evidence,
       '/* what-if */' || char(10)
       || (SELECT join_in_order(iif(c.relation IS NULL, alter_system(name, value),
                                    set_options(c.relation, format('%s = %g', name, value)) || char(10)), '', c.rowid)
           FROM plan_change c) || 'SELECT pg_reload_conf();' AS remedy,
       quantity, observed, predicted, low, high, assumes,
       json_object('observed', observed, 'predicted', predicted, 'low', low, 'high', high) AS figures
FROM prediction JOIN premise USING (server_id)
ORDER BY server_id, relation_id IS NULL, iif(relation_id IS NULL, 0, observed) DESC, quantity;
