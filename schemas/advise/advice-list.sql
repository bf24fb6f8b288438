-- The findings as people read them: at most :limit of one kind on one server, or all at 0.
-- @needs scope_findings
SELECT rank, severity, server, relation, evidence, action, prediction, statements,
       format('%s%s: %s', id, iif((SELECT count(*) FROM scope_servers) > 1, ' on ' || server, ''), headline)
           AS title,
       iif(rank_in_kind = :limit AND of_kind > :limit,
           format('... and %s more of %s; --limit 0 shows all.', readable(of_kind - :limit), id), NULL) AS more
FROM scope_findings
WHERE :limit = 0 OR rank_in_kind <= :limit
ORDER BY rank;
