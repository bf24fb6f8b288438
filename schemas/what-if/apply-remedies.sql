-- Applies what the `throttled` findings advise to the plan, which keeps only the servers concerned.
-- @needs scope_throttles
UPDATE plan SET cost_limit = t.new_limit, delay_ms = t.new_delay_ms
FROM scope_throttles t
WHERE (t.server_id, t.budget_kind) = (plan.server_id, plan.budget_kind) AND t.relation_id IS plan.relation_id;

DELETE FROM plan_override WHERE server_id IN (SELECT server_id FROM scope_throttles WHERE budget_kind = 'shared');
DELETE FROM plan WHERE server_id NOT IN (SELECT server_id FROM scope_throttles);
