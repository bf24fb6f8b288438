-- The views and caches that the program has made in this file. It drops these, and no others, before it
-- makes them anew.
CREATE TABLE derived_object (name TEXT PRIMARY KEY) WITHOUT ROWID;

-- Those of format 1.
INSERT INTO derived_object VALUES
    ('setting_defaults'), ('family'), ('family_member'), ('regime'), ('regime_setting'),
    ('table_budget'), ('report_cache'), ('timeline_bucket'), ('report_settings'), ('report_clocks'),
    ('report_costs'), ('report_details'), ('reports'), ('report_figures'), ('timeline'),
    ('settings'), ('runs'), ('sources'), ('report_times'), ('measurements'), ('cases'), ('pairs'),
    ('unbalanced_orders'), ('index_reports'), ('events'), ('unknown_lines');
