-- A trouble that both the log and the samples show is one finding: the more urgent, or else the
-- samples', which are newer and can name the cause.
-- @needs scope_findings
CREATE TEMP TABLE found_twice AS
WITH found AS (
    SELECT rowid AS found_id, *, figures ->> 'seen_in' IS 'samples' AS sampled,
           iif(id IN ('horizon-held', 'wraparound-near'), coalesce(figures ->> 'counter', ''),
               format('%s %s %s', relation_id, figures ->> 'index_name', figures ->> 'budget_kind')) AS subject
    FROM scope_found WHERE id IN (SELECT id FROM scope_found WHERE figures ->> 'seen_in' = 'samples'))
SELECT l.found_id AS log_id, s.found_id AS sample_id, s.id,
       l.tag IS NOT 'over' AND urgency(l.severity) < urgency(s.severity) OR s.severity = 'info' AS log_is_worse
FROM found l JOIN found s USING (id, server_id, subject) WHERE s.sampled AND NOT l.sampled;

-- The holder's name is worth having in any case.
DELETE FROM scope_found
WHERE rowid IN (SELECT iif(log_is_worse, sample_id, log_id) FROM found_twice WHERE NOT (log_is_worse AND id = 'horizon-held'));
DROP TABLE found_twice;
