-- The words that a reader may not know. The page explains those that it uses.

-- @terms
SELECT column1 AS term, column2 AS meaning FROM (VALUES
    ('dead row', 'A row version that an UPDATE or DELETE left behind. It takes space until a vacuum removes it.'),
    ('trigger', 'The number of dead, inserted or changed rows, or the age, above which autovacuum takes a table up.'),
    ('cost', 'Work in cost units, as PostgreSQL counts it: by default 1 for a page found in its cache, 2 for one read (10 before version 14), and 20 for one dirtied.'),
    ('budget', 'The cost units that vacuum may spend in a second: the cost limit divided by the cost delay. Autovacuum''s workers share one.'),
    ('throttle', 'A vacuum that has spent its cost limit sleeps for the cost delay, which keeps it to the budget.'),
    ('cost ratio', 'What a vacuum spent in a second, divided by the budget. At 1x the budget holds it back, and above that it overspends.'),
    ('share ratio', 'The same against its share of the budget, where several workers ran at once.'),
    ('limited by', 'What limited a vacuum''s speed: the throttle, the storage or the CPU.'),
    ('outside the balance', 'A table with cost settings of its own does not share the workers'' budget, and spends its own on top.'),
    ('busy workers', 'How many of autovacuum''s processes were running, on average.'),
    ('horizon', 'The oldest transaction that anyone may still need to see. No vacuum can remove a row that died after it.'),
    ('wraparound', 'Transaction IDs are reused. The server refuses writes if a table is not frozen within about 2 billion transactions.'),
    ('multixact', 'An ID for several transactions that lock one row. These wrap around too.'),
    ('wasted', 'Space that a rewrite of the table, or a rebuild of the index, would give back.'),
    ('all visible', 'The share of a table''s pages that vacuum and index-only scans can skip.'),
    ('index scans', 'How often one vacuum read all of the table''s indexes. More than once means that it was short of memory.'),
    ('naptime', 'How long autovacuum waits before it looks at a database again.'),
    ('assumed', 'Nothing that was stored states this setting, so it is taken to have PostgreSQL''s default.'),
    ('baseline', 'The first variant of a run, against which the others are compared.'),
    ('duet', 'The variants ran at the same time on one core, so that the machine''s noise met them alike.'));
