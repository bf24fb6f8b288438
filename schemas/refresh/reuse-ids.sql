-- SQLite gives the ids of the last rows out again once they are removed. A reading must still come
-- before all that is stored from now on.
UPDATE setting_reading
SET first_report_id = min(first_report_id, next_report_id), first_event_id = min(first_event_id, next_event_id)
FROM (SELECT (SELECT coalesce(max(id), 0) + 1 FROM report) AS next_report_id,
             (SELECT coalesce(max(id), 0) + 1 FROM event) AS next_event_id)
WHERE first_report_id > next_report_id OR first_event_id > next_event_id;
