-- One row for each metric of each trial. docs/workloads.md lists the metrics.
CREATE VIEW measurements AS
SELECT t.run_id, t.id AS trial_id, t.workload, t.variant, t.params, t.rep, m.metric, m.value
FROM trial t JOIN measurement m ON m.trial_id = t.id;
