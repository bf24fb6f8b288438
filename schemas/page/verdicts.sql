-- Each of several servers' verdicts in words.
-- @needs scope_status

-- @table Server by server
SELECT name, status, verdict || coalesce(' ' || next_step, '') AS verdict FROM scope_status ORDER BY place;
