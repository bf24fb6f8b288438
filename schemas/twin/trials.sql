-- The two trials of a rehearsal: that of the present settings, and that of the plan.
SELECT (SELECT CAST(value AS INTEGER) FROM trial_fact WHERE trial_id = t.id AND kind = 'build' AND name = 'version') AS major,
       max(value) FILTER (WHERE metric = 'window_s') AS window_s,
       max(value) FILTER (WHERE metric = 'behind_s') AS behind_s,
       max(value) FILTER (WHERE metric = 'vacuums') AS vacuums,
       max(value) FILTER (WHERE metric = 'dead_tuples_mean') AS dead_tuples,
       max(value) FILTER (WHERE metric = 'dead_bytes') AS dead_bytes,
       max(value) FILTER (WHERE metric = 'busy_workers_mean') AS busy_workers,
       r.cost, r.costliest, r.ended_s,
       max(value) FILTER (WHERE metric = 'running_s') AS running_s
FROM trial t JOIN measurement ON trial_id = t.id
LEFT JOIN (SELECT server, sum(cost) AS cost, max(cost) AS costliest, sum(elapsed_s) AS ended_s
           FROM reports WHERE operation = 'vacuum' GROUP BY 1) r
    ON server = 'trial-' || t.id
GROUP BY t.id ORDER BY variant LIKE '%plan';
